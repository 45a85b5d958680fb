"""Everything that is known about earlier releases. No other module asks how old a file is.

What a user stored is lifted to today's shape as it is opened. A stored digest cannot be lifted, so
this module computes the old digest of today's inputs, for the caller to compare. Those digests
hashed the ``repr`` of our classes, whose fields are therefore listed here as they were then.
``tests/released`` has a file of each kind from each release.
"""

import hashlib
import logging
import tomllib
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache
from operator import attrgetter
from pathlib import Path
from typing import Any

from featcoref import shipped
from featcoref.core.coreference import Example
from featcoref.core.digests import Digests
from featcoref.core.text_files import read_text

_warn_once = cache(logging.getLogger(__name__).warning)

# Neural settings that some release lacked, with the values under which a model behaves as then.
_ADDED: Mapping[str, Any] = {
    **dict.fromkeys(["keep_case", "guards", "full_stops", "one_speaker", "add_spaces"], False),
    **dict.fromkeys(["whole_documents", "residual", "unit_labels"], False),
    **dict.fromkeys(["genre_dropout", "output_dropout", "warm_up"], 0.0),
    **{"held_out": 0, "fewest_kept": 0, "tuned_layers": 0, "tuned_epochs": 4, "tuned_rate": 3e-4},
}
_RECIPE_SETTINGS = ("whole_documents", "residual", "unit_labels", "output_dropout", "warm_up")
_NEURAL = """preset encoder fine_tune tuned_layers keep_case depth mixed_layers window overlap unit
    token_size recurrent graph plain_tree label_only gate root_edges rounds heads label_size
    node_size graph_dropout graph_backend widest_span keep_ratio most_kept tree_filter span_size
    antecedents training_antecedents hidden_size feature_size string_match same_speaker
    text_distance decoder threshold guards predict_singletons epochs rate tuned_epochs tuned_rate
    encoder_rate weight_decay dropout token_dropout genre_dropout held_out segments mention_loss
    mention_weight coarse_weight choose checkpoint_every precision recompute"""
_CLASSICAL = """candidates widest_only variants window noun_window matches hash_bits
    predict_singletons kept_values"""
_RENAMED = {"RewriteOptions": "Editing"}
_FIELDS = {
    "Chunk": "format path line number lines header",
    "Dependencies": "governors relations origin",
    "Document": """id words sentence_starts tags lemmas speakers trees dependencies entities genre
        part offsets mentions""",
    "Editing": "min_confidence sparing keep_quotations",
    "EmptyNode": "position form upos feats arcs offsets",
    "Failure": "id message",
    "Mention": "start end gaps empty_nodes head",
    "NamedEntity": "start end label",
    "OnlineLearner": "bits ranking epochs rate damping seed",
    "RankerSettings": f"{_CLASSICAL} epochs rate damping tuning_folds constraints guards",
    "StackedSettings": f"""{_CLASSICAL} filter filter_threshold filter_c negatives c tolerance
        stacking stacking_folds order lone_threshold cluster_threshold decoder nesting threshold
        tune""",
    "Trees": "labels parents starts ends origin",
}
# What the first release's boosted trees saw, in their order.
_TREE_ATOMS = ("anaphor.gender", "anaphor.animacy", "anaphor.person", "exact_match", "stack")
_MENTION_EVIDENCE = """anaphoricity, best share, share as antecedent, best share as antecedent,
    share from pronouns, earlier in entity, later in entity, head's linking rate,
    rival spans' linking, container's linking, earlier heads, later heads, tokens,
    tokens after head, place in document"""
_PAIR_EVIDENCE = """ranker score, ranker share, ranker rank, share of entity, lead of entity,
    entity size, mentions since entity, sentences since entity, is entity's latest, entity's names,
    entity's pronouns, entity's first kind, entity's first head matches, entity's best match,
    entity's gender clash, entity's number clash, entity's animacy clash, entity's person clash,
    entity holds container, mentions apart, tokens apart, sentences apart"""


def _repr(value: Any) -> str:
    """What ``ascii(value)`` was in the released versions."""
    name = _RENAMED.get(type(value).__name__, type(value).__name__)
    if fields := _FIELDS.get(name):
        return f"{name}({', '.join(f'{k}={_repr(getattr(value, k))}' for k in fields.split())})"
    if not isinstance(value, tuple | list) or all(isinstance(item, str | int) for item in value):
        return ascii(value)
    items = ", ".join(map(_repr, value))
    return f"[{items}]" if isinstance(value, list) else f"({items}{',' * (len(value) == 1)})"


def _sha256(*parts: str | bytes) -> str:
    found = hashlib.sha256()
    for part in parts:
        found.update(part.encode() if isinstance(part, str) else part)
    return found.hexdigest()


# Models


def manifest(stored: Mapping[str, Any], folder: Path, is_universal: bool) -> dict[str, Any]:
    """A model's manifest, with the entries that its release did not write."""
    lifted = dict(stored)
    if stored["system"] in ("span", "gat"):
        lifted["settings"] = {**_ADDED, **stored["settings"]}
    if stored["system"] == "boosted" and "columns" not in stored:
        has_detector = stored["settings"].get("predict_singletons") == "yes"
        lifted["columns"] = tree_columns(folder / "templates.toml", has_detector)
    if is_universal and not stored["parser"]:  # with no parser, it can only have learnt UD's
        lifted.setdefault("relations", [])
    return lifted


def tree_columns(templates: Path, has_detector: bool) -> dict[str, list[str]]:
    """The columns of the first release's boosted trees, given their model's template file."""
    file = tomllib.loads(read_text(templates))
    texts = (t["template"] if isinstance(t, dict) else t for t in file["anaphor"] + file["pair"])
    atoms = {atom for text in (*texts, *_TREE_ATOMS) for atom in text.split(" * ")}
    of_mentions = {atom for atom in atoms if atom.startswith(("antecedent.", "anaphor."))}
    mention = sorted({atom.partition(".")[2] for atom in of_mentions})
    mention += [
        name for name in map(str.strip, _MENTION_EVIDENCE.split(",")) if name not in mention
    ]
    mention += ["detector's score"] if has_detector else []
    pair = [*sorted(atoms - of_mentions), *map(str.strip, _PAIR_EVIDENCE.split(","))]
    for side in ("antecedent", "anaphor"):
        pair += [f"{side}.{name}" for name in (*mention, "mention score")]
    return {"mention": mention, "pair": pair}


# Template files and experiment files


def template_set(
    name: str, version: int | None, path: Path, sets: Collection[str], is_universal: bool
) -> str:
    """Which of today's ``sets`` a name means: the one that was newest under its file's format."""
    bare = name.strip().lower()
    if version == 2 and is_universal:
        return {"bl": "bl-2", "ps": "ps-1", "dt": "dt-1"}.get(bare, name)
    if (version or 1) > 1 or (first := f"{bare}-1") not in sets:
        return name
    if version is None:
        _warn_once(f"{path}: {name} is read as {first}; for the newest set, add format = 3")
    return first


def run_defaults(system: str, version: int | None) -> dict[str, Any]:
    """The defaults of a run that have changed since its file's format, so that its seeds agree."""
    if system not in ("span", "gat") or (version or 1) > 2:
        return {}
    if version is None:
        _warn_once(f"{system} is trained by its first recipe; for the newest, add format = 3")
    return {name: _ADDED[name] for name in _RECIPE_SETTINGS}


# Results of experiments


def corpus_digest(examples: Iterable[Example], is_universal: bool) -> Digests:
    """How format 1 of results knew the annotation of the training and the scored documents."""
    parts = []
    for document in (example.document for example in examples):
        trees = document.trees and (document.trees.labels, document.trees.parents)
        arcs = document.dependencies and attrgetter("governors", "relations")(document.dependencies)
        entities = [(entity.start, entity.end, entity.label) for entity in document.entities or ()]
        columns = attrgetter("sentence_starts", "tags", "lemmas", "speakers", "genre")(document)
        parts.append(ascii((columns, trees, arcs, entities)))
        if is_universal:
            parts.append(_repr((document.upos, document.feats, document.empty_nodes)))
    return {"the corpus": _sha256(*parts)[:16]}


def work_folder(
    folder: Path, data: object, out: str, run: str, recipe: Mapping[str, Any], seed: int
) -> None:
    """Move to ``folder`` what a release kept of the same unfinished run, under its own name."""
    given = sorted((k, sorted(v.items()) if isinstance(v, dict) else v) for k, v in recipe.items())
    old = folder.with_name(_sha256(ascii((data, out, run, _sha256(ascii(given))[:16], seed)))[:16])
    if old.is_dir() and not folder.exists():
        old.rename(folder)


# Journals of feature selection


def search_digest(evaluator: Any, settings: Any, marks: bytes) -> str:
    """How journals knew a search. Their trials ignored the guards, so those cannot be reused."""
    setup, golds, columns = evaluator.setup, evaluator.golds, evaluator.columns
    if getattr(settings, "guards", False):
        return ""
    if hasattr(settings, "nesting"):
        link = {"strategy": settings.decoder, "nesting": settings.nesting}
    else:
        link = {"constrained": settings.constraints}
    atoms = (part for name in sorted(columns.atoms) for part in (name, columns.atoms[name][0].data))
    how = (2, setup.learner, link, setup.thresholds, setup.tunes), evaluator.metric
    arrays = evaluator.folds, setup.instances, evaluator.index.weights, *(g.entity for g in golds)
    found = _sha256(
        _sha256(columns.antecedent.tobytes(), marks, *atoms),
        _repr((*how, [gold.sizes for gold in golds])),
        *(array.tobytes() for array in arrays if array is not None),
    )
    return f"{found[:16]} {_repr(settings)}"


def trial_key(search: str, trial: Sequence[object]) -> str:
    """How journals knew one trial of a search."""
    return _sha256(repr((search, *trial)))[:24]


# Progress files of `resolve`

DEFAULT_MODELS = ("en", "en-neural")  # each has been the default


_SHIPPED = {  # how format 1 knew each edition of them
    "en": (
        "232be92395087eb0893f657443cfe0d1011ffbc7fcf0f1fbacd59f1fb3db6bc9",
        "c6028f4b60c98dbcd33e9c545e048e747f9b00d71d13118116b4cd760c968452",
    ),
    "en-neural": ("e1c02c8c8f4740b6404f13042eacd616c959bde6edb8fefb85667e93710720ed",),
}


def job_digests(
    job: Any, folder: Path, model: Mapping[str, Any], plugins: Sequence[bytes]
) -> Iterator[str]:
    """How format 1 may have known a job, given its model's manifest and its plugins' sources."""
    own, writer = [_sha256(ascii(("0.1.0", model, plugins)))], job.writer
    editing = getattr(writer, "editing", None)
    more = () if editing is None or editing == type(editing)() else (editing,)
    for version in next((_SHIPPED[n] for n in _SHIPPED if shipped.MODELS[n] == folder), own):
        parts = version, job.parser, writer.name, job.min_confidence
        yield _sha256(_repr((*parts, getattr(writer, "rewrite", False), *more)))[:32]


def chained(digest: str, batch: Sequence[object]) -> str:
    """How format 1 added a batch of documents to the digest of a job and its earlier batches."""
    return _sha256(digest, _repr(batch))


# Checkpoints of neural training

_RECIPE = "the data, the settings or the number of processes"


def checkpoint(about: Mapping[str, Any]) -> dict[str, Any]:
    """A checkpoint's metadata. A run ends under the ``defaults`` that it began with."""
    settings = about.get("settings", {})
    added = {k: v for k, v in _ADDED.items() if k not in settings and not k.startswith("tuned_")}
    lifted = {**about, "defaults": added | about.get("defaults", {})}
    if about["format"] > 1:
        return lifted
    return lifted | {"settings": {}, "inputs": {_RECIPE: about["recipe"]}}  # which covers them


def training_digest(
    settings: Any, encoder: str | None, seed: int, steps: int, examples: Iterable[Example]
) -> Digests:
    """How format 1 knew a run. ``encoder`` is the fingerprint of its frozen weights."""
    values = {name: getattr(settings, name) for name in (*_NEURAL.split(), *_ADDED)}
    values |= {"recompute": False, "precision": "auto", "graph_backend": "torch"}
    shown = ", ".join(f"{k}={v!a}" for k, v in values.items() if (k, v) not in _ADDED.items())
    parts = [f"(Settings({shown}), {encoder!a}, {seed}, {steps})"]
    for e in examples:
        parts.append(f"Example(document={_repr(e.document)}, clusters={_repr(e.clusters)}, ")
        judged = _repr(sorted(e.judged)) if e.judged else ""
        parts.append(f"judged=None){judged}{'' if e.weight == 1 else e.weight}")
    return {_RECIPE: _sha256(*parts)}
