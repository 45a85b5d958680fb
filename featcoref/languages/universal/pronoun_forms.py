"""Which pronouns never share an entity, learnt from a corpus.

UD's features may not tell *hij* from *zij*, and a gender may be a noun's and not an entity's.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import permutations

from featcoref.core.coreference import Example
from featcoref.core.document import Span
from featcoref.languages.language import Language, Text

Clashes = Mapping[str, Sequence[str]]  # for a form in lower case, those that it never joins

_FEWEST_MEETINGS = 20  # in one document
_MOST_SHARED = 0.02  # of those meetings; annotators slip too


def learn_clashes(examples: Iterable[Example], language: Language) -> Clashes:
    """Find the forms that often occur in one document, and almost never in one chain."""
    met, shared = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    for example in (example for example in examples if example.judged is None):
        text = language.text_of(example.document)
        chains = [
            Counter(text.lower[m.start] for m in chain if language.pronoun(text, m.start, m.end))
            for chain in example.clusters
        ]
        met.update(_meetings(sum(chains, Counter[str]())))
        for chain in chains:
            shared.update(_meetings(chain))
    clashes: dict[str, list[str]] = {}
    for (form, other), count in sorted(met.items()):
        if count >= _FEWEST_MEETINGS and shared[form, other] <= _MOST_SHARED * count:
            clashes.setdefault(form, []).append(other)
    return clashes


def _meetings(forms: Counter[str]) -> dict[tuple[str, str], int]:
    return {(a, b): min(forms[a], forms[b]) for a, b in permutations(forms, 2)}


def marks(clashes: Clashes, text: Text, spans: Sequence[Span]) -> list[list[int]]:
    """For each form, an attribute that is 1 for it, and 2 for those that clash with it."""
    words = (
        [text.lower[start] if end - start == 1 else "" for start, end in spans] if clashes else []
    )
    values = ({form: 1} | dict.fromkeys(others, 2) for form, others in clashes.items())
    return [[value.get(word, 0) for word in words] for value in values]
