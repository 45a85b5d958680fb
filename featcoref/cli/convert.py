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
@click.option("--gold", is_flag=True, help="Of a key with predictions beside it, write the key.")
def command(source: str, output: str, to: str | None, gold: bool) -> None:
    """Convert between CoNLL-2012, CoNLL-U and jsonlines."""
    from featcoref.batch.overlap import Destination
    from featcoref.core.keys import as_key
    from featcoref.corpora.catalogue import locate
    from featcoref.formats import files

    if output == "-" and not to:
        raise UsageError("standard output has no suffix to give the format; add --to")
    path, to = locate(source), to or files.format_of_name(output)
    destination = Destination(output, [path])
    # A file may be written over itself in its own format: that only changes its encoding.
    if path == "-" or path != output or gold or to != files.format_of_file(path):
        destination.check()
    examples = files.read(path, destination.is_output)
    examples = (as_key([example])[0] for example in examples) if gold else examples
    if output == "-":
        files.write_stream(examples, sys.stdout.buffer, str(to))
    else:
        files.write(examples, output, to)
        destination.remember()
