"""How many of a corpus's gold mentions the candidates reach, and which variants it bears out."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from featcoref.classical.mentions import variants
from featcoref.classical.mentions.candidates import CandidateSettings, extract
from featcoref.classical.mentions.tokens import Tokens
from featcoref.core.coreference import Example
from featcoref.core.document import Span
from featcoref.languages.language import Language

_LEAST_GAIN, _LEAST_PRECISION = 0.0025, 0.12
_FEWEST = 10  # right spans, below which those shares mean nothing
_SAMPLE = 60  # documents


def _gold_spans(example: Example) -> set[Span]:
    return {(m.start, m.end) for cluster in example.clusters for m in cluster if not m.gaps}


def admitted_variants(
    examples: Sequence[Example], language: Language, settings: CandidateSettings
) -> str:
    """The value that ``variants=auto`` stands for on this corpus."""
    if settings.variants != "auto":
        return settings.variants
    right, proposed, total = Counter[str](), Counter[str](), 0
    whole = [example for example in examples if example.judged is None]
    for example in whole[:: len(whole) // _SAMPLE + 1]:
        tokens, gold = Tokens(example.document, language), _gold_spans(example)
        usual, total = set(extract(tokens, settings).spans), total + len(gold)
        for name, rule in variants.RULES.items():
            new = set(rule(tokens, usual)) - usual
            right[name] += len(new & gold)
            proposed[name] += len(new)
    least = max(_FEWEST, _LEAST_GAIN * total)
    kept = [n for n in variants.RULES if right[n] >= max(least, _LEAST_PRECISION * proposed[n])]
    return ",".join(kept) or "none"


def reach(examples: Sequence[Example], language: Language) -> dict[str, float | str]:
    """For the default settings: the share of gold mentions that are candidates, in percent."""
    settings = CandidateSettings()
    settings = replace(settings, variants=admitted_variants(examples, language, settings))
    found = candidates = 0
    for example in examples:
        spans = extract(Tokens(example.document, language), settings).spans
        found += len(_gold_spans(example).intersection(spans))
        candidates += len(spans)
    mentions = sum(len(cluster) for example in examples for cluster in example.clusters)
    share = 100 * found / max(mentions, 1)
    return {"count": candidates, "variants": settings.variants, "reached": share}
