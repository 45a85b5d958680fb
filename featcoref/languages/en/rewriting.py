"""What to call an entity, and how to put that where a pronoun stood."""

from featcoref.languages.en.treebank import NOUNS, PROPER, PUNCTUATION, TAGS, VERBS
from featcoref.languages.en.words import WordLists
from featcoref.languages.language import Kind, Name, Number, Text, word_set

_ENDS_A_NAME = VERBS | {"-LRB-", ":", "WDT", "WP", "WP$", "WRB", "MD", "TO", "IN", ","}
_IN_A_LIST = NOUNS | {",", "DT", "JJ", "PRP$"}
_LEFT_OFF = PUNCTUATION | {"POS", "IN"}
_IN_FULL = {"'re": "are", "'ve": "have", "'ll": "will"}
_MADE_DEFINITE = ("a", "an", "some", "another", "several", "many")
# "No student lost his key" has no phrase that could stand for "his".
_QUANTIFIERS = ("universal", "negative", "indefinite pronoun", "interrogative", "indefinite")
_AMOUNTS = ("lot", "number", "couple", "few", "bunch")
_NEVER_POSSESSED = word_set("DT IN TO RP MD PRP PRP$ WDT WP WRB VBZ . , : -RRB- ''") | {""}
_TWO_COMPLEMENTS = word_set(
    "let lets letting help helps helped helping make makes made making see sees saw seen hear "
    "hears heard watch watches watched feel felt bid bade give gives gave given giving offer "
    "offered send sent teach taught show showed shown tell told pay paid bring brought call "
    "called wish wished cost owe owed lend lent buy bought earn earned deny denied keep kept"
)
_NATIONAL = ("an", "ese", "ish", "ench", "utch", "i", "eek")  # adjectives that keep a capital
_COMMON = ("human", "urban", "clean", "foolish", "selfish")


def name_of(text: Text, start: int, end: int) -> Name | None:
    """A mention up to its first parenthesis, apposition or clause; ``None`` if it has no noun."""
    tags, head, after_of = text.tags, -1, False
    for token in range(start, end):
        if head >= 0 and tags[token] in _ENDS_A_NAME and not _continues(text, token, end):
            end = token
            break
        after_of = after_of or (head >= 0 and text.lower[token] == "of")
        head = token if tags[token] in NOUNS and not after_of else head
    if head < 0:
        return None
    while end - 1 > head and tags[end - 1] in _LEFT_OFF:
        end -= 1
    while start < head and tags[start] in PUNCTUATION:
        start += 1
    end += text.lower[start:end].count('"') % 2 * (text.lower[end : end + 1] == ['"'])
    plural = tags[head] in ("NNS", "NNPS") or "CC" in tags[start:head]
    kind = Kind.NAME if tags[head] in PROPER else Kind.NOMINAL
    return Name(start, end, kind, Number.PLURAL if plural else Number.SINGULAR)


def _continues(text: Text, token: int, end: int) -> bool:
    """Whether a name goes on: *of* is part of one, as are the commas of *A, B and C*."""
    if text.tags[token] != ",":
        return text.lower[token] == "of" or text.tags[token - 1] == "HYPH"
    return next((tag for tag in text.tags[token:end] if tag not in _IN_A_LIST), "") == "CC"


def substitute(
    lists: WordLists, text: Text, token: int, name: Name, spelt: str
) -> tuple[int, str] | None:
    """The end of the tokens to replace, and their replacement; ``None`` keeps the pronoun."""
    pronoun = lists.pronouns.get(text.lower[token])
    if not pronoun or text.tags[token] not in TAGS.pronoun or pronoun.person < 3:
        return None
    # "The team said they are tired": a subject of the other number would leave its verb wrong.
    disagrees = text.lower[token] == pronoun.stem and pronoun.number != name.number
    if pronoun.determiner == "reflexive" or disagrees or _is_fixed(lists, text, token):
        return None
    if name.start < name.end and not (spelt := _as_definite(lists, text, name, spelt)):
        return None
    if text.lower[token] == "her" and _may_be_either(lists, text, token):
        return None
    if pronoun.determiner in ("possessive", "independent") or _is_determiner(text, token):
        ends_in_plural = name.number == Number.PLURAL and spelt.endswith("s")
        ending = "" if spelt.endswith(("'s", "’s")) else "'" if ends_in_plural else "'s"
        return token + 1, spelt + ending
    following = "".join(text.lower[token + 1 : token + 2])
    if following == "'d":
        verb = _would_or_had(text, token + 2)
        return (token + 2, f"{spelt} {verb}") if verb else None
    if following in _IN_FULL:
        return token + 2, f"{spelt} {_IN_FULL[following]}"
    return token + 1, spelt.removesuffix(".") if following == "." else spelt


def _is_determiner(text: Text, token: int) -> bool:
    """Whether *her* is possessive. The word after it knows better than the tagger does."""
    following = "".join(text.tags[token + 1 : token + 2])
    is_before_noun = following in NOUNS or text.lower[token + 1 : token + 2] == ["own"]
    # In "failed her many a time", what follows the adjectives shows it.
    past = next((tag for tag in text.tags[token + 1 : token + 5] if tag != "JJ"), "")
    is_tagged = text.tags[token] == "PRP$" and following not in _NEVER_POSSESSED and past != "DT"
    return text.lower[token] == "her" and (is_tagged or is_before_noun)


def _may_be_either(lists: WordLists, text: Text, token: int) -> bool:
    """Whether *her* may be an object before a verb or a second object: *helped her train*."""
    if not (token and text.lower[token - 1] in _TWO_COMPLEMENTS and _is_determiner(text, token)):
        return False
    head = next((t for t in range(token + 1, len(text.tags)) if text.tags[t] != "JJ"), token)
    is_owned = lists.lexicon.noun_class(text.lower[head].removesuffix("s")) in ("person", "body")
    return not (is_owned or text.lower[token + 1] == "own")


def _is_fixed(lists: WordLists, text: Text, token: int) -> bool:
    """Whether a pronoun takes no name, as in *she-wolf*, *his or her* or *didn't she?*"""

    def at(step: int) -> str:
        return text.lower[token + step] if 0 <= token + step < len(text.lower) else ""

    is_paired = any(at(side) in ("or", "/") and at(2 * side) in lists.pronouns for side in (-1, 1))
    verb = -2 if at(-1) == "n't" else -1
    is_tag = at(1) == "?" and at(verb - 1) == "," and text.tags[token + verb] in VERBS | {"MD"}
    is_floating = at(0) in ("them", "it") and at(1) in ("all", "both")
    return is_paired or is_tag or is_floating or (at(1) == "-" and text.tags[token + 1] == "HYPH")


def _as_definite(lists: WordLists, text: Text, name: Name, spelt: str) -> str:
    """The name as it would stand inside a sentence, on second mention; empty if it cannot."""
    first, tag, lower = text.words[name.start], text.tags[name.start], text.lower[name.start]
    words = text.lower[name.start : name.end]
    # A third-person pronoun has already been spelt as its own name.
    if tag in PROPER or (lower in lists.pronouns and lists.pronouns[lower].person == 3):
        return spelt
    if lower in _MADE_DEFINITE and len(words) > 1 and words[1] not in (*_AMOUNTS, "of"):
        return "the" + spelt[len(first) :]
    if tag == "CD" and name.number == Number.PLURAL and "of" not in words:
        return f"the {spelt[0].lower()}{spelt[1:]}"
    if lists.determiners.get(lower) in _QUANTIFIERS:
        return ""
    is_national = tag == "JJ" and lower.endswith(_NATIONAL) and lower not in _COMMON
    is_plain = first[1:] == lower[1:] and first != "I" and not is_national
    return spelt[0].lower() + spelt[1:] if is_plain else spelt


def _would_or_had(text: Text, token: int) -> str:
    while token < len(text.tags) and text.tags[token] == "RB" and text.lower[token] != "better":
        token += 1
    tag, word = "".join(text.tags[token : token + 1]), "".join(text.lower[token : token + 1])
    if tag in ("VBN", "VBD") or word == "better":
        return "had"
    return "would" if tag in ("VB", "VBP") else ""
