"""English closed classes and short word lists."""

from featcoref.languages.language import Animacy, Gender, Kind, Number, Profile, word_set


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


PRONOUNS = _pronouns()
DEMONSTRATIVES = word_set("this that these those")
DETERMINERS = {
    word: name
    for name, words in {
        "definite": "the",
        "indefinite": "a an some any another several many few",
        "demonstrative": "this that these those such",
        "universal": "all both each every either",
        "negative": "no none neither nobody nothing",
        "indefinite pronoun": "someone somebody something anyone anybody anything everyone "
        "everybody everything one others",
        "interrogative": "what which who whom whose whatever",
    }.items()
    for word in words.split()
}

BE = word_set("be am is are was were been being 'm 're 's ai s m re")
HAVE = word_set("have has had having 've 'd ve")
DO = word_set("do does did")
GET = word_set("get gets got gotten getting")

MASCULINE_TITLES = word_set("mr mr. sir lord king prince duke father brother uncle pope emperor")
FEMININE_TITLES = word_set(
    "mrs mrs. ms ms. miss lady dame queen princess duchess mother sister aunt madam madame empress"
)
TITLES = (
    MASCULINE_TITLES
    | FEMININE_TITLES
    | word_set("dr dr. prof. professor president senator judge justice captain general minister")
)
MASCULINE_NOUNS = MASCULINE_TITLES | word_set(
    "man boy guy gentleman husband son dad daddy papa grandfather grandpa grandson nephew "
    "boyfriend lad fellow dude monk priest groom widower chairman spokesman businessman policeman"
)
FEMININE_NOUNS = FEMININE_TITLES | word_set(
    "woman girl wife daughter mom mum mommy mama grandmother grandma granddaughter niece "
    "girlfriend nun bride widow actress waitress chairwoman spokeswoman businesswoman mistress maid"
)
SOMEBODY = word_set("someone somebody anyone anybody everyone everybody nobody")
IRREGULAR_PLURALS = {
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
}

MONTHS = word_set(
    "january february march april may june july august september october november december"
)
TIME_NOUNS = MONTHS | word_set(
    "monday tuesday wednesday thursday friday saturday sunday today tomorrow yesterday tonight "
    "morning afternoon evening night day days week weeks weekend month months year years hour "
    "hours minute minutes moment time times century decade spring summer autumn winter"
)
COMPANY_SUFFIXES = word_set("inc corp co ltd llc plc corporation company")
# Capitalised nouns that head a name ("Oxford University"), where a surname would not.
NAME_HEADS = word_set(
    "university college school institute academy society association council committee court "
    "party union church museum library hospital hotel company corporation department ministry "
    "office center centre park street road avenue square bridge river lake island islands bay "
    "valley mountains sea ocean city county state states kingdom republic empire war act day "
    "award prize house hall station airport america africa asia york zealand times news"
)
