"""Experiment files: some data, and runs that each say how they differ from the defaults."""

import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, get_type_hints

from featcoref import storage
from featcoref.core.errors import InputError
from featcoref.corpora.catalogue import language_of
from featcoref.evaluation import metrics
from featcoref.evaluation.scorer import Scoring

FORMAT = 3  # formats differ only in what named sets of templates, and neural defaults, are
FILE = "experiment.toml"


@dataclass(frozen=True, slots=True)
class Data:
    """An experiment's corpora and scoring. With ``folds``, train is cross-validated."""

    train: tuple[str, ...]  # each as --train takes it
    dev: str | None = None
    folds: int | None = None
    language: str = "en"
    match: str = "exact"
    singletons: str = "keep"
    test: str | None = None  # scored by the model of all the training documents
    zeros: str = "position"
    allow_overlap: bool = False  # between what is trained on and what is scored
    any_language: bool = False

    @property
    def scoring(self) -> Scoring:
        """How its runs are scored."""
        choices: tuple[Any, Any, Any] = self.match, self.singletons, self.zeros
        return Scoring(*choices, self.language)


@dataclass(frozen=True, slots=True)
class Recipe:
    """All that a row's result depends on, beside the data and the seed."""

    system: str = "stacked"
    feats: str | None = None
    deps: str | None = None
    parser: str | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)
    select: Mapping[str, Any] | None = None  # options of a selection that starts from `feats`
    reparse: bool = False  # drop the corpus's tags and syntax, for the parser's
    syntax: str | None = None  # the same, for those that a parser has already put in this file
    gold_mentions: bool = False
    response: str | None = None  # another tool's output, in place of training
    plugin: tuple[str, ...] = ()
    hide: tuple[str, ...] = ()  # layers of the corpus
    shuffle_trees: bool = False
    documents: int | None = None  # train on only this many texts
    start: str | None = None  # the model to go on from, which the file calls `from`

    @property
    def given(self) -> dict[str, Any]:
        """The fields that are set. A result records these."""
        return {name: value for name, value in asdict(self).items() if value}


@dataclass(frozen=True, slots=True)
class Row:
    """One line of the tables. It is run once for each seed."""

    name: str
    recipe: Recipe
    seeds: tuple[int, ...]
    against: tuple[str, ...]
    needs_gpu: bool

    @property
    def slug(self) -> str:
        """The name, as a file may have it."""
        return re.sub(r"[^\w+]+", "-", self.name.lower()).strip("-") or "run"


@dataclass(frozen=True, slots=True)
class Layout:
    """What the file's ``[table]`` asks of the table of scores."""

    columns: tuple[str, ...] = ()
    caption: str = ""
    label: str = ""


@dataclass(frozen=True, slots=True)
class Experiment:
    """An experiment file. The paths in it are relative to its ``folder``."""

    folder: Path
    title: str
    data: Data
    rows: tuple[Row, ...]
    keep: bool = False  # the models and the responses
    version: int | None = FORMAT  # as the file states it
    layout: Layout = Layout()


_DATA = get_type_hints(Data) | {"corpus": str}
_RECIPE = get_type_hints(Recipe)
_ROW = {"from" if key == "start" else key: kind for key, kind in _RECIPE.items()}
_ROW |= {"name": str, "seeds": tuple[int, ...], "against": tuple[str, ...], "needs_gpu": bool}
_TOP = _DATA | {"format": int, "title": str, "defaults": dict, "run": list[dict[str, Any]]}
_TOP |= {"plugin": _RECIPE["plugin"], "keep": bool, "table": dict}
_LISTS = ("train", "plugin", "against")  # each may be one, or a list
AGAINST = ("Against", "Gain", "95% interval of gain", "p")
COLUMNS = (
    *(title + part for title in metrics.TITLES.values() for part in (" R", " P", "")),
    *("CoNLL", "95% interval", "Seeds", *AGAINST, "CoNLL without singletons", "Bracket F1"),
)
_HIDDEN = ("xpos", "feats", "trees", "lemmas", "entities", "speakers", "genre")


class _File(storage.TomlFile):
    def checked(self, table: Mapping[str, Any], types: Mapping[str, Any]) -> dict[str, Any]:
        lists = {key: [table[key]] for key in _LISTS if isinstance(table.get(key), str)}
        return self.convert({**table, **lists}, types)

    def row(self, defaults: Mapping[str, Any], run: Mapping[str, Any]) -> Row:
        plugins = (p for table in (self.fields, defaults, run) for p in table.get("plugin", ()))
        settings = defaults.get("settings", {}) | run.get("settings", {})
        given = {**defaults, **run, "settings": settings, "plugin": tuple(dict.fromkeys(plugins))}
        if "name" not in run:
            raise self.error("[[run]]", 'a run has no name; add name = "..."')
        seeds = given.get("seeds", [0])
        if not seeds or len(set(seeds)) < len(seeds):
            raise self.error("seeds", f"seeds is {list(seeds)!r}; list different whole numbers")
        for name in given.get("hide", ()):
            if name not in _HIDDEN:
                raise self.error(name, f"cannot hide {name!r}; choose from: {', '.join(_HIDDEN)}")
        if given.get("documents", 1) < 1:
            raise self.error("documents", "a run cannot train on no documents; give 1 or more")
        if "from" in given:  # and so the system is that model's
            given |= {"system": run.get("system", ""), "start": given["from"]}
        recipe = Recipe(**{key: value for key, value in given.items() if key in _RECIPE})
        against = dict.fromkeys(name for name in given.get("against", ()) if name != run["name"])
        needs_gpu = given.get("needs_gpu", False)
        return Row(run["name"], recipe, tuple(seeds), (*filter(None, against),), needs_gpu)

    def layout(self) -> Layout:
        self.enter("table")
        given = self.checked(self.fields.get("table", {}), get_type_hints(Layout))
        known, columns = {name.lower().replace("³", "3"): name for name in COLUMNS}, []
        for name in given.pop("columns", ()):
            if (key := name.lower().replace("³", "3")) not in known:
                raise self.error(name, f"no column is {name!r}; choose from: {', '.join(COLUMNS)}")
            columns.append(known[key])
        if not re.fullmatch(r"[\w:.+/-]*", given.get("label", ""), re.ASCII):
            raise self.error("label", "LaTeX cannot take that label; use letters, digits, : and -")
        return Layout(tuple(columns), **given)

    def data(self) -> Data:
        given = {key: value for key, value in self.fields.items() if key in _DATA}
        if ("corpus" in given) == bool(given.get("train")):
            raise self.error("corpus", "name the data once: corpus, or else train")
        if corpus := given.pop("corpus", None):
            given["train"] = [f"{corpus}:train"]
            given = given if "folds" in given else {"dev": f"{corpus}:dev"} | given
        if ("dev" in given) == ("folds" in given):
            raise self.error("folds", "say what to score on: dev, or else folds")
        train = tuple(given.pop("train"))
        if "test" in given and "folds" in given:
            raise self.error("test", "folds leave no one model to test; use dev in their place")
        given.setdefault("language", language_of(train[0]))
        return Data(train, **given)


def read(path: Path) -> Experiment:
    """Read a folder's experiment file, or the file itself."""
    file = _File(path / FILE if path.is_dir() else path, FORMAT, "correct it")
    if file.fields.get("test") is True and "corpus" in file.fields:
        file.fields["test"] = f"{file.fields['corpus']}:test"
    file.enter("")
    fields = file.fields = file.checked(file.fields, _TOP)
    data, rows = file.data(), []
    file.enter("defaults")
    defaults = file.checked(fields.get("defaults", {}), _ROW)
    for index, run in enumerate(fields.get("run", [])):
        file.enter("run", index)
        rows.append(file.row(defaults, file.checked(run, _ROW)))
    if not rows:
        raise InputError(file.path, None, "it has no runs; add a [[run]] with a name")
    for index, row in enumerate(rows):
        file.enter("run", index)
        if row.slug in (other.slug for other in rows[:index]):
            problem = f"two runs have the name {row.name!r}, or nearly"
            raise file.error(row.name, f"{problem}; rename one")
        for name in sorted(set(row.against) - {other.name for other in rows}):
            raise file.error(name, f"no run is named {name!r}; correct `against`")
    folder = file.path.parent
    title = fields.get("title", folder.resolve().name)
    keep, version = fields.get("keep", False), fields.get("format")
    return Experiment(folder, title, data, tuple(rows), keep, version, file.layout())
