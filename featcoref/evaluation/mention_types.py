"""What kind of mention a span is, for analysis. It uses the key's tags, and no system's opinion."""

from collections.abc import Sequence
from dataclasses import dataclass

from featcoref.core.coreference import Mention
from featcoref.core.document import Document, Span
from featcoref.languages.language import Gender, Kind, Language, Profile
from featcoref.languages.universal.zeros import ZerosAsTokens
from featcoref.syntax.heads import dependency_head

_PRONOUN_TYPES = ("standard", "possessive", "reflexive")
CLASSES = (
    *(f"{kind}-{match}" for kind in ("PN", "CN") for match in ("na", "e", "p", "n")),
    *(f"PR-{name}" for name in ("na", "1/2", "G3", "U3", "oa")),
)


@dataclass(frozen=True, slots=True)
class _Facts:
    kind: str
    profile: Profile
    string: str
    words: frozenset[str]  # those that count as shared


class MentionTypes:
    """The types of a tagged document's spans."""

    def __init__(self, document: Document, language: Language) -> None:
        self._overt = (
            ZerosAsTokens(document) if language.is_universal and document.dependencies else None
        )
        self.document = document = self._overt.document if self._overt else document
        self.language = language
        self.pronoun_types = (*_PRONOUN_TYPES, "zero") if language.is_universal else _PRONOUN_TYPES
        self.text = language.text_of(document)
        self.text.tags[:] = map(language.native_tag, self.text.tags, document.words)
        self._heads = dict[Span, int]()
        if (rules := language.phrase_rules) and (trees := language.with_trees(document).trees):
            spans = zip(trees.starts, trees.ends, strict=True)
            heads = rules.heads.head_words(trees)
            self._heads = dict(zip(spans, heads, strict=True))
        self._named = {
            i for entity in document.entities or () for i in range(entity.start, entity.end)
        }
        self._known: dict[Mention, _Facts] = {}

    def pronouns(self) -> list[tuple[Mention, str]]:
        """Every token tagged as a personal pronoun, with its type."""
        tags, found = self.language.tags.pronoun, []
        for token in (i for i, tag in enumerate(self.text.tags) if tag in tags):
            mention = Mention(token, token + 1)
            mention = self._overt.mention(token, token + 1, token) if self._overt else mention
            case = self._facts(mention).profile.determiner
            found.append((mention, case if case in self.pronoun_types else "standard"))
        return found

    def _place(self, mention: Mention) -> tuple[int, int, int]:
        """A mention's start, end and head among the tokens of ``text``."""
        if self._overt and (arcs := self.document.dependencies):
            start, end = self._overt.span(mention)
            return start, end, dependency_head(range(start, end), arcs)
        start = min(mention.start, len(self.text.words) - 1)  # a zero mention takes the next word
        end = max(mention.end, start + 1)
        return start, end, self._heads.get((start, end), end - 1)

    def _facts(self, mention: Mention) -> _Facts:
        if mention not in self._known:
            text, tags = self.text, self.language.tags
            start, end, head = self._place(mention)
            profile = self.language.profile(text, start, end, head)
            is_name = head in self._named if self._named else text.tags[head] in tags.proper
            kind = "PR" if profile.kind >= Kind.PRONOUN else "PN" if is_name else "CN"
            idle = tags.ignorable | tags.punctuation
            words = frozenset(text.lower[i] for i in range(start, end) if text.tags[i] not in idle)
            self._known[mention] = _Facts(kind, profile, " ".join(text.lower[start:end]), words)
        return self._known[mention]

    def kind(self, mention: Mention) -> str:
        """``PN`` for a name, ``CN`` for a common noun phrase, ``PR`` for a pronoun."""
        return self._facts(mention).kind

    def resolution_class(self, mention: Mention, earlier: Sequence[Mention]) -> str:
        """One of ``CLASSES`` (Stoyanov et al. 2009), given its gold chain's earlier members."""
        facts = self._facts(mention)
        if not earlier:
            return f"{facts.kind}-na"
        if facts.kind != "PR":
            before = list(map(self._facts, earlier))
            if any(other.string == facts.string for other in before):
                return f"{facts.kind}-e"
            return (
                f"{facts.kind}-{'p' if any(other.words & facts.words for other in before) else 'n'}"
            )
        if facts.profile.kind != Kind.PRONOUN or facts.profile.determiner == "reflexive":
            return "PR-oa"
        if facts.profile.person < 3:
            return "PR-1/2"
        return "PR-G3" if facts.profile.gender in (Gender.MASCULINE, Gender.FEMININE) else "PR-U3"
