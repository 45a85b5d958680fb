"""English, with Penn Treebank tags."""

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
    tags=TAGS,
    heads=HEADS,
    published_heads=PUBLISHED_HEADS,
    relations=relations.RULES,
    projection=projection.RULES,
    normal_word=normal_word,
    native_tag=native_tag,
    phrase_candidates=candidates.phrase_candidates,
    profile=profiles.profile,
    published_gender=profiles.published_gender,
    alias_keys=profiles.alias_keys,
    demonstratives=DEMONSTRATIVES,
    quotes=QUOTES,
    non_referential_words=("it", "you", "we"),
    non_referential_features=non_referential.features,
    repaired=repairs.repaired,
    name_of=rewriting.name_of,
    substitute=rewriting.substitute,
)
