"""The spaCy component: ``nlp.add_pipe("featcoref")``.

spaCy imports this file whenever it makes a pipeline, so all else is imported late.
"""

from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span, SpanGroup

_PREFIX = "coref_clusters_"


class Component:
    """Resolves from the pipeline's own parse. A span group's ``attrs`` say more of its chain."""

    def __init__(self, model: str | None, min_confidence: float) -> None:
        from featcoref.pipeline.model import load

        self._arguments, self._model = (model, min_confidence), load(model)

    def __reduce__(self) -> tuple[Any, ...]:
        return Component, self._arguments  # another process loads the model for itself

    def __call__(self, doc: Doc) -> Doc:
        from featcoref.annotate.spacy_parser import with_parse
        from featcoref.annotate.tokenizing import plain
        from featcoref.core.document import Document
        from featcoref.core.errors import FeatcorefError
        from featcoref.core.raw_text import RawText

        tokens = [token for token in doc if not token.is_space]
        if tokens and not (
            doc.has_annotation("DEP") and any(map(doc.has_annotation, ("TAG", "POS")))
        ):
            raise FeatcorefError(
                "featcoref needs tags and a parse; add it after a tagger and a parser"
            )
        offsets = tuple((token.idx, token.idx + len(token)) for token in tokens)
        annotator = self._model.annotator
        words = tuple(plain(token.text, annotator.language) for token in tokens)
        document = Document("doc", words, (), offsets=offsets)
        (document,) = annotator.complete([with_parse(document, iter([doc]), annotator.language)])
        result = self._model.result(RawText("doc", doc.text), document, self._arguments[1])
        for stale in [name for name in doc.spans if name.startswith(_PREFIX)]:
            del doc.spans[stale]
        chains = zip(
            result.resolution.clusters, result.clusters, result.representatives, strict=True
        )
        for number, (mentions, phrases, best) in enumerate(chains, 1):
            attrs = {
                "confidences": [phrase.confidence for phrase in phrases],
                "representative": phrases.index(best),
            }
            spans = [Span(doc, tokens[m.start].i, tokens[m.end - 1].i + 1) for m in mentions]
            name = f"{_PREFIX}{number}"
            doc.spans[name] = SpanGroup(doc, name=name, attrs=attrs, spans=spans)
        return doc


@Language.factory(
    "featcoref",
    default_config={"model": None, "min_confidence": 0.0},
    requires=["token.tag", "token.dep", "token.head"],
    assigns=["doc.spans"],
)
def make(nlp: Language, name: str, model: str | None, min_confidence: float) -> Component:
    """``model`` is a model folder, by default the shipped one."""
    return Component(model, min_confidence)
