"""The data that the shipped parser and model may learn from, and GAP's records."""

import json
from dataclasses import replace

import featcoref
from featcoref import Document, Example
from featcoref.corpora.catalogue import locate

# Their texts are licensed for non-commercial use only.
NON_COMMERCIAL = {"essay", "fiction", "letter", "podcast", "whow"}


def open_documents() -> list[Example]:
    """OntoGUM's train split, less those genres."""
    examples = list(featcoref.read("ontogum:train"))
    assert {example.document.genre for example in examples} > NON_COMMERCIAL
    return [example for example in examples if example.document.genre not in NON_COMMERCIAL]


def bare(example: Example, speakers: bool = True) -> Example:
    """Only the tokens, the sentences and perhaps the speakers."""
    d = example.document
    document = Document(d.id, d.words, d.sentence_starts, speakers=d.speakers if speakers else None)
    return replace(example, document=document, source=None)


def gap(split: str) -> list[dict]:
    with open(locate(f"gap:{split}"), encoding="utf-8") as lines:  # noqa: PTH123
        return list(map(json.loads, lines))


def tokens_in(document: Document, span: dict) -> list[int]:
    """The tokens that overlap some characters."""
    offsets = enumerate(document.offsets)
    return [i for i, (start, end) in offsets if start < span["end"] and end > span["start"]]
