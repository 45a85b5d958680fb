"""Writing an experiment's tables, plots and web page."""

from base64 import b64encode
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from featcoref import storage
from featcoref.core.coreference import Example
from featcoref.core.errors import FeatcorefError, unknown
from featcoref.evaluation.mention_types import MentionTypes
from featcoref.experiments.measuring import with_known_tags
from featcoref.experiments.plots import plots
from featcoref.experiments.summary import Summary
from featcoref.languages import get_language
from featcoref.languages.language import Language
from featcoref.pipeline.training import describe
from featcoref.report import changes, page
from featcoref.report.tables import Table, markdown_text

_KINDS = {"PN": "Name", "CN": "Common noun", "PR": "Pronoun"}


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


def _totals(documents: Sequence[changes.Changes], language: Language) -> Table:
    """The links that were fixed and broken, by the kind of their anaphor."""
    tagged = with_known_tags([one.example.document for one in documents], language, None)
    counts = Counter[tuple[str, str]]()
    for one, document in zip(documents, tagged, strict=True):
        types = MentionTypes(document, language) if document.tags else None
        for change in one.changes:
            kinds = ["All", _KINDS[types.kind(change.anaphor)]] if types else ["All"]
            counts.update((kind, change.verdict) for kind in kinds)
    found = ((k, counts[k, "fixed"], counts[k, "broken"]) for k in (*_KINDS.values(), "All"))
    rows = [[kind, str(fixed), str(broken), f"{fixed - broken:+}"] for kind, fixed, broken in found]
    caption = "A link is right if the nearest earlier mention of its chain is in its gold chain."
    return Table("changes", "Changed links", caption, ["Anaphor", "Fixed", "Broken", "Net"], rows)


def report(summary: Summary, key: Sequence[Example], pair: Sequence[str]) -> str:
    """The web page. Its document view compares the first seed of one run with a baseline's."""
    tested = [(one.baseline, one.name) for one in summary.comparisons if one.baseline]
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
        totals=_totals(documents, get_language(summary.experiment.data.language)),
        documents=documents,
    )
