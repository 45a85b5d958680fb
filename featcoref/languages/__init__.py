"""Everything that depends on a language, one folder each."""

from collections.abc import Sequence
from importlib import import_module

from featcoref.core.errors import unknown
from featcoref.languages.language import Language

LANGUAGES = ("en", "zh")
_SAMPLE, _FEWEST_LETTERS = 200, 10


def get_language(code: str) -> Language:
    """The language with this ISO code."""
    if code not in LANGUAGES:
        raise unknown("language", code, LANGUAGES)
    language: Language = import_module(f"{__name__}.{code}").LANGUAGE
    return language


def better_language(words: Sequence[str], language: Language) -> str | None:
    """The code of another language, if these words are plainly in its script instead."""
    text = "".join(words[:_SAMPLE])
    letters = sum(map(str.isalpha, text))
    if letters < _FEWEST_LETTERS or len(language.letter.findall(text)) > letters / 10:
        return None
    fits = (c for c in LANGUAGES if len(get_language(c).letter.findall(text)) > letters / 2)
    return next(fits, None)


def fitting_language(words: Sequence[str], code: str) -> Language:
    """The language named, unless these words are plainly in another."""
    return get_language(better_language(words, get_language(code)) or code)
