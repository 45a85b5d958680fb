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
    return MentionFacts(
        m.text.lower[slice(*m.spans[index])],
        m.sentence[index],
        speaker.speakers(m)[index],
        m.profiles[index],
        "expletive" if is_expletive else _roles(m)[index],
    )


def summary(m: Mentions, antecedent: int, anaphor: int) -> str:
    """Such as *same gender and number; subject of the sentence before*."""
    return wording.summary(_facts(m, antecedent), _facts(m, anaphor))


def signs_of_novelty(m: Mentions, anaphor: int, rivals: Sequence[int]) -> str:
    """What speaks for a mention having none of its best rivals as an antecedent."""
    return wording.signs_of_novelty(_facts(m, anaphor), [_facts(m, rival) for rival in rivals])
