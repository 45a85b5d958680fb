"""Errors as the edges of spanning trees (Martschat and Strube 2014)."""

from collections.abc import Iterator
from itertools import pairwise

from featcoref.core.coreference import Clustering, Mention, text_order


def missing_links(reference: Clustering, other: Clustering) -> Iterator[tuple[Mention, Mention]]:
    """The (antecedent, anaphor) links that ``other`` lacks to join up each chain of ``reference``.

    With the key as reference these are the recall errors; with the response, the precision errors.
    There are as many as MUC counts. Of the trees with that many, the shortest links are chosen.
    """
    import networkx

    chain_of = {mention: number for number, chain in enumerate(other) for mention in chain}
    for chain in reference:
        mentions, graph, latest = sorted(chain, key=text_order), networkx.Graph(), dict[int, int]()
        for (i, before), (j, after) in pairwise(enumerate(mentions)):
            graph.add_edge(i, j, weight=1 + after.start - before.start)
        for index, mention in enumerate(mentions):
            if (number := chain_of.get(mention)) is not None:
                if number in latest:
                    graph.add_edge(latest[number], index, weight=0)
                latest[number] = index
        for i, j, edge in networkx.minimum_spanning_edges(graph):
            if edge["weight"]:
                yield mentions[min(i, j)], mentions[max(i, j)]
