"""``featcoref score``."""

from typing import Any

import click

from featcoref.cli import options


@click.command("score")
@click.argument("key")
@click.argument("response")
@click.option(
    "--match", type=click.Choice(["exact", "partial", "head"]), default="exact", show_default=True
)
@click.option(
    "--singletons", type=click.Choice(["keep", "drop"]), default="keep", show_default=True
)
@click.option("--allow-missing", is_flag=True, help="Tolerate documents that only one side has.")
@click.option("--language", default="en", metavar="CODE", help="Whose rules find heads in trees.")
@options.as_json
def command(key: str, response: str, as_json: bool, **how: Any) -> None:
    """Score a response against a key. Their formats may differ."""
    from featcoref.cli.terminal import print_json, print_scores
    from featcoref.corpora.catalogue import read
    from featcoref.evaluation.scorer import score

    scores = score(read(key), read(response), **how)
    if as_json:
        print_json(scores.to_dict())
    else:
        print_scores(scores)
