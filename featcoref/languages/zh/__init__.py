"""Chinese, with the Penn Chinese Treebank's tags."""

import re

from featcoref.languages.language import Language
from featcoref.languages.zh import candidates, profiles, projection, relations, rewriting
from featcoref.languages.zh.treebank import HEADS, PUBLISHED_HEADS, QUOTES, TAGS, native_tag
from featcoref.languages.zh.words import DEMONSTRATIVES

LANGUAGE = Language(
    code="zh",
    letter=re.compile("[\u3400-\u9fff]"),
    has_spaces=False,
    parser="spacy:zh_core_web_sm",
    independent_parser="spacy:zh_core_web_sm",
    encoder="FacebookAI/xlm-roberta-base",
    sample="sample-zh",
    worked_example=(
        "(IP (NP (NR 林晓梅)) (VP (VV 介绍) (AS 了) (NP (PN 自己))) (PU 。))",
        "(IP (NP (PN 她)) (VP (NP (NT 去年)) (VP (VV 修好) (AS 了) (NP (DNP (NP (DP (DT 这) (CLP "
        "(M 个))) (NP (NN 镇))) (DEG 的)) (QP (CD 两) (CLP (M 座))) (NP (NN 钟))))) (PU 。))",
        "(IP (IP (PU “) (NP (NN 钟)) (VP (VV 喜欢) (NP (PN 我))) (PU ，) (PU ”))"
        " (NP (NR 晓梅)) (VP (VV 说)) (PU 。))",
    ),
    tags=TAGS,
    heads=HEADS,
    published_heads=PUBLISHED_HEADS,
    relations=relations.RULES,
    projection=projection.RULES,
    native_tag=native_tag,
    phrase_candidates=candidates.phrase_candidates,
    entities_are_candidates=False,
    profile=profiles.profile,
    published_gender=profiles.published_gender,
    alias_keys=profiles.alias_keys,
    demonstratives=DEMONSTRATIVES,
    quotes=QUOTES,
    name_of=rewriting.name_of,
    substitute=rewriting.substitute,
)
