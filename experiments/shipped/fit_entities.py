"""Learn a shipped model's weights for entities, speakers and edits, and put them in its manifest.

python experiments/shipped/fit_entities.py MODEL

Links and edits are learnt on the held-out training documents, where the model errs as it will in
use. Those have too few quotations, so speakers are also learnt on the other training documents.
"""

import logging
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from data import ENGLISH, bare, held_out_documents, novels, open_documents
from keys import NOBODY, Key, inserted, of_novels
from scipy.optimize import minimize
from sklearn.feature_extraction import DictVectorizer

import featcoref
from featcoref import Document, Mention
from featcoref.core.known import NOBODY as NO_CAST
from featcoref.core.known import Known
from featcoref.core.linking import Evidence
from featcoref.entities.confidence import confidences
from featcoref.entities.facts import Reading
from featcoref.entities.findings import Findings
from featcoref.entities.naming import naming
from featcoref.entities.weights import Choosers, LogLinear, Option
from featcoref.pipeline.folder import MANIFEST, model_folder, write_manifest

Weights = dict[str, dict[str, float]]
Judge = Callable[[Mention, Sequence[Option]], list[bool] | None]
_FORMS = [
    form + again for form in "I we you he it they name noun".split() for again in ("", " again")
]
# The model's own probabilities, which is also where the penalty on the weights pulls them.
START: Weights = {
    "links": {f"{form}: {name}": 1.0 for form in _FORMS for name in ("share", "alone's share")},
    "speakers": {},
    "addressees": {},
    "edits": {},
}
PENALTIES = {"links": 2.0, "speakers": 1.0, "addressees": 2.0, "edits": 1.0}


class Seen(NamedTuple):
    """A labelled text, as a model saw it."""

    key: Key
    document: Document
    evidence: Evidence
    known: Known = NO_CAST


def seen_by(model: featcoref.Model, keys: Sequence[Key]) -> list[Seen]:
    """A story's speakers are in GUM's labels alone, so no user could give them."""
    examples = (bare(key.example, key.example.document.genre != "fiction") for key in keys)
    documents = model.annotator.complete([example.document for example in examples])
    return list(map(Seen, keys, documents, model._resolver.evidence(documents)))


class Questions:
    """The choices that one log-linear model was asked to make, with the right answers."""

    def __init__(self) -> None:
        self.rows, self.right, self.sizes, self.subjects = [], [], [], []

    def recording(self, choose: LogLinear, judge: Judge, document: Document) -> Callable:
        def ask(mention: Mention, options: Sequence[Option]) -> list[float]:
            if (right := judge(mention, options)) and any(right):
                self.rows += [
                    {k: float(v) for k, v in one.features.items() if v} for one in options
                ]
                self.right += right
                self.sizes.append(len(options))
                self.subjects.append((document.id, *options[0].mentions[:1]))
            return choose(mention, options)

        return ask

    def fit(self, start: dict[str, float], penalty: float, by_entity: bool) -> dict[str, float]:
        """The weights under which the right answers are likeliest.

        With ``by_entity``, the questions about one entity count as one. A misnamed heroine's
        hundred pronouns are a single mistake, and would otherwise decide every weight.
        """
        counts = Counter(self.subjects)
        share = np.array([1 / counts[one] if by_entity else 1 for one in self.subjects])
        table = (vectorizer := DictVectorizer()).fit_transform(self.rows)
        prior = np.array([start.get(name, 0.0) for name in vectorizer.feature_names_])
        question, right = np.repeat(np.arange(len(self.sizes)), self.sizes), np.array(self.right)

        def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
            odds = np.exp((table @ weights).clip(-50, 50))
            every, wanted = (np.bincount(question, part) for part in (odds, odds * right))
            errors = odds / every[question] - odds * right / wanted[question]
            gradient, away = table.T @ (errors * share[question]), weights - prior
            total = share @ np.log(every / wanted) + penalty * away @ away / 2
            return total, gradient + penalty * away

        best = minimize(loss, prior, jac=True, method="L-BFGS-B").x
        return start | dict(zip(vectorizer.feature_names_, best.round(2).tolist(), strict=True))


def judges(key: Key, reading: Reading) -> dict[str, Judge]:
    speakers = key.speakers(reading.quotations)

    def link(mention: Mention, options: Sequence[Option]) -> list[bool] | None:
        entity = key.exact.get(mention)
        if key.is_novel and (entity is None or reading.facts[mention].form in ("noun", "it")):
            return None
        right = [
            entity is not None and key.majority(one.mentions) == entity for one in options[:-1]
        ]
        return [*right, not any(right)]

    def speaker(quotation: Mention, options: Sequence[Option]) -> list[bool] | None:
        who = speakers.get((quotation.start, quotation.end))
        return None if who is None else [is_party(one.mentions, who, quotation) for one in options]

    def addressee(quotation: Mention, options: Sequence[Option]) -> list[bool]:
        party = (quotation.start, quotation.end), "you"
        who = key.majority([mention for mention, own in reading.parties.items() if own == party])
        return [is_party(o.mentions, NOBODY if who is None else who, quotation) for o in options]

    def is_party(mentions: Sequence[Mention], who: int | Mention, quotation: Mention) -> bool:
        """Judged near the quotation, so that a fault elsewhere in a chain does not count."""
        by_distance = sorted(
            mentions, key=lambda m: max(m.start - quotation.end, quotation.start - m.end)
        )
        return key.is_speaker(by_distance[:1], who)

    def edit(pronoun: Mention, options: Sequence[Option]) -> list[bool] | None:
        if key.is_novel and reading.facts[pronoun].form != "he":
            return None
        is_right = key.names(pronoun, inserted(options[0].mentions[0], reading))
        return [is_right, not is_right]

    return {"links": link, "speakers": speaker, "addressees": addressee, "edits": edit}


def refitted(weights: Weights, name: str, texts: Sequence[Seen], questions: Questions) -> Weights:
    """Learn one of the four again, with the questions that it meets under these weights."""
    choosers = Choosers.of(weights)
    for key, document, evidence, known in texts:
        reading = Reading(ENGLISH.text_of(document), ENGLISH)
        ask = questions.recording(getattr(choosers, name), judges(key, reading)[name], document)
        found = Findings.decode(reading, evidence, choosers._replace(**{name: ask}), [known])
        if name == "edits":
            namings = [naming(chain, found, lambda *_: "") for chain in found.resolution.clusters]
            confidences(found, namings)
    return weights | {name: questions.fit(START[name], PENALTIES[name], name == "edits")}


def fitted(held_out: Sequence[Seen], others: Sequence[Seen]) -> Weights:
    weights = START
    with_casts = [one._replace(known=one.key.cast()) for one in held_out if one.key.is_novel]
    for _ in range(2):
        weights = refitted(weights, "links", [*held_out, *with_casts], Questions())
    for _ in range(3):
        weights = refitted(weights, "speakers", [*held_out, *others], Questions())
    weights = refitted(weights, "addressees", [*held_out, *others], Questions())
    return refitted(weights, "edits", [*held_out, *with_casts], Questions())


def held_out_keys() -> list[Key]:
    return [*map(Key, held_out_documents()), *of_novels(novels(held_out=True))]


def other_keys() -> list[Key]:
    quoting = (e for e in open_documents() if e.document.genre in ("bio", "interview", "news"))
    return [*map(Key, quoting), *of_novels(novels())]


def fit(name: str) -> None:
    model, folder = featcoref.load(name), model_folder(name)
    weights = fitted(seen_by(model, held_out_keys()), seen_by(model, other_keys()))
    (folder / MANIFEST).unlink()
    write_manifest(folder, model.manifest | {"entities": weights})


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    fit(sys.argv[1])
