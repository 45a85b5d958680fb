"""``featcoref explain``."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from featcoref.cli import options
from featcoref.core.errors import FeatcorefError, UsageError, printable

if TYPE_CHECKING:
    from featcoref.core.coreference import Mention
    from featcoref.formats.tables import Fields
    from featcoref.pipeline.model import Model
    from featcoref.pipeline.result import Result
    from featcoref.pipeline.views import Account, Phrase


@click.command("explain")
@click.argument("inputs", nargs=-1, metavar="[INPUT]...")
@click.option("--text", help="A text to explain, in place of files.")
@click.option(
    "--phrase", metavar="WORDS", help="Only these words, even where they were not linked."
)
@click.option("--top", type=click.IntRange(0), default=6, show_default=True, help="Features shown.")
@click.option("--trees", is_flag=True, help="Draw the trees of each link; by default with en.")
@options.fields
@options.encoding
@options.any_language
@options.model
@options.parser
@options.plugins
@options.as_json
def command(
    inputs: tuple[str, ...],
    text: str | None,
    phrase: str | None,
    top: int,
    trees: bool,
    text_field: str | None,
    id_field: str | None,
    encoding: str | None,
    any_language: bool,
    model: str | None,
    parser: str | None,
    plugins: tuple[Path, ...],
    as_json: bool,
) -> None:
    """Show each link's rivals, in plain words. With --model en, also the features' weights."""
    from featcoref.cli.terminal import note, print_json_list
    from featcoref.formats.tables import Fields
    from featcoref.pipeline.model import load

    if bool(inputs) == (text is not None):
        raise UsageError('give files, or --text "Odile waved. She left."')
    if trees and as_json:
        raise UsageError("--trees draws for people, and --json is for programs; give one")
    options.load_plugins(plugins)
    # Trees take a parse, which the default model does without.
    resolver = load(model or ("en" if trees else None), parser=parser, any_language=any_language)
    if trees and not resolver.manifest["deps"]:
        raise UsageError("--trees needs a model that reads syntax; use --model en")
    results = _results(resolver, inputs, Fields(text_field, id_field), encoding)
    accounts = _accounts(results if text is None else [resolver(text)], phrase)
    if as_json:
        print_json_list(
            "explanations", ({"id": result.id} | one.to_dict() for result, _, one in accounts)
        )
        return
    is_silent = True
    for result, mention, account in accounts:
        _print(account, result.id if inputs else None, top)
        if trees and account.antecedent:
            _draw(result, mention, account.antecedent)
        is_silent = False
    if is_silent:
        note(f"{phrase!r} does not occur" if phrase else "Nothing was linked; ask with --phrase")
    elif not resolver.manifest.get("feats"):
        note("A neural model has no feature weights to show; --model en gives them.")


def _accounts(
    results: Iterable["Result"], phrase: str | None
) -> Iterator[tuple["Result", "Mention", "Account"]]:
    for result in results:
        links = [link.anaphor for link in result.resolution.links]
        mentions = result.find(phrase) if phrase else links
        for mention, account in zip(mentions, result.each_account(mentions), strict=True):
            yield result, mention, account


def _draw(result: "Result", anaphor: "Mention", option: "Phrase") -> None:
    from featcoref.syntax.nltk_trees import drawing

    antecedent = result.mention(option)
    assert antecedent
    document, mentions = result.in_trees(antecedent, anaphor)
    click.echo(printable(drawing(document, *mentions)) + "\n")


def _results(
    model: "Model", inputs: tuple[str, ...], fields: "Fields", encoding: str | None
) -> Iterator["Result"]:
    from featcoref.core.raw_text import RawText
    from featcoref.corpora.catalogue import locate
    from featcoref.formats import records
    from featcoref.pipeline.result import as_raw_text

    unread = options.open_records(list(map(locate, inputs)), fields, encoding=encoding)
    for item in map(records.read, unread):
        if isinstance(item, records.Failure):
            raise FeatcorefError(item.message)
        if isinstance(item, RawText):
            yield model.result(item, model.annotator.read([item])[0])
        else:
            (document,) = model.annotator.complete([item.document])
            yield model.result(*as_raw_text(document, model.manifest["language"]))


def _print(account: "Account", name: str | int | None, top: int) -> None:
    from featcoref.cli.terminal import print_table

    def shown(phrase: "Phrase") -> str:
        turn = "" if phrase.turn is None else f"turn {phrase.turn}, "
        return printable(f"{' '.join(phrase.text.split())} ({turn}{phrase.start}–{phrase.end})")

    verdict = f"no link: {account.why_alone}"
    if account.antecedent:
        verdict = f"{shown(account.antecedent)}, confidence {account.phrase.confidence:.2f}"
        verdict += f": {why}" if (why := account.options[0].summary) else ""
    place = "" if name is None else printable(f"{name}: ")
    click.secho(f"{place}{shown(account.phrase)} → {verdict}\n", bold=True)
    if not account.options:
        return
    options: list[tuple[str, ...]] = []
    for one in account.options:
        entity = (
            " ".join(one.entity.text.split()) if one.entity and one.entity != one.phrase else ""
        )
        about = f"{shown(one.phrase)}{entity and f' = {printable(entity)}'}\n  {one.summary}"
        options.append((about.rstrip(), f"{one.probability:.2f}", f"{one.score:+.2f}"))
    alone = ("no antecedent", f"{account.alone:.2f}", "")
    rivals = [*options, alone] if account.antecedent else [alone, *options]
    tables: dict[tuple[str, ...], list[tuple[str, ...]]] = {
        ("Possible antecedent", "Probability", "Score"): rivals
    }
    titles = {"Most for the first": account.options[0].reasons}
    titles |= {"Ahead of the second by": tuple(account.deciding)} if len(options) > 1 else {}
    for title, reasons in titles.items():
        tables[title, "Value", "Weight"] = [
            (r.feature, printable(r.value), f"{r.weight:+.2f}") for r in reasons[:top]
        ]
    for headings, rows in tables.items():
        if rows:
            print_table(headings, rows, numeric=True)
            click.echo()
