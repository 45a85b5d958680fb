"""Copy the dev results of the runs that `experiments/systems` has too, to spare their training."""

from dataclasses import replace
from pathlib import Path

from featcoref.experiments import spec
from featcoref.experiments.results import finished, result_path

HERE = Path(__file__).parent
SYSTEMS = HERE.with_name("systems")

if __name__ == "__main__":
    by_recipe = {str(row.recipe.given): row for row in spec.read(SYSTEMS).rows}
    for row in spec.read(HERE).rows:
        if twin := by_recipe.get(str(row.recipe.given)):
            for result in finished(SYSTEMS, twin):
                on_dev = replace(result, test=None, test_documents=[])
                on_dev.write(result_path(HERE, row, result.seed))
