"""How often a chain steps between two pronouns that its corpus keeps apart.

    python experiments/languages/switches.py CORPUS.conllu es

Four folds of `ranker`, with and without what it learns of pronouns' forms. A step leads from one
pronoun of a chain to its next. It is a switch if no chain of the other folds has both forms.
"""

import logging
import sys
from collections import Counter
from dataclasses import replace
from itertools import pairwise, product

import featcoref
from featcoref.languages import get_language

FOLDS = 4


def pronouns_of_chains(examples, code):
    language = get_language(code)
    for example in examples:
        text = language.text_of(example.document)
        for chain in example.clusters:
            yield [text.lower[m.start] for m in chain if language.pronoun(text, m.start, m.end)]


def main(path: str, code: str) -> None:
    logging.disable(logging.WARNING)
    corpus = list(featcoref.read(path))
    switches, steps, responses = Counter(), Counter(), {"gold": [], "without": [], "with": []}
    for fold in range(FOLDS):
        key = corpus[fold::FOLDS]
        train = [example for at, example in enumerate(corpus) if at % FOLDS != fold]
        joined = {p for forms in pronouns_of_chains(train, code) for p in product(forms, forms)}
        without, learnt = (
            featcoref.train(train, system="ranker", language=code, feats=feats)
            for feats in ("ps-1+dt-1", "ps+dt")
        )
        system = without._resolver.system
        system.scheme = replace(system.scheme, clashes={})
        answers = key, list(without.predict(key)), list(learnt.predict(key))
        for name, examples in zip(responses, answers, strict=True):
            responses[name] += examples
            for forms in pronouns_of_chains(examples, code):
                switches[name] += sum(a != b and (a, b) not in joined for a, b in pairwise(forms))
                steps[name] += len(forms[1:])
    for name, response in responses.items():
        conll = featcoref.score(
            corpus, response, match="head", singletons="drop", zeros="dependency"
        ).conll
        rate = f"{switches[name]} of {steps[name]} steps, {switches[name] / steps[name]:.1%}"
        print(f"{name}: {rate}; CoNLL {conll:.1f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
