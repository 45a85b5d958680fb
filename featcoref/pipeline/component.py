"""The spaCy component: ``nlp.add_pipe("featcoref")``.

spaCy imports this file whenever it makes a pipeline, so all else is imported late.
"""

from typing import TYPE_CHECKING, Any

from spacy.language import Language
from spacy.tokens import Doc, SpanGroup

if TYPE_CHECKING:
    from featcoref.pipeline.result import Result

_PREFIX, _EXTENSIONS = "coref_clusters_", ("resolved_text", "entities", "quotations")


class Component:
    """Adds chains to a ``Doc``. A model that reads syntax takes the pipeline's own parse."""

    def __init__(
        self,
        model: str | None,
        min_confidence: float,
        rewriting: dict[str, Any],
        any_language: bool,
        known: list[dict[str, Any]],
    ) -> None:
        from featcoref.core.known import Known
        from featcoref.pipeline.model import load

        self._arguments = model, min_confidence, rewriting, any_language, known
        self._model, self._known = load(model, any_language=any_language), Known.of(known)
        self._min_confidence, self._rewriting = min_confidence, rewriting
        for name in _EXTENSIONS:
            if not Doc.has_extension(name):
                Doc.set_extension(name, default=None)

    def __reduce__(self) -> tuple[Any, ...]:
        return Component, self._arguments  # another process loads the model for itself

    def _result(self, doc: Doc) -> "Result":
        from featcoref.annotate.layout import Layout, touching
        from featcoref.annotate.parser import TAGGER
        from featcoref.annotate.spacy_parser import with_parse
        from featcoref.annotate.tokenizing import plain
        from featcoref.core.document import Document
        from featcoref.core.errors import FeatcorefError
        from featcoref.core.raw_text import RawText

        annotator, raw = self._model.annotator, RawText("doc", doc.text)
        if annotator.parser_name == TAGGER:  # it needs no parse, and knows its own tokens best
            return self._model(raw.text, min_confidence=self._min_confidence, known=self._known)
        tokens = [token for token in doc if not token.is_space]
        is_parsed = doc.has_annotation("DEP") and any(map(doc.has_annotation, ("TAG", "POS")))
        if tokens and not is_parsed:
            problem = "featcoref needs tags and a parse"
            raise FeatcorefError(f"{problem}; add it after a tagger and a parser")
        offsets = tuple((token.idx, token.idx + len(token)) for token in tokens)
        words = tuple(plain(token.text, annotator.language) for token in tokens)
        layout = Layout.of(raw, annotator.language)
        speakers, verbatim = layout.speakers_of(offsets), layout.verbatim + layout.hidden
        code = touching(offsets, verbatim)
        document = Document("doc", words, (), speakers=speakers, offsets=offsets, verbatim=code)
        (document,) = annotator.complete([with_parse(document, iter([doc]), annotator.language)])
        return self._model.results([raw], [document], self._min_confidence, self._known)[0]

    def __call__(self, doc: Doc) -> Doc:
        result = self._result(doc)
        for stale in [name for name in doc.spans if name.startswith(_PREFIX)]:
            del doc.spans[stale]
        chains = zip(result.clusters, result.representatives, strict=True)
        for number, (phrases, best) in enumerate(chains, 1):
            confidences = [phrase.confidence for phrase in phrases]
            attrs = {"confidences": confidences, "representative": phrases.index(best)}
            spans: Any = [doc.char_span(p.start, p.end, alignment_mode="expand") for p in phrases]
            name = f"{_PREFIX}{number}"
            doc.spans[name] = SpanGroup(doc, name=name, attrs=attrs, spans=spans)
        can_rewrite = self._model.annotator.language.substitute
        doc._.resolved_text = result.rewriting(**self._rewriting).text if can_rewrite else doc.text
        record = result.to_dict()  # plain values, which spaCy can serialise
        doc._.entities, doc._.quotations = record["entities"], record["quotations"]
        return doc


@Language.factory(
    "featcoref",
    default_config={
        "model": None,
        "min_confidence": 0.0,
        "rewriting": {},
        "any_language": False,
        "known": [],
    },
    assigns=["doc.spans", *(f"doc._.{name}" for name in _EXTENSIONS)],
)
def make(
    nlp: Language,
    name: str,
    model: str | None,
    min_confidence: float,
    rewriting: dict[str, Any],
    any_language: bool,
    known: list[dict[str, Any]],
) -> Component:
    """Make the component. ``model`` is a folder or a name; ``rewriting`` has options."""
    return Component(model, min_confidence, rewriting, any_language, known)
