"""Whether a plugin is still the one that a model learnt from.

Its features' values on some fixed documents are the evidence, with the files that it reads. Its
source counts only for a feature whose value never varies there.
"""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from featcoref import storage
from featcoref.annotate.syntax import with_syntax
from featcoref.classical.features import plugins
from featcoref.classical.features.examples import worked_pairs
from featcoref.core.coreference import Mention
from featcoref.core.digests import Digests, digest
from featcoref.core.document import Document
from featcoref.corpora.catalogue import read
from featcoref.languages.language import Language

_DOCUMENTS = 8


def _probe(language: Language) -> list[tuple[Document, list[Mention]]]:
    """The worked example and some of the sample, each with some spans."""
    documents = [worked_pairs(language).mentions.tokens.with_trees]
    for example in islice(read(f"{language.sample or 'sample'}:train"), _DOCUMENTS):
        documents.append(language.with_trees(with_syntax(example.document, language, "given")))
    found = []
    for document in documents:
        assert document.trees
        spans = sorted(set(zip(document.trees.starts, document.trees.ends, strict=True)))
        found.append((document, [Mention(a, b, head=b - 1) for a, b in spans]))
    return found


def _pairs(spans: Sequence[Mention]) -> Iterator[tuple[Mention, ...]]:
    """Pairs of the spans, at small and large distances."""
    for distance in (1, 4, 13, 40, 120):
        yield from zip(spans[::2], spans[distance::2], strict=False)


def _value(function: Callable[..., Any], *arguments: object) -> str:
    try:
        return str(function(*arguments))
    except Exception as error:  # it may rely on layers that only its own corpus has
        return type(error).__name__


def digests(names: Collection[str], language: Language, earlier: Iterable[str] = ()) -> Digests:
    """Hashes of some plugin features, and of any files that ``earlier`` digests name."""
    found, probe = Digests(), _probe(language) if names else []
    for feature in (plugins.FEATURES[name] for name in sorted(names)):
        function, path = feature.function, Path(feature.function.__code__.co_filename)
        with plugins.noting_files(path):
            values = [
                _value(function, document, *mentions)
                for document, spans in probe
                for mentions in (_pairs(spans) if feature.is_of_pairs else zip(spans))
            ]
        name = function.__name__
        found[f"the feature {name}"] = digest(values=values)
        if len(set(values)) == 1 and path.is_file():
            found[f"the plugin {path.name}"] = storage.checksum(path)
        pattern = re.compile(f"the file (.*), which {re.escape(path.name)} reads,")
        known = [match[1] for match in map(pattern.fullmatch, earlier) if match]
        for file, checksum in plugins.files_read(path, known).items():
            found[f"the file {file}, which {path.name} reads,"] = checksum
    return found
