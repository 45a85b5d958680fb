"""``featcoref convert``."""

import sys
from dataclasses import replace

import click

from featcoref.cli import options
from featcoref.core.errors import UsageError


@click.command("convert")
@click.argument("source", metavar="INPUT")
@click.argument("output")
@click.option(
    "--to",
    type=click.Choice(["conll", "conllu", "jsonlines", "webanno", "brat"]),
    help="The format to write. [default: by the suffix of OUTPUT]",
)
@click.option("--gold", is_flag=True, help="Of a key with predictions beside it, write the key.")
@options.lose
def command(source: str, output: str, to: str | None, gold: bool, lose: tuple[str, ...]) -> None:
    """Convert between CoNLL-2012, CoNLL-U, jsonlines, WebAnno TSV and brat, or from trees.

    Options may follow any corpus's path. INPUT,broken=drop drops each broken mention and keeps its
    document. INPUT,layer=NAME and INPUT,relations=A+B say where an export has its coreference.
    With --to brat OUTPUT is a new folder of files for each document, as it may be for webanno.
    """
    from featcoref.batch.overlap import Destination
    from featcoref.core.keys import as_key
    from featcoref.corpora.catalogue import with_reading
    from featcoref.formats import files, sniffing

    if output == "-" and not to:
        raise UsageError("standard output has no suffix to give the format; add --to")
    if output == "-" and to == "brat":
        raise UsageError("brat has two files for each document; name a new folder for them")
    (path, reading), to = with_reading(source), to or sniffing.format_to_write(output)
    if files.is_folder_of_files(output, to):
        examples = files.read(path, reading)
        files.write(as_key(examples) if gold else examples, output, to, lose=lose)
        return
    destination = Destination(output, [path])
    # A file may be written over itself in its own format: that only changes its encoding.
    if path == "-" or path != output or gold or source != path or to != files.format_of_file(path):
        destination.check()
    elif "repeats" not in lose:
        reading = replace(reading, is_only_copy=True)
    examples = files.read(path, reading, destination.is_output)
    examples = (as_key([example])[0] for example in examples) if gold else examples
    if output == "-":
        files.write_stream(examples, sys.stdout.buffer, str(to), lose)
    else:
        files.write(examples, output, to, lose=lose)
        destination.remember()
