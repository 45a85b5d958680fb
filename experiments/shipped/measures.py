"""The measures of the shipped models' card, other than the CoNLL score."""

from collections import Counter, defaultdict

from completing import head_of
from data import ENGLISH, bare, is_third_person, tokens_in

from featcoref import Document, Example, Mention, Model
from featcoref.languages.language import Gender
from featcoref.pipeline.result import as_raw_text

ARTICLES = ("a", "an", "the")
Judged = list[tuple[float, bool]]  # confidences, each with whether the answer was right


def gap_f1(records: list[dict], answers: list[Example]) -> dict[str, float]:
    """A name is chosen if a mention in the pronoun's chain has its head word in that name."""
    counts = defaultdict(Counter)
    for record, answer in zip(records, answers, strict=True):
        document = answer.document
        token = tokens_in(document, record["pronoun"])[0]
        chain = next((c for c in answer.clusters if Mention(token, token + 1) in c), ())
        heads = {head_of(document, mention) for mention in chain}
        pronoun = record["text"][record["pronoun"]["start"] : record["pronoun"]["end"]]
        is_masculine = ENGLISH.pronouns[pronoun.lower()].gender == Gender.MASCULINE
        for name in record["names"]:
            for group in ("all", "masculine" if is_masculine else "feminine"):
                counts[group][name["corefers"], bool(heads & set(tokens_in(document, name)))] += 1
    return {
        group: 200
        * tally[True, True]
        / (2 * tally[True, True] + tally[True, False] + tally[False, True])
        for group, tally in sorted(counts.items())
    }


def anaphoric_pronouns(gold: list[Example]) -> int:
    """How many of the third person have an antecedent."""
    return sum(
        is_third_person(e.document, m) for e in gold for chain in e.clusters for m in chain[1:]
    )


def judged_links(model: Model, gold: list[Example]) -> Judged:
    """Of third-person pronouns. A link is right if both its ends, exactly, are in one chain."""
    found = []
    for example in gold:
        chain = {m: number for number, cluster in enumerate(example.clusters) for m in cluster}
        for link in model.resolve(bare(example).document).links:
            if is_third_person(example.document, link.anaphor):
                is_right = chain.get(link.anaphor, -1) == chain.get(link.antecedent, -2)
                found.append((link.confidence, is_right))
    return found


def _words(document: Document, mention: Mention) -> list[str]:
    return [word for word in mention.text(document).lower().split() if word not in ARTICLES]


def judged_edits(model: Model, gold: list[Example]) -> Judged:
    """An edit is right if the pronoun's chain has its name's head, or its words, articles aside."""
    found = []
    for example in gold:
        key = example.document
        result = model.result(
            *as_raw_text(*model.annotator.complete([bare(example).document]), "en")
        )
        own_text = ENGLISH.text_of(result.document)
        chain_at = {result.extent(m): chain for chain in example.clusters for m in chain}
        pronoun_at = {span[0]: span for span in result.document.offsets}
        for edit in result.rewriting(min_confidence=0).edits:
            best = result.mention(result.representatives[edit.cluster])
            name = Mention(*ENGLISH.name_of(own_text, best.start, best.end)[:2])
            is_right = any(
                head_of(key, mention) == head_of(key, name)
                or _words(key, mention) == _words(key, name)
                for mention in chain_at.get(pronoun_at[edit.start], ())
            )
            found.append((edit.confidence, is_right))
    return found


def right_at_precision(answers: Judged, precision: float) -> int:
    """The most right answers that any threshold keeps, with at least this share of them right."""
    right, best = 0, 0
    for count, (_, is_right) in enumerate(sorted(answers, key=lambda one: -one[0]), 1):
        right += is_right
        best = right if right >= precision * count else best
    return best
