import gc
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from builders import wait_for
from click.testing import CliRunner
from hypothesis import settings

import featcoref
from featcoref.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")
# PyTorch, Transformers and spaCy leave millions of objects for each collection to walk over.
gc.set_threshold(50_000, 20, 100)


@pytest.fixture(autouse=True)
def private_home(tmp_path, monkeypatch):
    monkeypatch.setenv("FEATCOREF_HOME", str(tmp_path / "home"))


@pytest.fixture(scope="session")
def data():
    """The folder of public corpora and scorer cases."""
    if not os.environ.get("FEATCOREF_TEST_DATA"):
        pytest.skip("needs the reference data: set FEATCOREF_TEST_DATA")
    return Path(os.environ["FEATCOREF_TEST_DATA"])


@pytest.fixture(scope="session")
def ontogum(data, tmp_path_factory):
    """OntoGUM's splits, built once."""
    from featcoref.corpora import catalogue

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FEATCOREF_HOME", str(tmp_path_factory.mktemp("home")))
        return catalogue.get("ontogum", data / "gum")


@pytest.fixture(scope="session")
def sample_train():
    return list(featcoref.read("sample:train"))


@pytest.fixture(scope="session")
def sample_dev():
    return list(featcoref.read("sample:dev"))


@pytest.fixture(scope="session")
def model_folder(sample_train, tmp_path_factory):
    folder = tmp_path_factory.mktemp("models") / "stacked"
    featcoref.train(sample_train, settings={"stacking_folds": 3}).save(folder)
    return folder


@pytest.fixture(scope="session")
def shipped():
    return featcoref.load("en")


@pytest.fixture(scope="session")
def default_model():
    return featcoref.load()


@pytest.fixture(scope="session")
def independent_parser():
    pytest.importorskip("en_core_web_sm", reason="needs spaCy's en_core_web_sm")
    return "spacy:en_core_web_sm"


@pytest.fixture(scope="session")
def chinese_parser():
    pytest.importorskip("zh_core_web_sm", reason="needs spaCy's zh_core_web_sm")
    pytest.importorskip("spacy_pkuseg", reason="needs the extra `zh`")


@pytest.fixture
def spawn():
    """Start a Python module in a process of its own, which does not outlive the test."""
    started = []

    def start(*arguments):
        command = [sys.executable, "-m", *map(str, arguments)]
        started.append(subprocess.Popen(command, stdout=subprocess.DEVNULL))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()


@pytest.fixture
def cluster(spawn, tmp_path):
    """The address of a Dask scheduler on loopback, and a function that starts a worker."""
    file = tmp_path / "scheduler.json"
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    local += ["--scheduler-file", file]
    spawn("distributed.cli.dask_scheduler", *local, "--port", 0)
    wait_for(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
    worker = ["distributed.cli.dask_worker", *local, "--nthreads", 1]

    def start(nanny=False):
        """Without its nanny, the process that a test kills is the worker itself."""
        return spawn(*worker, "--nanny" if nanny else "--no-nanny")

    return json.loads(file.read_text())["address"], start


@pytest.fixture
def browse():
    """Open a file in headless Chromium. The page may raise no error, and fetch nothing."""
    from playwright.sync_api import sync_playwright

    browser = shutil.which("chromium") or shutil.which("google-chrome")
    if not browser:
        pytest.skip("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        tab, faults = playwright.chromium.launch(executable_path=browser).new_page(), []
        tab.on("pageerror", lambda error: faults.append(error))  # old Playwright takes no builtin
        tab.on("request", lambda sent: sent.url.startswith("file:") or faults.append(sent))
        yield lambda path: tab.goto(Path(path).resolve().as_uri()) and tab
        assert faults == []


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Call the command line in an empty folder, and check its exit status."""
    monkeypatch.chdir(tmp_path)

    def call(*arguments, status=0, stdin=None):
        result = CliRunner().invoke(main, list(map(str, arguments)), stdin, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return call


@pytest.fixture
def forget_plugins():
    from featcoref.classical.features.registry import ATOMS

    yield
    for name in [name for name, atom in ATOMS.items() if atom.plugin]:
        del ATOMS[name]


@pytest.fixture
def read_text(tmp_path):
    """Read documents from a file with this content."""

    def read(content, name="input.txt"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(featcoref.read(path))

    return read


def pytest_sessionfinish(session):
    """In CI a skip would hide a missing install, so only the GPU tests may skip."""
    if hasattr(session.config, "workerinput"):  # under xdist, the controller sees every report
        return
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    marks = (getattr(report, "keywords", ()) for report in reporter.stats.get("skipped", []))
    if os.environ.get("FEATCOREF_FORBID_SKIPS") and any("gpu" not in own for own in marks):
        session.exitstatus = 1
