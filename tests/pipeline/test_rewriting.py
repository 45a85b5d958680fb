"""Rewriting, with the chains given as ``[1 her]`` and the tags from the bundled parser."""
# ruff: noqa: E501

import re
from collections import defaultdict

import pytest
from builders import ENGLISH

from featcoref import Mention, Resolution, Result
from featcoref.core.coreference import in_text_order
from featcoref.core.raw_text import RawText

CASES = {
    "[1 Odile] lost [1 her] key there. Bram phoned [1 her].": "Odile lost Odile's key there. Bram phoned Odile.",
    "[1 [2 Odile] and [3 Bram]] sang. [1 They] bowed. [1 [2 Odile] and [3 Bram]] left, and [3 Bram] drove.": "Odile and Bram sang. Odile and Bram bowed. Odile and Bram left, and Bram drove.",
    "[1 Bram] bakes. [2 [1 His] oldest oven] is broken. [2 The oven] is cold.": "Bram bakes. Bram's oldest oven is broken. The oven is cold.",
    "Before [1 she] spoke, [1 Odile] paused.": "Before Odile spoke, Odile paused.",
    "[1 She] knocked. [1 Her] hands shook.": "She knocked. Her hands shook.",
    "[1 Odile Varenne (b. 1961, Lyon)] makes clocks. [1 She] teaches too.": "Odile Varenne (b. 1961, Lyon) makes clocks. Odile Varenne teaches too.",
    "[1 The engine] stalled. [2 We] fixed [1 it]. [1 It]'s fine, and restarts [1 itself].": "The engine stalled. We fixed the engine. The engine's fine, and restarts itself.",
    "[1 Bram] said, [1 I] know. [1 You] should rest, [1 Bram].": "Bram said, I know. You should rest, Bram.",
    "[1 The twins] came. [1 They]’re late, and [1 their] kite tore.": "The twins came. The twins are late, and the twins’ kite tore.",
    "[1 A ladder, which\nBram owns,] fell. [1 It]'ll break.": "A ladder, which\nBram owns, fell. The ladder will break.",
    "[1 The baker] is [1 Odile's] name, and [1 she] likes it.": "The baker is Odile's name, and Odile likes it.",
    "[1 The team] said [1 they] are tired.": "The team said they are tired.",
    "[1 The Bank of France] raised [1 its] rates.": "The Bank of France raised the Bank of France's rates.",
    "[1 Mary] is ill. [1 She]'d better go, and [1 she]'d agree.": "Mary is ill. Mary had better go, and Mary would agree.",
    "[1 Russian troops] came, and we saw [1 them].": "Russian troops came, and we saw Russian troops.",
    "[1 No student] lost [1 his] key.": "No student lost his key.",
    "[1 Another man] came. [1 He] sat.": "Another man came. The man sat.",
    "[1 The boys] left, didn't [1 they]? We saw [1 them] all.": "The boys left, didn't they? We saw them all.",
    "[1 The U.S.] is big. We love [1 it].": "The U.S. is big. We love the U.S.",
}  # fmt: skip


@pytest.mark.parametrize(("marked", "expected"), CASES.items(), ids=range(len(CASES)))
def test_rewriting(marked, expected, shipped):
    text, opened, chains = "", [], defaultdict(list)
    for piece in re.split(r"(\[\d |\])", marked):
        if piece.startswith("["):
            opened.append((piece, len(text)))
        elif piece == "]":
            entity, start = opened.pop()
            chains[entity].append((start, len(text)))
        else:
            text += piece
    (document,) = shipped.annotator.read([raw := RawText("d", text)])
    starts, ends = zip(*document.offsets, strict=True)
    clusters = (
        [Mention(starts.index(s), ends.index(e) + 1) for s, e in c] for c in chains.values()
    )
    result = Result(raw, document, Resolution(in_text_order(clusters), ()), None, ENGLISH)
    assert result.rewrite() == expected
