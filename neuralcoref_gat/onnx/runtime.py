"""An exported ``span`` model in use: five ONNX graphs, with NumPy between them and no PyTorch."""

import shutil
from collections.abc import Sequence
from dataclasses import astuple, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from featcoref import storage
from featcoref.core.document import Document, Span
from featcoref.languages.language import Language
from featcoref.languages.universal.pronoun_forms import Clashes
from neuralcoref_gat.calibration import saved_calibration
from neuralcoref_gat.decoding import Floats, HeadScores, SpanResolver, SpanScores
from neuralcoref_gat.inputs.batches import batches_of
from neuralcoref_gat.inputs.document import Inputs, reaches
from neuralcoref_gat.inputs.subwords import Splitter
from neuralcoref_gat.inputs.windows import Ints
from neuralcoref_gat.settings import Settings

FORMAT = 1
NETWORK, TOKENIZER = "network.json", "tokenizer.json"
GRAPHS = ("encoder", "tokens", "mentions", "spans", "antecedents")
ROWS = 64  # the graph `mentions` scores the spans that begin at this many tokens
KEPT = 9  # the graph `spans` gives this many fields of KeptSpans, and then each head's logits
_SCORE, _FIRST_WORD, _LAST_WORD = 1, 4, 5  # among those fields


@dataclass(frozen=True, slots=True)
class Network:
    """What an exported folder says of its graphs."""

    format: int
    splitter: dict[str, Any]
    genres: Sequence[str]
    clashes: Clashes = field(default_factory=dict)
    heads: dict[str, Sequence[str]] = field(default_factory=dict)  # each one's labels


class Graph:
    """An ONNX graph as a function. It has one thread: parallel documents use cores better."""

    def __init__(self, path: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 3
        options.enable_mem_pattern = False  # no two texts have one shape
        self._session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
        # Each is named by its place, since the exporter drops those that a graph does not use.
        self._places = {one.name: int(one.name[1:]) for one in self._session.get_inputs()}

    def __call__(self, *inputs: NDArray[Any] | int) -> list[NDArray[Any]]:
        feed = {name: np.asarray(inputs[place]) for name, place in self._places.items()}
        return self._session.run(None, feed)


def prune(scores: Floats, candidates: NDArray[np.bool_], count: int) -> Ints:
    """The best ``count`` spans of (n, W) that cross no better one, as indices in text order."""
    size, widest = scores.shape
    order = np.argsort(-scores, axis=None, kind="stable")
    latest_last, earliest_first, kept = list(range(size)), list(range(size)), []
    for index in map(int, order[candidates.ravel()[order]]):
        first, width = divmod(index, widest)
        last = first + width
        if width and (
            max(latest_last[first + 1 : last + 1]) > last or min(earliest_first[first:last]) < first
        ):
            continue
        latest_last[first] = max(latest_last[first], last)
        earliest_first[last] = min(earliest_first[last], first)
        kept.append(index)
        if len(kept) == count:
            break
    return np.sort(kept)


class OnnxResolver(SpanResolver):
    """Runs a model that ``featcoref export`` wrote."""

    def __init__(self, folder: Path, settings: Settings, language: Language) -> None:
        network = storage.read_json(folder / NETWORK, Network, newest=FORMAT)
        super().__init__(settings, language, saved_calibration(folder), network.clashes)
        self._splitter = Splitter((folder / TOKENIZER).read_text("utf-8"), **network.splitter)
        self._genres, self._heads = network.genres, network.heads
        self._graphs = {name: Graph(folder / f"{name}.onnx") for name in GRAPHS}
        self._folder = folder.absolute()

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process opens the folder for itself."""
        return OnnxResolver, (self._folder, self.settings, self.language)

    def describe(self) -> dict[str, Any]:
        """Nothing for the manifest, which is that of the model that was exported."""
        return {}

    def save(self, folder: Path) -> None:
        """Copy the model's files into a folder."""
        names = NETWORK, TOKENIZER, *(f"{name}.onnx" for name in GRAPHS)
        for name in names:
            shutil.copyfile(self._folder / name, folder / name)
        if self.calibration:
            storage.write_json(folder / storage.CALIBRATION, self.calibration)

    def _tokens(self, inputs: Inputs, block: Span) -> Floats:
        # A window at a time: eight-bit activations are scaled by their whole batch.
        by_word = self.settings.unit == "word"
        reading = batches_of(self._splitter, inputs.pieces, inputs.windows, block, by_word, 1)
        outputs = map(self._graphs["encoder"], map(np.ravel, reading.batches), reading.owned)
        pieces, sizes = np.concatenate([output for (output,) in outputs]), reading.sizes
        vectors = np.add.reduceat(pieces, sizes.cumsum() - sizes)
        vectors /= sizes[:, None, None]
        return self._graphs["tokens"](vectors)[0]

    def _mention_scores(self, tokens: Floats) -> Floats:
        length = ROWS + self.settings.widest_span - 1
        padded = np.concatenate([tokens, np.zeros((length, tokens.shape[1]), tokens.dtype)])
        runs = (padded[start : start + length] for start in range(0, len(tokens), ROWS))
        return np.concatenate([self._graphs["mentions"](run)[0] for run in runs])[: len(tokens)]

    def _kept(self, inputs: Inputs, block: Span) -> list[NDArray[Any]]:
        tokens, token_info = self._tokens(inputs, block), inputs.token_info(*block)
        if (indices := inputs.chosen(token_info)) is None:
            count = self.settings.spans_kept(len(tokens))
            indices = prune(self._mention_scores(tokens), inputs.candidates(token_info), count)
        return self._graphs["spans"](tokens, indices, *astuple(token_info))

    def scores(self, document: Document) -> SpanScores:
        """Prune block by block, then link across all of them."""
        s, parts = self.settings, []
        inputs = Inputs.of(document, s, self.language, self._splitter, self._genres)
        blocks = (self._kept(inputs, block) for block in inputs.blocks)
        kept = [np.concatenate(column) for column in zip(*blocks, strict=True)]
        size = len(kept[_SCORE])
        count = min(s.antecedents, size, s.most_kept)
        for reach, start in reaches(size, count, s.most_kept):
            numbers = start - reach.start, count, inputs.genre, inputs.form_columns
            best, scores = self._graphs["antecedents"](
                *numbers, *(column[reach] for column in kept[:KEPT])
            )
            parts.append((best + reach.start, scores))
        antecedents, scores = map(np.concatenate, zip(*parts, strict=True))
        first = kept[_FIRST_WORD]
        last = kept[_LAST_WORD]
        heads = zip(self._heads, map(HeadScores, self._heads.values(), kept[KEPT:]), strict=True)
        return SpanScores(first, last, kept[_SCORE], antecedents, scores, dict(heads))
