"""Rewriting, with the chains given as ``[1 her]`` and the tags from the bundled parser."""
# ruff: noqa: E501

import re
from collections import defaultdict
from itertools import pairwise

import pytest
from builders import result_of

from featcoref import FeatcorefError, Link, Mention, Resolution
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
    "[1 Six men] came, and we fed [1 them].": "Six men came, and we fed the six men.",
    "[1 The boys] left, didn't [1 they]? We saw [1 them] all.": "The boys left, didn't they? We saw them all.",
    "[1 The U.S.] is big. We love [1 it].": "The U.S. is big. We love the U.S.",
    "[2 [1 Nora] and [1 her] husband] came. [2 They] sat.": "Nora and Nora's husband came. Nora and Nora's husband sat.",
    "[1 Bram] called. [2 [1 His] sister] came, and I met [2 her].": "Bram called. Bram's sister came, and I met Bram's sister.",
    "[1 His sister] came, and I met [1 her].": "His sister came, and I met her.",
    "[1 Bram's] sister came. [1 He] waved.": "Bram's sister came. Bram waved.",
    '"[1 Elizabeth I] reigned," he said. We read of [1 her].': '"Elizabeth I reigned," he said. We read of Elizabeth I.',
    '"[1 My sister] is here," he said. We met [1 her].': '"My sister is here," he said. We met her.',
    "[1 The senator, Ilse Maron,] won. [1 She] spoke.": "The senator, Ilse Maron, won. Ilse Maron spoke.",
    "[1 Trade Secretary Ilse Maron] won. [1 She] spoke.": "Trade Secretary Ilse Maron won. Ilse Maron spoke.",
    "[1 Mrs. Pell] came, and we helped [1 her] pack. We helped [1 her] son.": "Mrs. Pell came, and we helped her pack. We helped Mrs. Pell's son.",
    "[1 Odile[3] and Bram] sang.[4] [1 They] bowed.": "Odile[3] and Bram sang.[4] Odile and Bram bowed.",
}  # fmt: skip


def resolved(shipped, marked, confidences=None, min_confidence=0):
    """Each mention links to the one before it in its chain, surely unless its words are given."""
    text, opened, chains = "", [], defaultdict(list)
    for piece in re.split(r"(\[\d |(?<!\[\d)\])", marked):
        if re.fullmatch(r"\[\d ", piece):
            opened.append((piece, len(text)))
        elif piece == "]":
            entity, start = opened.pop()
            chains[entity].append((start, len(text)))
        else:
            text += piece
    (document,) = shipped.annotator.read([raw := RawText("d", text)])
    starts, ends = zip(*document.offsets, strict=True)
    clusters = in_text_order(
        [Mention(starts.index(s), ends.index(e) + 1) for s, e in c] for c in chains.values()
    )
    whole = Resolution.from_links(
        Link(later, earlier, (confidences or {}).get(later.text(document), 1))
        for chain in clusters
        for earlier, later in pairwise(chain)
    )
    return result_of(raw, document, whole.surer_than(min_confidence, False))


@pytest.mark.parametrize(("marked", "expected"), CASES.items(), ids=range(len(CASES)))
def test_rewriting(marked, expected, shipped):
    assert resolved(shipped, marked).rewrite() == expected


def test_an_edit_is_only_as_sure_as_the_way_back_to_its_name(shipped):
    marked = "[1 Odile] sang. [1 The baker] bowed, and [1 she] left."
    result = resolved(shipped, marked, {"The baker": 0.5, "she": 0.99})
    (edit,) = result.rewriting(min_confidence=0).edits
    assert (edit.text, edit.confidence) == ("Odile", pytest.approx(0.5))
    assert (result.edits, [phrase.text for phrase in result.unresolved]) == ([], ["she"])


def test_a_sure_edit_stays_so_however_far_its_name_is(shipped):
    result = resolved(shipped, "[1 Odile] sang." + " [1 She] bowed." * 30, {"She": 0.9})
    assert [edit.confidence for edit in result.edits] == pytest.approx([0.9] * 30)


def test_sparing_names_an_entity_once_in_each_sentence_or_chunk(shipped):
    result = resolved(shipped, "[1 Bram] lost [1 his] key. [1 He] rang [1 his] son. [1 He] waited.")
    spared = result.rewriting(sparing=True)
    assert spared.text == "Bram lost his key. Bram rang his son. Bram waited."
    assert spared.unresolved == []
    chunks = [(0, 35), (19, len(result.text))]
    assert result.rewriting(chunks=chunks[:1]).edits == []
    assert (
        result.rewriting(chunks=chunks).text == "Bram lost his key. Bram rang his son. He waited."
    )
    with pytest.raises(FeatcorefError, match="start, end"):
        result.rewriting(chunks=["Bram lost his key."])


def test_quotations_can_be_left_alone(shipped):
    result = resolved(shipped, '[1 Bram] left. "I miss [1 him]," Odile said of [1 him].')
    assert result.rewrite().count("Bram") == 3
    assert result.rewriting(keep_quotations=True).text.endswith('him," Odile said of Bram.')


def test_unresolved_pronouns_are_listed_and_reflexives_with_names_are_not(shipped):
    result = resolved(shipped, "[1 Bram] hurt [1 himself]. They say [2 she] saw [2 her] chance.")
    assert [phrase.text for phrase in result.unresolved] == ["They", "she", "her"]
