"""Cues that *it*, *you* or *we* refers to nothing, after Björkelund and Farkas (2012)."""

from featcoref.core.document import Span
from featcoref.languages.en.treebank import ADJECTIVES, PROPER, PUNCTUATION, VERBS
from featcoref.languages.en.words import WordLists
from featcoref.languages.language import Text


def features(lists: WordLists, text: Text, token: int, sentence: Span, genre: str) -> list[str]:
    """The indicators of one pronoun."""
    start, end = sentence
    lower, tags = text.lower[start:end], text.tags[start:end]
    at = token - start
    pronoun, following = lower[at], range(at + 1, len(lower))

    def word(offset: int) -> str:
        return lower[at + offset] if 0 <= at + offset < len(lower) else "∅"

    def tag(offset: int) -> str:
        return tags[at + offset] if 0 <= at + offset < len(tags) else "∅"

    found = [f"initial={at == 0}", f"after preposition={tag(-1) == 'IN'}"]
    found += [f"tag{offset}={tag(offset)[0]}" for offset in (-1, 1, 2, 3, 4, 5)]
    found += [
        f"words{first}={' '.join(map(word, range(first, first + size)))}"
        for size in (3, 4, 5)
        for first in range(1 - size, 1)
    ]
    found.append(f"verb before={tag(-1) in VERBS or tag(-2) in VERBS}")
    if tag(-1) in VERBS:
        found.append(f"previous verb={word(-1)}")
    verb = next((lower[i] for i in following if tags[i] in VERBS), "∅")
    found += [f"next verb={verb}", f"next verb is be={verb in lists.be}"]
    if word(1) in lists.be:
        found += [
            f"cue={name}" for name, cues in lists.cues.items() if cues & {*map(word, (2, 3, 4))}
        ]
    found += _scan_right(lists, text, token, end)
    if pronoun == "it":
        adjective = next((lower[i] for i in following if tags[i] in ADJECTIVES), "∅")
        return [*found, f"next adjective={adjective}"]
    quote_ahead = "''" in tags[at:]
    found += [f"genre={genre}", f"form={text.words[token]}", f"quote ahead={quote_ahead}"]
    found.append(f"vocative={word(1) == ',' and tag(2) in PROPER}")
    if pronoun == "you":
        found.append(f"count={min(lower.count('you'), 4)}")
    return found


def _scan_right(lists: WordLists, text: Text, token: int, end: int) -> list[str]:
    """The first sign of an extraposed clause, with the last verb and adjective before it."""
    verb = adjective = ""
    for i in range(token + 1, end):
        word, tag = text.lower[i], text.tags[i]
        if tag.startswith("W"):
            kind = "wh"
        elif tag in PUNCTUATION and verb:
            kind = "punctuation"
        elif list(text.lower[i : i + 2]) == ["as", "if"] and verb.startswith(lists.seeming):
            kind = "as if"
        elif text.lower[token] == "it" and word in ("that", "to"):
            kind = word
        else:
            verb = word if tag in VERBS else verb
            adjective = word if tag in ADJECTIVES else adjective
            continue
        sign = f"{kind}@{sum(i - token >= limit for limit in (4, 7, 12))}"
        return [sign, f"{sign} verb={verb}", f"{sign} adjective={adjective}"]
    return []
