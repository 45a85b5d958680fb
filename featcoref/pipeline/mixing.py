"""From corpora to one list of training examples, each with its weight and its judged mentions."""

import logging
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from featcoref.core.coreference import Example, Mention
from featcoref.core.corpus import Annotates, Corpus
from featcoref.core.document import Document
from featcoref.core.errors import FeatcorefError, UsageError, short_list
from featcoref.languages.language import Animacy, Language
from featcoref.pipeline import schemes

log = logging.getLogger(__name__)

_SHORT = 25  # words
TrainingData = Corpus | Iterable[Corpus] | Iterable[Example]


def mixed(data: TrainingData, language: Language) -> list[Example]:
    """The examples of all the corpora. Documents that share an id will share a fold."""
    corpora, examples = _corpora(data), []
    golds = [corpus.annotated(is_alone=len(corpora) == 1) for corpus in corpora]
    for number, (corpus, gold) in enumerate(zip(corpora, golds, strict=True), 1):
        _check_ids(gold)
        annotates, why = corpus.annotates, None
        if corpus.scheme not in (None, corpora[0].scheme):
            why = f"its scheme is {corpus.scheme}"
        elif number > 1 and not corpus.scheme and annotates == corpora[0].annotates == "all":
            why = schemes.difference(
                golds[0], [one for one in gold if one.judged is None] or golds[0]
            )
            why = why and f"{why}; if they do share a scheme, give both the same scheme=NAME"
        if why and annotates == "all":
            annotates = "marked"
            log.info("Corpus %d is unlike the first, so only its links are learnt: %s", number, why)
        for example in gold:
            judged = _judged(example, annotates, language)
            examples.append(replace(example, judged=judged, weight=example.weight * corpus.weight))
    return examples


def _corpora(data: TrainingData) -> list[Corpus]:
    items = [data] if isinstance(data, Corpus) else list(data)
    examples = [item for item in items if isinstance(item, Example)]
    corpora = [item for item in items if isinstance(item, Corpus)]
    if len(items) not in (len(examples), len(corpora)):
        raise UsageError("train takes examples, as featcoref.read(path) gives them, or corpora")
    return corpora or [Corpus(examples)]


def _judged(
    example: Example, annotates: Annotates, language: Language
) -> frozenset[Mention] | None:
    if annotates == "all":
        return example.judged
    text = language.text_of(example.document)

    def is_judged(mention: Mention) -> bool:
        if annotates == "marked":
            return True
        pronoun = language.pronoun(text, mention.start, mention.end)
        return bool(pronoun and (annotates == "pronouns" or pronoun.animacy == Animacy.ANIMATE))

    marked = (mention for cluster in example.clusters for mention in cluster)
    return frozenset(filter(is_judged, marked if example.judged is None else example.judged))


def _check_ids(examples: Sequence[Example]) -> None:
    """Refuse a document that is there twice, unless a program repeated it on purpose."""
    first_with: dict[str, Example] = {}
    for example in examples:
        if not (example.source and example.source.named and example.document.words):
            continue
        first = first_with.setdefault(example.document.id, example)
        if first.place == example.place:
            continue
        assert first.source
        problem = f"{example.place} has the id of that at {first.source.path}:{first.source.line}"
        if first.document.words == example.document.words:
            fix = _choice(Path(first.source.path), Path(example.source.path))
            raise FeatcorefError(f"{problem}, and would be learnt twice; {fix}")
        log.warning("%s, so the two count as parts of one text", problem)


def _choice(first: Path, second: Path) -> str:
    if first.suffix == second.suffix:
        return "remove one of them"
    patterns = " or ".join(f"'FOLDER/**/*{path.suffix}'" for path in (first, second))
    return f"choose one kind of file with a pattern: {patterns}"


def text_of(document: Document) -> str:
    """What two copies of a text share, whatever their escapes, tokens and letter case."""
    return re.sub(r"-[lr][rsc]b-|[\W_]", "", "".join(document.words).casefold())


def check_overlap(
    train: Sequence[Example], scored: Sequence[Example], split: str, is_allowed: bool
) -> int:
    """Count the scored documents that are also trained on, and refuse them.

    A few short texts may be the same by chance, under other ids. Those are only counted.
    """
    id_of = {text_of(example.document): example.document.id for example in train}
    found = [e.document for e in scored if (text := text_of(e.document)) and text in id_of]
    are_short = all(len(d.words) < _SHORT and d.id != id_of[text_of(d)] for d in found)
    shared = [d.id for d in found]
    is_allowed = is_allowed or (are_short and len(found) < len(scored) / 3)
    problem = f"{len(shared)} of {len(scored)} {split} documents are also training documents"
    problem += f" ({short_list(shared)})"
    if shared and not is_allowed:
        fix = "remove them from one side, or add --allow-overlap"
        raise FeatcorefError(f"{problem}, so the score would be too high; {fix}")
    if shared:
        log.warning("%s, so the score is too high", problem)
    return len(shared)


def scorable(examples: Sequence[Example]) -> list[int]:
    """Which training examples cross-validation scores: the wholly annotated ones, each once."""
    first: dict[object, int] = {}
    for index, example in enumerate(examples):
        if example.judged is None:
            first.setdefault((example.document.id, example.document.words), index)
    return list(first.values())
