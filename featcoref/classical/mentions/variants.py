"""Candidates for schemes whose mention boundaries differ from OntoNotes'.

Each rule proposes spans, given the usual ones. Training admits the rules that its corpus bears out.
"""

from collections.abc import Callable, Collection, Iterator

from featcoref.classical.mentions import short_spans
from featcoref.classical.mentions.tokens import Tokens
from featcoref.core.document import Span
from featcoref.core.errors import unknown
from featcoref.languages.language import Kind

Rule = Callable[[Tokens, Collection[Span]], Iterator[Span]]


def _possessor(tokens: Tokens, usual: Collection[Span]) -> Iterator[Span]:
    """*Odile*, where OntoNotes has *Odile 's*."""
    markers, tags = tokens.language.tags.possessive, tokens.text.tags
    return (
        (start, end - 1) for start, end in usual if end - start > 1 and tags[end - 1] in markers
    )


def _name(tokens: Tokens, usual: Collection[Span]) -> Iterator[Span]:
    """*Odile* in *poor Odile*."""
    proper, tags = tokens.language.tags.proper, tokens.text.tags
    for start, end in usual:
        first = end
        while first > start and tags[first - 1] in proper:
            first -= 1
        if first < end:
            yield first, end


def _modifier(tokens: Tokens, usual: Collection[Span]) -> Iterator[Span]:
    """*ferry* in *the ferry terminal*."""
    is_noun = tokens.tagged(tokens.language.tags.noun).tolist()
    ends = {end for _, end in usual}
    for token in range(1, len(is_noun)):
        if is_noun[token - 1] and is_noun[token] and token not in ends:
            yield token - 1, token


def _pointer(tokens: Tokens, usual: Collection[Span]) -> Iterator[Span]:
    """*here* and *there*, which no noun phrase holds."""
    text, language = tokens.text, tokens.language
    for token in (i for i, tag in enumerate(text.tags) if tag in language.tags.adverb):
        if language.profile(text, token, token + 1, token).kind == Kind.DEMONSTRATIVE:
            yield token, token + 1


def _learnt(tokens: Tokens, usual: Collection[Span]) -> Iterator[Span]:
    """Whatever else the corpus marks, such as *gene* in *the gene and protein levels*."""
    found, scheme = short_spans.with_cues(tokens, set(usual)), tokens.scheme
    return (span for span, cues in found if scheme.log_odds(cues) >= short_spans.LEAST_LOG_ODDS)


LEARNT = "learnt"
RULES: dict[str, Rule] = {
    "possessor": _possessor,
    "name": _name,
    "modifier": _modifier,
    "pointer": _pointer,
    LEARNT: _learnt,
}


def named(setting: str) -> list[str]:
    """The rules that a value of the setting ``variants`` lists."""
    names = [name.strip() for name in setting.split(",")] if setting not in ("auto", "none") else []
    for name in set(names) - set(RULES):
        raise unknown("value for variants:", name, ["auto", "none", *RULES])
    return names
