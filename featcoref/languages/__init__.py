"""Everything that depends on a language, one folder each."""

import copyreg
import re
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import cache
from importlib import import_module

from featcoref.core.errors import UsageError
from featcoref.core.rules import Rules
from featcoref.languages.language import Language

LANGUAGES = ("en", "zh")  # those with rules of their own
_CODE = re.compile(r"[a-z]+([-_][A-Za-z0-9]+)*")
_SAMPLE, _FEWEST_LETTERS = 200, 10


def folder_of(code: str) -> str:
    """The name of a language's folders, here and among the templates."""
    return code if code in LANGUAGES else "universal"


@cache
def get_language(code: str, rules: Rules | None = None) -> Language:
    """The language with this ISO code, by default under its latest rules."""
    if not _CODE.fullmatch(code):
        fix = f"give {', '.join(LANGUAGES)} or another language's code in lower case, such as es"
        raise UsageError(f"{code!r} is no language code; {fix}")
    module = import_module(f"{__name__}.{folder_of(code)}")
    rules = rules or Rules(**{kind: max(known) for kind, known in module.VERSIONS.items()})
    for kind, version in asdict(rules).items():
        if version not in module.VERSIONS[kind]:
            raise UsageError(f"the language {code} has no version {version!r} of its {kind}")
    language: Language = module.language(rules)
    return replace(language, code=code)


# A language is mostly functions and their caches, so it crosses to another process by name.
copyreg.pickle(Language, lambda language: (get_language, (language.code, language.rules)))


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
