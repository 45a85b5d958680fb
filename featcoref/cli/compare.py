"""``featcoref compare``."""

from dataclasses import asdict
from typing import Any

import click

from featcoref.cli import options


@click.command("compare")
@click.argument("key")
@click.argument("responses", nargs=-1, required=True, metavar="RESPONSE...")
@options.scoring
@options.as_json
def command(key: str, responses: tuple[str, ...], as_json: bool, **how: Any) -> None:
    """Compare any tools' responses with the first of them, by CoNLL score."""
    from featcoref.cli.terminal import print_json, print_table
    from featcoref.corpora.catalogue import read
    from featcoref.evaluation.comparison import compare
    from featcoref.evaluation.scorer import score
    from featcoref.report.tables import shown_interval, shown_p

    gold = list(read(key))
    scores = {str(i): score(gold, read(path), **how) for i, path in enumerate(responses)}
    counts = {number: own.counts for number, own in scores.items()}
    found = zip(responses, compare(counts, dict.fromkeys(list(scores)[1:], "0")), strict=True)
    if as_json:
        systems = []
        for name, own in found:
            fields = {
                k: v for k, v in asdict(own).items() if k not in ("name", "score", "baseline")
            }
            systems.append({"name": name, "conll": own.score, **fields})
        print_json({"systems": systems, "signature": scores["0"].signature})
        return
    rows = [
        [
            *(name, f"{own.score:.2f}", shown_interval(own.interval)),
            "" if own.difference is None else f"{own.difference:+.2f}",
            shown_interval(own.difference_interval),
            *map(shown_p, (own.p, own.p_holm, own.p_t, own.p_t_holm)),
        ]
        for name, own in found
    ]
    headings = [
        "Response",
        "CoNLL",
        "95%",
        "Gain",
        "95%",
        "Permutation p",
        "Holm",
        "t-test p",
        "Holm",
    ]
    print_table(headings, rows, numeric=True)
    click.echo(scores["0"].signature)
