"""Chinese, with the Penn Chinese Treebank's tags."""

import re
from functools import partial

from featcoref.core.rules import Rules
from featcoref.languages.language import Language, PhraseRules
from featcoref.languages.zh import candidates, profiles, projection, relations, rewriting, treebank
from featcoref.languages.zh.candidates import CANDIDATES
from featcoref.languages.zh.treebank import HEADS
from featcoref.languages.zh.words import WORD_LISTS

VERSIONS = {"word_lists": WORD_LISTS, "heads": HEADS, "candidates": CANDIDATES}
_WORKED_EXAMPLE = (
    "(IP (NP (NR 林晓梅)) (VP (VV 介绍) (AS 了) (NP (PN 自己))) (PU 。))",
    "(IP (NP (PN 她)) (VP (NP (NT 去年)) (VP (VV 修好) (AS 了) (NP (DNP (NP (DP (DT 这) (CLP "
    "(M 个))) (NP (NN 镇))) (DEG 的)) (QP (CD 两) (CLP (M 座))) (NP (NN 钟))))) (PU 。))",
    "(IP (IP (PU “) (NP (NN 钟)) (VP (VV 喜欢) (NP (PN 我))) (PU ，) (PU ”))"
    " (NP (NR 晓梅)) (VP (VV 说)) (PU 。))",
)


def language(rules: Rules) -> Language:
    """Chinese under some versions of its rules."""
    lists = WORD_LISTS[rules.word_lists]
    return Language(
        code="zh",
        rules=rules,
        letter=re.compile("[\u3400-\u9fff]"),
        has_spaces=False,
        parser="spacy:zh_core_web_sm",
        independent_parser="spacy:zh_core_web_sm",
        encoder="FacebookAI/xlm-roberta-base",
        sample="sample-zh",
        universal_tags=treebank.UNIVERSAL_TAGS,
        tags=treebank.TAGS,
        phrase_rules=PhraseRules(
            heads=HEADS[rules.heads],
            published_heads=treebank.PUBLISHED_HEADS,
            relations=relations.RULES,
            candidates=partial(candidates.phrase_candidates, CANDIDATES[rules.candidates]),
            entities_are_candidates=False,
            worked_example=_WORKED_EXAMPLE,
        ),
        projection=projection.RULES,
        native_tag=treebank.native_tag,
        profile=partial(profiles.profile, lists),
        published_gender=partial(profiles.published_gender, lists),
        alias_keys=partial(profiles.alias_keys, lists),
        pronouns=lists.pronouns,
        demonstratives=lists.demonstratives,
        quotes=treebank.QUOTES,
        name_of=partial(rewriting.name_of, lists),
        substitute=partial(rewriting.substitute, lists),
    )
