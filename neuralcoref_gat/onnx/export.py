"""Tracing the parts of a ``span`` model into the ONNX graphs that ``runtime`` runs."""

import json
import warnings
from collections.abc import Callable, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from featcoref import storage
from featcoref.core.errors import FeatcorefError, UsageError, first_line, require
from featcoref.languages.universal.pronoun_forms import Clashes
from neuralcoref_gat.encoder import pretrained
from neuralcoref_gat.encoder.model import Encoder
from neuralcoref_gat.inputs.document import TokenInfo
from neuralcoref_gat.network.antecedents import KeptSpans
from neuralcoref_gat.network.model import SpanRanker
from neuralcoref_gat.network.passages import Passages

_OPSET = 17
_EXAMPLE = 40  # tokens
_TEXT = "The ferry that Odile had taken was late , so she walked .".split()
_TOLERANCE = 1e-3  # relative, before any rounding
_LARGEST = 2**31 - 2**24  # bytes of weights, which leaves room for the graph


class _Part(nn.Module):
    """A function of some modules, as a module."""

    def __init__(self, modules: nn.Module, function: Callable[..., Any]) -> None:
        super().__init__()
        self.parts, self.function = modules, function

    def forward(self, *inputs: Tensor) -> Any:
        return self.function(*inputs)


def _trace(part: _Part, inputs: Sequence[Tensor], path: Path, axis: int | None = 0) -> None:
    """Write a part as an ONNX graph, which takes inputs of any size along ``axis``."""
    names = [f"x{place}" for place in range(len(inputs))]
    pairs = zip(names, inputs, strict=True)
    axes = {k: {axis: f"{k}_{axis}"} for k, x in pairs if axis is not None and x.dim() > axis}
    with warnings.catch_warnings(), torch.no_grad():
        warnings.simplefilter("ignore")  # of every shape that is known to be constant
        options: Any = {"input_names": names, "dynamic_axes": axes, "opset_version": _OPSET}
        torch.onnx.export(part.eval(), tuple(inputs), path, dynamo=False, **options)


def _window(encoder: Encoder, length: int) -> tuple[Tensor, Tensor]:
    """Some pieces as the encoder would be given them, and the places of all."""
    splitter = encoder.splitter
    text = splitter.pieces(_TEXT * length, None).ids[:length].tolist()
    ids = torch.tensor([*splitter.before, *text, *splitter.after])
    return ids, torch.arange(len(ids))


def _export_encoder(encoder: Encoder, path: Path) -> None:
    """Trace the encoder, and check it at other lengths: a trace keeps only one branch."""
    from neuralcoref_gat.onnx.runtime import Graph

    refusal = f"the encoder ({encoder.network.config.model_type}) cannot be exported"
    fix = "use the model as it is, or train with another, such as RoBERTa or T5"
    if sum(weight.nbytes for weight in encoder.parameters()) > _LARGEST:
        problem = f"{refusal}: it is over ONNX's limit of 2 GiB"
        raise FeatcorefError(f"{problem}; train with a smaller one, or a lower depth")
    read = _Part(encoder, lambda ids, owned: encoder.pieces(ids[None], owned))
    full = encoder.splitter.capacity
    with pretrained.quiet(), torch.no_grad():
        try:
            _trace(read, _window(encoder, full), path)
            graph = Graph(path)
            windows = [_window(encoder, length) for length in {1, min(_EXAMPLE, full), full}]
            found = [graph(*(part.numpy() for part in window))[0] for window in windows]
        except Exception as error:  # the exporter and the runtime have many kinds
            raise FeatcorefError(f"{refusal} ({first_line(error)}); {fix}") from None
        for window, vectors in zip(windows, found, strict=True):
            wanted = read(*window)
            is_shaped = vectors.shape == wanted.shape
            if not (
                is_shaped
                and (torch.from_numpy(vectors) - wanted).norm() <= _TOLERANCE * wanted.norm()
            ):
                problem = f"on {len(window[0])} subwords, ONNX Runtime differs from PyTorch"
                raise FeatcorefError(f"{refusal}: {problem}; {fix}")


def export(model: SpanRanker, passages: Passages, clashes: Clashes, folder: Path) -> None:
    """Write the graphs, with most weights in eight bits, and the tokenizer."""
    settings, splitter = passages.settings, passages.encoder.splitter
    if settings.graphs or settings.tree_filter:
        raise UsageError("only a model that needs no syntax can be exported; train --system span")
    require(("onnx", "onnxruntime"), "exporting", "export")
    from neuralcoref_gat.onnx import quantizing, runtime

    model.cpu().eval()
    encoder, spans, antecedents = passages.encoder.cpu().eval(), model.spans, model.antecedents
    _export_encoder(encoder, folder / "encoder.onnx")
    vectors = torch.zeros(_EXAMPLE, *model.mixer.mean.shape)
    _trace(_Part(model.mixer, model.mixer), [vectors], folder / "tokens.onnx")
    tokens = torch.zeros(runtime.ROWS + spans.widest - 1, model.mixer.width)
    every = _Part(spans, lambda tokens: spans.score_all(tokens, runtime.ROWS))
    _trace(every, [tokens], folder / "mentions.onnx", axis=None)

    def keep(tokens: Tensor, indices: Tensor, *token_info: Tensor) -> list[Tensor]:
        kept = antecedents.keep(found := spans(tokens, indices), TokenInfo(*token_info))
        return [*(getattr(kept, one.name) for one in fields(kept)), *model.classify(found).values()]

    def link(start: Any, count: Any, genre: Tensor, forms: Any, *kept: Tensor) -> Sequence[Tensor]:
        return antecedents.score(KeptSpans(*kept), start, count, genre, forms)[::2]

    token_info = [torch.arange(len(tokens)) for _ in fields(TokenInfo)]
    given = tokens, torch.arange(9) * spans.widest, *token_info
    head = nn.ModuleList([spans, antecedents, model.heads])
    _trace(_Part(head, keep), given, folder / "spans.onnx")
    numbers = map(torch.tensor, (2, 3, 0, len(tokens)))
    with torch.no_grad():
        kept = keep(*given)[: runtime.KEPT]
        _trace(_Part(head, link), [*numbers, *kept], folder / "antecedents.onnx")

    for name in runtime.GRAPHS:
        (quantizing.encoder if name == "encoder" else quantizing.head)(folder / f"{name}.onnx")
    definition = json.loads(splitter.tokenizer.to_str())
    storage.write_json(folder / runtime.TOKENIZER, definition, indent=None)
    options = {name: getattr(splitter, name) for name in ("unknown", "length", "running_text")}
    heads = {name: passages.vocabularies[name] for name in model.heads}
    network = runtime.Network(
        runtime.FORMAT, options, passages.vocabularies["genres"], clashes, heads
    )
    storage.write_json(folder / runtime.NETWORK, network)
