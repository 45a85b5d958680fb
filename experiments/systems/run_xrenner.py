"""Write xrenner's answers for OntoGUM's dev and test, from gold dependencies and speakers.

pip install --no-deps xrenner six xmltodict && python experiments/systems/run_xrenner.py
"""

import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).parent
sys.path.append(str(HERE.parent / "benchmarks"))

from peers import ten_columns, xrenner_resolver  # noqa: E402

import featcoref  # noqa: E402

if __name__ == "__main__":
    resolve, answers = xrenner_resolver(), []
    with tempfile.TemporaryDirectory() as folder:
        for example in (*featcoref.read("ontogum:dev"), *featcoref.read("ontogum:test")):
            (path := Path(folder, "answer.conll")).write_text(
                resolve(ten_columns(example.document)), "utf-8"
            )
            (answer,) = featcoref.read(path)
            assert len(answer.document.words) == len(example.document.words)
            chains = tuple(chain for chain in answer.clusters if len(chain) > 1)
            answers.append(featcoref.Example(example.document, chains))
    featcoref.write(answers, HERE / "xrenner.jsonlines")
