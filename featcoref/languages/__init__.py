"""Everything that depends on a language, one folder each."""

from importlib import import_module

from featcoref.core.errors import unknown
from featcoref.languages.language import Language

LANGUAGES = ("en",)


def get_language(code: str) -> Language:
    """The language with this ISO code."""
    if code not in LANGUAGES:
        raise unknown("language", code, LANGUAGES)
    language: Language = import_module(f"{__name__}.{code}").LANGUAGE
    return language
