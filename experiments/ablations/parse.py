"""Write OntoGUM with the syntax of spaCy's small English model, for the run that needs it.

A file, rather than `reparse = true`, lets that run go to a machine that has no spaCy.
"""

from dataclasses import replace
from pathlib import Path

import featcoref
from featcoref.annotate.annotator import Annotator
from featcoref.languages import get_language

if __name__ == "__main__":
    annotator = Annotator(get_language("en"), "parsed", "spacy:en_core_web_sm", cached=True)
    documents = [e.document for s in ("train", "dev") for e in featcoref.read(f"ontogum:{s}")]
    bare = [replace(d, tags=None, lemmas=None, trees=None, dependencies=None) for d in documents]
    parsed = map(featcoref.Example, annotator.complete(bare))
    featcoref.write(parsed, Path(__file__).with_name("parsed.jsonlines"))
