"""The data that the shipped parser and model may learn from, and GAP's records."""

import gzip
import json
import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from pathlib import Path

import featcoref
from featcoref import Document, Example, Mention, storage
from featcoref.annotate.annotator import Annotator
from featcoref.core.coreference import in_text_order
from featcoref.core.document import Span
from featcoref.core.raw_text import RawText
from featcoref.corpora.catalogue import locate
from featcoref.languages import get_language
from featcoref.languages.language import Profile

HERE, ENGLISH = Path(__file__).parent, get_language("en")
LABELS, SHIPPED = HERE / "teacher-labels.jsonl.gz", HERE.parents[1] / "featcoref" / "shipped"

# Their texts are licensed for non-commercial use only.
NON_COMMERCIAL = {"essay", "fiction", "letter", "podcast", "whow"}


def open_documents() -> list[Example]:
    """OntoGUM's train split, less those genres."""
    examples = list(featcoref.read("ontogum:train"))
    assert {example.document.genre for example in examples} > NON_COMMERCIAL
    return [example for example in examples if example.document.genre not in NON_COMMERCIAL]


def held_out_documents() -> list[Example]:
    """The documents of those genres. No weight is learnt from them, so they can calibrate."""
    return [e for e in featcoref.read("ontogum:train") if e.document.genre in NON_COMMERCIAL]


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


def gap_documents(records: list[dict], annotator: Annotator) -> list[Document]:
    return annotator.read([RawText(record["id"], record["text"]) for record in records])


def _offsets(document: Document) -> Sequence[Span]:
    """Into the raw text, or else into the words joined by spaces."""
    if document.offsets:
        return document.offsets
    starts = accumulate((len(word) + 1 for word in document.words), initial=0)
    return [(at, at + len(word)) for at, word in zip(starts, document.words, strict=False)]


def write_labels(examples: list[Example]) -> None:
    """Chains as offsets of characters, with none of the text."""
    lines = []
    for example in examples:
        at = _offsets(example.document)
        chains = [[(at[m.start][0], at[m.end - 1][1]) for m in chain] for chain in example.clusters]
        lines.append(json.dumps({"id": example.document.id, "chains": chains}) + "\n")
    with storage.new_file(LABELS) as stream:
        stream.write(gzip.compress("".join(lines).encode(), mtime=0))


def teacher_labelled(annotator: Annotator) -> tuple[list[Example], list[Example]]:
    """GAP's texts as the annotator divides them, and LitBank's, with the teacher's chains."""
    with gzip.open(LABELS) as lines:
        labels = {record["id"]: record["chains"] for record in map(json.loads, lines)}

    def labelled(document: Document) -> Example:
        starts, ends = ({s[edge]: i for i, s in enumerate(_offsets(document))} for edge in (0, 1))
        chains = (
            [Mention(starts[s], ends[e] + 1) for s, e in chain if s in starts and e in ends]
            for chain in labels[document.id]
        )
        return Example(document, in_text_order(chain for chain in chains if len(chain) > 1))

    novels = [bare(example).document for example in featcoref.read("litbank:train")]
    snippets = gap_documents(gap("train"), annotator)
    return list(map(labelled, snippets)), list(map(labelled, novels))


def excerpts(examples: list[Example], share: float) -> Iterator[Example]:
    """Runs of one to three sentences, as users type them, with what is left of the chains.

    Each has a third-person pronoun, and the antecedent of every one.
    """
    chance = random.Random(0)
    for example in examples:
        document, sentences = example.document, list(example.document.sentences())
        for at in range(len(sentences)):
            run = sentences[at : at + chance.choice((1, 2, 2, 3))]
            start, end = run[0][0], run[-1][1]
            inside = [
                [m for m in chain if start <= m.start < m.end <= end] for chain in example.clusters
            ]
            pronouns = [[is_third_person(document, m) for m in chain] for chain in inside if chain]
            if chance.random() >= share or not any(map(any, pronouns)) or any(map(all, pronouns)):
                continue
            chains = (
                [Mention(m.start - start, m.end - start) for m in chain]
                for chain in inside
                if len(chain) > 1
            )
            words, starts = document.words[start:end], tuple(first - start for first, _ in run)
            yield Example(Document(document.id, words, starts), in_text_order(chains))


def pronoun_of(document: Document, mention: Mention) -> Profile | None:
    return ENGLISH.pronouns.get(mention.text(document).lower())


def is_third_person(document: Document, mention: Mention) -> bool:
    return bool(pronoun := pronoun_of(document, mention)) and pronoun.person == 3
