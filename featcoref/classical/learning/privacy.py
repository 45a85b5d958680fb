"""Which values a model may keep as text, so that sharing it does not share its corpus."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import filterfalse

from featcoref.classical.features.registry import Atom
from featcoref.languages.language import Language, Text

FEWEST_TEXTS = 5
_NAMED = 0.02  # the share of its uses in names, above which a word is one
_PLAIN = re.compile(r"true|false|none|\d\d?")  # values, and not words of a text
_WORD = re.compile(r"[^\W_]+")


def _words(text: str) -> list[str]:
    return _WORD.findall(text.lower())


class CommonWords:
    """A corpus's labels, and the words of several of its texts that are no names or numbers."""

    def __init__(self, texts: Iterable[Text], language: Language) -> None:
        uses, named, labels = Counter[str](), Counter[str](), set[str]()
        found_in, speakers = defaultdict[str, set[str]](set), set[str]()
        capitals = lower = 0
        name_tags = language.tags.proper | language.tags.numeral
        for text in texts:
            document, arcs, trees = text.document, text.document.dependencies, text.document.trees
            tokens = zip(text.words, document.lemmas or text.words, text.tags, strict=True)
            for (form, lemma, tag), count in Counter(tokens).items():
                capitals, lower = capitals + count * form.istitle(), lower + count * form.islower()
                for word in {*_words(form), *_words(lemma)}:
                    uses[word] += count
                    named[word] += count * (tag in name_tags or "@" in form or "/" in form)
                    found_in[word].add(document.name)
            labels.update(entity.label for entity in document.entities or ())
            speakers.update(document.speakers or ())
            labels.update(text.tags, document.tags or (), document.feats or ())
            labels.update(arcs.relations if arcs else (), trees.labels if trees else ())
        common = {
            word
            for word, names in found_in.items()
            if len(names) >= FEWEST_TEXTS and named[word] <= _NAMED * uses[word] and word.isalpha()
        }
        if capitals < lower / 100:  # so no tagger could tell its names
            common = set(filter(language.knows, common))
        common -= {word for word in _words(" ".join(speakers)) if len(word) > 1}
        self._common = common | set(_words(" ".join(labels))) | set(language.pronouns)
        self._others = " ".join((uses.keys() | _words(" ".join(speakers))) - self._common)

    def allow(self, atom: Atom, value: str) -> bool:
        """Whether a value holds only common words and labels. A plugin may add words of its own."""
        rest = [word for word in _words(value) if word not in self._common]
        if atom.plugin:
            unusual = filterfalse(_PLAIN.fullmatch, rest)
            rest = [word for word in unusual if word[: max(len(word) - 1, 3)] in self._others]
        return not rest
