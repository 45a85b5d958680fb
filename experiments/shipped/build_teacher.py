"""Train the teacher, and write its labels for GAP's and LitBank's texts. It resumes if stopped.

for name in ontogum gap litbank; do featcoref corpus get $name; done
python experiments/shipped/build_teacher.py [--bf16]
"""

import logging
import sys
from dataclasses import replace

from completing import completed, known_in_gap, known_in_litbank
from data import ENGLISH, HERE, bare, gap, gap_documents, open_documents, pronoun_of, write_labels
from measures import gap_f1

import featcoref
from featcoref import Document, Example
from featcoref.annotate.annotator import Annotator
from featcoref.core.system import Run
from neuralcoref_gat.resolver import NeuralResolver
from neuralcoref_gat.settings import Settings
from neuralcoref_gat.training.trainer import Training

SETTINGS = Settings(
    encoder="google/flan-t5-large",
    depth=0.875,
    window=384,
    overlap=False,
    graph="none",
    segments=2,
    held_out=0,
    checkpoint_every=1000,
    precision="bf16" if "--bf16" in sys.argv else "auto",
)
GOLD_WEIGHT, GAP_WEIGHT = 2, 0.15  # visits an epoch: a GAP text has one judged pronoun
PARSER = Annotator(ENGLISH, "given", "bundled", cached=True)  # only to find heads


def trained(examples: list[Example], name: str, epochs: int) -> NeuralResolver:
    """The resolver reads the encoder's output from training's cache."""
    training = Training(list(map(bare, examples)), replace(SETTINGS, epochs=epochs), ENGLISH, 0)
    training.run(Run(HERE / "models" / name, []))
    return training.resolver


def labelled(
    teacher: NeuralResolver, adviser: NeuralResolver
) -> tuple[list[Example], list[Example]]:
    """GAP and LitBank, completed. ``judged`` has the pronouns whose entities people labelled."""
    records, novels = gap("train"), list(map(bare, featcoref.read("litbank:train")))
    texts = [
        (document, list(known_in_gap(record, document)))
        for record, document in zip(records, gap_documents(records, PARSER), strict=True)
    ]
    for novel, document in zip(novels, PARSER.complete([e.document for e in novels]), strict=True):
        texts.append((document, list(known_in_litbank(replace(novel, document=document)))))
    examples = []
    for document, known in texts:
        chains = completed(document, teacher.scores(document), adviser.scores(document), known)
        anaphors = {mention for chain in chains for mention in chain[1:]}
        judged = anaphors & {one.mention for one in known if pronoun_of(document, one.mention)}
        examples.append(Example(document, chains, judged=frozenset(judged)))
    return examples[: len(records)], examples[len(records) :]


def report(teacher: NeuralResolver, adviser: NeuralResolver) -> None:
    """The scores of the labelling, when it is told nothing."""

    def answer(document: Document) -> Example:
        chains = completed(document, teacher.scores(document), adviser.scores(document), [])
        return Example(document, chains)

    dev, records = list(map(bare, featcoref.read("ontogum:dev"))), gap("dev")
    response = map(answer, PARSER.complete([example.document for example in dev]))
    answers = list(map(answer, gap_documents(records, PARSER)))
    print(f"OntoGUM dev {featcoref.score(dev, response).conll:.1f}")
    print(f"GAP validation {gap_f1(records, answers)['all']:.1f}")


def main() -> None:
    logging.disable(logging.WARNING)
    gold = [replace(example, weight=GOLD_WEIGHT) for example in open_documents()]
    teacher = trained(gold, "teacher", 20)
    snippets, novels = labelled(teacher, teacher)
    snippets = [replace(example, weight=GAP_WEIGHT) for example in snippets if example.judged]
    adviser = trained(gold + snippets + novels, "adviser", 18)
    snippets, novels = labelled(teacher, adviser)
    write_labels(snippets + novels)
    report(teacher, adviser)


if __name__ == "__main__":
    main()
