from builders import ODILE, parsed
from nltk.tgrep import tgrep_compile

import featcoref
from featcoref import Mention
from featcoref.syntax.nltk_trees import drawing
from featcoref.syntax.trees import to_brackets


def test_a_tgrep_pattern_sees_a_mentions_place():
    document, is_subject = parsed("(UH Yes)", ODILE), tgrep_compile("NP > S $.. VP")
    odile, herself = (featcoref.tree_node(document, Mention(*span)) for span in ((1, 3), (5, 6)))
    assert (odile.leaves(), herself.label()) == (["Odile", "Varenne"], "NP")
    assert is_subject(odile)
    assert not is_subject(herself)


def test_each_sentences_tree_is_the_documents(sample_dev):
    document = sample_dev[0].document
    sentences = to_brackets(document.trees, document.words)
    for start, brackets in zip(document.sentence_starts, sentences, strict=True):
        root = featcoref.tree_node(document, Mention(start, start + 1)).root()
        assert " ".join(str(root).split()) == brackets


def test_a_drawing_has_the_papers_path():
    picture = drawing(parsed(ODILE), Mention(0, 2), Mention(4, 5))
    assert "[NP] antecedent" in picture
    assert "[NP] anaphor" in picture
    assert picture.endswith("Path: NP↑VP↑VP↑S↓NP")
