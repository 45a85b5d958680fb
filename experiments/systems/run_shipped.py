"""Write the shipped models' answers for OntoGUM's dev and test, from tokens and speakers alone.

python experiments/systems/run_shipped.py
"""

import sys
from pathlib import Path

HERE = Path(__file__).parent
sys.path.append(str(HERE.parent / "shipped"))

from data import bare  # noqa: E402

import featcoref  # noqa: E402

if __name__ == "__main__":
    examples = [bare(e) for split in ("dev", "test") for e in featcoref.read(f"ontogum:{split}")]
    for name in ("en", "en-neural"):
        featcoref.write(featcoref.load(name).predict(examples), HERE / f"{name}.jsonlines")
