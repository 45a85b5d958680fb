"""``featcoref resolve``."""

import math
import sys
from contextlib import nullcontext
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import click

from featcoref.cli import options
from featcoref.core.errors import FeatcorefError, UsageError

if TYPE_CHECKING:
    from featcoref.formats.records import Record

_BY_SUFFIX = {".json": "json", ".txt": "text", ".html": "html", ".htm": "html"}


@click.command("resolve")
@click.argument("inputs", nargs=-1, required=True, metavar="INPUT...")
@options.model
@click.option(
    "--to",
    type=click.Choice(["conll", "conllu", "jsonlines", "json", "text", "html", "chains"]),
    help="What to write; text has its pronouns rewritten. [default: by -o, else by the input]",
)
@click.option("-o", "--output", default="-", metavar="PATH", help="[default: standard output]")
@options.min_confidence
@click.option("--rewrite", is_flag=True, help="Add the rewritten text and its edits to json.")
@click.option("--resume", is_flag=True, help="Go on with an unfinished -o.")
@options.parser
@options.plugins
@options.workers
def command(
    inputs: tuple[str, ...],
    model: str | None,
    to: str | None,
    output: str,
    min_confidence: float,
    rewrite: bool,
    resume: bool,
    parser: str | None,
    plugins: tuple[Path, ...],
    jobs: int,
    scheduler: str | None,
) -> None:
    """Find the coreference chains of raw texts, JSON Lines or corpus files.

    In a corpus file the chains are replaced, and every other column is kept. A bad document is
    reported and passed over, and the exit status is then 1.
    """
    from featcoref.batch.job import Job
    from featcoref.batch.output import Output, Tally, to_file
    from featcoref.batch.run import resolve_all

    if math.isnan(min_confidence):
        raise UsageError("--min-confidence is not a number; give one from 0 to 1")
    if resume and output == "-":
        raise UsageError("--resume needs a file to go on with; add -o PATH")
    records = options.open_records(inputs, output)
    first = next(records)
    to = to or _default_format(first, output, rewrite)
    if rewrite and to != "json":
        raise UsageError(f"--rewrite adds to --to json, not {to}; --to text gives the text alone")
    job = Job.of(model, parser, plugins, to, min_confidence, rewrite)
    if output == "-":
        target = nullcontext(Output(sys.stdout.buffer, to, Tally(job.fingerprint), None, False))
    with target if output == "-" else to_file(Path(output), to, job.fingerprint, resume) as sink:
        resolve_all(job, chain([first], records), sink, jobs, scheduler)
    if failures := sink.tally.failures:
        raise FeatcorefError(f"{failures} of {sink.tally.documents} documents were not resolved")


def _default_format(first: "Record", output: str, rewrite: bool) -> str:
    from featcoref.formats import files, records

    name = Path(output.lower().removesuffix(".gz"))
    is_raw = isinstance(first, records.Failure) or records.is_raw(first)
    if rewrite or (is_raw and name.suffix == ".jsonl"):
        return "json"
    if by_name := files.format_of_name(output) or _BY_SUFFIX.get(name.suffix):
        return by_name
    if isinstance(first, records.Failure) or is_raw:
        return "chains" if output == "-" and sys.stdout.isatty() else "json"
    return first.format
