"""Writing brat's standoff: a document's text as it was, and its chains by offsets into that."""

import re
from collections.abc import Iterator
from itertools import count, pairwise

from featcoref.core.coreference import Example
from featcoref.formats import spacing
from featcoref.formats.chains import distinct

# What lets an annotator add mentions, nest them and link them.
CONFIGURATION = """[entities]
Mention
[relations]
Coreference\tArg1:Mention, Arg2:Mention
<OVERLAP>\tArg1:Mention, Arg2:Mention, <OVL-TYPE>:<ANY>
[events]
[attributes]
"""
_FRAGMENT = re.compile(r"\S+(?: +\S+)*")  # brat's spans cannot hold a line end or a tab


def files(example: Example) -> dict[str, str]:
    """The ``.txt`` and the ``.ann``, by suffix."""
    spelt = spacing.spelt(example)
    return {".txt": spelt.text, ".ann": "".join(line + "\n" for line in _lines(example, spelt))}


def _lines(example: Example, spelt: spacing.Spelt) -> Iterator[str]:
    (text, offsets), spans, links = spelt, count(1), count(1)
    for cluster in distinct(example):
        names = []
        for mention in cluster:
            extents = ((offsets[a][0], offsets[b - 1][1]) for a, b in mention.spans if a < b)
            if found := [one for extent in extents for one in _FRAGMENT.finditer(text, *extent)]:
                names.append(f"T{next(spans)}")
                where = ";".join(f"{one.start()} {one.end()}" for one in found)
                yield f"{names[-1]}\tMention {where}\t{' '.join(one[0] for one in found)}"
        for antecedent, anaphor in pairwise(names):
            yield f"R{next(links)}\tCoreference Arg1:{anaphor} Arg2:{antecedent}"
