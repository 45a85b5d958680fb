"""The settings of the one neural model, and the presets that are values of them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

from featcoref.core import singletons
from featcoref.core.errors import UsageError
from featcoref.core.linking import GUARDS_DOC
from featcoref.core.settings import override, setting
from featcoref.languages.language import Language

Preset = Literal["frozen", "tuned", "paper-base", "paper-large", "paper-base-zh", "paper-large-zh"]
Backend = Literal["torch", "dgl"]


@dataclass(frozen=True)
class Settings:
    """Settings of ``span`` and ``gat``: by default ``frozen``, with the language's encoder."""

    preset: Preset = setting("frozen", "Where the other settings start from")

    encoder: str = setting("", "A Transformers encoder: a name or a folder")
    fine_tune: bool = setting(False, "Train the whole encoder, from the first step")
    tuned_layers: int = setting(0, "Top layers to train, after a frozen run", least=0)
    adapter_rank: int = setting(0, "Train those through adapters of this rank (LoRA)", least=0)
    keep_case: bool = setting(True, "Never lower-case text for a cased vocabulary")
    add_spaces: bool = setting(True, "Put a space before each word, if the tokenizer drops them")
    depth: float = setting(0.75, "The fraction of the encoder's layers to run", least=0.01, most=1)
    mixed_layers: int = setting(
        3, "Layers to mix: the top one that is run, then every second one below", least=1
    )
    window: int = setting(512, "Subwords in a window, up to the encoder's limit", least=8)
    overlap: bool = setting(True, "Windows overlap by half; otherwise they hold whole sentences")
    unit: Literal["word", "subword"] = setting("word", "What spans are made of")
    full_stops: bool = setting(False, "Show the encoder a full stop after a heading")
    token_size: int = setting(256, "Project tokens to this width; 0 does not", least=0)
    recurrent: bool = setting(True, "Add a BiLSTM's output to the tokens")

    graph: Literal["none", "constituents", "dependencies", "both"] = setting(
        "constituents", "The trees that attention runs over"
    )
    plain_tree: bool = setting(False, "Only parent-child edges, with no direction")
    label_only: bool = setting(False, "A node is only its label, without its first and last tokens")
    gate: bool = setting(True, "Gate the graph's output with its input")
    residual: bool = setting(True, "Add the graph's output to its input; it starts at zero")
    unit_labels: bool = setting(True, "Labels start with unit variance, like the tokens")
    root_edges: bool = setting(True, "Join each sentence's root to the one before")
    rounds: int = setting(2, "Rounds of attention and propagation", least=1)
    heads: int = setting(4, "Attention heads", least=1)
    label_size: int = setting(64, "Width of a label's embedding", least=1)
    node_size: int = setting(128, "Project nodes to this width; 0 does not", least=0)
    graph_dropout: float = setting(0.2, "Dropout inside graph attention", least=0, most=0.9)
    output_dropout: float = setting(0.3, "Dropout on the graph's output", least=0, most=0.9)
    graph_backend: Backend = setting("torch", "What computes graph attention")

    widest_span: int = setting(30, "The most tokens in a span", least=1, most=100)
    keep_ratio: float = setting(0.3, "Spans kept for each token", least=0.01, most=1)
    fewest_kept: int = setting(16, "In prediction, spans kept of even a short text", least=0)
    # Off, since a network that has learnt from little gives most spans a positive score.
    keep_likely: bool = setting(False, "In prediction, keep as many as seem mentions, if more")
    most_kept: int = setting(
        3900, "The most spans kept in a block of text, or looked back over", least=1
    )
    tree_filter: bool = setting(False, "Keep the spans of likely tree nodes, and prune nothing")
    span_size: int = setting(256, "Project spans to this width to pair them; 0 does not", least=0)
    antecedents: int = setting(50, "Antecedents that get a fine score", least=1)
    training_antecedents: int = setting(20, "Antecedents scored finely in training", least=1)
    hidden_size: int = setting(256, "Width of every feed-forward scorer", least=1)
    feature_size: int = setting(20, "Width of a feature's embedding", least=1)
    string_match: bool = setting(True, "Show the pair scorers which words two spans share")
    same_speaker: bool = setting(True, "Show the fine scorer if spans share a speaker")
    text_distance: bool = setting(True, "Show the fine scorer sentence distance and nesting")
    singleton_head: bool = setting(False, "Also learn which spans are mentions, linked or not")
    type_head: bool = setting(False, "Also learn the mentions' entity types")
    head_weight: float = setting(0.3, "Weight of those two losses", least=0)
    decoder: Literal["best", "mass"] = setting("mass", "Link to the best span, or the best cluster")
    threshold: float = setting(
        0.25, "With decoder=mass: the probability to link", least=0.001, most=0.999
    )
    guards: bool = setting(False, f"With decoder=mass. {GUARDS_DOC}")
    one_speaker: bool = setting(False, "With guards, never join the I of two speakers either")
    predict_singletons: singletons.Choice = setting("auto", singletons.DOC)

    epochs: int = setting(25, "Passes over the training documents", least=1)
    rate: float = setting(1e-3, "Peak learning rate", least=0)
    warm_up: float = setting(0.1, "Share of the steps over which that rate rises", least=0, most=1)
    tuned_epochs: int = setting(4, "Further passes, which train the tuned_layers too", least=1)
    tuned_rate: float = setting(3e-4, "Peak rate outside the encoder, in tuned_epochs", least=0)
    encoder_rate: float = setting(2e-5, "Peak learning rate of a fine-tuned encoder", least=0)
    weight_decay: float = setting(0.01, "Weight decay outside the encoder", least=0)
    dropout: float = setting(0.3, "Dropout in the scorers", least=0, most=0.9)
    token_dropout: float = setting(0.3, "Dropout on the encoder's output", least=0, most=0.9)
    genre_dropout: float = setting(0.1, "Share of steps that hide the genre", least=0, most=1)
    held_out: int = setting(
        12, "Texts held out for calibration and the learning curve; at most 10%", least=0
    )
    segments: int = setting(3, "Windows of text in one training excerpt", least=1)
    whole_documents: bool = setting(
        True, "Train on every excerpt of a document each epoch, not one random excerpt"
    )
    mention_loss: Literal["all", "sampled"] = setting(
        "sampled", "The mean over all spans, or the sum over kept, gold and random ones"
    )
    mention_weight: float = setting(1.0, "Weight of the mention loss", least=0)
    coarse_weight: float = setting(0.5, "Weight of the antecedent loss on coarse scores", least=0)
    choose: Literal["last", "dev"] = setting("last", "Keep the last weights, or the best on --dev")
    checkpoint_every: int = setting(200, "Steps between checkpoints, and scores on dev", least=1)
    precision: Literal["auto", "fp32", "bf16"] = setting(
        "auto",
        "Precision of training. auto is bf16 on a GPU that has it; bf16 covers frozen layers too",
    )
    recompute: bool = setting(False, "Gradient checkpointing in the encoder: slower, but smaller")

    @property
    def graphs(self) -> tuple[str, ...]:
        """The kinds of tree in use."""
        kinds = {"none": (), "both": ("constituents", "dependencies")}
        return kinds.get(self.graph, (self.graph,))

    def spans_kept(self, tokens: int, is_training: bool = False, likely: int = 0) -> int:
        """How many spans of a block survive pruning. A short or terse text may be mostly mentions.

        ``likely`` is the number with a positive mention score, if ``keep_likely`` asks for it.
        """
        fewest = 0 if is_training else min(max(self.fewest_kept, likely), tokens)
        return min(max(int(self.keep_ratio * tokens), fewest, 1), self.most_kept)

    @property
    def frozen_stage(self) -> "Settings":
        """The run that a tuned one starts from."""
        unused = "preset tuned_layers adapter_rank tuned_epochs tuned_rate encoder_rate".split()
        return replace(self, **{name: getattr(Settings, name) for name in unused})


_PAPER_BASE = Settings(
    encoder="SpanBERT/spanbert-base-cased",
    fine_tune=True,
    depth=1.0,
    mixed_layers=1,
    window=384,
    unit="subword",
    token_size=0,
    recurrent=False,
    residual=False,
    unit_labels=False,
    label_size=300,
    node_size=0,
    output_dropout=0.0,
    keep_ratio=0.4,
    fewest_kept=0,
    span_size=0,
    training_antecedents=50,
    hidden_size=3000,
    string_match=False,
    same_speaker=False,
    text_distance=False,
    decoder="best",
    epochs=40,
    rate=3e-4,
    warm_up=0.0,
    weight_decay=0.0,
    token_dropout=0.0,
    held_out=0,
    whole_documents=False,
    mention_loss="all",
    mention_weight=0.5,
    coarse_weight=0.0,
    checkpoint_every=1000,
)
_LARGE = {"window": 512, "label_size": 256, "heads": 8, "encoder_rate": 1e-5, "rate": 5e-4}
_CHINESE = {
    "rate": 5e-4,
    "keep_ratio": 0.3,
    "mention_weight": 10,
    "root_edges": False,
    "same_speaker": True,
}
PRESETS = {
    "frozen": Settings(),
    "tuned": Settings(tuned_layers=3, encoder_rate=1e-4),
    "paper-base": _PAPER_BASE,
    "paper-large": override(_PAPER_BASE, _LARGE | {"encoder": "SpanBERT/spanbert-large-cased"}),
    "paper-base-zh": override(_PAPER_BASE, _CHINESE | {"encoder": "hfl/chinese-bert-wwm"}),
    "paper-large-zh": override(
        _PAPER_BASE, _LARGE | _CHINESE | {"encoder": "hfl/chinese-roberta-wwm-ext-large"}
    ),
}


def settings_of(changes: Mapping[str, object], with_graph: bool, language: Language) -> Settings:
    """The preset that ``changes`` names, with the rest of them applied."""
    start = PRESETS[override(Settings(), changes).preset]
    start = replace(start, encoder=start.encoder or language.encoder)
    if not with_graph:  # which did better with no warm-up, in experiments/recipes
        start = replace(start, graph="none", warm_up=0.0)
    settings = override(start, changes)
    if settings.tuned_layers and settings.fine_tune:
        fix = "set tuned_layers=0 to train it all, or fine_tune=false to train only the top"
        raise UsageError(f"fine_tune and tuned_layers are two ways to train the encoder; {fix}")
    if settings.adapter_rank and not settings.tuned_layers:
        raise UsageError("adapter_rank needs layers to adapt; add --set tuned_layers=N")
    if bool(settings.graphs) != with_graph:
        other = "span" if with_graph else "gat"
        problem = f"graph={settings.graph} belongs to the other system"
        raise UsageError(f"{problem}; use --system {other}")
    return settings
