"""Whatever a later stage learns from has come from a model that never saw its document."""

import numpy as np

from featcoref.classical.boosted.dense import Vocabulary
from featcoref.classical.stacked.classifier import PairClassifier
from featcoref.classical.stacked.system import Stacked
from featcoref.core.folds import NEVER_HELD_OUT, cross_fit
from featcoref.core.system import Options, Run
from featcoref.pipeline.training import Trainer


def test_each_document_gets_the_model_of_all_other_folds():
    folds = [0, 1, NEVER_HELD_OUT, 0]
    found = cross_fit(folds, lambda seen: np.flatnonzero(seen).tolist(), lambda *given: given)
    assert found == [([1, 2], 0), ([0, 2, 3], 1), ([1, 2], 3)]


def test_the_second_pass_learns_from_first_passes_that_never_saw_its_documents(
    sample_train, monkeypatch
):
    trainer = Trainer(Options("stacked", "bl-2012", settings={"hash_bits": 12, "tune": False}))
    examples, saw, leaks = trainer.annotate(sample_train[:4])[0], {}, []
    fit, first_pass = PairClassifier.fit, Stacked.first_pass

    def noted_fit(classifier, documents=None):
        model = fit(classifier, documents)
        kept = range(4) if documents is None else np.flatnonzero(documents)
        saw[model] = {examples[index].document.id for index in kept}
        return model

    def noted_pass(system, model, pairs):
        leaks.append(pairs.mentions.tokens.document.id in saw[model])
        return first_pass(system, model, pairs)

    monkeypatch.setattr(PairClassifier, "fit", noted_fit)
    monkeypatch.setattr(Stacked, "first_pass", noted_pass)
    resolver = trainer.system.adapted(examples, Run()).train(examples, Run())
    assert leaks == [False] * 4
    assert len(saw[resolver.first]) == len(saw[resolver.second]) == 4


def test_the_trees_cannot_memorise_the_labels_of_rare_values():
    values = np.array([1000] * 200 + [2000, 3000])
    labels = np.array([True] * 150 + [False] * 50 + [True, False])
    vocabulary = Vocabulary.fit({"word": values}, labels)
    common, right, wrong, new = vocabulary.encode({"word": np.array([1000, 2000, 3000, 4000])})[
        "word"
    ]
    assert right == wrong == new != common
