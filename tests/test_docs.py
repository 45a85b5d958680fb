"""The manual's examples run, and its links lead somewhere."""

import csv
import doctest
import json
import os
import re
import runpy
import shlex
import subprocess
from pathlib import Path

import pytest

from featcoref.classical.templates import sets
from featcoref.core import limits
from featcoref.experiments.publishing import markdown

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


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


def follow(page, run):
    """Run a page's commands in order, and give what the last one printed."""
    for line in "".join(blocks(page, "sh")).splitlines():
        program, *arguments = shlex.split(line)
        if program == "echo":
            text, _, name = arguments
            Path(name).write_text(text + "\n", encoding="utf-8")
        else:
            assert program == "featcoref"
            printed = run(*arguments).stdout
    return printed


def test_the_researchers_tutorial(run, forget_plugins):
    page = "tutorial-research.md"
    contents = [*blocks(page, "python"), *blocks(page, "toml")]
    for name, text in zip(("idea.py", "pool.toml", "experiment.toml"), contents, strict=True):
        Path(name).write_text(text, encoding="utf-8")
    follow(page, run)
    assert "antecedent.is_subject" in Path("mine.toml").read_text(encoding="utf-8")
    assert "Selected" in Path("tables/scores.tex").read_text(encoding="utf-8")
    _, selected = csv.DictReader(Path("tables/scores.csv").read_text("utf-8-sig").splitlines())
    assert selected["Against"] == "Baseline"
    assert 0 < float(selected["p"]) <= 1
    assert Path("report.html").exists()


def test_the_engineers_tutorial(run):
    follow("tutorial-engineering.md", run)
    assert json.loads(Path("chains.jsonl").read_bytes())["rewritten"].count("Bram") == 2
    exec("".join(blocks("tutorial-engineering.md", "python")), {})


def test_the_chinese_example(run, chinese_parser):
    assert '"她"' in follow("chinese.md", run)


def test_the_spacy_example_runs(independent_parser):
    exec(blocks("text.md", "python")[0], names := {})
    assert names["doc"].spans


def test_the_stated_limits_are_the_codes():
    page = (ROOT / "docs" / "formats.md").read_text(encoding="utf-8").replace("8 MB", "8,000,000")
    stated = re.findall(r"\d[\d,]*", page.partition("## Limits")[2])
    assert sorted(stated) == sorted(f"{n:,}" for name, n in vars(limits).items() if name.isupper())


@pytest.fixture(scope="module")
def script():
    return runpy.run_path(str(ROOT / "experiments" / "publish.py"))


def test_published_tables_are_those_of_the_committed_results(script):
    for page in script["PAGES"]:
        assert "<!-- table:" in page.read_text(encoding="utf-8")
        assert script["published"](page) == page.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "path", sorted(ROOT.glob("experiments/**/experiment.toml")), ids=lambda path: path.parent.name
)
def test_each_experiments_page_is_that_of_its_results(path, script):
    page = (path.parent / "table.md").read_text(encoding="utf-8")
    assert page.startswith(markdown(script["summary_of"](path.parent), []))


def test_the_readmes_example_gives_what_it_shows():
    (example,) = blocks("../README.md", "python")
    found = doctest.DocTestParser().get_doctest(example, {}, "README", None, 0)
    assert tuple(doctest.DocTestRunner().run(found)) == (0, 4)


def test_the_readmes_example_runs_after_the_readmes_install(tmp_path):
    if not (python := os.environ.get("FEATCOREF_BARE_PYTHON")):
        pytest.skip("needs an environment with only `pip install .`: set FEATCOREF_BARE_PYTHON")
    (tmp_path / "example.txt").write_text(*blocks("../README.md", "python"), encoding="utf-8")
    subprocess.run([python, "-m", "doctest", "example.txt"], cwd=tmp_path, check=True)
    for heavy in ("spacy", "torch"):
        assert subprocess.run([python, "-c", f"import {heavy}"], capture_output=True).returncode
