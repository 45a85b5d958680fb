"""The Penn Treebank's tags, spellings and head rules."""

from collections.abc import Sequence

from featcoref.core.document import Span
from featcoref.languages.en.words import WordLists
from featcoref.languages.language import TagClasses, word_set
from featcoref.languages.ud_labels import tag_table
from featcoref.syntax.heads import HeadRules

NOUNS = word_set("NN NNS NNP NNPS")
PROPER = word_set("NNP NNPS")
VERBS = word_set("VB VBD VBG VBN VBP VBZ")
ADJECTIVES = word_set("JJ JJR JJS")
PUNCTUATION = word_set(", . : `` '' -LRB- -RRB- HYPH NFP _SP")
_SHED = PUNCTUATION | {"CC"}  # at the edges of a span

TAGS = TagClasses(
    noun_phrase=word_set("NP"),
    clause=word_set("S SQ SINV SBARQ"),
    mention=VERBS | word_set("NP NML PRP PRP$ WP WDT WRB NNP"),
    lone_mention=frozenset(),
    pronoun=word_set("PRP PRP$"),
    proper=PROPER,
    noun=NOUNS,
    verb=VERBS,
    adverb=word_set("RB"),
    numeral=word_set("CD"),
    content=NOUNS | ADJECTIVES | word_set("CD FW VBN VBG"),
    possessive=word_set("POS"),
    joiner=word_set("CC , : -LRB-"),
    ignorable=word_set("DT POS , . :"),
    punctuation=PUNCTUATION,
)

UNIVERSAL_TAGS = tag_table(
    {
        "ADJ": "JJ JJR JJS AFX",
        "ADP": "IN RP",
        "ADV": "RB RBR RBS WRB",
        "AUX": "MD",
        "CCONJ": "CC",
        "DET": "DT PDT WDT",
        "INTJ": "UH",
        "NOUN": "NN NNS",
        "NUM": "CD LS",
        "PART": "POS TO",
        "PRON": "PRP PRP$ WP WP$ EX",
        "PROPN": "NNP NNPS",
        "PUNCT": " ".join(PUNCTUATION),
        "SYM": "SYM $ #",
        "VERB": " ".join(VERBS),
        "X": "FW ADD GW XX",
    }
)

# The rules of HOTCoref (Björkelund and Kuhn 2014) down to PP, then Collins-style ones.
_HEAD_TABLE = {
    "NP NX NAC WHNP": "right: NN* NML > NX > PRP > FW > CD > NP > QP JJ* VB* > ADJP > S > SBAR",
    "NML": "right: NN* NML > CD NP QP JJ* VB*",
    "VP": "left: TO > MD > VB* > VP > NN > NNS > NP > QP > JJ* > ADJP",
    "S TOP": "right: TO > MD > VB* > VP > S SINV SQ SBARQ > SBAR > NP > PP",
    "SBAR": "right: IN TO > DT > MD > VB* > VP > S SINV SQ SBARQ > SBAR",
    "PP WHPP": "left: TO > IN > VBG VBN > RP > PP > NN* > JJ > RB",
    "SQ SINV": "left: VB* MD > VP > SQ SINV S > ADJP > NP",
    "SBARQ": "left: SQ > S SINV SBARQ > FRAG",
    "ADJP WHADJP": "right: JJ* > VBN VBG > ADJP > NN* QP $ CD > RB*",
    "ADVP WHADVP": "right: RB* WRB > ADVP > FW TO CD JJ* IN > NP NN*",
    "QP": "right: $ > NN* > CD > JJ* RB*",
    "PRN FRAG UCP RRC X INTJ": "left: S* VP > NP NN* > ADJP PP ADVP > UH INTJ",
}
PUBLISHED_HEADS = HeadRules(_HEAD_TABLE)
# As in Collins (1999), the first inner NP heads an apposition, where HOTCoref takes the last.
_NOUN_RULE = "right: NN* NML > NX > PRP > FW > ~ NP > CD > QP JJ* VB* > ADJP > S > SBAR"
HEADS = {1: HeadRules(_HEAD_TABLE | {"NP NX NAC WHNP": _NOUN_RULE})}  # by version

QUOTES = {"“": 1, "``": 1, "«": 1, "”": -1, "''": -1, "»": -1, '"': 0}

_SPELLINGS = {
    "/.": ".",
    "/?": "?",
    "/-": "-",
    "-LRB-": "(",
    "-RRB-": ")",
    "-LSB-": "[",
    "-RSB-": "]",
    "-LCB-": "{",
    "-RCB-": "}",
}
_FROM_UNIVERSAL = {
    "ADJ": "JJ",
    "ADP": "IN",
    "ADV": "RB",
    "AUX": "VB",
    "CCONJ": "CC",
    "DET": "DT",
    "INTJ": "UH",
    "NUM": "CD",
    "PROPN": "NNP",
    "SCONJ": "IN",
    "VERB": "VB",
    "X": "FW",
    "": "XX",
}
_MARKS = {",": ",", ".": ".", "?": ".", "!": ".", "(": "-LRB-", ")": "-RRB-", "“": "``", "”": "''"}


def normal_word(word: str) -> str:
    """Undo a treebank escape, and straighten apostrophes."""
    return _SPELLINGS.get(word) or word.replace("’", "'")


def native_tag(lists: WordLists, tag: str, word: str) -> str:
    """The Penn tag nearest to a universal one. A Penn tag stays."""
    lower = word.lower()
    if tag == "NOUN":
        return "NNS" if lower.endswith("s") and not lower.endswith(("ss", "us", "is")) else "NN"
    if tag == "PRON" and lower in lists.pronouns:
        return "PRP$" if lists.pronouns[lower].determiner == "possessive" else "PRP"
    if tag == "PRON":
        return "WP" if lower.startswith("wh") else "DT" if lower.startswith("th") else "NN"
    if tag == "PART":
        return "TO" if lower == "to" else "POS" if lower in ("'s", "'", "’s", "’") else "RB"
    if tag == "PUNCT":
        return _MARKS.get(word, ":")
    return _FROM_UNIVERSAL.get(tag, tag)


def trim(start: int, end: int, tags: Sequence[str]) -> Span:
    """A span without the punctuation and conjunctions at its edges, but for paired marks."""
    left, right = start, end
    while left < right and tags[left] in _SHED:
        left += 1
    while left < right and tags[right - 1] in _SHED:
        right -= 1
    if right - left < end - start:
        inside = tags[left:right]
        for opening, closing in (("``", "''"), ("-LRB-", "-RRB-")):
            unclosed = inside.count(opening) - inside.count(closing)
            if unclosed > 0 and closing in tags[right:end]:
                right += tags[right:end].index(closing) + 1
            elif unclosed < 0 and left > start and tags[left - 1] == opening:
                left -= 1
    return left, right
