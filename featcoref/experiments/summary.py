"""An experiment's tables, from its result files alone."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain
from pathlib import Path

import numpy as np

from featcoref.core.errors import FeatcorefError
from featcoref.evaluation import metrics
from featcoref.evaluation.breakdowns import DOCUMENT_LENGTHS, bucket
from featcoref.evaluation.comparison import Comparison, accuracy, compare
from featcoref.evaluation.significance import Counts, interval, resampled, seed_noise
from featcoref.experiments.results import RunResult, Scored, finished
from featcoref.experiments.spec import AGAINST, Experiment
from featcoref.report.tables import Table, shown_interval, shown_p

NOT_RUN = "not run"
_FEWEST, _TOO_FEW = 20, "–"
_WHY_TOO_FEW = f"{_TOO_FEW} stands for a share of fewer than {_FEWEST}."
_TESTS = (
    "Intervals are uncorrected, and p, the permutation test of the gain, has Holm's correction."
)
_PROJECTED = "† On trees projected from dependencies."
_OF_TRAINING = ("costs", "selected")  # tables that do not depend on what is scored
_COSTS = {
    "training_seconds": "Training (s)",
    "tokens_a_second": "Tokens a second",
    "peak_megabytes": "Peak memory (MB)",
    "model_megabytes": "Model (MB)",
}


def _counts(result: RunResult) -> Counts:
    return np.array([[one.counts[row] for row in metrics.ROWS] for one in result.documents])


def _percent(part: float, whole: float) -> str:
    return f"{100 * part / whole:.1f}" if whole >= _FEWEST else _TOO_FEW


def _class_cell(counts: Counts) -> str:
    gold, detected, resolved = counts
    return f"{_percent(detected, gold)} / {_percent(resolved, detected)} of {detected:.0f}"


def _against(row: Comparison) -> list[str]:
    gain = "" if row.difference is None else f"{row.difference:+.1f}"
    return [row.baseline or "", gain, shown_interval(row.difference_interval), shown_p(row.p_holm)]


class Summary:
    """An experiment's tables. Seeds are pooled: each document's counts are their mean."""

    def __init__(self, experiment: Experiment, out: Path, is_test: bool = False) -> None:
        self.experiment, self.rows = experiment, experiment.rows
        self._out, self._is_test = out, is_test
        found = {row.name: finished(out, row) for row in self.rows}
        if is_test:
            found = {name: [r.on_test() for r in seeds if r.test] for name, seeds in found.items()}
        self.results = {name: seeds for name, seeds in found.items() if seeds}
        every = [result for seeds in self.results.values() for result in seeds]
        if any((one.data, one.signature) != (every[0].data, every[0].signature) for one in every):
            raise FeatcorefError(f"{out}: its results are on different data; delete the stale ones")
        self.documents: Sequence[Scored] = every[0].documents if every else ()
        self.counts = {
            name: np.mean(list(map(_counts, seeds)), 0) for name, seeds in self.results.items()
        }
        self.caption = "No run has finished."
        if every:
            folds, size = every[0].data["folds"], len(self.documents)
            scope = f"{size} {'test' if is_test else 'held-out'} documents"
            scope = f"{size} documents in {folds} folds" if folds else scope
            self.caption = f"{scope}; {every[0].signature}."

    @cached_property
    def comparisons(self) -> list[Comparison]:
        """Each row's CoNLL score, with its tests against its baseline."""
        return compare(self.counts, self._baselines)

    @cached_property
    def on_test(self) -> "Summary | None":
        """The summary of the test documents, if any run has scored them."""
        results = (result for seeds in self.results.values() for result in seeds)
        is_tested = not self._is_test and any(result.test for result in results)
        return Summary(self.experiment, self._out, is_test=True) if is_tested else None

    @property
    def _baselines(self) -> dict[str, Sequence[str]]:
        return {row.name: row.against for row in self.rows}

    def cost(self, name: str, kind: str) -> float | None:
        """A row's best cost over its seeds: one fills the caches, and a busy machine slows."""
        values = [result.costs[kind] for result in self.results[name] if kind in result.costs]
        return (max if kind == "tokens_a_second" else min)(values, default=None)

    def _analysis(self, name: str, analysis: str) -> dict[str, Counts]:
        """An analysis's counts by row, each (documents, counts), where documents have it."""
        found = [
            [one.breakdown[analysis] for one in result.documents if analysis in one.breakdown]
            for result in self.results[name]
        ]
        return {
            row: np.mean([[one[row] for one in of_seed] for of_seed in found], 0)
            for row in (found[0] or [{}])[0]
        }

    def _by_system(
        self,
        name: str,
        title: str,
        note: str,
        headings: Sequence[str],
        cells: Callable[[str], Sequence[str]],
        tests: Sequence[Comparison] = (),
    ) -> Table:
        """A line for each row, and one more for each further baseline that it is tested against."""
        rows = []
        for row in self.rows:
            if row.name not in self.results:
                rows.append([row.name, NOT_RUN, *[""] * (len(headings) - 1)])
                continue
            mark = " †" * any(one.model.get("projected", False) for one in self.results[row.name])
            rows.append([row.name + mark, *cells(row.name)])
            for other in [one for one in tests if one.name == row.name][1:]:
                shown = dict(zip(AGAINST, _against(other), strict=True))
                rows += [["", *(shown.get(key, "") for key in headings)]] * ("Against" in headings)
        legend = _PROJECTED if any(line[0].endswith(" †") for line in rows) else ""
        caption = " ".join(filter(None, [note, self.caption, legend]))
        return Table(name, title, caption, ["System", *headings], rows)

    def _by_seed(self, name: str) -> list[float]:
        return [float(metrics.f1(_counts(one).sum(axis=0))) for one in self.results[name]]

    def gains(self) -> Table | None:
        """The gains whose two rows each have several seeds, with the seeds' noise counted."""
        rows = []
        for compared in self.comparisons:
            pair = compared.name, compared.baseline or ""
            if all(len(self.results.get(name, ())) > 1 for name in pair):
                random = np.random.default_rng(0)
                ours, other = (
                    resampled(self.counts[name], metrics.f1)
                    + seed_noise(self._by_seed(name), random)
                    for name in pair
                )
                baseline, gain, over_documents, _ = _against(compared)
                over_both = shown_interval(interval(ours - other))
                rows.append([pair[0], baseline, gain, over_documents, over_both])
        headings = ["System", "Against", "Gain", "95% over documents"]
        headings += ["95% over documents and seeds"]
        note = "The last column adds, to the bootstrap, Student's t for each row's mean over seeds."
        title = "Gains, with the noise of seeds"
        return Table("gains", title, f"{note} {self.caption}", headings, rows) if rows else None

    @cached_property
    def _without_singletons(self) -> dict[str, float]:
        """Each row's score for its links alone, if singletons were counted and all rows know it."""
        rows = {
            name: [d for r in seeds for d in r.documents] for name, seeds in self.results.items()
        }
        every = [one.without_singletons for documents in rows.values() for one in documents]
        if None in every or not any(every):
            return {}
        found = {}
        for name, documents in rows.items():
            counts = (one.without_singletons or one.counts for one in documents)
            total = np.sum([[one[row] for row in metrics.ROWS] for one in counts], 0)
            found[name] = float(metrics.f1(total))
        return found

    def _bracket_f1(self, name: str) -> str:
        """The bracket F1 of the trees that a row saw in place of the corpus's own."""
        if (counts := self._analysis(name, "brackets").get("all")) is None:
            return ""
        both, gold, parsed = counts.sum(axis=0)
        return f"{200 * both / max(gold + parsed, 1):.1f}"

    def scores(self) -> Table:
        """The main table."""
        wanted = {row.name: len(row.seeds) for row in self.rows}

        def cells(name: str) -> list[str]:
            compared = next(one for one in self.comparisons if one.name == name)
            each, total = self._by_seed(name), self.counts[name].sum(axis=0)
            chosen = any(result.model.get("chosen_on_dev") for result in self.results[name])
            seeds = str(len(each)) + f" of {wanted[name]}" * (len(each) < wanted[name])
            found = {
                "CoNLL": f"{compared.score:.1f}" + " (chosen on dev)" * chosen,
                "95% interval": shown_interval(compared.interval),
                "Seeds": seeds + (f" (± {np.std(each, ddof=1):.1f})" if len(each) > 1 else ""),
                "CoNLL without singletons": f"{linked.get(name, compared.score):.1f}",
                "Bracket F1": parsing[name],
                **dict(zip(AGAINST, _against(compared), strict=True)),
            }
            for metric, title in metrics.TITLES.items():
                values = zip(
                    (" R", " P", ""), metrics.recall_precision_f1(total, metric), strict=True
                )
                found |= {title + part: f"{value:.1f}" for part, value in values}
            return [found[heading] for heading in headings]

        linked, layout = self._without_singletons, self.experiment.layout
        parsing = {name: self._bracket_f1(name) for name in self.results}
        headings = ["MUC", "B³", "CEAF-e", "CoNLL", "95% interval", "Seeds", *AGAINST]
        headings += ["CoNLL without singletons"] if linked else []
        headings += ["Bracket F1"] if any(parsing.values()) else []
        headings = list(layout.columns) or headings
        tests = [place for place, heading in enumerate(headings) if heading in AGAINST]
        if tests and "Against" not in headings and any(len(row.against) > 1 for row in self.rows):
            headings.insert(tests[0], "Against")  # or a row's tests could not be told apart
        note = "F1, with bootstrap intervals. " * (not layout.columns) + _TESTS * ("p" in headings)
        table = self._by_system("scores", "Scores", note, headings, cells, self.comparisons)
        if layout.caption:
            legend = f" {_PROJECTED}" * table.caption.endswith(_PROJECTED)
            table = replace(table, caption=layout.caption + legend, is_titled=False)
        return replace(table, label=layout.label and layout.label + "-test" * self._is_test)

    def selected(self) -> Table | None:
        """The templates that selection added, and in which folds. It is each row's first seed."""
        rows = []
        for name, (result, *_) in self.results.items():
            folds = result.model.get("selected", [])
            for template, _ in Counter(chain(*folds)).most_common():
                own = (str(number) for number, fold in enumerate(folds, 1) if template in fold)
                rows.append([name, template, ", ".join(own)])
        headings, note = ["System", "Template", "Folds"], "Without folds, all of train is fold 1."
        return Table("selected", "Selected templates", note, headings, rows) if rows else None

    def pronouns(self) -> Table | None:
        """Pronoun accuracy by type, or why there is none."""
        found = {name: self._analysis(name, "pronouns") for name in self.results}
        if not found:
            return None
        if not all(any(kind[:, 1].any() for kind in by_row.values()) for by_row in found.values()):
            note = "No pronoun was counted: the key has none, or neither it nor a parser gave tags."
            return self._by_system(
                "pronouns", "Pronoun accuracy", note, ["All"], lambda _: [_TOO_FEW]
            )
        totals = {name: np.sum(list(by_row.values()), 0) for name, by_row in found.items()}
        tested = compare(totals, self._baselines, accuracy)

        def cells(name: str) -> list[str]:
            shares = [_percent(*kind.sum(axis=0)) for kind in (*found[name].values(), totals[name])]
            return [*shares, *_against(next(one for one in tested if one.name == name))]

        first = next(iter(found))
        headings = [*map(str.capitalize, found[first]), "All", *AGAINST]
        note = f"{_TESTS} {_WHY_TOO_FEW}"
        table = self._by_system("pronouns", "Pronoun accuracy", note, headings, cells, tested)
        judged = [f"{kind[:, 1].sum():.0f}" for kind in (*found[first].values(), totals[first])]
        return replace(
            table, rows=[*table.rows, ["Pronouns judged", *judged, *[""] * len(AGAINST)]]
        )

    def costs(self) -> Table:
        """The table of time and memory."""

        def cells(name: str) -> list[str]:
            values = (self.cost(name, kind) for kind in _COSTS)
            hardware = self.results[name][0].hardware
            shown = ["" if v is None else f"{v:.0f}" if v >= 10 else f"{v:.1f}" for v in values]
            return [*shown, (hardware.get("gpu") or hardware["processor"]) if any(shown) else ""]

        note = "Of the best seed. Training uses cached parses and encodings; resolving does not."
        return self._by_system("costs", "Costs", note, [*_COSTS.values(), "Hardware"], cells)

    def _by_row(
        self, analysis: str, title: str, note: str, cell: Callable[[Counts], str], gold: int | None
    ) -> Iterator[Table]:
        found = [
            {row: counts.sum(axis=0) for row, counts in self._analysis(name, analysis).items()}
            for name in self.results
        ]
        if found and found[0]:
            rows = []
            for row, counts in found[0].items():
                cells = (cell(by_row[row]) if by_row else _TOO_FEW for by_row in found)
                rows.append([row, *([] if gold is None else [f"{counts[gold]:.0f}"]), *cells])
            headings = [title, *([] if gold is None else ["Gold"]), *self.results]
            yield Table(analysis, title, f"{note} {self.caption}", headings, rows)

    def _by_group(
        self, name: str, title: str, groups: Sequence[str], order: Sequence[str]
    ) -> Table:
        members: Mapping[str, Counts] = {
            group: np.array(groups) == group for group in order if group in groups
        }
        gold = next(iter(self.counts.values()))[:, metrics.ROWS["mentions"], 1]
        rows = []
        for group, is_member in members.items():
            mentions = gold[is_member].sum()
            scores = (metrics.f1(counts[is_member].sum(axis=0)) for counts in self.counts.values())
            cells = (f"{score:.1f}" if mentions >= _FEWEST else _TOO_FEW for score in scores)
            rows.append([group, str(is_member.sum()), f"{mentions:.0f}", *cells])
        headings = [title, "Documents", "Gold mentions", *self.results]
        return Table(name, title, f"CoNLL score. {self.caption}", headings, rows)

    @cached_property
    def tables(self) -> list[Table]:
        """Every table that the results allow: on dev, and then on the test documents."""
        tested = (
            [t for t in self.on_test._tables() if t.name not in _OF_TRAINING]
            if self.on_test
            else []
        )
        renamed = (replace(t, name=f"test-{t.name}", title=f"{t.title}, on test") for t in tested)
        return [*self._tables(), *renamed]

    def _tables(self) -> list[Table]:
        tables = [self.scores(), *filter(None, [self.gains(), self.pronouns()])]
        if not self.results:
            return tables
        tables += filter(None, [self.costs(), self.selected()])
        note = f"Mention detection recall / resolution accuracy of those detected. {_WHY_TOO_FEW}"
        tables += self._by_row("classes", "Resolution class", note, _class_cell, 0)
        note = f"F1 of detecting exact spans. {_WHY_TOO_FEW}"
        tables += self._by_row(
            "lengths", "Mention length", note, lambda c: _percent(c[0], (c[1] + c[2]) / 2), 1
        )
        note = "Recall / precision errors, as spanning-tree edges from anaphor to antecedent. "
        note += "PN is a name, CN a common noun, PR a pronoun."
        tables += self._by_row("errors", "Error", note, lambda c: f"{c[0]:.0f} / {c[1]:.0f}", None)
        lengths = [bucket(one.tokens, DOCUMENT_LENGTHS) for one in self.documents]
        tables.append(
            self._by_group("documents", "Document length", lengths, list(DOCUMENT_LENGTHS.values()))
        )
        genres = [one.genre or "unknown" for one in self.documents]
        return [*tables, self._by_group("genres", "Genre", genres, sorted(set(genres)))]
