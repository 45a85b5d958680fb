"""What the text around a quotation says of who speaks it, and to whom."""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise, starmap

from featcoref.core.coreference import Cluster, Mention
from featcoref.core.document import Span
from featcoref.entities.facts import Facts, Reading
from featcoref.entities.names import ORGANIZATION, PERSON
from featcoref.entities.weights import Features

_NEAR = 120  # tokens on each side of a quotation, among which its speaker is sought
_TAG = 25  # tokens of narration, up to which two quotations are of one exchange


class Cues:
    """The features of ``groups`` of mentions, as parties to each of a text's quotations."""

    def __init__(self, reading: Reading, groups: Sequence[Cluster]) -> None:
        self.reading, self.text, self.groups = reading, reading.text, groups
        self.spans, self._around = reading.quotations.outer, reading.quotations.around
        self._placed = sorted((m, number) for number, group in enumerate(groups) for m in group)
        self._starts = [mention.start for mention, _ in self._placed]
        self._turns = list(starmap(self._turn, pairwise(self.spans)))
        self._of_group: dict[int, Features] = {}

    def _ends(self, start: int, end: int) -> int:
        """The sentences that end in some narration, by signs: splitters disagree beside quotes."""
        return sum(word in (".", "!", "?") for word in self.text.words[max(start, 0) : end])

    def _turn(self, first: Span, second: Span) -> str:
        """Whether a quotation goes on with the turn before it, or answers it."""
        gap, paragraphs = second[0] - first[1], self.text.document.paragraph_starts
        if len(paragraphs) > 1:
            if bisect_right(paragraphs, first[1] - 1) == bisect_right(paragraphs, second[0]):
                return "going on"
            return "answering" if gap < _TAG else "after narration" if gap < 3 * _TAG else "apart"
        if not 0 < gap < 3 * _TAG:
            return "apart" if gap else "answering"
        if not (ends := self._ends(first[1], second[0])):
            return "going on"
        return "after a tag" if ends == 1 and gap < _TAG else "after narration"

    def _role(self, facts: Facts) -> str:
        """Whether a mention in the narration says something, does something, or neither."""
        lower, tags, mention = self.text.lower, self.text.tags, facts.mention
        classes, verbs = self.reading.language.tags, self.reading.language.entity_words.speech_verbs
        if facts.is_possessive or (facts.is_pronoun and facts.case != "subject"):
            return "possessive" if facts.is_possessive else "object"
        end = facts.phrase.end if facts.phrase else mention.end
        ahead = (range(at, min(at + 3, len(tags))) for at in (end, mention.end))
        skipped = {",", *classes.adverb}
        verbs_ahead = [next((t for t in run if tags[t] not in skipped), end - 1) for run in ahead]
        before = mention.start - 1
        is_inverted = before > 0 and self._around(before - 1) and not self._around(before)
        if any(lower[t] in verbs for t in verbs_ahead) or (lower[before] in verbs and is_inverted):
            return "says"
        if any(tags[t] in (*classes.verb, "MD") for t in verbs_ahead) or is_inverted:
            return "acts"
        return "is told" if lower[before] in verbs or lower[before - 1] in verbs else "other"

    def _in_narration(self, facts: Facts, number: int) -> Iterator[str]:
        (start, end), mention, words = self.spans[number], facts.mention, self.text.words
        is_after, role = mention.start >= end, self._role(facts)
        gap = (end, mention.start) if is_after else (mention.end, start)
        side, crossed = "after" if is_after else "before", bisect_left(self.spans, (mention.start,))
        if crossed != number + is_after:
            yield f"{role}, {side}, beyond a quotation"
            return
        ends = self._ends(*gap)
        yield f"{role}, {side}, {min(ends, 3)} sentences"
        if role not in ("says", "acts") or ends > 1 - is_after:
            return
        if is_after and gap[1] - gap[0] < 3:
            is_tag = words[end : end + 1] != [words[end].title()] or words[end - 2] == ","
            yield f"{role}, just after, {'in its sentence' if is_tag else words[end - 2] == '.'}"
        elif not is_after:
            is_tag = number > 0 and mention.start - self.spans[number - 1][1] < 3
            yield f"{role}, just before{', of the last one' * is_tag}, {words[start - 1] in ',:'}"

    def _in_quotation(self, facts: Facts, number: int) -> Iterator[str]:
        mention, words = facts.mention, self.text.words
        step = bisect_right(self.spans, (mention.start, math.inf)) - 1 - number
        around = "".join(
            words[mention.start - 1 : mention.start] + words[mention.end : mention.end + 1]
        )
        if abs(step) < 2 and facts.form not in ("I", "you"):
            is_vocative = not facts.is_pronoun and not any(map(str.isalnum, around))
            turn = self._turns[number + min(step, 0)] if step else ""
            if is_vocative or turn in ("", "answering", "going on"):
                yield f"{'addressed' if is_vocative else 'spoken of'} in quotation {step:+}, {turn}"

    def of_group(self, group: int) -> Features:
        """What makes an entity likely to speak at all."""
        if group not in self._of_group:
            members = [self.reading.facts[mention] for mention in self.groups[group][:20]]
            found = {f"has {one.form}": 1.0 for one in members}
            for kind in (PERSON, ORGANIZATION):
                found[kind] = sum(one.types.get(kind, 0) for one in members) / len(members)
            self._of_group[group] = found | {"size": math.log(len(members))}
        return self._of_group[group]

    def near(self, number: int) -> dict[int, Features]:
        """The features of each entity near a quotation that do not depend on other speakers."""
        found, (start, end) = defaultdict[int, Features](dict), self.spans[number]
        first, last = (bisect_left(self._starts, at) for at in (start - _NEAR, end + _NEAR))
        for mention, group in self._placed[first:last]:
            facts, own = self.reading.facts[mention], self.of_group(group)
            if own[PERSON] + own[ORGANIZATION] < 0.1 and facts.types:
                continue
            if self._around(mention.start):
                found[group] |= dict.fromkeys(self._in_quotation(facts, number), 1.0)
            elif mention.end <= start or mention.start >= end:
                own, gap = found[group], max(mention.start - end, start - mention.end)
                own |= dict.fromkeys(self._in_narration(facts, number), 1.0)
                own["nearness"] = max(own.get("nearness", 0), math.log(2 * _NEAR / (gap + 2)))
                own["in the narration"] = min(own.get("in the narration", 0) + 0.2, 1)
        return found

    def nobody(self, number: int) -> Features:
        """The features of being no speech at all: a term, or a title."""
        words, (start, end), parties = self.text.words, self.spans[number], self.reading.parties
        return {
            "nobody": 1,
            "nobody: length": math.log(min(end - start, 20)),
            "nobody: ends in a word": words[max(end - 2, 0)][-1:].isalnum(),
            "nobody: has I or you": any(Mention(t, t + 1) in parties for t in range(start, end)),
            "nobody: follows a word": start > 0 and words[start - 1][-1:].isalnum(),
            "nobody: has a capital": "".join(words[start + 1 : start + 2])[:1].isupper(),
        }

    def neighbours(self, number: int, way: int) -> Iterator[tuple[str, int]]:
        """The quotations of this turn and the next two in one direction, with how each stands."""
        turns = list[str]()
        for other in range(number + way, min(max(number + 7 * way, -1), len(self.spans)), way):
            if (turn := self._turns[min(other, other - way)]) != "going on":
                turns.append(turn)
            if len(turns) > 2:
                return
            how = ", ".join(turns) if len(turns) < 2 else "apart" in turns
            yield f"{way * len(turns):+} turns, {how}" if turns else f"{way:+} in its turn", other

    def nearest(self, group: int, number: int) -> Mention:
        """One of a group's mentions near a quotation, and outside any if it can be."""
        mentions, (start, end) = self.groups[group], self.spans[number]
        place = bisect_left(mentions, start, key=lambda mention: mention.start)

        def distance(mention: Mention) -> tuple[bool, int]:
            return bool(self._around(mention.start)), max(mention.start - end, start - mention.end)

        return min(mentions[max(place - 20, 0) : place + 20], key=distance)
