"""The measures of the shipped models' card, other than the CoNLL score. All start from raw text."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import accumulate, combinations
from typing import NamedTuple

from data import ENGLISH, PARSER, head_of, is_third_person, pronoun_of, tokens_in
from keys import Key, inserted

from featcoref import Example, Mention, Model, Phrase, Result
from featcoref.languages.language import Gender

CHUNK = 100  # words


def gap_f1(model: Model, records: list[dict]) -> dict[str, float]:
    """A name is chosen if a mention in the pronoun's chain has its head word in that name."""
    counts, results = defaultdict(Counter), list(model.pipe(record["text"] for record in records))
    documents = PARSER.complete([result.document for result in results])
    for record, result, document in zip(records, results, documents, strict=True):
        token = tokens_in(document, record["pronoun"])[0]
        chain = next((c for c in result.resolution.clusters if Mention(token, token + 1) in c), ())
        heads = {head_of(document, mention) for mention in chain}
        pronoun = record["text"][record["pronoun"]["start"] : record["pronoun"]["end"]]
        is_masculine = ENGLISH.pronouns[pronoun.lower()].gender == Gender.MASCULINE
        for name in record["names"]:
            for group in ("all", "masculine" if is_masculine else "feminine"):
                counts[group][name["corefers"], bool(heads & set(tokens_in(document, name)))] += 1
    errors = {group: tally[True, False] + tally[False, True] for group, tally in counts.items()}
    return {
        g: 200 * t[True, True] / (2 * t[True, True] + errors[g]) for g, t in sorted(counts.items())
    }


class Answer:
    """A model's result for a key's tokens, joined by spaces, and the way back to those tokens."""

    def __init__(self, model: Model, key: Key, with_cast: bool = False) -> None:
        self.key, words = key, key.example.document.words
        self.result: Result = model(" ".join(words), known=key.cast() if with_cast else None)
        self._starts = list(accumulate((len(word) + 1 for word in words), initial=0))

    def mention(self, start: int, end: int) -> Mention:
        return Mention(bisect_right(self._starts, start) - 1, bisect_right(self._starts, end - 1))

    def mentions(self, phrases: Sequence[Phrase]) -> list[Mention]:
        return [self.mention(phrase.start, phrase.end) for phrase in phrases]

    def is_counted(self, pronoun: Mention) -> bool:
        """Novels mark no things, so only *he* and *she* count there."""
        profile = pronoun_of(self.key.example.document, pronoun)
        is_third = is_third_person(self.key.example.document, pronoun)
        return is_third and (not self.key.is_novel or profile.stem in ("he", "she"))

    def is_right(self, pronoun: Mention, cluster: int) -> bool:
        """Whether the name of a chain is right for a pronoun."""
        naming = self.result._namings[cluster]
        if naming.known:
            return self.key.entity(pronoun) == naming.known.id
        core = inserted(naming.bearers[0], self.result._findings.reading)
        return self.key.names(pronoun, self.mention(*self.result.extent(core)))


class Rewritten(NamedTuple):
    """In percent. Coverage is right edits, over the pronouns whose gold chain has a noun.

    Distant coverage is the same for pronouns with no such noun in their own chunk.
    """

    precision: float
    coverage: float
    distant: float


def rewriting(answers: Sequence[Answer], **options: float) -> Rewritten:
    tally = Counter()
    for answer in answers:
        document, right = answer.key.example.document, set()
        for edit in answer.result.rewriting(**options).edits:
            if answer.is_counted(pronoun := answer.mention(edit.start, edit.start + 1)):
                tally["edits"] += 1
                right.update([pronoun] if answer.is_right(pronoun, edit.cluster) else [])
        tally["right"] += len(right)
        chunk = [count // CHUNK for count in accumulate(w[0].isalnum() for w in document.words)]
        for chain in answer.key.example.clusters:
            nouns = (m for m in chain if document.tags[head_of(document, m)].startswith("NN"))
            named = {chunk[noun.start] for noun in nouns}
            for pronoun in filter(answer.is_counted, chain if named else ()):
                for kind in ["all"] + ["distant"] * (chunk[pronoun.start] not in named):
                    tally.update({kind: 1, f"{kind} right": pronoun in right})
    pairs = ("right", "edits"), ("all right", "all"), ("distant right", "distant")
    return Rewritten(*(100 * tally[part] / max(tally[whole], 1) for part, whole in pairs))


def speakers(answers: Sequence[Answer]) -> float:
    """The percentage of LitBank's quotations whose speaker is mostly the right gold chain."""
    right = []
    for answer in answers:
        found = [(answer.mention(q.start, q.end), q.speaker) for q in answer.result.quotations]
        for (start, end), who in answer.key.labelled_quotations.items():
            own = next((one for m, one in found if m.start <= (start + end) // 2 < m.end), None)
            mentions = [] if own is None else answer.mentions(answer.result.entities[own].mentions)
            right.append(who is not None and answer.key.majority(mentions) == who)
    return 100 * sum(right) / len(right)


def types(answers: Sequence[Answer]) -> float:
    """The percentage of GUM's names of people, organizations and places that get their type."""
    right = []
    for answer in answers:
        document, entities = answer.key.example.document, answer.result.entities
        found = [(m, one.type) for one in entities for m in answer.mentions(one.mentions)]
        for mention, kind in answer.key.example.types.items():
            head = head_of(document, mention)
            if kind in ("person", "organization", "place") and document.upos[head] == "PROPN":
                around = (one for one in found if one[0].start <= head < one[0].end)
                edges = mention.start, mention.end
                best = min(
                    around,
                    key=lambda one: abs(one[0].start - edges[0]) + abs(one[0].end - edges[1]),
                    default=(0, None),
                )
                right.append(best[1] == kind)
    return 100 * sum(right) / len(right)


def links(gold: Sequence[Example], model: Model) -> tuple[list[tuple[float, bool]], int]:
    """Third-person pronouns' links, with whether both ends are in one chain; and those needed."""
    found, needed = [], 0
    for example in gold:
        chain = {m: number for number, cluster in enumerate(example.clusters) for m in cluster}
        needed += sum(is_third_person(example.document, m) for c in example.clusters for m in c[1:])
        for link in model.resolve(example.document).links:
            if is_third_person(example.document, link.anaphor):
                is_right = chain.get(link.anaphor, -1) == chain.get(link.antecedent, -2)
                found.append((link.confidence, is_right))
    return found, needed


def pronoun_case(model: Model, case: dict) -> str:
    """The pronoun's chain must have the word ``antecedent``, and no other mention ``not``."""
    chains = model(case["text"]).clusters
    chain = next((c for c in chains if case["pronoun"] in [[p.start, p.end] for p in c]), [])
    texts = [phrase.text for phrase in chain if phrase.text.lower() not in ENGLISH.pronouns]

    def has(word: str | None, text: str) -> bool:
        return bool(word and re.search(rf"\b{re.escape(word)}\b", text))

    others = [text for text in texts if not has(case["antecedent"], text)]
    is_found = others != texts if case["antecedent"] else not texts
    return "right" if is_found and not any(has(case.get("not"), t) for t in others) else "wrong"


def entity_case(model: Model, case: dict) -> str:
    """``{a|…}`` marks an entity's phrases. The rewriting ``has`` some strings, ``lacks`` others."""
    text, marked = "", []
    for plain, letter, phrase in re.findall(r"([^{]*)(?:\{(\w)\|([^}]*)\})?", case["text"]):
        text += plain + phrase
        marked += [(letter, len(text) - len(phrase), len(text))] if letter else []
    result, chains = model(text), defaultdict(set)
    found = [(p, number) for number, chain in enumerate(result.clusters) for p in chain]
    for letter, start, end in marked:
        ending = [(p.end - p.start, n) for p, n in found if p.start < end <= p.end <= end + 2]
        chains[letter].add(min(ending, default=(0, -1 - start))[1])
    rewritten = result.rewrite()
    if any(a & b for a, b in combinations(chains.values(), 2)):
        return "wrong"
    if any(words in rewritten for words in case.get("lacks", ())):
        return "wrong"
    is_whole = all(len(own) == 1 for own in chains.values())
    return "right" if is_whole and all(w in rewritten for w in case.get("has", ())) else "missed"
