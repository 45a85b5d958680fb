"""What the classical systems share: their templates, and the way from a document to its pairs."""

from collections.abc import Callable, Collection, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar, Self

from featcoref import storage
from featcoref.classical.features import probing
from featcoref.classical.features.registry import ATOMS
from featcoref.classical.learning import detection
from featcoref.classical.learning.decoding import Decode, Decoder
from featcoref.classical.learning.gold import Gold, Labelled
from featcoref.classical.learning.linear import LinearModel
from featcoref.classical.learning.online import OnlineLearner
from featcoref.classical.learning.thresholds import Thresholds
from featcoref.classical.mentions import variants
from featcoref.classical.mentions.candidates import CandidateSettings
from featcoref.classical.mentions.columns import Bools, Floats
from featcoref.classical.mentions.extraction import extract
from featcoref.classical.mentions.joining import joined
from featcoref.classical.mentions.pairs import Pairs, candidate_pairs
from featcoref.classical.mentions.reach import fitted
from featcoref.classical.mentions.scheme import UNLEARNT, Scheme
from featcoref.classical.mentions.tokens import Tokens
from featcoref.classical.templates import sets
from featcoref.classical.templates.template import unique
from featcoref.core import singletons
from featcoref.core.coreference import Example
from featcoref.core.digests import Digests, changed
from featcoref.core.document import Document
from featcoref.core.errors import FeatcorefError, InputError, UsageError
from featcoref.core.progress import track
from featcoref.core.settings import override, setting
from featcoref.core.system import Options, Parent, Resolver, Run
from featcoref.languages import get_language

_TEMPLATES_FILE, _PLUGINS_FILE, _PROBE_FILE = "templates.toml", "plugins.json", "probe.json"
# The settings that belong to a corpus or its owner, and so are not taken from a parent.
_AFRESH = ("variants", "predict_singletons", "keep_names")


@dataclass(frozen=True)
class ClassicalSettings(CandidateSettings):
    """Settings of every classical system."""

    hash_bits: int = setting(
        22, "The table of weights has 2 to this power slots", least=10, most=28
    )
    predict_singletons: singletons.Choice = setting("auto", singletons.DOC)
    kept_values: int = setting(
        50, "Values of each template that the model keeps as text, for inspect", least=0
    )
    keep_names: bool = setting(False, "Among those, keep names, numbers and rare words too")


@dataclass(frozen=True, slots=True)
class TrialSetup:
    """How feature selection trains and decodes a system in each of its hundreds of trials."""

    learner: OnlineLearner
    decoder: Decoder
    thresholds: Thresholds  # to start from
    tunes: bool = True
    instances: Bools | None = None  # the pairs to train on, if not all


class ClassicalSystem:
    """The base of the classical systems. Its settings and templates have been checked."""

    defaults: ClassVar[Any]
    default_feats: ClassVar[str] = "ps+dt"
    libraries: tuple[str, ...] = ("numpy", "numba", "scikit-learn")
    needs_syntax, uses_dev, is_main_process = True, False, True
    takes_partial_annotation = False

    def __init__(self, options: Options) -> None:
        self.options, self.language = options, get_language(options.language, options.rules)
        self.parent: Any = None  # the resolver that training goes on from
        self.feats: str | None = options.feats or self.default_feats
        self.settings = override(self.defaults, options.settings)
        self.templates = sets.load(options.feats or self.default_feats, options.language)
        if options.parent:
            self._inherit(options.parent)
        self.scheme = UNLEARNT
        if variants.named(self.settings.variants) and self.language.is_universal:
            problem = f"the language {options.language} learns its candidates from the corpus"
            raise UsageError(f"{problem}; leave out --set variants")

    def _inherit(self, parent: Parent) -> None:
        """Take a model's settings and templates. Those of ``--feats`` are added to its own."""
        given, theirs = self.options, parent.manifest["settings"]
        if "hash_bits" in given.settings:
            raise UsageError("a model keeps its hash_bits; leave out --set hash_bits, or --from")
        stored = replace(given, settings=theirs, parent=None)
        self.parent = self.load(stored, parent.folder, parent.manifest)
        inherited = {name: theirs[name] for name in theirs if name not in _AFRESH}
        self.settings = override(self.defaults, {**inherited, **given.settings})
        added = self.templates if given.feats else ()
        self.templates = unique([*self.parent.system.templates, *added])
        self.feats = "+".join(filter(None, [parent.manifest["feats"], given.feats]))

    def adapted(self, examples: Sequence[Example], run: Run, links_only: bool = False) -> Self:
        """A copy of the system, with its ``auto`` settings decided by the training data."""
        system, given = copy(self), self.settings
        names, system.scheme = fitted(examples, self.language, given)
        choice = singletons.decide("no" if links_only else given.predict_singletons, examples)
        system.settings = replace(given, variants=names, predict_singletons=choice)
        return system

    @property
    def _has_scheme(self) -> bool:
        is_learnt = variants.LEARNT in variants.named(self.settings.variants)
        return self.language.is_universal or is_learnt

    @property
    def has_singletons(self) -> bool:
        """Whether the system outputs singletons."""
        return bool(self.settings.predict_singletons == "yes")

    @property
    def decoder(self) -> Decoder:
        """The decoder that the settings describe."""
        raise NotImplementedError

    def decoding(self, pairs: Pairs, scores: Floats) -> Decode:
        """The function from thresholds to the links of some scored pairs."""
        decoder = self.decoder
        return decoder.bind(pairs, scores, decoder.constraints(pairs.mentions))

    def fit_detector(self, corpus: Sequence[Labelled]) -> tuple[LinearModel | None, list[Floats]]:
        """For singletons: a model of which candidates are mentions, and its held-out scores."""
        if not self.has_singletons:
            return None, []
        start = self.parent and self.parent.detector
        return detection.fit(self.templates, corpus, self.options.seed, start)

    def tokens(self, document: Document) -> Tokens:
        """A document's tokens, as this system's features read them."""
        return Tokens(document, self.language, self.scheme)

    def pairs(self, tokens: Tokens, dropped: Collection[int] = ()) -> Pairs:
        """The pairs of a document's candidates."""
        return candidate_pairs(extract(tokens, self.settings, dropped), self.settings)

    def joined_pairs(
        self,
        documents: Sequence[Document],
        dropped: Callable[[Tokens], Collection[int]] = lambda _: (),
    ) -> Pairs:
        """The candidate pairs of several documents, in one table."""
        each = (extract(t, self.settings, dropped(t)) for t in map(self.tokens, documents))
        return candidate_pairs(joined(list(each)), self.settings)

    def label(
        self,
        examples: Sequence[Example],
        documents: Sequence[Tokens] | None = None,
        dropped: Sequence[Collection[int]] | None = None,
    ) -> list[Labelled]:
        """Each example's candidate pairs, with their gold labels."""
        corpus, least = [], 1 if self.has_singletons else 2
        for index, example in enumerate(track(examples, "Finding mentions")):
            tokens = documents[index] if documents else self.tokens(example.document)
            pairs = self.pairs(tokens, dropped[index] if dropped else ())
            clusters = tuple(cluster for cluster in example.clusters if len(cluster) >= least)
            gold = Gold.of(pairs.mentions, clusters, example.judged)
            corpus.append(Labelled(pairs, gold, example.weight))
        if not any(document.labels.any() for document in corpus):
            problem = "no two candidate mentions of the training data are coreferent"
            raise FeatcorefError(f"{problem}; check that its chains are there and fit its syntax")
        return corpus

    def discard(self, checkpoints: Path) -> None:
        """Do nothing: classical training is quick, so it writes no checkpoints."""

    def save(self, folder: Path) -> None:
        """Write the templates in full, so that the model outlives changes to the named sets."""
        if self._has_scheme:
            self.scheme.save(folder)
        storage.write_text(folder / _TEMPLATES_FILE, sets.dumps(self.templates))
        atoms = (atom for template in self.templates for atom in template.atoms)
        if plugins := {atom.name: atom.plugin for atom in atoms if atom.plugin}:
            storage.write_json(folder / _PLUGINS_FILE, plugins)
            storage.write_json(folder / _PROBE_FILE, self.plugin_digests())

    def plugin_digests(self, earlier: Collection[str] = ()) -> Digests:
        """Hashes that would show that a plugin behind the templates has changed."""
        atoms = (atom for template in self.templates for atom in template.atoms)
        names = {atom.name.rpartition(".")[2] for atom in atoms if atom.plugin}
        return probing.digests(names, self.language, earlier)

    @classmethod
    def load(cls, options: Options, folder: Path, manifest: Mapping[str, Any]) -> Resolver:
        """Open a saved model."""
        raise NotImplementedError

    @classmethod
    def reopen(cls, options: Options, folder: Path) -> Self:
        """The system of a saved model. A plugin that it needs is named, and never imported."""
        if (folder / _PLUGINS_FILE).exists():
            for name, plugin in storage.read_json(folder / _PLUGINS_FILE, dict[str, str]).items():
                if name not in ATOMS:
                    problem = f"the model uses the feature {name} from the plugin {plugin}"
                    raise InputError(
                        folder, None, f"{problem}; pass --plugin {plugin}, or import it"
                    )
        system = cls(replace(options, feats=str(folder / _TEMPLATES_FILE)))
        if (folder / _PROBE_FILE).exists():
            then = storage.read_json(folder / _PROBE_FILE, Digests)
            if what := changed(then, system.plugin_digests(then)):
                problem = f"{what} has changed since the model was trained"
                raise InputError(folder, None, f"{problem}; restore it, or train again")
        if system._has_scheme:
            system.scheme = Scheme.load(folder)
        return system

    def trial_setup(self, examples: Sequence[Example]) -> tuple[list[Labelled], TrialSetup]:
        """The labelled corpus, and how feature selection should learn from it."""
        raise NotImplementedError
