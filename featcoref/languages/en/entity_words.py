"""The English words by which names and speakers are known. No feature depends on them."""

import re
from functools import partial

from featcoref.languages.en.treebank import PROPER, VERBS
from featcoref.languages.en.words import WordLists
from featcoref.languages.language import EntityWords, Gender, Text, word_set

_HONORIFICS = {
    Gender.MASCULINE: "mr mister master sir lord king prince duke earl count baron emperor pope "
    "father brother uncle monsieur herr signor señor",
    Gender.FEMININE: "mrs ms miss mistress lady dame queen princess duchess countess baroness "
    "empress mother sister aunt madam madame mme mlle mademoiselle frau signora señora",
    Gender.UNKNOWN: "dr doctor prof professor mx rev reverend cousin",
}
_OFFICES = word_set(
    "president senator sen representative rep governor gov mayor minister secretary chancellor "
    "premier ambassador judge justice chairman chairwoman chair director chief executive ceo "
    "officer manager coach speaker leader commissioner councillor mp spokesman spokeswoman "
    "spokesperson general gen colonel col major maj captain capt lieutenant lt sergeant sgt "
    "corporal admiral commander inspector detective constable sheriff bishop archbishop cardinal"
)
_SPEECH_VERBS = word_set(
    "said says say saying told tells asked asks replied replies answered answers added adds cried "
    "cries exclaimed whispered murmured muttered shouted called continued continues observed "
    "remarked returned rejoined retorted responded declared declares explained explains wrote "
    "writes stated states noted notes announced insisted demanded inquired enquired suggested "
    "repeated protested admitted agreed argued argues warned warns recalled recalls commented "
    "concluded began interrupted sighed laughed snapped growled urged pleaded thought according"
)
_BEFORE_NAMES = word_set(
    "has had have is was were are did does do can could should would shall must ask tell call "
    "meet thank thanks hi hello hey dear oh yes poor then perhaps maybe tomorrow yesterday"
)
_NUMBERED = word_set("chapter part book volume act scene section article title phase stage type")
# The tags from the word after "it" to the clause that is the real subject: "is clear that".
_EXTRAPOSED = re.compile(r"((MD|RB|TO|VB.?) )*VB.? ((RB.?|JJ.?|DT|NN) )*(IN|TO|DT|W.*) ")
_OPENERS = word_set("that whether if to how why what who when")


def _is_dummy(text: Text, token: int) -> bool:
    if text.lower[token] != "it":
        return False
    ahead = range(token + 2, min(token + 8, len(text.tags)))
    opener = next((t for t in ahead if text.lower[t] in _OPENERS), token)
    return bool(_EXTRAPOSED.fullmatch(" ".join([*text.tags[token + 1 : opener + 1], ""])))


def _is_numeral(lists: WordLists, text: Text, token: int) -> bool:
    """Whether an *I* numbers the word before it: *Chapter I*, *Elizabeth I*."""
    if text.words[token] != "I" or not text.words[token - 1][:1].isupper():
        return False
    before, following = text.lower[token - 1], "".join(text.tags[token + 1 : token + 2])
    if before in _NUMBERED or text.lower[token - 2 : token] == ["world", "war"]:
        return True
    if text.tags[token - 1] not in PROPER or lists.lexicon.given_name(before) is None:
        return False
    # In "to Mary I said", and in a chat's "Tom I sent it", the verb still needs a subject.
    start = next((t for t in reversed(range(token)) if text.tags[t] not in PROPER), None)
    is_object = start is not None and text.tags[start] in ("IN", "TO", "DT", *VERBS)
    is_taken = is_object or bool(text.document.speakers)
    return following not in ("VBP", "VB", *(("VBD", "MD", "RB") if is_taken else ()))


def entity_words(lists: WordLists) -> EntityWords:
    """English's, with some versions of its word lists."""
    return EntityWords(
        honorifics={word: sex for sex, words in _HONORIFICS.items() for word in words.split()},
        before_surnames=word_set("mr mrs ms mx dr doctor prof professor"),
        offices=_OFFICES,
        generations=word_set("jr sr ii iii iv"),
        company_suffixes=lists.company_suffixes | {"gmbh", "limited"},
        particles=word_set("de del della der di du da la le van von bin ibn al el - &"),
        articles=word_set("the"),
        before_names=_BEFORE_NAMES,
        speech_verbs=_SPEECH_VERBS,
        given_name=lists.lexicon.given_name,
        is_role=lambda word: lists.lexicon.noun_class(word) == "person",
        is_numeral=partial(_is_numeral, lists),
        is_dummy=_is_dummy,
    )
