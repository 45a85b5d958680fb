"""From antecedent scores to links between mentions of whole words. Nothing here needs PyTorch."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from featcoref.core.calibration import Calibration
from featcoref.core.coreference import Clustering, Link, Mention, Resolution
from featcoref.core.document import Document
from featcoref.core.explanation import RIVALS, MentionAccount, MentionOption
from featcoref.core.linking import Evidence, join_by_mass
from featcoref.languages import wording
from featcoref.languages.language import Guards, Language
from featcoref.languages.universal import pronoun_forms
from neuralcoref_gat.calibration import groups
from neuralcoref_gat.heads import SINGLETONS, TYPES
from neuralcoref_gat.inputs.windows import Ints
from neuralcoref_gat.settings import Settings

Floats = NDArray[np.float32]


class HeadScores(NamedTuple):
    """One head's output for the k kept spans. The first label is ``""``, which means none."""

    labels: Sequence[str]
    logits: Floats  # (k, labels)


def _softmax(scores: Floats) -> Floats:
    odds = np.exp(scores - scores.max(1, keepdims=True))
    return odds / odds.sum(1, keepdims=True)


@dataclass(frozen=True)
class SpanScores:
    """A network's output: the k spans that it kept, in text order, and c options for each."""

    first_word: Ints
    last_word: Ints
    of_mentions: Floats  # the mention loss makes these log-odds
    antecedents: Ints  # (k, c)
    of_pairs: Floats  # (k, c); a slot with no earlier span has -inf
    heads: Mapping[str, HeadScores] = field(default_factory=dict)

    @cached_property
    def mentions(self) -> list[Mention]:
        """The kept spans, as mentions of words."""
        return list(map(Mention, self.first_word.tolist(), (self.last_word + 1).tolist()))

    @cached_property
    def shares(self) -> Floats:
        """(k, 1 + c) probabilities, with the null antecedent's first."""
        return _softmax(np.concatenate([np.zeros_like(self.of_pairs[:, :1]), self.of_pairs], 1))

    @property
    def likely(self) -> list[Mention]:
        """The spans that are more likely mentions than not, whether or not they are linked."""
        head = self.heads.get(SINGLETONS)
        is_likely = head.logits.argmax(1) if head else self.of_mentions > 0
        return list(compress(self.mentions, is_likely.tolist()))

    def evidence(self) -> Evidence:
        """The same, as any model gives it to the decoder of entities."""
        anaphors = np.repeat(np.arange(len(self.mentions)), self.antecedents.shape[1])
        pairs = self.antecedents.ravel(), anaphors, self.shares[:, 1:].ravel()
        found = Evidence.of_pairs(self.mentions.__getitem__, *pairs)
        if (head := self.heads.get(TYPES)) is None:
            return found
        types = dict(zip(self.mentions, _softmax(head.logits[:, 1:]), strict=True))
        return replace(found, likely=self.likely, type_names=head.labels[1:], types=types)

    def types(self, clusters: Clustering) -> dict[Mention, str]:
        """A type for each cluster's mentions, by their vote, and for each likely mention."""
        if (head := self.heads.get(TYPES)) is None:
            return {}
        row_of, shares = {m: row for row, m in enumerate(self.mentions)}, _softmax(head.logits)
        found = dict[Mention, str]()
        for group in (*((mention,) for mention in self.likely), *clusters):
            votes = shares[[row_of[mention] for mention in group], 1:].sum(0)
            found |= dict.fromkeys(group, head.labels[1 + votes.argmax()])
        return found


def decode(scores: SpanScores, settings: Settings, guards: Guards | None = None) -> Resolution:
    """Link each span to its best option, or to the cluster that holds the most probability."""
    mentions, seen = scores.mentions, dict[Mention, int]()
    # Spans of subwords may widen to the same words. The first of them stands for all.
    first_equal = np.array([seen.setdefault(mention, i) for i, mention in enumerate(mentions)])
    anaphors, antecedents = np.arange(len(mentions)), first_equal[scores.antecedents]
    null, shares = scores.shares[:, 0], scores.shares[:, 1:] * (first_equal == anaphors)[:, None]
    if guards:
        allowed = ~np.array(guards.barred)
        shares = shares * allowed[:, None] * allowed[antecedents]
    if settings.decoder == "best":
        best = shares.argmax(1)
        linked = np.flatnonzero(shares[anaphors, best] > null)
        rows = (linked * shares.shape[1] + best[linked]).tolist()
        probabilities = shares.ravel()[rows].tolist()
        if guards and not settings.guards:  # what a corpus forbids binds every decoder
            ends = antecedents.ravel()[rows], linked, shares.ravel()[rows]
            kept, probabilities, _ = join_by_mass(
                *ends, np.zeros(len(mentions)), np.array(guards.marks)
            )
            rows = [rows[place] for place in kept]
    else:
        pairs = antecedents.ravel(), np.repeat(anaphors, shares.shape[1]), shares.ravel()
        limits = np.full(len(mentions), settings.threshold)
        marks = np.array(guards.marks) if guards else None
        rows, probabilities, _ = join_by_mass(*pairs, limits, marks)
    links = (
        Link(mentions[row // shares.shape[1]], mentions[antecedents.flat[row]], probability)
        for row, probability in zip(rows, probabilities, strict=True)
    )
    likely = (scores.of_mentions > 0).tolist() if settings.predict_singletons == "yes" else ()
    found = Resolution.from_links(links, compress(mentions, likely))
    return replace(found, types=scores.types(found.clusters))


class SpanResolver:
    """Decodes and explains a network's ``scores``, which a subclass gets from its runtime."""

    def __init__(
        self,
        settings: Settings,
        language: Language,
        calibration: Calibration | None,
        clashes: pronoun_forms.Clashes,
    ) -> None:
        self.settings, self.language, self.calibration = settings, language, calibration
        self.clashes = clashes

    def scores(self, document: Document) -> SpanScores:
        """Run the network. Nothing is truncated."""
        raise NotImplementedError

    def all_scores(self, documents: Sequence[Document]) -> Iterable[SpanScores]:
        """Run the network on several documents. None has any effect on another's scores."""
        return map(self.scores, documents)

    def guards(self, document: Document, scores: SpanScores) -> Guards | None:
        """What the corpus forbids among the kept spans; or the language, if the settings ask."""
        spans = [(mention.start, mention.end) for mention in scores.mentions]
        if self.clashes:
            marks = pronoun_forms.marks(self.clashes, self.language.text_of(document), spans)
            return Guards(marks, [False] * len(spans))
        if not (self.settings.guards and self.language.guards and document.tags):
            return None
        guards = self.language.guards(text := self.language.text_of(document), spans)
        speakers = [self.language.speakers_of_i(text, spans)] if self.settings.one_speaker else []
        return guards._replace(marks=guards.marks + speakers)

    def _resolution(self, document: Document, scores: SpanScores) -> Resolution:
        found = decode(scores, self.settings, self.guards(document, scores))
        if self.calibration is None:
            return found
        kinds = groups(found.links, document, self.language)
        confidences = self.calibration(kinds, [link.confidence for link in found.links])
        links = zip(found.links, confidences, strict=True)
        return replace(found, links=tuple(Link(k.anaphor, k.antecedent, p) for k, p in links))

    def resolve(self, document: Document) -> Resolution:
        """Find the clusters."""
        return self._resolution(document, self.scores(document))

    def resolve_all(self, documents: Sequence[Document]) -> list[Resolution]:
        """Find the clusters of each of several documents."""
        return list(map(self._resolution, documents, self.all_scores(documents)))

    def evidence(self, documents: Sequence[Document]) -> Iterable[Evidence]:
        """What the network believes of each document."""
        return map(SpanScores.evidence, self.all_scores(documents))

    def explain(self, document: Document, anaphors: Sequence[Mention]) -> Iterator[MentionAccount]:
        """Each mention's link and its likeliest options. A network has no features to weigh."""
        scores = self.scores(document)
        mentions, shares = scores.mentions, scores.shares
        row_of = {mention: row for row, mention in reversed(list(enumerate(mentions)))}
        link_of = {link.anaphor: link for link in self._resolution(document, scores).links}
        text = self.language.text_of(document)
        facts = partial(wording.facts_by_tags, text=text, language=self.language)
        for anaphor in anaphors:
            if (row := row_of.get(anaphor)) is None:
                yield MentionAccount(anaphor, None, (), is_candidate=False)
                continue
            columns = scores.antecedents[row], shares[row, 1:], scores.of_pairs[row]
            table = zip(*(column.tolist() for column in columns), strict=True)
            chosen = (link := link_of.get(anaphor)) and link.antecedent
            found = [(mentions[i], share, score) for i, share, score in table if share > 0]
            found = sorted(found, key=lambda one: (one[0] != chosen, -one[2]))[: RIVALS + 1]
            own, rivals = facts(anaphor), [facts(one[0]) for one in found]
            options = (
                MentionOption(*one, summary=wording.summary(rival, own))
                for one, rival in zip(found, rivals, strict=True)
            )
            signs = "" if link else wording.signs_of_novelty(own, rivals)
            yield MentionAccount(anaphor, link, tuple(options), float(shares[row, 0]), signs)
