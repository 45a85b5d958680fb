"""``featcoref corpus``."""

from pathlib import Path
from typing import Any

import click

from featcoref.cli import options
from featcoref.core.errors import FeatcorefError, printable

_FAULTS_SHOWN, _NODES_SHOWN = 20, 5


@click.group("corpus")
def command() -> None:
    """Get the named corpora, and look into any corpus."""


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


@command.command("info")
@click.argument("path")
@options.language
@options.parser
@options.as_json
def info(path: str, language: str, parser: str | None, as_json: bool) -> None:
    """Show a corpus's sizes, layers and faults, and the gold mentions that the candidates reach."""
    from featcoref.cli.terminal import print_json
    from featcoref.pipeline.survey import survey

    found = survey(path, language, parser)
    (print_json if as_json else _show)(found)
    if unreadable := found["sizes"]["unreadable_documents"]:
        raise FeatcorefError(f"{unreadable} of the documents cannot be read; see the faults")


def _show(found: dict[str, Any]) -> None:
    from featcoref.cli.terminal import print_table

    sizes, faults = found["sizes"], found["faults"]
    rows = [(name.replace("_", " ").capitalize(), f"{size:,}") for name, size in sizes.items()]
    print_table(["Size", ""], rows, numeric=True)
    click.echo()
    rows = [(name.capitalize(), f"{count:,}") for name, count in found["layers"].items()]
    print_table(["Layer", "Documents"], rows, numeric=True)
    if nodes := found["nodes"]:
        total = sum(nodes.values())
        kinds = [(name, f"{count:,}", f"{count / total:.1%}") for name, count in nodes.items()]
        click.echo()
        print_table(["In the trees", "Mentions", ""], kinds[:_NODES_SHOWN], numeric=True)
        click.echo(f"{1 - nodes.get('no node', 0) / total:.1%} of the mentions are nodes")
    click.echo(f"\nFaults: {len(faults) or 'none'}")
    for fault in faults[:_FAULTS_SHOWN]:
        click.echo(f"  {printable(fault)}")
    if len(faults) > _FAULTS_SHOWN:
        click.echo("  --json lists the rest")
    if candidates := found["candidates"]:
        reached, exactly = candidates["reached"], candidates["exactly"]
        by_heads = f" by their heads, and {exactly:.1f}% exactly" if exactly != reached else ""
        if "of_contiguous" in candidates:
            by_heads += f" ({candidates['of_contiguous']:.1f}% of the contiguous ones)"
        click.echo(
            f"\n{candidates['count']:,} candidates ({found['language']}) reach {reached:.1f}% of "
            f"the gold mentions{by_heads}. Variants: {candidates['variants']}"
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
