"""Train the bundled parser with spaCy's trainer. About half an hour on one core.

It learns from GUM, from two copies of that in which some words are disguised as unknown ones, and
from GAP's and LitBank's texts as en_core_web_sm parses them.

for name in ontogum gap litbank; do featcoref corpus get $name; done
python experiments/shipped/build_parser.py
"""

import json
import random
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import spacy
from data import bare, gap, open_documents
from spacy.cli.init_config import fill_config
from spacy.cli.train import train
from spacy.tokens import Doc, DocBin

import featcoref
from featcoref import Document
from featcoref.annotate.annotator import Annotator
from featcoref.annotate.tokenizing import plain
from featcoref.core.raw_text import RawText
from featcoref.languages import get_language

HERE = Path(__file__).parent
TARGET = HERE.parents[1] / "featcoref" / "shipped" / "en" / "parser"
SENTENCES = 8  # in one training text, so that the parser learns to split them


def model_labelled() -> list[Document]:
    """Our rules convert the other parser's labels to GUM's."""
    teacher = Annotator(get_language("en"), "converted", "spacy:en_core_web_sm", cached=True)
    novels = [bare(example).document for example in featcoref.read("litbank:train")][::3]
    return teacher.read([RawText(r["id"], r["text"]) for r in gap("train")]) + teacher.complete(
        novels
    )


def disguised(document: Document, names: list[str], chance: random.Random) -> Document:
    """A small corpus shows few unknown words, and above all few unknown names."""

    def disguise(word: str, tag: str) -> str:
        if tag == "NNP" and word.istitle() and word.isalpha() and chance.random() < 0.4:
            return chance.choice(names)[:3] + chance.choice(names)[2:]
        if (
            len(word) > 5
            and word.isalpha()
            and tag[:2] in ("NN", "VB", "JJ")
            and chance.random() < 0.15
        ):
            return word[0] + chance.choice("aeioulr") + word[1:]
        return word

    return replace(document, words=tuple(map(disguise, document.words, document.tags)))


def texts(document: Document, vocab: spacy.Vocab) -> Iterator[Doc]:
    sentences, arcs = list(document.sentences()), document.dependencies
    for at in range(0, len(sentences), SENTENCES):
        start, end = sentences[at][0], sentences[at : at + SENTENCES][-1][1]
        governed = list(enumerate(arcs.governors[start:end]))
        yield Doc(
            vocab,
            words=[plain(word, get_language("en")) for word in document.words[start:end]],
            tags=list(document.tags[start:end]),
            heads=[i if head < 0 else head - start for i, head in governed],
            deps=["ROOT" if head < 0 else arcs.relations[start + i] for i, head in governed],
        )


def main() -> None:
    gold, chance = [example.document for example in open_documents()], random.Random(0)
    silver, vocab = model_labelled(), spacy.blank("en").vocab
    tagged = (pair for d in silver for pair in zip(d.words, d.tags, strict=True))
    names = sorted({w for w, tag in tagged if tag == "NNP" and w.istitle() and w.isalpha()})
    documents = [*gold, *(disguised(d, names, chance) for d in gold * 2), *silver]
    docs = [doc for document in documents for doc in texts(document, vocab)]
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        paths = {f"paths.{name}": str(folder / f"{name}.spacy") for name in ("train", "dev")}
        DocBin(docs=docs).to_disk(paths["paths.train"])
        DocBin(docs=docs[::200]).to_disk(paths["paths.dev"])  # for the log: the last step is kept
        fill_config(folder / "full.cfg", HERE / "parser.cfg", silent=True)
        train(folder / "full.cfg", folder, overrides=paths)
        nlp = spacy.load(folder / "model-last")
    nlp.config["paths"] = dict.fromkeys(nlp.config["paths"])
    nlp.meta.pop("performance", None)  # on training data, so it says nothing
    nlp.meta |= {
        "name": "featcoref_bundled",
        "spacy_version": ">=3.8.7,<3.9",  # as the extra `text`; by default, older patches warn
        "sources": [{"name": n} for n in ("GUM V11.1.0", "GAP", "LitBank")],
    }
    nlp.meta["documents"] = [document.id for document in gold]
    shutil.rmtree(TARGET, ignore_errors=True)
    TARGET.parent.mkdir(parents=True, exist_ok=True)
    nlp.to_disk(TARGET)
    # The weights go by hashes, so the corpus's words need not ship.
    labels = {
        part
        for of_pipe in nlp.pipe_labels.values()
        for one in of_pipe
        for part in (one, *one.split("||"))
    }
    (TARGET / "vocab" / "strings.json").write_text(json.dumps(sorted(labels)) + "\n")


if __name__ == "__main__":
    main()
