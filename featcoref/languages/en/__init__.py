"""English, with Penn Treebank tags."""

import re

from featcoref.languages.en import (
    candidates,
    non_referential,
    profiles,
    projection,
    relations,
    repairs,
    rewriting,
)
from featcoref.languages.en.treebank import (
    HEADS,
    PUBLISHED_HEADS,
    QUOTES,
    TAGS,
    native_tag,
    normal_word,
)
from featcoref.languages.en.words import DEMONSTRATIVES
from featcoref.languages.language import Language

LANGUAGE = Language(
    code="en",
    letter=re.compile("[A-Za-z]"),
    has_spaces=True,
    typography=str.maketrans("‘’“”„‟", "''" + 4 * '"'),
    parser="bundled",
    independent_parser="spacy:en_core_web_sm",
    encoder="FacebookAI/roberta-base",
    sample="sample",
    worked_example=(
        "(S (NP (NNP Odile) (NNP Varenne)) (VP (MD will) "
        "(VP (VB introduce) (NP (PRP herself)))) (. .))",
        "(S (NP (PRP She)) (VP (VBD mended) (NP (NP (DT the) (CD two) (JJ old) (NNS clocks))"
        " (PP (IN of) (NP (DT this) (NN town)))) (NP (JJ last) (NN year))) (. .))",
        "(S (S (`` “) (NP (DT The) (NNS clocks)) (VP (VBP like) (NP (PRP me))) (, ,) ('' ”))"
        " (NP (NNP Varenne)) (VP (VBZ says)) (. .))",
    ),
    tags=TAGS,
    heads=HEADS,
    published_heads=PUBLISHED_HEADS,
    relations=relations.RULES,
    projection=projection.RULES,
    normal_word=normal_word,
    native_tag=native_tag,
    phrase_candidates=candidates.phrase_candidates,
    entities_are_candidates=True,
    profile=profiles.profile,
    published_gender=profiles.published_gender,
    alias_keys=profiles.alias_keys,
    demonstratives=DEMONSTRATIVES,
    quotes=QUOTES,
    non_referential=dict.fromkeys(("it", "you", "we"), non_referential.features),
    repaired=repairs.repaired,
    name_of=rewriting.name_of,
    substitute=rewriting.substitute,
)
