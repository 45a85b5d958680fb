"""Empty nodes as tokens, so that a zero is a pronoun like any other."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace

from featcoref.core.coreference import Mention
from featcoref.core.document import Dependencies, Document, EmptyNode, Span, morphology
from featcoref.languages.universal.profiles import ZERO
from featcoref.languages.universal.tags import universal_tags


class ZerosAsTokens:
    """A ``document`` with a token for each of the original's tokens and zeros."""

    def __init__(self, original: Document) -> None:
        self.original = original
        self._nodes = {node.position: node for node in original.empty_nodes}
        self.positions: list[float] = sorted([*range(len(original.words)), *self._nodes])
        self.document = self._with_nodes() if self._nodes else original

    def token(self, position: float) -> int:
        """Where one of the original's tokens or empty nodes now is."""
        return bisect_left(self.positions, position)

    def span(self, mention: Mention) -> Span:
        """One of the original's mentions, as tokens. Its gaps are filled."""
        nodes = [*mention.empty_nodes, *mention.tokens] or [mention.start]
        return self.token(min(nodes)), self.token(max(nodes)) + 1

    def mention(self, start: int, end: int, head: int) -> Mention:
        """Some tokens, as a mention of the original."""
        return Mention.over(self.positions[start:end], self.positions[head])

    def _column(self, cells: Sequence[str] | None, of_nodes: dict[float, str]) -> tuple[str, ...]:
        cells = cells or [""] * len(self.original.words)
        return tuple(of_nodes.get(p, "") if p % 1 else cells[int(p)] for p in self.positions)

    def _with_nodes(self) -> Document:
        old, nodes, arcs = self.original, self._nodes, self.original.dependencies
        assert arcs
        arc_of = {position: _arc(node) for position, node in nodes.items()}
        governors = (arc_of[p][0] if p % 1 else arcs.governors[int(p)] for p in self.positions)
        tags = {position: node.upos or "PRON" for position, node in nodes.items()}
        feats = {p: node.feats or _agreement(old, *arc_of[p]) for p, node in nodes.items()}
        speakers = {p: old.speakers[node.neighbour] for p, node in nodes.items() if old.speakers}
        return Document(
            old.id,
            self._column(old.words, {p: node.form or ZERO for p, node in nodes.items()}),
            tuple(self.token(start - 0.5) for start in old.sentence_starts),
            tags=self._column(old.tags, tags),
            lemmas=self._column(old.lemmas, {}),
            speakers=old.speakers and self._column(old.speakers, speakers),
            dependencies=replace(
                arcs,
                governors=tuple(self.token(g) if g >= 0 else -1 for g in governors),
                relations=self._column(arcs.relations, {p: arc[1] for p, arc in arc_of.items()}),
            ),
            entities=old.entities
            and tuple(
                replace(e, start=self.token(e.start), end=self.token(e.end - 1) + 1)
                for e in old.entities
            ),
            genre=old.genre,
            part=old.part,
            mentions=old.mentions and self._given(old.mentions),
            upos=self._column(universal_tags(old), tags),
            feats=self._column(old.feats, feats),
        )

    def _given(self, spans: Sequence[Span]) -> tuple[Span, ...]:
        """The given mentions, and every empty node, since boundaries cannot name one."""
        zeros = (Mention.over([position], position) for position in self._nodes)
        return tuple(map(self.span, (*(Mention(*span) for span in spans), *zeros)))


def _arc(node: EmptyNode) -> tuple[int, str]:
    """An empty node's first arc from a token: arcs between empty nodes may form a cycle."""
    from_tokens = ((int(head), label) for head, label in node.arcs if not head % 1)
    return next(from_tokens, (node.neighbour, "dep"))


def _agreement(document: Document, predicate: int, relation: str) -> str:
    """A dropped subject's features, from its predicate and that word's auxiliaries."""
    arcs: Dependencies | None = document.dependencies
    if not (arcs and document.feats and relation.startswith("nsubj")):
        return ""
    nearby = range(max(predicate - 30, 0), min(predicate + 30, len(document.words)))
    auxiliaries = (
        token
        for token in nearby
        if arcs.governors[token] == predicate and arcs.relations[token].startswith(("aux", "cop"))
    )
    words = [morphology(document.feats[token]) for token in (predicate, *auxiliaries)]
    # Beside a finite auxiliary, a participle's number and gender may be mere defaults.
    features = {"Person": "3", **next((word for word in words if "Person" in word), words[0])}
    if "Number" not in features:
        return ""
    return "|".join(f"{k}={features[k]}" for k in ("Gender", "Number", "Person") if k in features)
