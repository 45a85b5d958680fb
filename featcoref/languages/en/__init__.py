"""English, with Penn Treebank tags."""

import re
from functools import partial

from featcoref.core.rules import Rules
from featcoref.languages.en import (
    candidates,
    guards,
    non_referential,
    profiles,
    projection,
    relations,
    repairs,
    rewriting,
    segmenting,
    treebank,
)
from featcoref.languages.en.candidates import CANDIDATES
from featcoref.languages.en.entity_words import entity_words
from featcoref.languages.en.treebank import HEADS
from featcoref.languages.en.words import WORD_LISTS, WordLists
from featcoref.languages.language import Language, PhraseRules, word_set

VERSIONS = {"word_lists": WORD_LISTS, "heads": HEADS, "candidates": CANDIDATES}
_COMMONEST = word_set(
    "the of and to is that it its for with she you they this are be have had not were from at "
    "by his him them their we our your but which who what there would been said"
)
_WORKED_EXAMPLE = (
    "(S (NP (NNP Odile) (NNP Varenne)) (VP (MD will) "
    "(VP (VB introduce) (NP (PRP herself)))) (. .))",
    "(S (NP (PRP She)) (VP (VBD mended) (NP (NP (DT the) (CD two) (JJ old) (NNS clocks))"
    " (PP (IN of) (NP (DT this) (NN town)))) (NP (JJ last) (NN year))) (. .))",
    "(S (S (`` “) (NP (DT The) (NNS clocks)) (VP (VBP like) (NP (PRP me))) (, ,) ('' ”))"
    " (NP (NNP Varenne)) (VP (VBZ says)) (. .))",
)


_ENDINGS = ("", "s", "es", "d", "ed", "ing", "ly", "er")


def _knows(lists: WordLists, word: str) -> bool:
    """Whether a word in lower case is a common one, a noun, or made from a noun."""
    stems = (word.removesuffix(ending) for ending in _ENDINGS)
    is_noun = any(len(stem) > 2 and lists.lexicon.noun_class(stem) for stem in stems)
    return is_noun or word in _COMMONEST or word in lists.pronouns


def language(rules: Rules) -> Language:
    """English under some versions of its rules."""
    lists = WORD_LISTS[rules.word_lists]
    return Language(
        code="en",
        rules=rules,
        letter=re.compile("[A-Za-z]"),
        has_spaces=True,
        typography=str.maketrans("‘’“”„‟", "''" + 4 * '"'),
        parser="bundled",
        independent_parser="spacy:en_core_web_sm",
        encoder="FacebookAI/roberta-base",
        sample="sample",
        commonest=_COMMONEST,
        knows=partial(_knows, lists),
        universal_tags=treebank.UNIVERSAL_TAGS,
        tags=treebank.TAGS,
        phrase_rules=PhraseRules(
            heads=HEADS[rules.heads],
            published_heads=treebank.PUBLISHED_HEADS,
            relations=relations.rules(lists),
            candidates=partial(candidates.phrase_candidates, CANDIDATES[rules.candidates]),
            entities_are_candidates=True,
            worked_example=_WORKED_EXAMPLE,
        ),
        projection=projection.RULES,
        normal_word=treebank.normal_word,
        native_tag=partial(treebank.native_tag, lists),
        segment=segmenting.sentences,
        profile=partial(profiles.profile, lists),
        published_gender=partial(profiles.published_gender, lists),
        alias_keys=partial(profiles.alias_keys, lists),
        pronouns=lists.pronouns,
        demonstratives=lists.demonstratives,
        titles=lists.titles,
        entity_words=entity_words(lists),
        quotes=treebank.QUOTES,
        non_referential=dict.fromkeys(
            ("it", "you", "we"), partial(non_referential.features, lists)
        ),
        repaired=partial(repairs.repaired, lists),
        guards=partial(guards.guards, lists),
        name_of=rewriting.name_of,
        substitute=partial(rewriting.substitute, lists),
    )
