"""Learning a corpus's ``Scheme`` from its gold mentions."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from featcoref.classical.mentions.scheme import PRIOR, Cues, Scheme, head_cues
from featcoref.classical.mentions.subtrees import Subtrees
from featcoref.classical.mentions.tokens import Tokens
from featcoref.core.coreference import Example
from featcoref.core.document import Span
from featcoref.languages.language import Language
from featcoref.languages.universal.pronoun_forms import learn_clashes

_RAREST_CUE = 5
_FEWEST_HOSTS = 10  # lemmas that an affix ends
_AFFIX_RATIO = 3  # how many more it ends than it begins

Answers = Counter[tuple[Cues, bool]]


def learn_scheme(examples: Sequence[Example], language: Language) -> Scheme:
    """Learn a scheme from the documents that mark every mention."""
    answers = Answers()

    def includes(span: Span, cues: Cues, token: int) -> bool:
        answers[cues, is_inside := span[0] <= token < span[1]] += 1
        return is_inside

    for example in (example for example in examples if example.judged is None):
        subtrees = Subtrees(Tokens(example.document, language))
        gold = [subtrees.gold(mention) for cluster in example.clusters for mention in cluster]
        anchors = {anchor for _, anchor in gold}
        answers.update(
            (head_cues(subtrees.text, *one), one in anchors) for one in subtrees.anchors()
        )
        for span, anchor in gold:
            subtrees.span(anchor, partial(includes, span))
    lemmas = {lemma for example in examples for lemma in example.document.lemmas or ()}
    return Scheme(fitted_weights(answers), _affixes(lemmas), learn_clashes(examples, language))


def _affixes(lemmas: Iterable[str]) -> frozenset[str]:
    """The affixes of a treebank that spells a lemma as all its morphemes, joined by plus signs."""
    words = [lemma.split("+") for lemma in lemmas]
    begun = Counter(morphemes[0] for morphemes in words)
    ended = Counter(morphemes[-1] for morphemes in words if len(morphemes) > 1)
    least = {morpheme: max(_FEWEST_HOSTS, _AFFIX_RATIO * begun[morpheme]) for morpheme in ended}
    return frozenset(morpheme for morpheme, count in ended.items() if count >= least[morpheme])


def fitted_weights(answers: Answers) -> dict[str, float]:
    """Logistic regression, with an L2 penalty that pulls towards the prior and not towards 0."""
    from scipy.optimize import minimize
    from scipy.special import expit
    from sklearn.feature_extraction import DictVectorizer

    seen = Counter[str]()
    for (cues, _), count in answers.items():
        seen.update(dict.fromkeys(cues, count))
    known = {cue for cue, count in seen.items() if count >= _RAREST_CUE}.union(PRIOR)
    columns = DictVectorizer()
    matrix = columns.fit_transform({c: 1 for c in cues if c in known} for cues, _ in answers)
    labels, counts = np.array([[label, count] for (_, label), count in answers.items()]).T
    prior = np.array([PRIOR.get(name, 0.0) for name in columns.feature_names_])

    def loss(change: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        scores = matrix @ (prior + change)
        misfit = counts @ (np.logaddexp(0, scores) - labels * scores)
        return misfit + change @ change / 2, matrix.T @ (counts * (expit(scores) - labels)) + change

    weights = prior + minimize(loss, np.zeros(len(prior)), jac=True, method="L-BFGS-B").x
    return {**PRIOR, **dict(zip(columns.feature_names_, weights.round(2).tolist(), strict=True))}
