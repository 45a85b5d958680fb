"""Telling that a document is not in a model's language. Only plain evidence counts."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from featcoref.core.document import Document
from featcoref.core.errors import some
from featcoref.languages import better_language
from featcoref.languages.language import Language, word_set
from featcoref.languages.ud_labels import TAGS

# The commonest words of languages that share English's script, less those that are English too.
_FUNCTION_WORDS = {
    "Catalan": "el els les de del que amb una és per més però va seu seva ell ella als molt aquest",
    "Czech or Slovak": "je se na že ale jako byl byla jeho její který ve za od pro sa ako bol "
    "aj už",
    "Danish or Norwegian": "og det er en på til som med af av ikke han hun der den har var jeg de",
    "Dutch": "de het een en van dat niet zijn op te voor hij zij ze naar ook maar er aan haar "
    "heeft",
    "Finnish": "ja ei että oli hän se mutta kun ovat myös joka hänen niin kuin ole sen tämä jo nyt",
    "French": "le la les de des du et un une est il elle que qui dans pas au avec sur ce sa ses"
    " ne lui à était je nous vous mais en été",
    "German": "der die das und ist nicht ein eine er sie es den dem zu mit von sich auf für ihr"
    " ihre ich dass weil nach bei hatte einen im auch aber wir sein seine",
    "Hungarian": "az és hogy nem egy volt meg de ő már csak mint ez el vagy még azt van nagyon",
    "Indonesian": "yang dan di ke dari itu ini dengan untuk tidak dia pada adalah saya akan karena",
    "Italian": "il la le di che è un una non con del della lui lei gli si ha sono ma suo sua al"
    " nel lo alla perché ho molto",
    "Polish": "się nie na że jest jego jej ale jak był była przez od po za dla który która oraz"
    " już",
    "Portuguese": "de que e o da em um uma não os com para ele ela seu sua foi por mais é na ao se "
    "muito",
    "Romanian": "și şi de la în că nu cu pe un este el ea din pentru să fost lui sa mai",
    "Spanish": "el la los las de del que en un una es con por para su sus él ella yo se al está"
    " lo pero le muy fue ha",
    "Swedish": "och att det är en på som med inte han hon för av den har var jag ett sig sin hade",
    "Tagalog": "ang ng mga sa na ay si siya niya hindi kanyang ito ako ko para",
    "Turkish": "ve bir bu için ile çok da de ama gibi onu ona daha olan sonra çünkü değil her şey",
    "Vietnamese": "và của là không có được một những người trong cho với đã này anh cô ấy tôi",
}
_WORDS = {name: word_set(words) for name, words in _FUNCTION_WORDS.items()}
_PARTICLES = word_set("al da de del della den der des di du el la las le les los van von zu")
_QUOTED = re.compile(r'["“«][^"“”«»]*["”»]')
_SAMPLE = 600  # tokens, from all over a document
_FEWEST_LETTERS, _FEWEST_SIGNS, _FEWEST_UNKNOWN = 10, 3, 25


def _sample(document: Document) -> list[str]:
    """Runs of words from the whole text, outside code."""
    size, verbatim = len(document.words), set(document.verbatim)
    starts = range(0, size, max(50, size * 50 // _SAMPLE))
    places = (at for start in starts for at in range(start, min(start + 50, size)))
    return [document.words[at] for at in places if at not in verbatim]


def _common_words(words: Sequence[str]) -> Iterator[str]:
    """In lower case, without names and what joins their parts: *Mies van der Rohe*."""
    for at, word in enumerate(words):
        before, after = words[max(at - 2, 0) : at], words[at + 1 : at + 3]
        is_particle = word in _PARTICLES and all(any(map(str.istitle, s)) for s in (before, after))
        opens_sentence = not before or before[-1] in ".!?¿¡"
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
    narration = Counter(_common_words(_QUOTED.sub(" ", " ".join(sample)).split()))
    is_quoting = not language.commonest.isdisjoint(narration)
    counts = narration if is_quoting else Counter(_common_words(sample))
    native, total = sum(counts[word] for word in language.commonest), counts.total()
    if native > total / 5:
        return None
    name = max(_WORDS, key=lambda name: sum(counts[word] for word in _WORDS[name]))
    signs = [word for word in counts if word in _WORDS[name]]
    has_signs = len(signs) >= _FEWEST_SIGNS and sum(map(counts.__getitem__, signs)) > 2 * native
    has_no_prose = len(counts) >= _FEWEST_UNKNOWN and native < total / 25
    if (has_signs or has_no_prose) and sum(map(language.knows, counts)) < len(counts) / 2:
        if has_signs:
            return f"with such words as {some(signs[:3])}, it seems to be {name}"
        return "few of its words are known" if _mostly_unknown(counts, language) else None
    return None


def _mostly_unknown(counts: Counter[str], language: Language) -> bool:
    """Of its longer words, since any short string is a word of some kind."""
    longer = [word for word in counts if len(word) > 3]
    return sum(map(language.knows, longer)) < len(longer) / 8


def other_tags(documents: Sequence[Document], language: Language) -> str | None:
    """Why a language's rules would misread the tags of some documents, if they would."""
    tags = [tag for document in documents for tag in (document.tags or ())[:_SAMPLE] if tag]
    foreign = [tag for tag in tags if tag not in language.universal_tags and tag not in TAGS]
    if language.is_universal or len(foreign) <= max(len(tags) / 2, _FEWEST_SIGNS):
        return None
    return f"such tags as {some(list(dict.fromkeys(foreign))[:3])} are not its treebank's"
