"""What a format cannot hold. A document that would lose something is refused, unless allowed."""

import re
from collections.abc import Collection, Iterable, Iterator

from featcoref.core.coreference import Example
from featcoref.core.document import Span
from featcoref.core.errors import FeatcorefError, unknown
from featcoref.formats.chains import distinct, plain_spans

KINDS = ("gaps", "zeros", "crossing", "judged", "key", "spaces", "repeats")


def check(example: Example, format: str, allowed: Collection[str]) -> None:
    """Refuse to write a document with a loss of any other kind than those ``allowed``."""
    for kind in sorted(set(allowed) - set(KINDS)):
        raise unknown("kind of loss", kind, KINDS)
    if found := [loss for loss in _losses(example, format) if loss[0] not in allowed]:
        problem = "; ".join(f"{what} ({remedy})" for _, what, remedy in found)
        fix = " ".join(f"--lose {kind}" for kind, _, _ in found)
        place = f"{example.place} cannot be written as {format}"
        raise FeatcorefError(f"{place}: {problem}. To accept that, add {fix}")


def _losses(example: Example, format: str) -> Iterator[tuple[str, str, str]]:
    """What a format would lose of a document: each loss's kind, its effect, and the remedy."""
    source = example.source
    is_own = bool(source and source.format == format)
    if is_own and example.is_as_read:
        return
    clusters = distinct(example)
    mentions = [mention for cluster in clusters for mention in cluster]
    if format != "conllu":
        if format != "brat" and (count := sum(bool(mention.gaps) for mention in mentions)):
            yield "gaps", f"{count} discontinuous mentions would be filled", ".conllu keeps them"
        if count := sum(mention.start == mention.end for mention in mentions):
            yield "zeros", f"{count} zero mentions would be dropped", ".conllu keeps them"
    # In CoNLL-U, a bracket that closes on a word before another opens there is unambiguous.
    by_ends = ([(m.start, m.end - 1) for m in cluster if not m.gaps] for cluster in clusters)
    bracketed = {"conll": plain_spans(example), "conllu": by_ends}.get(format, ())
    if any(map(_cross, bracketed)):
        yield "crossing", "crossing mentions of one entity would nest", ".jsonlines keeps them"
    if format != "jsonlines" and example.judged is not None:
        yield "judged", "partial annotation would read back as complete", ".jsonlines marks it"
    if format != "jsonlines" and source and source.gold and example.clusters is source.clusters:
        yield "key", "its predictions would be written and not its key", "--gold writes the key"
    if source and source.unread and not (is_own or source.is_predicted) and example.is_as_read:
        what = f"the other chains in {source.unread.notation} would be dropped"
        yield "key", what, "PATH,layer=NAME chooses the chains"
    if format == "conll" and not is_own and re.search(r"\s", "".join(example.document.words)):
        yield "spaces", "spaces inside words would become _", "other formats keep them"


def _cross(spans: Iterable[Span]) -> bool:
    open_ends: list[int] = []
    for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
        while open_ends and open_ends[-1] <= start:
            open_ends.pop()
        if open_ends and open_ends[-1] < end:
            return True
        open_ends.append(end)
    return False
