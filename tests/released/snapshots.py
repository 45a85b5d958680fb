"""What a release computed, in forms that can be stored and computed again."""

import hashlib
import json
from pathlib import Path

import featcoref
from featcoref.annotate.syntax import with_syntax
from featcoref.classical.features.registry import ATOMS
from featcoref.classical.mentions.candidates import CandidateSettings
from featcoref.classical.mentions.extraction import extract
from featcoref.classical.mentions.pairs import candidate_pairs
from featcoref.classical.mentions.tokens import Tokens
from featcoref.classical.templates.hashing import slots
from featcoref.core.rules import Rules
from featcoref.languages import get_language

CANDIDATES = {
    "converted": CandidateSettings(variants="possessor,name,modifier,pointer"),
    "given": CandidateSettings(candidates="published", widest_only=False, variants="none"),
}
# The same few words on every line, so that only the ids tell the documents apart.
COLLECTION = "".join(
    json.dumps(
        {
            "doc_key": f"d{n}",
            "sentences": [["It", "saw", "it"]],
            "pos": [["PRP", "VBD", "PRP"]],
            "trees": ["(S (NP (PRP It)) (VP (VBD saw) (NP (PRP it))))"],
        }
    )
    + "\n"
    for n in range(210)
)
RESOLVE = ["resolve", "in.jsonlines", "--model", "models/ranker", "--to", "json", "-o", "out.json"]
TRAIN = ["train", "--train", "models/span.jsonlines", "--system", "gat", "--out", "resumed"]
TRAIN += [f"--set={name}=8" for name in ("hidden_size", "token_size", "span_size", "node_size")]
TRAIN += [f"--set={name}=4" for name in ("label_size", "widest_span", "feature_size", "epochs")]
TRAIN += ["--set=encoder=models/span/encoder", "--set=checkpoint_every=4"]
TEXTS = "id,text\n" + "".join(f"{n},Odile waved. She left.\n" for n in range(210))
# Each has an input's name and content, and a command that ends in its output.
RESOLVING = {
    "tokens": ("in.jsonlines", COLLECTION, RESOLVE),
    "corpus": ("in.jsonlines", COLLECTION, [*RESOLVE[:4], "-o", "out.conllu.gz"]),
    "table": (
        "in.csv",
        TEXTS,
        ["resolve", "in.csv", "--model", "en", "--rewrite", "--sparing", "-o", "out.json"],
    ),
}
TUNED = [*TRAIN, "--set=preset=tuned", "--set=tuned_layers=1"]
# Each has the checkpoints that were written before the stop, and a command.
TRAINING = {
    "frozen": (1, TRAIN),
    "tuned-in-its-frozen-stage": (1, TUNED),
    "tuned": (3, TUNED),
    "fine-tuned": (1, [*TRAIN, "--set=preset=paper-base"]),
}


def digest(value):
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:16]


def atom_digests(examples, language, names):
    """For each atom, a hash of the slots that it gives every candidate pair."""
    digests = {name: hashlib.sha256() for name in names}
    for deps, settings in CANDIDATES.items():
        for example in examples:
            tokens = Tokens(with_syntax(example.document, language, deps), language)
            pairs = candidate_pairs(extract(tokens, settings), settings)
            for name in names:
                digests[name].update(slots([ATOMS[name]], pairs, 22).astype("<i4").tobytes())
    return {name: found.hexdigest()[:16] for name, found in digests.items()}


def stored_corpora(release):
    """The corpora for atoms that need no reference data."""
    first = Path(__file__).parent / "1" / "atoms"
    universal = {"universal": release / "atoms" / "universal.conllu.gz"}
    return {code: first / f"{code}.jsonlines.gz" for code in ("en", "zh")} | universal


def of_corpus(name, path, atoms):
    """The digests of some atoms, over a part of a corpus."""
    code = {"ontogum-dev": "en", "universal": "xx"}.get(name, name)
    step = {"ontogum-dev": 2, "es": 8, "ko": 16}.get(name, 1)
    return atom_digests(list(featcoref.read(path))[::step], get_language(code, Rules()), atoms)


def canonical(words):
    """A word list or table, in an order and a form that do not depend on the process."""
    if isinstance(words, dict):
        return {word: canonical(words[word]) for word in sorted(words)}
    return sorted(words) if isinstance(words, frozenset) else words


def store(path, value):
    Path(path).write_text(json.dumps(value, indent=0) + "\n", encoding="utf-8")
