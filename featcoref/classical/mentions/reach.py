"""The candidates' recall of a corpus's gold mentions, and which variants the corpus needs."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from featcoref.classical.mentions import short_spans, variants
from featcoref.classical.mentions.candidates import CandidateSettings
from featcoref.classical.mentions.extraction import extract
from featcoref.classical.mentions.scheme import UNLEARNT, Scheme
from featcoref.classical.mentions.scheme_fitting import Answers, fitted_weights, learn_scheme
from featcoref.classical.mentions.tokens import Tokens
from featcoref.core.coreference import Example, Mention
from featcoref.core.document import Span
from featcoref.languages.language import Language

_LEAST_GAIN, _LEAST_PRECISION = 0.0025, 0.12
_FEWEST = 10  # right spans, below which those shares mean nothing
# Learnt candidates are many, and slow everything down, so they must find more.
_LEAST_LEARNT, _FEWEST_LEARNT = 0.04, 100
_SAMPLE = 60  # documents


def _gold_spans(example: Example) -> set[Span]:
    return {(m.start, m.end) for cluster in example.clusters for m in cluster if not m.gaps}


def fitted(
    examples: Sequence[Example], language: Language, settings: CandidateSettings
) -> tuple[str, Scheme]:
    """The value that ``variants`` has on this corpus, and what is learnt of its mentions."""
    if language.is_universal:  # its scheme is learnt whole
        return settings.variants.replace("auto", "none"), learn_scheme(examples, language)
    whole = [example for example in examples if example.judged is None]
    sample = whole[:: len(whole) // _SAMPLE + 1]
    is_auto, names = settings.variants == "auto", variants.named(settings.variants)
    rules = _admitted(sample, language, settings) if is_auto else names
    rules, scheme = [name for name in rules if name != variants.LEARNT], UNLEARNT
    if variants.LEARNT in names or (is_auto and settings.candidates == "extended"):
        by_rule = replace(settings, variants=",".join(rules) or "none")
        learnt, gain = _short_spans(sample, language, by_rule)
        if not is_auto or gain >= _LEAST_LEARNT:
            rules, scheme = [*rules, variants.LEARNT], learnt
    return ",".join(rules) or "none", scheme


def _admitted(
    examples: Sequence[Example], language: Language, settings: CandidateSettings
) -> list[str]:
    right, proposed, total = Counter[str](), Counter[str](), 0
    rules = {name: rule for name, rule in variants.RULES.items() if name != variants.LEARNT}
    for example in examples:
        tokens, gold = Tokens(example.document, language), _gold_spans(example)
        usual, total = set(extract(tokens, settings).spans), total + len(gold)
        for name, rule in rules.items():
            new = set(rule(tokens, usual)) - usual
            right[name] += len(new & gold)
            proposed[name] += len(new)
    least = max(_FEWEST, _LEAST_GAIN * total)
    return [name for name in rules if right[name] >= max(least, _LEAST_PRECISION * proposed[name])]


def _short_spans(
    examples: Sequence[Example], language: Language, settings: CandidateSettings
) -> tuple[Scheme, float]:
    """A model of which other short spans are mentions, and the share of mentions that it adds."""
    answers, total = Answers(), 0
    for example in examples:
        tokens, gold = Tokens(example.document, language), _gold_spans(example)
        found = short_spans.with_cues(tokens, set(extract(tokens, settings).spans))
        answers.update((cues, span in gold) for span, cues in found)
        total += len(gold)
    right = {cues: count for (cues, is_mention), count in answers.items() if is_mention}
    if sum(right.values()) < _FEWEST_LEARNT:
        return Scheme({"span": -100.0}), 0
    scheme = Scheme(fitted_weights(answers))
    added = (n for cues, n in right.items() if scheme.log_odds(cues) >= short_spans.LEAST_LOG_ODDS)
    return scheme, sum(added) / total


def reach(examples: Sequence[Example], language: Language) -> dict[str, float | str]:
    """For the default settings: the share of gold mentions that are candidates, in percent.

    Under UD's rules that is by their heads, and ``exactly`` is by their spans.
    """
    names, scheme = fitted(examples, language, CandidateSettings())
    settings, counts = CandidateSettings(variants=names), Counter[str]()
    for example in examples:
        table = extract(Tokens(example.document, language, scheme), settings)
        gold = [mention for cluster in example.clusters for mention in cluster]
        spans = {Mention(*span) for span in table.spans}
        counts["reached"] += len(spans & {*table.placed(gold).values()})
        counts["exactly"] += len({*map(table.mention, range(len(table)))}.intersection(gold))
        counts["contiguous"] += sum(not mention.gaps for mention in gold)
        counts.update(count=len(table), gold=len(gold))
    shares = {name: 100 * counts[name] / max(counts["gold"], 1) for name in ("reached", "exactly")}
    if 0 < counts["contiguous"] < counts["gold"]:
        shares["of_contiguous"] = 100 * counts["exactly"] / counts["contiguous"]
    return {"count": counts["count"], "variants": names, **shares}
