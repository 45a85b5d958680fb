"""The manual's examples run, and its links lead somewhere."""

import re
import runpy
from pathlib import Path

import pytest

from featcoref.classical.templates import sets
from featcoref.experiments import spec
from featcoref.experiments.publishing import markdown
from featcoref.experiments.summary import Summary

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_api_example_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec(blocks("api.md", "python")[0], {})
    assert capsys.readouterr().out.count("→") == 3


def test_the_template_example_loads(tmp_path):
    (tmp_path / "mine.toml").write_text(blocks("templates.md", "toml")[0], encoding="utf-8")
    assert len(sets.load(str(tmp_path / "mine.toml"), "en")) == len(sets.load("bl", "en")) + 4


def test_the_jsonlines_example_reads(read_text):
    (example,) = read_text(blocks("formats.md", "json")[0])
    assert [mention.text(example.document) for mention in example.clusters[0]] == [
        "The ferry",
        "It",
    ]


@pytest.mark.parametrize("number", [0, 1])
def test_the_raw_text_examples_run(number, independent_parser):
    names = {}
    exec(blocks("text.md", "python")[number], names)
    assert names.keys() & {"result", "doc"}


def test_published_tables_are_those_of_the_committed_results():
    script = runpy.run_path(str(ROOT / "experiments" / "publish.py"))
    for page in script["PAGES"]:
        assert "<!-- table:" in page.read_text(encoding="utf-8")
        assert script["published"](page) == page.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "path", sorted(ROOT.glob("experiments/*/experiment.toml")), ids=lambda path: path.parent.name
)
def test_each_experiments_page_is_that_of_its_results(path):
    page = (path.parent / "table.md").read_text(encoding="utf-8")
    assert page.startswith(markdown(Summary(spec.read(path), path.parent), []))
