"""Train `en` on gold chains and those of `en-large`. It needs en_core_web_sm, and build_large.py.

python experiments/shipped/build_model.py
"""

import logging

from build_large import TARGET as TEACHER
from copies import excerpts
from data import ENGLISH, HERE, PARSER, SHIPPED, annotated, open_documents
from fit_entities import fit
from known_links import in_gap, in_litbank
from labelling import labelled

import featcoref
from featcoref import Corpus
from featcoref.annotate.annotator import Annotator

TARGET, FEATS = SHIPPED / "en" / "model", str(HERE / "templates.toml")
SETTINGS = {"rounds": 250, "leaves": 31, "tuning_folds": 3}
OTHER = Annotator(ENGLISH, "given", "spacy:en_core_web_sm", cached=True)


def corpora() -> list[Corpus]:
    """OntoGUM under two parsers: the bundled one knows these texts, so only the other shows the
    model what a parser's mistakes look like."""
    gold, taught = open_documents(), labelled(TEACHER, [*in_gap(), *in_litbank()])
    short = [*excerpts(gold, 1), *excerpts(taught, 0.25)]
    parts = [*(annotated(part, PARSER) for part in (gold, taught, short)), annotated(gold, OTHER)]
    return [Corpus(part, scheme="ontonotes") for part in parts]


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    options = {"feats": FEATS, "deps": "given", "settings": SETTINGS}
    model = featcoref.train(corpora(), system="boosted", **options)
    model.manifest["feats"] = "templates.toml"
    model.save(TARGET, overwrite=True)
    fit(str(TARGET))
