"""The data that the shipped models may learn from, and the part that is held out for choices.

Named corpora come from `featcoref corpus get ontogum`, and the same for gum, gap and litbank. The
rest is read from the folder $FEATCOREF_TEST_DATA; the card names its sources:

    knowref/val.json.gz             KnowRef60k's validation file
    litbank-quotations/SPLIT/*.ann  LitBank's quotations, each beside its .txt
    raw/english.jsonl.xz            lines with an "id" and a "text"
"""

import gzip
import json
import lzma
import os
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import featcoref
from featcoref import Document, Example, Mention
from featcoref.annotate.annotator import Annotator
from featcoref.core.raw_text import RawText
from featcoref.corpora.catalogue import locate
from featcoref.languages import get_language
from featcoref.languages.language import Profile

HERE, ENGLISH = Path(__file__).parent, get_language("en")
WORK, SHIPPED = HERE / "models", HERE.parents[1] / "featcoref" / "shipped"
TAGGER = Annotator(ENGLISH, None, "tagger")
PARSER = Annotator(ENGLISH, "given", "bundled", cached=True, any_language=True)

# Their texts are licensed for non-commercial use only.
NON_COMMERCIAL = {"essay", "fiction", "letter", "podcast", "whow"}


def other_data(name: str) -> Path:
    return Path(os.environ["FEATCOREF_TEST_DATA"], name)


@cache
def ontogum(split: str) -> list[Example]:
    """OntoGUM's chains, with the types of all the mentions in GUM's own scheme."""
    own = {example.document.id: example for example in featcoref.read(f"gum:{split}")}
    examples = list(featcoref.read(f"ontogum:{split}"))
    assert all(own[e.document.id].document.words == e.document.words for e in examples)
    return [replace(example, types=own[example.document.id].types) for example in examples]


def open_documents() -> list[Example]:
    """OntoGUM's train split, less those genres."""
    return [e for e in ontogum("train") if e.document.genre not in NON_COMMERCIAL]


def held_out_documents() -> list[Example]:
    """The documents of those genres. No network learns from them, so they can calibrate."""
    return [e for e in ontogum("train") if e.document.genre in NON_COMMERCIAL]


def _part(items: Sequence, every: int, held_out: bool) -> list:
    return [item for place, item in enumerate(items) if (place % every == 1) == held_out]


def novels(held_out: bool = False) -> list[Example]:
    """LitBank's train split, of which a quarter is held out."""
    return _part(list(featcoref.read("litbank:train")), 4, held_out)


def gap(split: str) -> list[dict]:
    return list(map(json.loads, Path(locate(f"gap:{split}")).read_bytes().splitlines()))


def snippets(held_out: bool = False) -> list[dict]:
    """GAP's development split, of which an eighth is held out."""
    return _part(gap("train"), 8, held_out)


def knowref() -> list[dict]:
    return json.loads(gzip.decompress(other_data("knowref/val.json.gz").read_bytes()))


def raw_texts() -> list[Document]:
    with lzma.open(other_data("raw/english.jsonl.xz")) as lines:
        return TAGGER.read([RawText(one["id"], one["text"]) for one in map(json.loads, lines)])


def bare(example: Example, speakers: bool = True) -> Example:
    """Only the tokens, the sentences and perhaps the speakers."""
    d = example.document
    document = Document(d.id, d.words, d.sentence_starts, speakers=d.speakers if speakers else None)
    return replace(example, document=document, source=None)


def annotated(examples: Sequence[Example], annotator: Annotator) -> list[Example]:
    """The examples with only their tokens and speakers, and what the annotator adds to those."""
    documents = annotator.complete([bare(example).document for example in examples])
    return [replace(e, document=d, source=None) for e, d in zip(examples, documents, strict=True)]


def tokens_in(document: Document, span: dict) -> list[int]:
    """The tokens that overlap some characters."""
    offsets = enumerate(document.offsets)
    return [i for i, (start, end) in offsets if start < span["end"] and end > span["start"]]


def gap_documents(records: list[dict], annotator: Annotator) -> list[Document]:
    return annotator.read([RawText(record["id"], record["text"]) for record in records])


def head_of(document: Document, mention: Mention) -> int:
    governors = document.dependencies.governors
    return next(t for t in mention.tokens if not mention.start <= governors[t] < mention.end)


def pronoun_of(document: Document, mention: Mention) -> Profile | None:
    return ENGLISH.pronouns.get(mention.text(document).lower())


def is_third_person(document: Document, mention: Mention) -> bool:
    return bool(pronoun := pronoun_of(document, mention)) and pronoun.person == 3
