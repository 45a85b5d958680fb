"""Does selection find a feature that helps, in a small corpus?

    python experiments/selection/real_feature.py

Deals OntoGUM's train into six corpora of 30 documents or so, and offers the ranker, on top of
bl-2012, one template: heads that are the same noun, by the anaphor's determiner.
"""

import logging

import featcoref
from featcoref import Document, Mention
from featcoref.classical.selection.selector import Plan, Selector
from featcoref.classical.templates.template import Template
from featcoref.core.system import Options
from featcoref.pipeline.training import Trainer

CORPORA = 6


@featcoref.pair_feature
def same_noun(document: Document, antecedent: Mention, anaphor: Mention) -> bool | None:
    """For an anaphor that a noun heads, whether the heads have one lemma."""
    first, second = (document.lemmas[mention.head] for mention in (antecedent, anaphor))
    return first == second if document.tags[anaphor.head][:2] == "NN" else None


def main() -> None:
    logging.disable(logging.WARNING)
    trainer = Trainer(Options("ranker", "bl-2012"))
    examples = trainer.annotate(featcoref.read("ontogum:train"))[0]
    selector = Selector(trainer.system, Plan(grow=False))
    selector.pool = (Template.parse("same_noun * anaphor.determiner"),)
    for number in range(CORPORA):
        corpus = examples[number::CORPORA]
        found = selector.run(corpus)
        for step in (*found.steps[1:], *found.rejected):
            _, gain, error, fall, fall_error = step.outcome
            print(
                f"{len(corpus)} documents: {step.action}; gain {gain:+.2f} ± {error:.2f}, "
                f"loss {-fall:+.2f}% ± {fall_error:.2f}"
            )


if __name__ == "__main__":
    main()
