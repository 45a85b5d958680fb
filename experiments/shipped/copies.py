"""Copies of labelled texts: with genders swapped, with singular *they*, untidy, or cut short."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from data import is_third_person, pronoun_of

from featcoref import Document, Example, Mention
from featcoref.core.coreference import in_text_order
from featcoref.languages.en.words import WORD_LISTS
from featcoref.languages.language import Gender

LISTS = WORD_LISTS[1]
_PAIRS = """he she, himself herself, mr ms, mr. ms., mr mrs, mr. mrs., mr. miss, sir madam,
    sir dame, lord lady, gentleman lady, gentlemen ladies, man woman, men women, boy girl,
    boys girls, guy girl, lad lass, father mother, fathers mothers, dad mom, dad mum,
    daddy mommy, papa mama, papa mamma, son daughter, sons daughters, brother sister,
    brothers sisters,
    husband wife, husbands wives, uncle aunt, nephew niece, grandfather grandmother,
    grandpa grandma, grandson granddaughter, stepfather stepmother, boyfriend girlfriend,
    widower widow, groom bride, king queen, prince princess, duke duchess, baron baroness,
    emperor empress, master mistress, monk nun, actor actress, waiter waitress, hero heroine,
    landlord landlady, god goddess, chairman chairwoman, spokesman spokeswoman,
    businessman businesswoman, policeman policewoman, male female, monsieur madame"""
_BOTH_WAYS = [pair.split()[::way] for pair in _PAIRS.split(",") for way in (1, -1)]
OPPOSITE = dict(reversed(_BOTH_WAYS))  # the first pair of a word counts
_THEY = {"he": "they", "she": "they", "himself": "themselves", "herself": "themselves"}
_PLURAL = {"is": "are", "was": "were", "has": "have", "does": "do", "goes": "go", "'s": "'re"}
_BEFORE_SURNAMES = {"mr", "mr.", "mrs", "mrs.", "ms", "ms.", "miss", "dr", "dr.", "president"}


def _like(word: str, new: str) -> str:
    is_shouted = word.isupper() and len(word) > 1
    return new.upper() if is_shouted else new.capitalize() if word[0].isupper() else new


def swapped_word(word: str, tag: str) -> str:
    """The word of the other gender, or the same one."""
    is_before_noun = tag == "PRP$"
    by_case = {"him": "her", "hers": "his", "his": "her" if is_before_noun else "hers"}
    by_case["her"] = "his" if is_before_noun else "him"
    new = by_case.get(word.lower()) or OPPOSITE.get(word.lower())
    return _like(word, new) if new else word


def as_they(words: list[str], tags: Sequence[str], token: int) -> None:
    """Make *he* or *she* a singular *they*, and its verb agree."""
    lower = words[token].lower()
    other = "their" if tags[token] == "PRP$" else "them" if lower in ("him", "her") else "theirs"
    words[token] = _like(words[token], _THEY.get(lower, other))
    verb = token + 1 + (tuple(tags[token + 1 : token + 2]) == ("RB",))
    if lower in ("he", "she") and verb < len(words):
        form = words[verb]
        if tags[verb] == "VBZ" and form not in _PLURAL:
            form = form[:-3] + "y" if form.endswith("ies") and len(form) > 4 else form[:-1]
            form = form[:-1] if form.endswith(("che", "she", "sse", "xe")) else form
        words[verb] = _PLURAL.get(form, form) or words[verb]


def _given_names(example: Example) -> dict[str, Gender]:
    """The words that begin a person's name, and are nobody's surname here."""
    words, tags = example.document.words, example.document.tags
    firsts, lasts = set(), set()
    for mention, kind in (example.types or {}).items():
        run = [t for t in mention.tokens if tags[t] == "NNP"]
        if kind == "person" and run and run[-1] - run[0] < len(run):
            parts = [words[t] for t in run if words[t].lower() not in LISTS.titles]
            firsts.update(parts[:1])
            if len(parts) > 1 or words[run[0]].lower() in _BEFORE_SURNAMES:
                lasts.update(parts[-1:])
    genders = {word: LISTS.lexicon.given_name(word.lower()) for word in sorted(firsts - lasts)}
    is_noun = {
        word: LISTS.lexicon.noun_class(word.lower()) in ("person", "time") for word in genders
    }
    return {word: gender for word, gender in genders.items() if gender and not is_noun[word]}


def swapped(examples: Sequence[Example], seed: int = 0) -> list[Example]:
    """Each tagged text with every gender swapped, names included. In some, one person is *they*."""
    chance, found = random.Random(seed), []
    names = list(map(_given_names, examples))
    seen = Counter((word.title(), gender) for own in names for word, gender in own.items())
    plain = [(w, sex) for w, sex in seen.elements() if not LISTS.lexicon.noun_class(w.lower())]
    others = {
        sex: [w for w, of in plain if of != sex] for sex in (Gender.MASCULINE, Gender.FEMININE)
    }
    for example, own in zip(examples, names, strict=True):
        document, new = example.document, {}
        for word, gender in own.items():
            free = (w for w in chance.choices(others[gender], k=50) if w not in document.words)
            new[word] = _like(word, next((w for w in free if w not in new.values()), word).lower())
        tokens = zip(document.words, document.tags, strict=True)
        words = [new.get(word) or swapped_word(word, tag) for word, tag in tokens]
        people = [
            gendered for chain in example.clusters if (gendered := _gendered(document, chain))
        ]
        if people and chance.random() < 0.2 and len(chosen := chance.choice(people)) <= 10:
            for token in chosen:
                as_they(words, document.tags, token)
        speakers = document.speakers and tuple(new.get(name, name) for name in document.speakers)
        copy = replace(document, words=tuple(words), speakers=speakers)
        found.append(replace(example, document=copy))
    return found


def _gendered(document: Document, chain: Sequence[Mention]) -> list[int]:
    profiles = ((mention.start, pronoun_of(document, mention)) for mention in chain)
    return [t for t, one in profiles if one and one.gender in (Gender.MASCULINE, Gender.FEMININE)]


def untidy(example: Example, chance: random.Random) -> Example:
    """The text as it is typed in a hurry: with slips, and perhaps with no capitals."""
    is_lower, words = chance.random() < 0.6, []
    for word in example.document.words:
        if len(word) > 4 and chance.random() < 0.04:
            at = chance.randrange(1, len(word) - 1)
            word = word[:at] + chance.choice(["", word[at + 1] + word[at]]) + word[at + 2 :]
        word = word.replace("'", "") if word[1:].strip("'") and chance.random() < 0.3 else word
        words.append(word.lower() if is_lower else word)
    return replace(example, document=replace(example.document, words=tuple(words)))


def excerpts(examples: Sequence[Example], share: float) -> Iterator[Example]:
    """Runs of one to three sentences, as users type them, with what is left of the chains.

    Each has a third-person pronoun, and the antecedent of every one.
    """
    chance = random.Random(0)
    for example in examples:
        document, sentences = example.document, list(example.document.sentences())
        for at in range(len(sentences)):
            run = sentences[at : at + chance.choice((1, 2, 2, 3))]
            start, end = run[0][0], run[-1][1]
            if chance.random() >= share:
                continue
            inside = [[m for m in c if start <= m.start < m.end <= end] for c in example.clusters]
            pronouns = [[is_third_person(document, m) for m in chain] for chain in inside if chain]
            if not any(map(any, pronouns)) or any(map(all, pronouns)):
                continue
            chains = (
                [Mention(m.start - start, m.end - start) for m in chain]
                for chain in inside
                if len(chain) > 1
            )
            types = {
                Mention(m.start - start, m.end - start): kind
                for m, kind in (example.types or {}).items()
                if start <= m.start < m.end <= end
            }
            words, starts = document.words[start:end], tuple(first - start for first, _ in run)
            short = Document(f"{document.id}-{at}", words, starts)
            yield Example(short, in_text_order(chains), types=types or None)
