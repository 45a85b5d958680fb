"""Options that several commands share."""

import os
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from featcoref.core.errors import FeatcorefError, InputError, UsageError

if TYPE_CHECKING:
    from featcoref.core.coreference import Example
    from featcoref.core.known import Known
    from featcoref.formats.records import Record
    from featcoref.formats.tables import Fields
    from featcoref.pipeline.training import Trainer

Command = TypeVar("Command", bound=Callable[..., Any])

as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
parser = click.option(
    "--parser",
    metavar="NAME",
    help="The parser that adds missing tags and syntax: bundled, spacy:NAME, stanza or tagger.",
)
any_language = click.option(
    "--any-language", is_flag=True, help="Go on with documents that seem to be in another language."
)
lose = click.option(
    "--lose",
    multiple=True,
    type=click.Choice(["gaps", "zeros", "crossing", "judged", "key", "spaces", "repeats"]),
    help="Accept this loss of what the format cannot hold. Repeatable.",
)
encoding = click.option(
    "--encoding", metavar="NAME", help="Of files that are not UTF-8, such as cp1252 or gb18030."
)
language = click.option("--language", default="en", show_default=True, metavar="CODE")
model = click.option(
    "--model",
    metavar="DIR",
    help="A folder from `train --out`, or en. [default: en-neural]",
)
min_confidence = click.option(
    "--min-confidence",
    type=click.FloatRange(0, 1),
    default=0.0,
    help="Drop links with a lower confidence.",
)
allow_overlap = click.option(
    "--allow-overlap", is_flag=True, help="Score even on documents that are also trained on."
)
test = click.option(
    "--test", "test_path", metavar="PATH", help="Documents to score once, such as ontogum:test."
)
plugins = click.option(
    "--plugin",
    "plugins",
    multiple=True,
    type=click.Path(path_type=Path),
    metavar="FILE.py",
    help="A Python file that defines features of your own.",
)


def open_records(
    paths: Sequence[str],
    fields: "Fields",
    is_output: Callable[[Path], bool] | None = None,
    as_corpus: bool = False,
    encoding: str | None = None,
) -> Iterator["Record"]:
    """The documents of all the inputs, of which there is at least one. A missing path fails now."""
    from featcoref.core.text_files import check_encoding
    from featcoref.formats import folders
    from featcoref.formats.records import records

    check_encoding(encoding)
    for path in paths:
        if path != "-" and not os.path.lexists(path) and folders.many(path) is None:
            raise InputError(path, None, "no such file or folder; check the path")
    stream = chain.from_iterable(
        records(path, is_output, as_corpus, fields, encoding) for path in paths
    )
    if (first := next(stream, None)) is None:
        raise InputError(paths[0], None, "it holds no documents; give a file that does")
    return chain([first], stream)


def read_known(path: str) -> "Known":
    """The entities of ``--known``."""
    import json

    from featcoref.core.known import Known
    from featcoref.core.text_files import read_text

    try:
        return Known.of(json.loads(read_text(Path(path))))
    except json.JSONDecodeError as error:
        raise InputError(path, error.lineno, f"not valid JSON ({error.msg}); correct it") from None
    except FeatcorefError as error:
        raise (
            error if isinstance(error, InputError) else InputError(path, None, str(error))
        ) from None


def load_plugins(paths: tuple[Path, ...]) -> None:
    """Run the files of ``--plugin``."""
    for path in paths:
        from featcoref.classical.features.plugins import load_plugin

        load_plugin(path)


def workers(command: Command) -> Command:
    """The options that spread work over cores or machines."""
    jobs = click.option(
        "--jobs", type=click.IntRange(1), default=1, metavar="N", help="Cores to use."
    )
    return jobs(click.option("--scheduler", metavar="ADDRESS", help="A Dask scheduler.")(command))


def _with(command: Command, *options: Callable[[Command], Command]) -> Command:
    for option in reversed(options):
        command = option(command)
    return command


def fields(command: Command) -> Command:
    """The options that name a table's columns, or a JSON object's fields."""
    return _with(
        command,
        click.option("--text-field", metavar="NAME", help="What holds the text. [default: text]"),
        click.option("--id-field", metavar="NAME", help="What names a document. [default: id]"),
    )


def data(command: Command) -> Command:
    """The options that choose the documents."""
    return _with(
        command,
        click.option("--corpus", metavar="NAME", help="A named corpus."),
        click.option(
            "--train",
            "train_paths",
            multiple=True,
            metavar="PATH",
            help="Your own training documents. Repeatable, and takes options: PATH,weight=2",
        ),
        click.option("--dev", "dev_path", metavar="PATH", help="Documents to report a score on."),
    )


def check_data(corpus: str | None, train: tuple[str, ...], dev: str | None) -> None:
    """Refuse options for the data that contradict each other."""
    if corpus and (train or dev):
        raise UsageError("--corpus brings its own splits; give it, or --train and --dev")
    if dev and not train:
        raise UsageError("--dev needs --train; add the training documents")


def matching(command: Command) -> Command:
    """The options that say which mentions count."""
    matches, singletons = click.Choice(["exact", "partial", "head"]), click.Choice(["keep", "drop"])
    return _with(
        command,
        click.option("--match", type=matches, default="exact", show_default=True),
        click.option("--singletons", type=singletons, default="keep", show_default=True),
        click.option(
            "--zeros",
            type=click.Choice(["position", "dependency"]),
            default="position",
            show_default=True,
            help="How zero mentions match. The CRAC tasks go by dependency.",
        ),
    )


def scoring(command: Command) -> Command:
    """The options of the scorer."""
    help = "Tolerate documents that only one side has."
    allow_missing = click.option("--allow-missing", is_flag=True, help=help)
    return _with(command, matching, allow_missing, language)


def recipe(command: Command) -> Command:
    """The options that choose the data, the system and the features."""
    options = [
        data,
        click.option(
            "--system",
            metavar="NAME",
            help="stacked (the default), stacked-2012, ranker, boosted, span or gat.",
        ),
        click.option("--feats", metavar="SET", help="bl, ps, dt or template files, joined by +."),
        click.option(
            "--deps",
            type=click.Choice(["converted", "parsed", "given"]),
            help="Dependencies converted from the trees (the default), parsed, or in the file.",
        ),
        click.option(
            "--deps-from", metavar="PATH", help="Take the dependencies from these documents."
        ),
        click.option(
            "--trees-from",
            metavar="PATH",
            help="Take the trees from these documents, or from bracketed files named for them.",
        ),
        parser,
        click.option(
            "--language",
            metavar="CODE",
            help="en, zh, or any with UD trees. [default: the corpus's, or en]",
        ),
        any_language,
        click.option(
            "--set", "changes", multiple=True, metavar="KEY=VALUE", help="See `featcoref settings`."
        ),
        click.option("--seed", type=int, default=0, show_default=True),
        plugins,
    ]
    return _with(command, *options)


def parse_changes(changes: tuple[str, ...]) -> dict[str, str]:
    """The pairs of ``--set``."""
    for change in changes:
        if "=" not in change:
            raise UsageError(f"--set {change} has no value; write --set KEY=VALUE")
    return {key.strip(): value for key, value in (change.split("=", 1) for change in changes)}


def make_trainer(given: dict[str, Any]) -> "Trainer":
    """The recipe that the options describe, checked."""
    from featcoref.core.system import Options
    from featcoref.corpora.catalogue import language_of
    from featcoref.pipeline.training import Trainer, parent_of

    load_plugins(given["plugins"])
    parent = parent_of(given["start"]) if given.get("start") else None
    first = given["corpus"] or next(iter(given["train_paths"]), None)
    given["language"] = given["language"] or (
        parent.manifest["language"] if parent else language_of(first)
    )
    chosen = given["system"] or "", given["feats"], given["language"]
    options = Options(*chosen, parse_changes(given["changes"]), given["seed"], parent=parent)
    if given["deps_from"] and given["deps"] not in (None, "given"):
        raise UsageError(f"--deps-from and --deps {given['deps']} name two sources; give one")
    deps: Any = "given" if given["deps_from"] else given["deps"]
    return Trainer(options, deps, given["parser"], given["any_language"])


def read_data(
    given: dict[str, Any], with_dev: bool = True
) -> tuple[list["Example"], list["Example"]]:
    """The training documents, and the dev documents if there are any."""
    from featcoref.cli.terminal import note
    from featcoref.corpora.catalogue import split_path
    from featcoref.corpora.specification import Specification, read_key
    from featcoref.languages import get_language
    from featcoref.pipeline.mixing import mixed

    corpus, train, dev = given["corpus"], given["train_paths"], given["dev_path"]
    check_data(corpus, train, dev)
    if not train:
        if not corpus and not get_language(given["language"]).sample:
            raise UsageError(f"there is no sample in the language {given['language']}; add --train")
        if not corpus:
            note(
                "Using the bundled sample, a small model-labelled demonstration. "
                "For real figures: featcoref corpus get ontogum, then --corpus ontogum"
            )
        corpus = corpus or get_language(given["language"]).sample
        train, dev = (f"{corpus}:train",), f"{corpus}:dev"
        split_path(corpus, "train")  # which names an unknown corpus
    corpora = [Specification.parse(text).corpus() for text in train]
    splits = (
        mixed(corpora, get_language(given["language"])),
        read_key(dev) if dev and with_dev else [],
    )
    return with_other_parses(splits[0], given), with_other_parses(splits[1], given)


def with_other_parses(examples: list["Example"], given: dict[str, Any]) -> list["Example"]:
    """The examples with the syntax of ``--deps-from`` and ``--trees-from``, if those were given."""
    from featcoref.annotate.other_parses import with_dependencies_from, with_trees_from
    from featcoref.corpora.catalogue import read

    parses = given.setdefault("parses", {})  # read once, since a path may be standard input
    for option, take in (("trees_from", with_trees_from), ("deps_from", with_dependencies_from)):
        if path := given[option]:
            parses[path] = parses.get(path) or list(read(path))
            examples = take(examples, parses[path])
    return examples
