"""Every output format by name, and the choice of one."""

from typing import Any

from featcoref.core.editing import RewriteOptions
from featcoref.core.errors import UsageError
from featcoref.formats import files, records, sniffing
from featcoref.formats.writer import Writer
from featcoref.report import writers

WRITERS: dict[str, Writer[Any]] = {**files.WRITERS, **writers.WRITERS}
_NEVER_JSON = ("conll", "conllu", "csv", "html", "webanno")
_OF_MANY = ("conll", "conllu", "jsonlines")  # the corpus formats whose files hold many documents


def writer_of(name: str, rewrite: bool, editing: RewriteOptions) -> Writer[Any]:
    """The writer of ``--to``, ``--rewrite`` and the options of rewriting."""
    if rewrite and name != "json":
        raise UsageError(f"--rewrite adds to --to json, not {name}; --to text gives the text alone")
    if rewrite or name == "text":
        return writers.JsonWriter(True, editing) if rewrite else writers.TextWriter(editing)
    if editing != RewriteOptions():
        options = "--edit-confidence, --sparing and --keep-quotations"
        raise UsageError(f"{options} are for rewriting; add --rewrite, or --to text")
    return WRITERS[name]


def default_format(first: records.Record, output: str, rewrite: bool, to_terminal: bool) -> str:
    """The format to write: that of the output's name, or else that of the input."""
    suffix = sniffing.suffix_of(output)
    by_suffix = (name for name, writer in WRITERS.items() if suffix in writer.suffixes)
    named = sniffing.format_of_name(output) or next(by_suffix, None)
    is_raw = isinstance(first, records.Failure) or records.is_raw(first)
    if (rewrite and named not in _NEVER_JSON) or (is_raw and suffix == ".jsonl"):
        return "json"
    if named:
        return named
    if isinstance(first, records.Failure) or is_raw:
        return "chains" if to_terminal else "json"
    return first.format if first.format in _OF_MANY else "conllu"
