"""UD's tags, with the personal pronouns told apart from the other words of their classes."""

from collections.abc import Sequence
from functools import lru_cache

from featcoref.core.document import Document, morphology
from featcoref.languages.language import TagClasses, word_set
from featcoref.languages.ud_labels import TAGS

PERSONAL = "PRS"  # as in PronType=Prs
CLASSES = TagClasses(
    noun_phrase=word_set("NP"),
    clause=word_set("S SBAR"),
    mention=word_set(f"NP {PERSONAL}"),
    lone_mention=frozenset(),
    pronoun=word_set(PERSONAL),
    proper=word_set("PROPN"),
    noun=word_set("NOUN PROPN"),
    verb=word_set("VERB AUX"),
    adverb=word_set("ADV"),
    numeral=word_set("NUM"),
    content=word_set("NOUN PROPN ADJ NUM X"),
    possessive=frozenset(),
    joiner=word_set("CCONJ PUNCT"),
    ignorable=word_set("DET PUNCT ADP PART"),
    punctuation=word_set("PUNCT"),
)


def universal_tags(document: Document) -> Sequence[str] | None:
    """The document's UPOS, in whichever layer its format had them."""
    is_universal = document.tags and TAGS.issuperset(filter(None, document.tags))
    return document.upos or (document.tags if is_universal else None)


def tags_of(document: Document) -> list[str] | None:
    """The tags that the rules read."""
    tags = universal_tags(document)
    return list(map(_refined, tags, document.feats or [""] * len(tags))) if tags else None


@lru_cache(maxsize=1 << 14)
def _refined(tag: str, feats: str) -> str:
    """Mark personal pronouns: also those of no stated type, and possessive determiners."""
    features = morphology(feats)
    may_be_personal = "Prs" in features.get("PronType", "Prs")
    if may_be_personal and (tag == "PRON" or (tag == "DET" and "Poss" in features)):
        return PERSONAL
    return tag or "X"
