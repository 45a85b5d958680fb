"""What the features see in a pair of mentions, or in a lone one, in plain words."""

from collections.abc import Sequence

from featcoref.classical.features import roles, speaker
from featcoref.classical.features.registry import cached
from featcoref.classical.features.roles import Role
from featcoref.classical.mentions.candidates import Mentions
from featcoref.languages import wording
from featcoref.languages.wording import MentionFacts


@cached
def _roles(m: Mentions) -> list[str]:
    return [Role(role).name.lower() for role in roles.role(m).values.tolist()]


def _facts(m: Mentions, index: int) -> MentionFacts:
    is_expletive = m.tokens.dependencies.relations[m.head[index]].startswith("expl")
    words, speaker_code = m.text.lower[slice(*m.spans[index])], speaker.speakers(m)[index]
    role = "expletive" if is_expletive else _roles(m)[index]
    return MentionFacts(words, m.sentence[index], speaker_code, m.profiles[index], role)


def summary(m: Mentions, antecedent: int, anaphor: int) -> str:
    """Describe a pair, as in *same gender and number; subject of the sentence before*."""
    return wording.summary(_facts(m, antecedent), _facts(m, anaphor))


def signs_of_novelty(m: Mentions, anaphor: int, rivals: Sequence[int]) -> str:
    """What speaks for a mention having none of its best rivals as an antecedent."""
    return wording.signs_of_novelty(_facts(m, anaphor), [_facts(m, rival) for rival in rivals])
