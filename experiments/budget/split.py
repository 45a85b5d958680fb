"""Part OntoGUM's train split in two, so that the neural budgets are chosen without reading dev."""

from dataclasses import replace
from pathlib import Path

import featcoref

if __name__ == "__main__":
    examples = [replace(example, source=None) for example in featcoref.read("ontogum:train")]
    for name, is_scored in (("fit", False), ("scored", True)):
        part = (one for place, one in enumerate(examples) if (place % 6 == 3) == is_scored)
        featcoref.write(part, Path(__file__).with_name(f"{name}.jsonlines"))
