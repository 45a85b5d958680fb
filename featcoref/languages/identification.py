"""Detecting that a document is not in a model's language. Only clear evidence counts."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from unicodedata import normalize

from featcoref.core.document import Document
from featcoref.core.errors import short_list
from featcoref.languages import better_language
from featcoref.languages.language import Language, word_set
from featcoref.languages.ud_labels import TAGS

# The commonest words of languages that share English's script, less those that are English too.
# Before the bar are pronouns, verbs and conjunctions, which a borrowed phrase seldom has.
_FUNCTION_WORDS = {
    "Catalan": "que és però va ell ella seu seva | el els les de del amb una per més als molt",
    "Czech or Slovak": "je že ale jako byl byla jeho její který ako bol už | se na ve za od pro sa",
    "Danish or Norwegian": "og det er som ikke han hun der har var jeg "
    "| en på til med af av den de",
    "Dutch": "het dat niet zijn hij zij ze ook maar er haar heeft | de een en van op te voor naar",
    "Finnish": "ja ei että oli hän mutta kun ovat myös joka hänen ole | se niin kuin sen tämä nyt",
    "French": "est il elle que qui pas lui était je nous vous mais été sa ses ne et "
    "| le la les de des du un une dans au avec sur ce à en",
    "German": "und ist nicht er sie es sich ihr ihre ich dass weil hatte auch aber wir sein seine "
    "ihn ihm kam | der die das ein eine einen den dem zu mit von auf für nach bei im ins da",
    "Hungarian": "és hogy nem volt ő már csak ez vagy még azt nagyon | az egy meg de el van",
    "Indonesian": "yang dan itu ini tidak dia adalah saya akan karena "
    "| di ke dari dengan untuk pada",
    "Italian": "che è non lui lei si ha sono ma suo sua perché ho "
    "| il la le di un una con del della gli al nel lo alla molto",
    "Polish": "się nie że jest jego jej ale jak był była który która oraz już "
    "| na przez od po za dla",
    "Portuguese": "que não ele ela seu sua foi é estava também "
    "| de e o da em um uma os com para por mais na ao se muito",
    "Romanian": "și şi că nu este ea să fost lui | de la în cu pe un el din pentru sa mai",
    "Spanish": "que es su sus él ella yo se está pero le fue ha han hay y también porque cuando "
    "| el la los las de del en un una con por para al lo muy desde como más sobre",
    "Swedish": "och att det är som inte han hon har var jag sig hade "
    "| en på med för av den ett sin",
    "Tagalog": "ay siya niya hindi kanyang ito ako | ang ng mga sa na si ko para",
    "Turkish": "ve bu çok ama onu ona olan çünkü değil | bir için ile da de gibi daha sonra şey",
    "Vietnamese": "và là không có được đã tôi ấy | của một những người trong cho với này anh cô",
}
_WORDS = {name: word_set(words) for name, words in _FUNCTION_WORDS.items()}
_OF_CLAUSES = {name: word_set(words.partition("|")[0]) for name, words in _FUNCTION_WORDS.items()}
_PARTICLES = word_set("al da de del della den der des di du el la las le les los van von zu")
_QUOTED = re.compile(r'["“«][^"“”«»]*["”»]')
_SAMPLE = 600  # tokens, from all over a document
_FEWEST_LETTERS, _FEWEST_SIGNS, _FEWEST_UNKNOWN = 10, 3, 25


def _sample(document: Document) -> list[str]:
    """Runs of words from the whole text, outside code."""
    size, verbatim = len(document.words), set(document.verbatim)
    starts = range(0, size, max(50, size * 50 // _SAMPLE))
    places = (at for start in starts for at in range(start, min(start + 50, size)))
    return [normalize("NFKC", document.words[at]) for at in places if at not in verbatim]


def _common_words(words: Sequence[str]) -> Iterator[str]:
    """The words in lower case, without names and their particles: *Mies van der Rohe*."""
    for at, word in enumerate(words):
        before, after = words[max(at - 2, 0) : at], words[at + 1 : at + 3]
        is_particle = word in _PARTICLES and all(any(map(str.istitle, s)) for s in (before, after))
        opens_sentence = (not before or before[-1] in ".!?¿¡") and not "".join(after[:1]).istitle()
        if word.isalpha() and not is_particle and (word.islower() or opens_sentence):
            yield word.lower()


def other_language(documents: Sequence[Document], language: Language) -> str | None:
    """Why the words of some documents are plainly not in a language, if they are not."""
    if language.is_universal:
        return None
    sample = [word for document in documents for word in _sample(document)]
    if code := better_language(sample, language):
        return f"it seems to be in the language {code}"
    text = "".join(sample)
    letters = sum(map(str.isalpha, text))
    if letters >= _FEWEST_LETTERS and len(language.letter.findall(text)) < letters / 10:
        return "it is in another script"
    if not language.commonest:
        return None
    # A quotation may be in any language, if what is around it is in this one.
    narration = list(_common_words(_QUOTED.sub(" ", " ".join(sample)).split()))
    is_quoting = 0 < len(narration) <= 2 * sum(map(language.knows, narration))
    return _other_words(Counter(narration if is_quoting else _common_words(sample)), language)


def _other_words(counts: Counter[str], language: Language) -> str | None:
    native = sum(counts[word] for word in language.commonest)
    if native > counts.total() / 5:
        return None
    longer = [word for word in counts if len(word) > 3]  # any short string is some kind of word
    unknown = len(longer) - sum(map(language.knows, longer))
    name = max(_WORDS, key=lambda name: sum(counts[word] for word in _WORDS[name]))
    signs = [word for word in counts if word in _WORDS[name]]
    has_signs = len(signs) >= _FEWEST_SIGNS and not _OF_CLAUSES[name].isdisjoint(signs)
    is_outweighed = sum(map(counts.__getitem__, signs)) > 4 * native
    if has_signs and is_outweighed and unknown >= max(2, 0.4 * len(longer)):
        return f"with such words as {short_list(signs[:3])}, it seems to be {name}"
    # Prose in any language repeats its small words, and a list of names does not.
    repeats = sum(count for word, count in counts.items() if count > 1 and not language.knows(word))
    is_prose = len(counts) >= _FEWEST_UNKNOWN and repeats > counts.total() / 10
    is_unknown = native < counts.total() / 25 and unknown > 0.85 * len(longer)
    return "few of its words are known" if is_prose and is_unknown else None


def other_tags(documents: Sequence[Document], language: Language) -> str | None:
    """Why a language's rules would misread the tags of some documents, if they would."""
    tags = [tag for document in documents for tag in (document.tags or ())[:_SAMPLE] if tag]
    foreign = [tag for tag in tags if tag not in language.universal_tags and tag not in TAGS]
    if language.is_universal or len(foreign) <= max(len(tags) / 2, _FEWEST_SIGNS):
        return None
    return f"such tags as {short_list(list(dict.fromkeys(foreign))[:3])} are not its treebank's"
