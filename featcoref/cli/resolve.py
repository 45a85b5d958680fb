"""``featcoref resolve``."""

import math
import sys
from dataclasses import replace
from itertools import chain
from pathlib import Path

import click

from featcoref.cli import options
from featcoref.core.editing import SAFE, RewriteOptions
from featcoref.core.errors import FeatcorefError, UsageError


@click.command("resolve")
@click.argument("inputs", nargs=-1, required=True, metavar="INPUT...")
@options.model
@click.option(
    "--to",
    type=click.Choice(
        ["conll", "conllu", "jsonlines", "webanno", "json", "csv", "text", "html", "chains"]
    ),
    help="What to write; text has its pronouns rewritten. [default: by -o, else by the input]",
)
@click.option("-o", "--output", default="-", metavar="PATH", help="[default: standard output]")
@options.min_confidence
@click.option("--known", metavar="FILE.json", help="A list of entities with ids and names.")
@click.option("--rewrite", is_flag=True, help="Add the rewritten text and its edits to json.")
@click.option(
    "--edit-confidence",
    type=click.FloatRange(0, 1),
    default=SAFE,
    show_default=True,
    help="Rewrite only where the name is this likely to be right.",
)
@click.option("--sparing", is_flag=True, help="And only where the sentence lacks that name.")
@click.option("--keep-quotations", is_flag=True, help="Rewrite nothing between quotes.")
@options.fields
@options.encoding
@options.any_language
@click.option("--keep-field", "kept", multiple=True, metavar="NAME", help="Copy it into json.")
@click.option("--resume", is_flag=True, help="Go on with an unfinished -o.")
@options.lose
@options.parser
@options.plugins
@options.workers
def command(
    inputs: tuple[str, ...],
    model: str | None,
    to: str | None,
    output: str,
    min_confidence: float,
    known: str | None,
    rewrite: bool,
    edit_confidence: float,
    sparing: bool,
    keep_quotations: bool,
    text_field: str | None,
    id_field: str | None,
    encoding: str | None,
    any_language: bool,
    kept: tuple[str, ...],
    resume: bool,
    lose: tuple[str, ...],
    parser: str | None,
    plugins: tuple[Path, ...],
    jobs: int,
    scheduler: str | None,
) -> None:
    """Find the coreference chains of texts, tables, JSON or corpus files.

    In a corpus file the chains are replaced, and every other column is kept. A bad document is
    reported and passed over, and the exit status is then 1.
    """
    from featcoref.batch import writers
    from featcoref.batch.job import Job
    from featcoref.batch.output import to_file, to_stream
    from featcoref.batch.overlap import Destination
    from featcoref.batch.run import resolve_all
    from featcoref.corpora.catalogue import locate
    from featcoref.formats import files, sniffing
    from featcoref.formats.tables import Fields

    for option, value in {"min": min_confidence, "edit": edit_confidence}.items():
        if math.isnan(value):
            raise UsageError(f"--{option}-confidence is not a number; give one from 0 to 1")
    if resume and output == "-":
        raise UsageError("--resume needs a file to go on with; add -o PATH")
    paths = list(map(locate, inputs))
    destination = Destination(output, [*paths, known] if known else paths)
    destination.check()
    named = to or sniffing.format_to_write(output)
    as_corpus = named in files.WRITERS and not output.endswith(".jsonl")
    fields = Fields(text_field, id_field, kept)
    records = options.open_records(paths, fields, destination.is_output, as_corpus, encoding)
    first = next(records)
    to_terminal = output == "-" and sys.stdout.isatty() and not kept
    to = to or writers.default_format(first, output, rewrite, to_terminal)
    if kept and to != "json":
        raise UsageError(f"--keep-field copies into --to json, not {to}; leave one of them out")
    writer = writers.writer_of(
        to, rewrite, RewriteOptions(edit_confidence, sparing, keep_quotations)
    )
    job = Job.of(model, parser, plugins, writer, min_confidence, any_language, lose)
    job = replace(job, known=options.read_known(known)) if known else job
    if destination.path:
        target = to_file(destination.path, job, resume)
    else:
        target = to_stream(sys.stdout.buffer, job)
    may_pause = any(path == "-" or Path(path).is_fifo() for path in paths)
    with target as sink:
        resolve_all(job, chain([first], records), sink, jobs, scheduler, may_pause)
    if sink.is_kept:
        destination.remember()
    if failures := sink.tally.failures:
        raise FeatcorefError(f"{failures} of {sink.tally.documents} documents were not resolved")
