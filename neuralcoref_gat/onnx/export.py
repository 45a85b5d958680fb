"""Tracing the parts of a ``span`` model into the ONNX graphs that ``runtime`` runs."""

import json
import shutil
import tempfile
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

_OPSET = 20  # the first with GELU as one operation
_EXAMPLE = 40  # tokens
_TEXT = "The ferry that Odile had taken was late , so she walked .".split()
_TOLERANCE = 1e-3  # relative, before any rounding
_LARGEST = 2**31 - 2**24  # bytes of weights, which leaves room for the graph


class _Part(nn.ModuleDict):
    """A function of some of the model's modules, which keep their names."""

    def __init__(self, function: Callable[..., Any], **modules: nn.Module) -> None:
        super().__init__(modules)
        self.function = function

    def forward(self, *inputs: Tensor) -> Any:
        return self.function(*inputs)


def _trace(part: _Part, inputs: Sequence[Tensor], path: Path) -> None:
    """Write a part as an ONNX graph, which takes inputs of any length."""
    names = [f"x{place}" for place in range(len(inputs))]
    axes = {name: {0: f"{name}_0"} for name, x in zip(names, inputs, strict=True) if x.dim()}
    options: Any = {"input_names": names, "dynamic_axes": axes, "opset_version": _OPSET}
    # Folding or merging weights would lose their names, which `train --from` goes by.
    options |= {"do_constant_folding": False, "keep_initializers_as_inputs": True}
    with warnings.catch_warnings(), torch.no_grad():
        warnings.simplefilter("ignore")  # of every shape that is known to be constant
        torch.onnx.export(part.eval(), tuple(inputs), path, dynamo=False, **options)


def _windows(encoder: Encoder, length: int, count: int) -> tuple[Tensor, ...]:
    """Some windows' pieces as the encoder would be given them, the places of all, and the count."""
    splitter = encoder.splitter
    texts = splitter.pieces(_TEXT * length, None).ids[: count * length].reshape(count, -1).tolist()
    ids = torch.tensor([[*splitter.before, *text, *splitter.after] for text in texts]).flatten()
    return ids, torch.arange(len(ids)), torch.tensor(count)


def _export_encoder(encoder: Encoder, path: Path) -> None:
    """Trace the encoder, and check it at other lengths: a trace keeps only one branch."""
    from neuralcoref_gat.onnx.runtime import Graph

    refusal = f"the encoder ({encoder.network.config.model_type}) cannot be exported"
    fix = "use the model as it is, or train with another, such as RoBERTa or T5"
    if sum(weight.nbytes for weight in encoder.parameters()) > _LARGEST:
        problem = f"{refusal}: it is over ONNX's limit of 2 GiB"
        raise FeatcorefError(f"{problem}; train with a smaller one, or a lower depth")
    read = _Part(lambda ids, owned, n: encoder.pieces(ids.reshape(n, -1), owned), encoder=encoder)
    full = encoder.splitter.capacity
    with pretrained.quiet(), torch.no_grad():
        try:
            _trace(read, _windows(encoder, full, 2), path)
            graph = Graph(path)
            sizes = (1, 1), (min(_EXAMPLE, full), 3), (full, 1)
            windows = [_windows(encoder, *size) for size in sizes]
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
    require(("onnx", "onnxruntime"), "exporting", "neural")
    from neuralcoref_gat.onnx import quantizing, runtime

    model.cpu().eval()
    encoder, spans, antecedents = passages.encoder.cpu().eval(), model.spans, model.antecedents
    _export_encoder(encoder, folder / "encoder.onnx")
    vectors = torch.zeros(_EXAMPLE, *model.mixer.mean.shape)
    _trace(_Part(model.mixer, mixer=model.mixer), [vectors], folder / "tokens.onnx")
    tokens = torch.zeros(runtime.ROWS + spans.widest - 1, model.mixer.width)
    every = _Part(lambda run: spans.score_all(run, run.shape[0] - spans.widest + 1), spans=spans)
    _trace(every, [tokens], folder / "mentions.onnx")

    def keep(tokens: Tensor, indices: Tensor, *token_info: Tensor) -> list[Tensor]:
        kept = antecedents.keep(found := spans(tokens, indices), TokenInfo(*token_info))
        return [*(getattr(kept, one.name) for one in fields(kept)), *model.classify(found).values()]

    def link(start: Any, count: Any, genre: Tensor, forms: Any, *kept: Tensor) -> Sequence[Tensor]:
        return antecedents.score(KeptSpans(*kept), start, count, genre, forms)[::2]

    token_info = [torch.arange(len(tokens)) for _ in fields(TokenInfo)]
    given = tokens, torch.arange(9) * spans.widest, *token_info
    head = {"spans": spans, "antecedents": antecedents, "heads": model.heads}
    _trace(_Part(keep, **head), given, folder / "spans.onnx")
    numbers = map(torch.tensor, (2, 3, 0, len(tokens)))
    with torch.no_grad():
        kept = keep(*given)[: len(fields(KeptSpans))]
        _trace(_Part(link, **head), [*numbers, *kept], folder / "antecedents.onnx")

    for name in runtime.GRAPHS:
        (quantizing.encoder if name == "encoder" else quantizing.head)(folder / f"{name}.onnx")
    definition = json.loads(splitter.tokenizer.to_str())
    storage.write_json(folder / runtime.TOKENIZER, definition, indent=None)
    options = {name: getattr(splitter, name) for name in ("unknown", "length", "running_text")}
    heads = {name: passages.vocabularies[name] for name in model.heads}
    genres = passages.vocabularies["genres"]
    network = runtime.Network(runtime.FORMAT, options, genres, clashes, heads, is_flexible=True)
    storage.write_json(folder / runtime.NETWORK, network)
    with tempfile.TemporaryDirectory() as temporary:
        for part in (encoder.network.config, encoder.tokenizer):
            part.save_pretrained(temporary)
        for name in runtime.ENCODER_FILES:
            shutil.copyfile(Path(temporary, name), folder / name)
