"""Train the shipped model `en`, on gold chains and the teacher's. It needs en_core_web_sm.

for name in ontogum gap litbank; do featcoref corpus get $name; done
python experiments/shipped/build_model.py
"""

import logging
from dataclasses import replace

from calibrating import calibrate_edits
from data import ENGLISH, HERE, SHIPPED, bare, excerpts, open_documents, teacher_labelled

import featcoref
from featcoref import Corpus, Example
from featcoref.annotate.annotator import Annotator

TARGET, FEATS = SHIPPED / "en" / "model", str(HERE / "templates.toml")
SETTINGS = {"rounds": 250, "leaves": 31, "tuning_folds": 3, "guards": True}
BUNDLED, OTHER = (
    Annotator(ENGLISH, "given", name, cached=True) for name in ("bundled", "spacy:en_core_web_sm")
)


def parsed(examples: list[Example], annotator: Annotator) -> list[Example]:
    documents = annotator.complete([example.document for example in examples])
    return [replace(e, document=d) for e, d in zip(examples, documents, strict=True)]


def corpora() -> list[Corpus]:
    """OntoGUM under two parsers: the bundled one knows these texts, so only the other shows the
    model what a parser's mistakes look like."""
    gold = list(map(bare, open_documents()))
    snippets, novels = teacher_labelled(BUNDLED)
    short = [*excerpts(gold, 1), *excerpts(snippets + novels, 0.25)]
    return [
        Corpus(parsed(gold, BUNDLED)),
        Corpus(parsed(gold, OTHER)),
        Corpus(snippets),
        Corpus(parsed(novels, BUNDLED)),
        Corpus(parsed(short, BUNDLED)),
    ]


def main() -> None:
    logging.disable(logging.WARNING)
    options = {"feats": FEATS, "deps": "given", "settings": SETTINGS}
    model = featcoref.train(corpora(), system="boosted", **options)
    model.manifest["feats"] = "templates.toml"
    model.save(TARGET, overwrite=True)
    calibrate_edits(TARGET)


if __name__ == "__main__":
    main()
