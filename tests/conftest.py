import os
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

import featcoref
from featcoref.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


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
def read_text(tmp_path):
    """Read documents from a file with this content."""

    def read(content, name="input.txt"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(featcoref.read(path))

    return read


def pytest_sessionfinish(session):
    """In CI a skip would hide a missing install, so only the GPU tests may skip."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    skipped = [r for r in reporter.stats.get("skipped", []) if "gpu" not in r.keywords]
    if os.environ.get("FEATCOREF_FORBID_SKIPS") and skipped:
        session.exitstatus = 1
