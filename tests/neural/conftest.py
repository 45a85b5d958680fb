import subprocess
import sys

import pytest


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and not pytest.importorskip("torch").cuda.is_available():
        pytest.skip("needs a CUDA device")


@pytest.fixture(scope="session")
def tiny(sample_train, tmp_path_factory):
    """Settings for a network that trains in a second, around an encoder built here."""
    from neuralcoref_gat.encoder.untrained import build

    words = (word for example in sample_train for word in example.document.words)
    encoder = build(tmp_path_factory.mktemp("encoder"), words, "tiny")
    return {"encoder": str(encoder), "hidden_size": 32, "label_size": 8, "widest_span": 10}


@pytest.fixture(scope="session")
def annotated(sample_train):
    from featcoref.core.system import Options
    from featcoref.pipeline.training import Trainer

    return Trainer(Options()).annotate(sample_train[:4])[0]


@pytest.fixture(scope="session")
def shortest(sample_train):
    return sorted(sample_train, key=lambda example: len(example.document.words))[:2]


@pytest.fixture
def training(tiny, annotated):
    """Makes an untrained ``gat`` or, with ``graph="none"``, ``span``."""
    from builders import ENGLISH

    from neuralcoref_gat.settings import settings_of
    from neuralcoref_gat.training.trainer import Training

    def make(examples=annotated, **changes):
        settings = settings_of(tiny | changes, changes.get("graph") != "none", ENGLISH)
        return Training(examples, settings, ENGLISH, 0)

    return make


@pytest.fixture(scope="session")
def downloaded():
    """Gives a real encoder's name back, or skips if it cannot be had."""

    def fetch(name):
        from huggingface_hub import hf_hub_download

        try:
            hf_hub_download(name, "model.safetensors")
        except OSError as error:
            pytest.skip(f"needs {name} from the Hugging Face Hub ({type(error).__name__})")
        return name

    return fetch


@pytest.fixture
def in_a_new_process():
    """Runs a Python module, and gives what it printed."""

    def call(*arguments):
        command = [sys.executable, "-m", *map(str, arguments)]
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout

    return call
