"""Writing an experiment's tables, plots and web page."""

from base64 import b64encode
from collections.abc import Sequence
from pathlib import Path

from featcoref import storage
from featcoref.core.coreference import Example
from featcoref.core.errors import FeatcorefError, unknown
from featcoref.experiments.plots import plots
from featcoref.experiments.summary import Summary
from featcoref.pipeline.training import describe
from featcoref.report import changes, page
from featcoref.report.tables import markdown_text


def markdown(summary: Summary, pictures: Sequence[str]) -> str:
    """All the tables, as one page."""
    title = markdown_text(summary.experiment.title)
    parts = [f"# {title}\n", "Made by `featcoref experiment table`.\n"]
    parts += [f"## {table.title}\n\n{table.markdown()}" for table in summary.tables]
    return "\n".join([*parts, *(f"![{name}](tables/{name}.png)\n" for name in pictures)])


def write_tables(summary: Summary, out: Path) -> None:
    """``table.md``, and in ``tables/`` each table's LaTeX and CSV, and the plots."""
    pictures = plots(summary)
    for table in summary.tables:
        storage.write_text(out / "tables" / f"{table.name}.tex", table.latex())
        storage.write_text(out / "tables" / f"{table.name}.csv", table.csv())
    for name, picture in pictures.items():
        with storage.new_file(out / "tables" / f"{name}.png") as stream:
            stream.write(picture)
    storage.write_text(out / "table.md", markdown(summary, list(pictures)))


def report(summary: Summary, key: Sequence[Example], pair: Sequence[str]) -> str:
    """The web page. Its document view compares the first seed of one run with a baseline's."""
    tested = [(one.baseline, one.name) for one in summary.comparisons.values() if one.baseline]
    names, documents = pair or (tested[-1] if tested else ()), []
    for name in set(names) - set(summary.results):
        raise unknown("finished run", name, summary.results)
    if names:
        before, after = (summary.results[name][0] for name in names)
        if describe(key) != before.data["scored"]:
            problem = "the results are for other documents"
            raise FeatcorefError(f"{problem}; give the same data options as to `run`")
        for example, old, new in zip(key, before.documents, after.documents, strict=True):
            documents.append(changes.between(example, old.clusters, new.clusters))
    return page.template("report.html").render(
        title=summary.experiment.title,
        tables=summary.tables,
        plots={name: b64encode(picture).decode() for name, picture in plots(summary).items()},
        names=names,
        documents=documents,
    )
