"""``featcoref corpus``."""

from pathlib import Path

import click


@click.group("corpus")
def command() -> None:
    """Get and list the named corpora."""


@command.command("get")
@click.argument("name")
@click.option(
    "--from",
    "checkout",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Build from a checkout of the corpus's repository, with no download.",
)
@click.option("--url", metavar="URL", help="Download from a mirror. Checksums still apply.")
def get(name: str, checkout: Path | None, url: str | None) -> None:
    """Download a corpus, check it and build its splits."""
    from featcoref.cli.terminal import print_table
    from featcoref.corpora import catalogue

    built = catalogue.get(name, checkout, url)
    print_table(
        ["Split", "File"], [(f"{name}:{split}", str(path)) for split, path in built.items()]
    )


@command.command("list")
def list_corpora() -> None:
    """Show the named corpora, and which splits are on this machine."""
    from featcoref.cli.terminal import print_table
    from featcoref.corpora.catalogue import CORPORA, splits

    rows = [
        (name, ", ".join(splits(name)) or "none yet", corpus.description)
        for name, corpus in CORPORA.items()
    ]
    print_table(["Corpus", "Splits here", "What it is"], rows)
