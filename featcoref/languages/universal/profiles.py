"""What UD's tags, features and arcs say about a mention's referent."""

from collections.abc import Iterator, Mapping, Sequence

from featcoref.core.document import morphology
from featcoref.languages.language import Animacy, Gender, Kind, Name, Number, Profile, Text
from featcoref.languages.universal.tags import CLASSES, PERSONAL
from featcoref.syntax.heads import dependency_head

ZERO = "∅"  # the word of an empty node that has no form
Features = Mapping[str, str]

_GENDERS = {"Masc": Gender.MASCULINE, "Fem": Gender.FEMININE, "Neut": Gender.NEUTER}
_NUMBERS = {"Sing": Number.SINGULAR} | dict.fromkeys(("Plur", "Dual", "Pauc"), Number.PLURAL)
_ANIMACIES = {"Hum": Animacy.ANIMATE, "Anim": Animacy.ANIMATE, "Inan": Animacy.INANIMATE}
_DETERMINERS = {
    "Dem": "demonstrative",
    "Prs": "possessive",
    "Ind": "indefinite",
    "Tot": "universal",
    "Neg": "negative",
}
_NAME_PARTS = ("flat", "compound")
_IN_A_NAME = ("det", "amod", "nummod", "nmod", "case", "fixed", "conj", "cc", *_NAME_PARTS)


def _features(text: Text, token: int) -> Features:
    return morphology(text.document.feats[token] if text.document.feats else "")


def _lemma(text: Text, token: int) -> str:
    lemmas = text.document.lemmas
    return (lemmas[token].lower() if lemmas else "") or text.lower[token]


def _dependents(text: Text, start: int, end: int, governor: int) -> Iterator[tuple[int, str]]:
    """A word's dependents inside ``start:end``, each with its relation without subtype."""
    if arcs := text.document.dependencies:
        for token in range(start, end):
            if arcs.governors[token] == governor:
                yield token, arcs.relations[token].partition(":")[0]


def head_word(text: Text, root: int, end: int) -> int:
    """The word that a mention goes by: for a name its last part, where UD's head is the first."""
    arcs, head = text.document.dependencies, root
    while (
        arcs
        and head + 1 < end
        and text.tags[head] == text.tags[head + 1] == "PROPN"
        and root <= arcs.governors[head + 1] <= head
        and arcs.relations[head + 1].startswith(_NAME_PARTS)
    ):
        head += 1
    return head


def profile(text: Text, start: int, end: int, head: int) -> Profile:
    """The profile of the mention ``start:end``."""
    arcs, root = text.document.dependencies, head
    while arcs and start <= arcs.governors[root] < end:
        root = arcs.governors[root]
    tag, features = text.tags[head], _features(text, root)
    dependents = list(_dependents(text, start, end, root))
    coordinated = any(relation == "conj" for _, relation in dependents)
    if not coordinated and (tag == PERSONAL or "Rel" in features.get("PronType", "")):
        return _pronoun(text, head, features)
    for token, relation in dependents:  # an article may show what its noun does not
        if relation == "det" and text.tags[token] == "DET":
            shown = _features(text, token)
            features = {k: shown[k] for k in ("Gender", "Number") if k in shown} | dict(features)
    kind = Kind.NAME if tag == "PROPN" else Kind.NOMINAL
    return Profile(
        Kind.DEMONSTRATIVE if features.get("PronType") == "Dem" else kind,
        3,
        _GENDERS.get(features.get("Gender", ""), Gender.UNKNOWN),
        Number.PLURAL if coordinated else _NUMBERS.get(features.get("Number", ""), Number.UNKNOWN),
        _ANIMACIES.get(features.get("Animacy", ""), Animacy.UNKNOWN),
        _determiner(text, features, dependents),
        _lemma(text, head),
        tag.lower(),
        coordinated,
    )


def _pronoun(text: Text, token: int, features: Features) -> Profile:
    """A pronoun's profile. Its stem is its person, number and gender: a zero matches *she*."""
    upos = text.document.upos
    # A possessive determiner agrees with the thing owned. Its owner's features have a layer.
    layer = "[psor]" if upos and upos[token] == "DET" else ""
    person, number, gender = (
        features.get(f"{name}[psor]") or features.get(name + layer, "")
        for name in ("Person", "Number", "Gender")
    )
    person = person or features.get("Person", "")
    is_personal = text.tags[token] == PERSONAL and person
    return Profile(
        Kind.PRONOUN,
        int(person) if person in ("1", "2") else 3,
        _GENDERS.get(gender, Gender.UNKNOWN),
        _NUMBERS.get(number, Number.UNKNOWN),
        _ANIMACIES.get(features.get("Animacy", ""), Animacy.UNKNOWN),
        _pronoun_class(text.words[token], features),
        f"{person} {number} {gender}".lower().rstrip() if is_personal else _lemma(text, token),
        "pronoun",
        False,
    )


def _pronoun_class(word: str, features: Features) -> str:
    if word == ZERO:
        return "zero"
    if "Rel" in features.get("PronType", ""):
        return "relative"
    if "Poss" in features:
        return "possessive"
    return "reflexive" if "Reflex" in features else features.get("Case", "").lower()


def _determiner(text: Text, of_head: Features, dependents: Sequence[tuple[int, str]]) -> str:
    """A noun's class of determiner: by a determiner or a possessor, or by its own ending."""
    determiners = (
        _features(text, token)
        for token, relation in dependents
        if relation == "det" or (relation == "nmod" and text.tags[token] == PERSONAL)
    )
    for features in (*determiners, of_head):
        if found := _DETERMINERS.get(features.get("PronType", "")):
            return found
        if "Definite" in features:
            return "indefinite" if features["Definite"] == "Ind" else "definite"
    relations = {relation for _, relation in dependents}
    return "other" if "det" in relations else "numeral" if "nummod" in relations else "bare"


def alias_keys(words: Sequence[str], entity_type: str) -> tuple[str, str]:
    """A name's capitalised words, or all where it has none; and their initials."""
    parts = [word.replace(".", "") for word in words if word[:1].isupper()] or words
    if entity_type == "PERSON":
        return "".join(parts[-1:]), ""
    initials = "".join([part[0] for part in parts if part[:1].isupper()])
    return " ".join(parts), initials if len(initials) > 1 else ""


def name_of(text: Text, start: int, end: int) -> Name | None:
    """A mention up to its first clause or apposition; ``None`` unless a noun heads it."""
    arcs = text.document.dependencies
    if start == end or not arcs:
        return None
    root = dependency_head(range(start, end), arcs)
    if text.tags[root] not in CLASSES.noun:
        return None
    beyond = (i for i in range(root + 1, end) if not arcs.relations[i].startswith(_IN_A_NAME))
    found = profile(text, start, end, root)
    return Name(start, next(beyond, end), found.kind, found.number)
