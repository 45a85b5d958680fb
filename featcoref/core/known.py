"""The entities that a caller already knows: a cast list, or a customer's record."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from typing import Annotated, Any

import msgspec

from featcoref.core.errors import FeatcorefError

_SHAPE = '[{"id": "c1", "name": "Odile Varenne", "aliases": ["Odi"], "pronouns": ["she"]}]'
_SEXES = {"female", "male", "woman", "man", "f", "m"}
Words = Annotated[str, msgspec.Meta(pattern=r"\w", max_length=200)]


class KnownEntity(msgspec.Struct, frozen=True):
    """One of them. Any other field of its record is passed over, unless it is a slip."""

    id: str | int
    name: Words
    aliases: tuple[Words, ...] = ()
    type: str | None = None
    pronouns: tuple[str, ...] = ()


def spelling(words: Iterable[str]) -> str:
    """What an alias and the tokens that spell it have in common."""
    composed = unicodedata.normalize("NFC", "".join(words))
    return "".join(composed.casefold().replace("’", "'").replace(".", "").split())


@dataclass(frozen=True)
class Known:
    """Some known entities, and the indexes that find them in a text."""

    entities: tuple[KnownEntity, ...] = ()

    @classmethod
    def of(cls, records: Any) -> "Known":
        """Check a list of records, as JSON has them. ``None`` is an empty one."""
        if isinstance(records, Known):
            return records
        try:
            listed = [] if records is None else msgspec.convert(records, list[Mapping[str, Any]])
            given = [{k: v for k, v in one.items() if v is not None} for one in listed]
            entities = msgspec.convert(given, tuple[KnownEntity, ...])
        except msgspec.ValidationError as error:
            raise FeatcorefError(
                f"the known entities are faulty ({error}); give {_SHAPE}"
            ) from None
        for key in {key for one in given for key in one} - set(
            fields := KnownEntity.__struct_fields__
        ):
            for meant in get_close_matches(str(key).lower(), fields, 1, 0.8):
                raise FeatcorefError(f"a known entity has the field {key!r}; call it {meant!r}")
        seen = set[str | int]()
        for entity in entities:
            for word in _SEXES.intersection(map(str.lower, entity.pronouns)):
                problem = f"the known entity {entity.id!r} has {word!r} as a pronoun"
                raise FeatcorefError(f'{problem}; write "she", "he" or "they"')
            if entity.id in seen:
                problem = f"two known entities have the id {entity.id!r}"
                raise FeatcorefError(f"{problem}; make them one, with aliases, or change an id")
            seen.add(entity.id)
        return cls(entities)

    def __reduce__(self) -> tuple[Any, ...]:
        return Known, (self.entities,)

    @cached_property
    def by_id(self) -> Mapping[str, KnownEntity]:
        """The entities by their ids, which a turn may give as its speaker."""
        return {str(entity.id): entity for entity in self.entities}

    @cached_property
    def by_spelling(self) -> Mapping[str, list[KnownEntity]]:
        """The entities that have each name or alias."""
        found = defaultdict(list)
        for entity in self.entities:
            for key in dict.fromkeys(spelling(name) for name in (entity.name, *entity.aliases)):
                found[key].append(entity)
        return dict(found)

    @cached_property
    def by_word(self) -> Mapping[str, list[tuple[str, KnownEntity]]]:
        """The names and aliases that have each word, with their entities."""
        found = defaultdict(list)
        for entity in self.entities:
            for name in (entity.name, *entity.aliases):
                for word in name.replace("-", " ").split():
                    found[spelling(word)].append((name, entity))
        return dict(found)


NOBODY = Known()
