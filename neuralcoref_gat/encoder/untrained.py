"""An untrained BERT with a vocabulary of its own, for checks that must need no download."""

from collections import Counter
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path

import torch

from neuralcoref_gat.encoder.pretrained import quiet

SIZES = {"tiny": (2, 32, 2), "base": (12, 768, 12)}  # layers, width, heads
_SPECIAL = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "[unused19]", "[unused73]"]


def build(folder: Path, words: Iterable[str], size: str) -> Path:
    """Write an untrained BERT. Words that occur twice are whole pieces; others are spelt out."""
    counts, library = Counter(words), import_module("transformers")
    letters = sorted({letter for word in counts for letter in word} | set("-:a"))
    common = sorted(word for word, count in counts.items() if count > 1)
    pieces = dict.fromkeys([*_SPECIAL, *letters, *(f"##{letter}" for letter in letters), *common])
    layers, width, heads = SIZES[size]
    config = library.BertConfig(
        vocab_size=len(pieces),
        hidden_size=width,
        num_hidden_layers=layers,
        num_attention_heads=heads,
        intermediate_size=4 * width,
    )
    vocabulary = {piece: index for index, piece in enumerate(pieces)}
    with quiet(), torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        library.BertModel(config).save_pretrained(folder)
        library.BertTokenizer(vocab=vocabulary, do_lower_case=False).save_pretrained(folder)
    return folder
