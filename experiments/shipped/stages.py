"""Training a network in stages, each of which is kept, so that a stopped build goes on."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from copies import excerpts, swapped
from data import TAGGER, WORK, annotated, open_documents
from known_links import in_gap, in_knowref, in_litbank
from labelling import labelled

import featcoref
from featcoref import Corpus, Example

# What both networks have. A span looks back about 4,000 words, which bounds a book's memory.
SHARED = {
    "full_stops": True,
    "segments": 2,
    "most_kept": 1200,
    "singleton_head": True,
    "type_head": True,
}
_EACH_STAGE = {
    "predict_singletons": "no",
    "held_out": 0,
    "checkpoint_every": 100,
    "precision": "bf16" if "--bf16" in sys.argv else "auto",
}


def stage(name: str, start: Path | None, data: Callable[[], list[Corpus]], **settings) -> Path:
    """The folder of a stage's model, which is trained unless it is there."""
    if not (folder := WORK / name).exists():
        options = {"parser": "tagger", "checkpoints": f"{folder}.run", "any_language": True}
        settings = _EACH_STAGE | settings
        corpora = [replace(corpus, scheme="ontonotes") for corpus in data()]
        model = featcoref.train(corpora, system="span", start=start, settings=settings, **options)
        model.save(folder)
    return folder


def both_ways(examples: Sequence[Example], weight: float) -> Corpus:
    """Texts and their swapped copies, which share ``weight`` visits an epoch."""
    tagged = annotated(examples, TAGGER)
    return Corpus(tagged + swapped(tagged), weight=weight / 2, chainless="keep")


def gold(weight: float) -> Corpus:
    return both_ways(open_documents(), weight)


def short(examples: Sequence[Example], share: float, visits: int) -> Corpus:
    """Excerpts of a few sentences, of which an epoch visits so many."""
    found = list(excerpts(examples, share))
    return both_ways(found, visits / len(found))


def pronouns(teacher: Path, weight: float) -> list[Corpus]:
    """GAP, LitBank and KnowRef, completed by a teacher."""
    return [
        both_ways(labelled(teacher, in_gap()), weight),
        both_ways(labelled(teacher, in_litbank()), 0.6 * weight),
        both_ways(labelled(teacher, in_knowref()), 0.5 * weight),
        Corpus(labelled(teacher, in_knowref(with_roles=True)), weight=weight),
    ]
