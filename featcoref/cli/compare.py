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
    counts = {number: scored.counts for number, scored in scores.items()}
    found = zip(responses, compare(counts, dict.fromkeys(list(scores)[1:], ("0",))), strict=True)
    linked = [scored.conll_without_singletons for scored in scores.values()]
    if as_json:
        systems = []
        for (name, compared), alone in zip(found, linked, strict=True):
            fields = {
                k: v for k, v in asdict(compared).items() if k not in ("name", "score", "baseline")
            }
            if alone is not None:
                fields["conll_without_singletons"] = alone
            systems.append({"name": name, "conll": compared.score, **fields})
        print_json({"systems": systems, "signature": scores["0"].signature})
        return
    rows = [
        [
            *(name, f"{compared.score:.2f}", shown_interval(compared.interval)),
            "" if compared.difference is None else f"{compared.difference:+.2f}",
            shown_interval(compared.difference_interval),
            *map(shown_p, (compared.p, compared.p_holm, compared.p_t, compared.p_t_holm)),
        ]
        for name, compared in found
    ]
    headings = ["Response", "CoNLL", "95%", "Gain", "95%"]
    headings += ["Permutation p", "Holm", "t-test p", "Holm"]
    if any(alone is not None for alone in linked):
        headings.append("Without singletons")
        for row, alone in zip(rows, linked, strict=True):
            row.append(row[1] if alone is None else f"{alone:.2f}")
    print_table(headings, rows, numeric=True)
    click.echo(f"{scores['0'].signature}; only the Holm columns are corrected")
