"""``featcoref resolve``."""

import sys
from itertools import chain
from pathlib import Path

import click

from featcoref.cli import options


@click.command("resolve")
@click.argument("inputs", nargs=-1, required=True, metavar="INPUT...")
@click.option("--model", required=True, metavar="DIR", help="A folder from `train --out`.")
@click.option(
    "--to",
    type=click.Choice(["conll", "conllu", "jsonlines"]),
    help="The format to write. [default: by the suffix of -o, else the input's]",
)
@click.option("-o", "--output", default="-", metavar="PATH", help="[default: standard output]")
@options.plugins
def command(
    inputs: tuple[str, ...], model: str, to: str | None, output: str, plugins: tuple[Path, ...]
) -> None:
    """Find the coreference chains of documents.

    Any chains in the input are replaced, and every other column is kept.
    """
    from featcoref.corpora.catalogue import read
    from featcoref.formats import files
    from featcoref.pipeline.model import load

    options.load_plugins(plugins)
    resolver = load(model)
    examples = chain.from_iterable(map(read, inputs))
    first = next(examples)
    assert first.source is not None
    to = to or files.format_of_name(output) or first.source.format
    resolved = resolver.predict(chain([first], examples))
    if output == "-":
        files.write_stream(resolved, sys.stdout.buffer, to)
    else:
        files.write(resolved, Path(output), to)
