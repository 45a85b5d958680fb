"""``featcoref score``."""

from typing import Any

import click

from featcoref.cli import options


@click.command("score")
@click.argument("key")
@click.argument("response")
@options.scoring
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
