"""``featcoref inspect``."""

from pathlib import Path
from typing import Any

import click

from featcoref.cli import options
from featcoref.core.errors import FeatcorefError, UsageError, nearest, printable


@click.command("inspect")
@click.argument("model")
@click.option("--template", default="", metavar="TEXT", help="Only names that contain this.")
@click.option(
    "--top", type=click.IntRange(1), default=10, show_default=True, help="Values shown of each."
)
@options.plugins
@options.as_json
def command(model: str, template: str, top: int, plugins: tuple[Path, ...], as_json: bool) -> None:
    """Show what a classical model learnt: its templates' strongest values, its trees' columns."""
    from featcoref.cli.terminal import print_json

    options.load_plugins(plugins)
    learnt = _read(model)
    text = " ".join(template.replace("×", "*").replace("*", " * ").split())
    matching = (entry for entry in learnt["templates"] if text in entry["template"])
    templates = [entry | {"values": entry["values"][:top]} for entry in matching]
    trees = {
        stage: [entry for entry in columns if text in entry["column"]][:top]
        for stage, columns in learnt.get("trees", {}).items()
    }
    if not templates and not any(trees.values()):
        hint = nearest(text, [entry["template"] for entry in learnt["templates"]])
        raise UsageError(f"no template's name contains {template!r}; did you mean {hint!r}?")
    if as_json:
        print_json({"templates": templates, "trees": trees})
    else:
        _show(templates, trees)


def _read(model: str) -> dict[str, Any]:
    from featcoref.classical.learning import inspection
    from featcoref.pipeline.folder import check_files, model_folder, read_manifest

    folder = model_folder(model)
    check_files(folder, manifest := read_manifest(folder))
    if not manifest.get("feats"):
        raise FeatcorefError(f"{model}: a neural model has no templates; try featcoref explain")
    learnt = inspection.load(folder)
    if not learnt or not learnt["templates"]:
        problem = "it keeps no values as text, being older or trained with kept_values=0"
        raise FeatcorefError(f"{folder}: {problem}; train it again, or try featcoref explain")
    return learnt


def _show(templates: list[dict[str, Any]], trees: dict[str, list[dict[str, Any]]]) -> None:
    from featcoref.cli.terminal import print_table

    for entry in templates:
        click.secho(printable(entry["template"]), bold=True, nl=False)
        click.echo(f"  ({entry['seen']:,} values; they spread the scores by {entry['spread']:.2f})")
        rows = [
            (one["value"], f"{one['weight']:+.2f}", f"{one['count']:,}", f"{one['right']:,}")
            for one in sorted(entry["values"], key=lambda one: -one["weight"])
        ]
        print_table(["Value", "Weight", "Training pairs", "Coreferent"], rows, numeric=True)
        click.echo()
    for stage, columns in trees.items():
        if rows_of_trees := [(one["column"], f"{one['share']:.1f}") for one in columns]:
            print_table(
                [f"The {stage} trees' column", "Share of gain (%)"], rows_of_trees, numeric=True
            )
            click.echo()
