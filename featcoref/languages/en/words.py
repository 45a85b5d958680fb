"""English closed classes and word lists, by version.

A released version never changes. A new one is ``replace(WORD_LISTS[1], titles=...)``.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from featcoref.languages.en.lexicon import Lexicon
from featcoref.languages.language import Animacy, Gender, Kind, Number, Profile, word_set


@dataclass(frozen=True, eq=False, kw_only=True)  # hashed by identity, as a key of caches
class WordLists:
    """Every list of words that a feature depends on. All are in lower case."""

    lexicon: Lexicon
    pronouns: Mapping[str, Profile]
    pointers: Mapping[str, Profile]  # a lone "this" or "there"
    demonstratives: frozenset[str]
    determiners: Mapping[str, str]  # each with its class
    be: frozenset[str]
    have: frozenset[str]
    do: frozenset[str]
    get: frozenset[str]
    titles: frozenset[str]
    masculine_nouns: frozenset[str]
    feminine_nouns: frozenset[str]
    somebody: frozenset[str]
    irregular_plurals: Mapping[str, str]
    time_nouns: frozenset[str]
    company_suffixes: frozenset[str]
    name_heads: frozenset[str]  # nouns that head a name ("Oxford University"), as no surname does
    cues: Mapping[str, frozenset[str]]  # what follows an "it is" that refers to nothing
    seeming: tuple[str, ...]  # how the verbs of "it seems as if" begin


def _pronouns() -> dict[str, Profile]:
    animate, one, many = Animacy.ANIMATE, Number.SINGULAR, Number.PLURAL
    # Forms: subject / object / possessive / independent possessive / reflexive.
    paradigms = {
        "i / me / my / mine / myself": (1, Gender.UNKNOWN, one, animate),
        "we / us 's / our / ours / ourselves": (1, Gender.UNKNOWN, many, animate),
        "you u ya y'all thou ye / thee / your ur thy / yours thine / yourself yourselves": (
            (2, Gender.UNKNOWN, Number.UNKNOWN, animate)
        ),
        "he / him / his / / himself": (3, Gender.MASCULINE, one, animate),
        "she / her / / hers / herself": (3, Gender.FEMININE, one, animate),
        "it / / its / / itself": (3, Gender.NEUTER, one, Animacy.INANIMATE),
        "they / them 'em em / their / theirs / themselves themself": (
            (3, Gender.UNKNOWN, many, Animacy.UNKNOWN)
        ),
    }
    cases = ("subject", "object", "possessive", "independent", "reflexive")
    return {
        form: Profile(Kind.PRONOUN, *agreement, case, forms.split()[0], "pronoun", False)
        for forms, agreement in paradigms.items()
        for case, spellings in zip(cases, forms.split("/"), strict=True)
        for form in spellings.split()
    }


def _pointers() -> dict[str, Profile]:
    forms = {Number.SINGULAR: "this that here there then", Number.PLURAL: "these those"}
    kind, gender, animacy = Kind.DEMONSTRATIVE, Gender.NEUTER, Animacy.INANIMATE
    return {
        word: Profile(kind, 3, gender, number, animacy, "", word, "pronoun", False)
        for number, words in forms.items()
        for word in words.split()
    }


_DETERMINER_CLASSES = {
    "definite": "the",
    "indefinite": "a an some any another several many few",
    "demonstrative": "this that these those such",
    "universal": "all both each every either",
    "negative": "no none neither nobody nothing",
    "indefinite pronoun": "someone somebody something anyone anybody anything everyone "
    "everybody everything one others",
    "interrogative": "what which who whom whose whatever",
}
_MASCULINE_TITLES = word_set("mr mr. sir lord king prince duke father brother uncle pope emperor")
_FEMININE_TITLES = word_set(
    "mrs mrs. ms ms. miss lady dame queen princess duchess mother sister aunt madam madame empress"
)
_OTHER_TITLES = word_set(
    "dr dr. prof. professor president senator judge justice captain general minister"
)
_MASCULINE_NOUNS = word_set(
    "man boy guy gentleman husband son dad daddy papa grandfather grandpa grandson nephew "
    "boyfriend lad fellow dude monk priest groom widower chairman spokesman businessman policeman"
)
_FEMININE_NOUNS = word_set(
    "woman girl wife daughter mom mum mommy mama grandmother grandma granddaughter niece "
    "girlfriend nun bride widow actress waitress chairwoman spokeswoman businesswoman mistress maid"
)
_TIME_NOUNS = word_set(
    "january february march april may june july august september october november december "
    "monday tuesday wednesday thursday friday saturday sunday today tomorrow yesterday tonight "
    "morning afternoon evening night day days week weeks weekend month months year years hour "
    "hours minute minutes moment time times century decade spring summer autumn winter"
)
_NAME_HEADS = word_set(
    "university college school institute academy society association council committee court "
    "party union church museum library hospital hotel company corporation department ministry "
    "office center centre park street road avenue square bridge river lake island islands bay "
    "valley mountains sea ocean city county state states kingdom republic empire war act day "
    "award prize house hall station airport america africa asia york zealand times news"
)
_CUES = {
    "time": _TIME_NOUNS | word_set("late early o'clock noon midnight"),
    "report": word_set("said reported believed thought known expected assumed estimated claimed"),
    "judgement": word_set(
        "hard easy clear unclear likely unlikely possible impossible important necessary true "
        "difficult obvious good better best nice worth"
    ),
}

WORD_LISTS = {
    1: WordLists(
        lexicon=Lexicon(nouns="nouns.tsv.xz", given_names="given_names.tsv.xz"),
        pronouns=_pronouns(),
        pointers=_pointers(),
        demonstratives=word_set("this that these those"),
        determiners={
            word: name for name, words in _DETERMINER_CLASSES.items() for word in words.split()
        },
        be=word_set("be am is are was were been being 'm 're 's ai s m re"),
        have=word_set("have has had having 've 'd ve"),
        do=word_set("do does did"),
        get=word_set("get gets got gotten getting"),
        titles=_MASCULINE_TITLES | _FEMININE_TITLES | _OTHER_TITLES,
        masculine_nouns=_MASCULINE_TITLES | _MASCULINE_NOUNS,
        feminine_nouns=_FEMININE_TITLES | _FEMININE_NOUNS,
        somebody=word_set("someone somebody anyone anybody everyone everybody nobody"),
        irregular_plurals={
            "men": "man",
            "women": "woman",
            "children": "child",
            "people": "person",
            "feet": "foot",
            "teeth": "tooth",
            "mice": "mouse",
            "wives": "wife",
            "lives": "life",
            "leaves": "leaf",
        },
        time_nouns=_TIME_NOUNS,
        company_suffixes=word_set("inc corp co ltd llc plc corporation company"),
        name_heads=_NAME_HEADS,
        cues=_CUES,
        seeming=("seem", "appear", "mean"),
    )
}
