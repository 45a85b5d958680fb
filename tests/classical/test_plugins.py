import json
import re
from pathlib import Path

import pytest

from featcoref.classical.features.registry import ATOMS

TUTORIAL = (Path(__file__).parents[2] / "docs" / "selection.md").read_text(encoding="utf-8")
FEATURE = "import featcoref\n\n@featcoref.mention_feature\ndef {}(document, mention):\n    {}\n"


pytestmark = pytest.mark.usefixtures("forget_plugins")


def test_the_tutorial_runs_and_its_model_names_its_plugin(run):
    Path("mine.py").write_text(re.search(r"```python\n(.*?)```", TUTORIAL, re.DOTALL)[1])
    Path("mine.toml").write_text(re.search(r"```toml\n(.*?)```", TUTORIAL, re.DOTALL)[1])
    options = "--system", "ranker", "--plugin", "mine.py", "--json"
    trained = run("train", *options, "--feats", "bl-2012+mine.toml", "--out", "model").stdout
    before = run("train", *options, "--feats", "bl-2012").stdout
    assert json.loads(trained)["conll"] > json.loads(before)["conll"]
    del ATOMS["same_head_noun"]
    assert "--plugin mine.py" in run("resolve", "sample:dev", "--model", "model", status=1).stderr
    run("resolve", "sample:dev", "--model", "model", "--plugin", "mine.py", "-o", "out.conllu")
    assert run("score", "sample:dev", "out.conllu", "--json").stdout == trained


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (FEATURE.format("odd", "return 1 / 0"), "mine.py:5: the feature odd failed on document"),
        (FEATURE.format("odd", "return 0.5"), "mine.py:3: the feature odd returned a float"),
        (FEATURE.format("gender", "return 1"), "mine.py:3: the name gender belongs"),
        ("def (", "mine.py:1: the plugin cannot be loaded"),
        ("x = 1", "mine.py: it defines no feature"),
    ],
)
def test_a_faulty_plugin_is_named_with_its_line(source, message, run):
    Path("mine.py").write_text(source)
    Path("mine.toml").write_text('anaphor = ["anaphor.odd"]')
    options = "--system", "ranker", "--plugin", "mine.py", "--feats", "mine.toml"
    assert message in run("train", *options, status=1).stderr
