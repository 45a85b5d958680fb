"""``featcoref convert``."""

import sys

import click

from featcoref.core.errors import UsageError


@click.command("convert")
@click.argument("source", metavar="INPUT")
@click.argument("output")
@click.option(
    "--to",
    type=click.Choice(["conll", "conllu", "jsonlines"]),
    help="The format to write. [default: by the suffix of OUTPUT]",
)
def command(source: str, output: str, to: str | None) -> None:
    """Convert between CoNLL-2012, CoNLL-U and jsonlines."""
    from featcoref.corpora.catalogue import read
    from featcoref.formats import files

    if output != "-":
        files.write(read(source), output, to)
    elif to:
        files.write_stream(read(source), sys.stdout.buffer, to)
    else:
        raise UsageError("standard output has no suffix to give the format; add --to")
