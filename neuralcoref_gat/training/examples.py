"""What training takes from its examples before the first step: held-out texts and vocabularies."""

from collections.abc import Sequence

from featcoref.core.coreference import Example
from featcoref.core.errors import UsageError
from featcoref.languages.language import Language
from neuralcoref_gat.heads import heads_of
from neuralcoref_gat.inputs.graph import labels_of
from neuralcoref_gat.network.passages import Vocabularies, with_trees
from neuralcoref_gat.settings import Settings


def hold_out(examples: Sequence[Example], texts: int) -> tuple[list[Example], list[Example]]:
    """Split off some fully annotated texts, evenly spread by name, from those to train on."""
    names = sorted({example.document.name for example in examples if example.judged is None})
    count = min(texts, len(names) // 10)
    kept_back = {names[int((place + 0.5) * len(names) / count)] for place in range(count)}
    held_out = {
        e.document.id: e for e in examples if e.document.name in kept_back and e.judged is None
    }
    return [e for e in examples if e.document.name not in kept_back], list(held_out.values())


def learn_vocabularies(
    examples: Sequence[Example], settings: Settings, language: Language, known: Vocabularies
) -> Vocabularies:
    """The ``known`` genres and labels, and then the corpus's. Entry 0 stands for any other."""
    documents = [with_trees(example.document, settings, language) for example in examples]
    seen = {"genres": {document.genre or "" for document in documents}}
    for kind in settings.graphs:
        seen[kind] = {label for document in documents for label in labels_of(document, kind)}
    for name, head in heads_of(settings).items():
        seen[name] = {label for one in examples for label in (head.labels(one) or {}).values()}
        if not (seen[name] or name in known):
            fix = f"give a corpus that has them, such as gum, or --set {name}=false"
            raise UsageError(f"the training data has no labels for the {name}; {fix}")
    entries = {name: ["", *known.get(name, ()), *sorted(values)] for name, values in seen.items()}
    return {name: list(dict.fromkeys(values)) for name, values in entries.items()}
