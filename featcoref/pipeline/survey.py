"""What a corpus holds: its sizes, layers and faults, and how much of it the candidates reach."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from featcoref.annotate.annotator import Annotator
from featcoref.annotate.syntax import default_deps
from featcoref.classical.mentions.reach import reach
from featcoref.core.coreference import Example
from featcoref.core.errors import FeatcorefError, InputError
from featcoref.core.keys import as_key
from featcoref.core.progress import track
from featcoref.corpora.catalogue import with_reading
from featcoref.formats import files
from featcoref.formats.reading import ReadOptions
from featcoref.languages import fitting_language
from featcoref.languages.identification import other_language, other_tags
from featcoref.languages.language import Language

log = logging.getLogger(__name__)

LAYERS = (
    "tags",
    "upos",
    "feats",
    "lemmas",
    "trees",
    "dependencies",
    "entities",
    "speakers",
    "genre",
)
_WARNING_READERS = ("chains", "reading", "relations", "webanno")


def survey(path: str, language: str, parser: str | None) -> dict[str, Any]:
    """The fields of ``corpus info --json``. A document that cannot be read is one more fault."""
    examples, faults, unreadable = list[Example](), list[str](), 0
    path, reading = with_reading(path)
    with _warnings_into(faults):
        for found in (one for file in files.paths(path) for one in _documents(file, reading)):
            if isinstance(found, Example):
                examples.append(found)
            else:
                faults.append(str(found))
                unreadable += 1
    has_key = all(not (e.source and e.source.is_predicted) or e.source.gold for e in examples)
    examples = as_key(examples) if has_key else examples
    filled = [example for example in examples if example.document.words]
    rules = fitting_language(filled[0].document.words if filled else (), language)
    return {
        "language": rules.code,
        "sizes": _sizes(examples) | {"unreadable_documents": unreadable},
        "layers": {
            name: sum(getattr(e.document, name) is not None for e in examples) for name in LAYERS
        },
        "nodes": _nodes(filled),
        "faults": [*faults, *_oddities(examples, rules)],
        "candidates": _reach(filled, rules, parser),
    }


def _documents(file: str, reading: ReadOptions) -> Iterator[Example | InputError]:
    try:
        for chunk in files.chunks(file, reading):
            try:
                yield files.with_known_chains(files.parse(chunk))
            except InputError as error:
                yield error
    except InputError as error:
        if not Path(file).exists() and file != "-":
            raise
        yield error


@contextmanager
def _warnings_into(messages: list[str]) -> Iterator[None]:
    """Collect what the readers would have printed."""

    def keep(record: logging.LogRecord) -> bool:
        messages.append(record.getMessage())
        return False

    loggers = [logging.getLogger(f"featcoref.formats.{name}") for name in _WARNING_READERS]
    for logger in loggers:
        logger.addFilter(keep)
    try:
        yield
    finally:
        for logger in loggers:
            logger.removeFilter(keep)


def _sizes(examples: Sequence[Example]) -> dict[str, int]:
    documents = [example.document for example in examples]
    clusters = [cluster for example in examples for cluster in example.clusters]
    mentions = [mention for cluster in clusters for mention in cluster]
    sentences = [end - start for document in documents for start, end in document.sentences()]
    return {
        "documents": len(documents),
        "sentences": len(sentences),
        "tokens": sum(sentences),
        "mentions": len(mentions),
        "chains": sum(len(cluster) > 1 for cluster in clusters),
        "singletons": sum(len(cluster) == 1 for cluster in clusters),
        "discontinuous_mentions": sum(bool(mention.gaps) for mention in mentions),
        "zero_mentions": sum(mention.start == mention.end for mention in mentions),
        "longest_document": max((len(document.words) for document in documents), default=0),
        "longest_sentence": max(sentences, default=0),
        "longest_chain": max(map(len, clusters), default=0),
    }


def _nodes(examples: Sequence[Example]) -> dict[str, int] | None:
    """Count the mentions by the label of their tree node, in documents that have trees."""
    counts = Counter[str]()
    for example in examples:
        if trees := example.document.trees:
            spans = zip(trees.starts, trees.ends, strict=True)
            nodes = zip(spans, trees.labels, trees.children(), strict=True)
            # Of nodes with one span, the lowest phrase comes last.
            labels = {span: label for span, label, children in nodes if children}
            for mention in (mention for cluster in example.clusters for mention in cluster):
                other = "one word" if mention.end - mention.start == 1 else "no node"
                counts[
                    "no node" if mention.gaps else labels.get((mention.start, mention.end), other)
                ] += 1
    return dict(counts.most_common()) or None


def _oddities(examples: Sequence[Example], language: Language) -> Iterator[str]:
    """Annotations that can be read, but are probably not what the annotators meant."""
    ids, texts = Counter[str](), dict[tuple[str, ...], str]()
    is_annotated = any(example.clusters for example in examples)
    if examples and not is_annotated:
        yield "no document has a mention; check that the chains are where the format has them"
    for example in examples:
        document = example.document
        if reason := other_language([document], language) or other_tags([document], language):
            yield f"{example.place} does not seem to be in the language {language.code}: {reason}"
        ids[document.id] += 1
        if ids[document.id] == 2:
            yield f"{example.place} has the id of an earlier one, so the two cannot be scored"
        if not document.words:
            yield f"{example.place} has no words"
        elif (twin := texts.setdefault(document.words, document.id)) != document.id:
            yield f"{example.place} has the same words as {twin!r}"
        elif is_annotated and not example.clusters:
            yield f"{example.place} has no mentions"
        starts = set(document.sentence_starts)
        for mention in (mention for cluster in example.clusters for mention in cluster):
            if not starts.isdisjoint(range(mention.start + 1, mention.end)):
                yield f"{example.place}: {mention.text(document)[:60]!r} runs over a sentence's end"


def _reach(
    examples: Sequence[Example], language: Language, parser: str | None
) -> dict[str, float | str] | None:
    if not any(example.clusters for example in examples):
        return None
    deps = default_deps(examples[0].document, language)
    annotator = Annotator(language, deps, parser, cached=True, any_language=True)
    if any(annotator.needs_parser(example.document) for example in examples):
        try:
            _ = annotator.parser
        except FeatcorefError as error:
            log.warning("the candidates are not counted: %s", error)
            return None
    completed = [
        replace(example, document=annotator.complete([example.document])[0])
        for example in track(examples, "Syntax")
    ]
    return reach(completed, language)
