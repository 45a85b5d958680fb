"""An exported ``span`` model in use: five ONNX graphs, with NumPy between them and no PyTorch."""

import shutil
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import astuple, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from more_itertools import chunked
from numpy.typing import NDArray

from featcoref import storage
from featcoref.core.document import Document, Span
from featcoref.languages.language import Language
from featcoref.languages.universal.pronoun_forms import Clashes
from featcoref.workers import spare_threads
from neuralcoref_gat.calibration import saved_calibration
from neuralcoref_gat.decoding import Floats, HeadScores, SpanResolver, SpanScores
from neuralcoref_gat.inputs.batches import Batches, batches_of
from neuralcoref_gat.inputs.document import Inputs, reaches
from neuralcoref_gat.inputs.subwords import Splitter
from neuralcoref_gat.inputs.windows import Ints
from neuralcoref_gat.settings import Settings

FORMAT = 2
NETWORK, TOKENIZER = "network.json", "tokenizer.json"
GRAPHS = ("encoder", "tokens", "mentions", "spans", "antecedents")
ENCODER_FILES = ("config.json", "tokenizer_config.json")  # only for training to go on
ROWS = 64  # the graph `mentions` scores the spans that begin at up to this many tokens
# The graph `spans` gives the fields of KeptSpans, with these among them, and each head's logits.
_SCORE, _FIRST_WORD, _LAST_WORD = 1, 4, 5
_PACKED = 512  # pieces of short texts that the encoder reads at once
_LONG = 5000  # words, from which a text is worth several threads

Kept = list[NDArray[Any]]
Map = Callable[..., Iterable[Any]]


@dataclass(frozen=True, slots=True)
class Network:
    """What an exported folder says of its graphs."""

    format: int
    splitter: dict[str, Any]
    genres: Sequence[str]
    clashes: Clashes = field(default_factory=dict)
    heads: dict[str, Sequence[str]] = field(default_factory=dict)  # each one's labels
    is_flexible: bool = False  # whether its graphs take several windows, and fewer than ROWS


class Graph:
    """An ONNX graph as a function. It has one thread, so its sums have one order."""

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
        self._network = network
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
        for name in (NETWORK, TOKENIZER, *ENCODER_FILES, *(f"{name}.onnx" for name in GRAPHS)):
            if (self._folder / name).exists():
                shutil.copyfile(self._folder / name, folder / name)
        if self.calibration:
            storage.write_json(folder / storage.CALIBRATION, self.calibration)

    def _inputs(self, document: Document) -> Inputs:
        genres = self._network.genres
        return Inputs.of(document, self.settings, self.language, self._splitter, genres)

    def _reading(self, inputs: Inputs, block: Span) -> Batches[Ints]:
        by_word = self.settings.unit == "word"
        return batches_of(self._splitter, inputs.pieces, inputs.windows, block, by_word, 1)

    def _encoded(self, windows: Sequence[Ints], owned: Sequence[Ints]) -> list[Floats]:
        """The vectors of the pieces that each of some equally long windows owns."""
        places = [one + number * windows[0].size for number, one in enumerate(owned)]
        (pieces,) = self._graphs["encoder"](
            np.concatenate(windows).ravel(), np.concatenate(places), len(windows)
        )
        return np.split(pieces, np.cumsum([len(one) for one in owned[:-1]], dtype=np.int64))

    def _tokens(self, pieces: Floats, sizes: Ints) -> Floats:
        starts = sizes.cumsum() - sizes
        vectors = pieces[starts]
        for token in np.flatnonzero(sizes > 1).tolist():  # few are, and reduceat is slow
            vectors[token] = pieces[starts[token] : starts[token] + sizes[token]].mean(0)
        return self._graphs["tokens"](vectors)[0]

    def _block(self, inputs: Inputs, block: Span, each: Map) -> Floats:
        reading = self._reading(inputs, block)
        parts = each(lambda *one: self._encoded(*zip(one))[0], reading.batches, reading.owned)
        return self._tokens(np.concatenate(list(parts)), reading.sizes)

    def _packed(self, texts: Sequence[Inputs]) -> dict[int, Floats]:
        """The tokens of those texts that fit one window, by their numbers.

        Only equal lengths share a batch. With no padding, each text's arithmetic is exactly what it
        would be alone.
        """
        by_length, found = defaultdict(list), {}
        for number, inputs in enumerate(texts):
            if self._network.is_flexible and len(inputs.windows.starts) == 1:
                reading = self._reading(inputs, inputs.blocks[0])
                by_length[reading.batches[0].size].append((number, reading))
        for length, alike in by_length.items():
            for batch in chunked(alike, max(_PACKED // length, 1)):
                windows, owned = zip(*((*r.batches, *r.owned) for _, r in batch), strict=True)
                for (number, reading), pieces in zip(
                    batch, self._encoded(windows, owned), strict=True
                ):
                    found[number] = self._tokens(pieces, reading.sizes)
        return found

    def _kept(self, inputs: Inputs, block: Span, tokens: Floats, each: Map) -> Kept:
        token_info, (size, width) = inputs.token_info(*block), tokens.shape
        if (indices := inputs.chosen(token_info)) is None:
            beyond = self.settings.widest_span - 1
            padding = np.zeros((beyond if self._network.is_flexible else ROWS + beyond, width))
            padded = np.concatenate([tokens, padding], dtype=tokens.dtype)
            runs = (padded[start : start + ROWS + beyond] for start in range(0, size, ROWS))
            scores = np.concatenate([one for (one,) in each(self._graphs["mentions"], runs)])
            scores, candidates = scores[:size], inputs.candidates(token_info)
            likely = int((scores[candidates] > 0).sum()) if self.settings.keep_likely else 0
            indices = prune(scores, candidates, self.settings.spans_kept(size, likely=likely))
        return self._graphs["spans"](tokens, indices, *astuple(token_info))

    def _linked(self, inputs: Inputs, blocks: Iterable[Kept], each: Map) -> SpanScores:
        """Score antecedents across the kept spans of all the blocks."""
        s, labels = self.settings, self._network.heads
        kept = [np.concatenate(column) for column in zip(*blocks, strict=True)]
        size, fields = len(kept[_SCORE]), len(kept) - len(labels)
        count = min(s.antecedents, size, s.most_kept)

        def linked(reach: slice, start: int) -> tuple[Ints, Floats]:
            numbers = start - reach.start, count, inputs.genre, inputs.form_columns
            best, scores = self._graphs["antecedents"](*numbers, *(c[reach] for c in kept[:fields]))
            return best + reach.start, scores

        parts = each(linked, *zip(*reaches(size, count, s.most_kept), strict=True))
        antecedents, scores = map(np.concatenate, zip(*parts, strict=True))
        heads = dict(zip(labels, map(HeadScores, labels.values(), kept[fields:]), strict=True))
        first, last = kept[_FIRST_WORD], kept[_LAST_WORD]
        return SpanScores(first, last, kept[_SCORE], antecedents, scores, heads)

    def all_scores(self, documents: Sequence[Document]) -> Iterator[SpanScores]:
        """Run the network. Short texts share the encoder's batches, and a long one has threads."""
        texts = list(map(self._inputs, documents))
        # One graph at a time for all the short texts, so that its weights stay in the cache.
        packed = self._packed(texts).items()
        short = {n: self._kept(texts[n], texts[n].blocks[0], tokens, map) for n, tokens in packed}
        for number, inputs in enumerate(texts):
            with spare_threads() if len(inputs.forms) >= _LONG else nullcontext(map) as each:
                blocks = (
                    self._kept(inputs, b, self._block(inputs, b, each), each) for b in inputs.blocks
                )
                found = self._linked(inputs, [short[number]] if number in short else blocks, each)
            yield found

    def scores(self, document: Document) -> SpanScores:
        """Run the network on one document."""
        return next(self.all_scores([document]))
