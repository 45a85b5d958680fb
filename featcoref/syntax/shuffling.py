"""A control for what trees add: each sentence gets the tree of another that is as long."""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from featcoref.core.document import Document
from featcoref.syntax.trees import TreeBuilder, to_brackets


def with_shuffled_trees(documents: Sequence[Document], seed: int) -> list[Document]:
    """Exchange trees between sentences of one length. A lone one gets a flat tree."""
    of_length = defaultdict[int, list[tuple[tuple[int, int], str]]](list)
    for number, document in enumerate(documents):
        trees = to_brackets(document.trees, document.words) if document.trees else []
        for (start, end), tree in zip(document.sentences(), trees, strict=False):
            of_length[end - start].append(((number, start), tree))
    chance, borrowed = random.Random(seed), {}
    for sentences in (sentences for sentences in of_length.values() if len(sentences) > 1):
        chance.shuffle(sentences)
        for (place, _), (_, tree) in zip(sentences, [*sentences[1:], sentences[0]], strict=True):
            borrowed[place] = tree
    shuffled = []
    for number, document in enumerate(documents):
        builder = TreeBuilder()
        for start, end in document.sentences():
            if tree := borrowed.get((number, start), ""):
                builder.add_brackets(tree, end - start)
            else:
                builder.add_flat(["XX"] * (end - start))
        shuffled.append(replace(document, trees=builder.build()))
    return shuffled
