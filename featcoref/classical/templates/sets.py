"""Template files, and the named sets that ship with the package."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from importlib.resources import files
from pathlib import Path

import msgspec

from featcoref import migrations, storage
from featcoref.classical.templates.template import Template, TemplateError, expand, unique
from featcoref.core.errors import InputError, UsageError
from featcoref.languages import folder_of

FORMAT = 3
_KEYS = {"format": int, "include": list[str], "anaphor": list, "pair": list}


def shipped_sets(language: str) -> dict[str, Path]:
    """The named sets of a language: its own, and those that suit any."""
    root = Path(str(files("feature_templates")))
    paths = (
        path for name in ("common", folder_of(language)) for path in (root / name).glob("*.toml")
    )
    return dict(sorted({path.stem: path for path in paths}.items()))


def load(feats: str, language: str) -> tuple[Template, ...]:
    """The templates of ``--feats``: names of sets and paths of files, joined by ``+``."""
    parts, paths = feats.split("+"), []
    while parts:
        # A path may itself hold a plus sign, so the longest match wins.
        for size in range(len(parts), 0, -1):
            if path := _find("+".join(parts[:size]), Path(), language):
                paths.append(path)
                del parts[:size]
                break
        else:
            names = ", ".join(shipped_sets(language))
            raise UsageError(f"{parts[0]!r} is neither a template file nor one of: {names}")
    return unique(template for path in paths for template in read(path, language))


def named_within(
    feats: str, kept: Sequence[Template], language: str
) -> tuple[list[str], set[Template]]:
    """The named sets that are wholly within both ``feats`` and ``kept``, and their templates."""
    both = set(load(feats, language)) & set(kept)
    paths, names, covered = shipped_sets(language), [], set[Template]()
    # A name that has numbered editions will mean another set one day.
    named = {name: set(read(paths[name], language)) for name in paths if f"{name}-1" not in paths}
    for name, members in sorted(named.items(), key=lambda item: -len(item[1])):
        if members <= both and not members <= covered:
            names.append(name)
            covered |= members
    return names, covered


def meant_by(name: str, language: str, path: Path, version: int | None) -> str:
    """Today's name for the set that a name means, in a file of some format."""
    is_universal = folder_of(language) == "universal"
    return migrations.template_set(name, version, path, shipped_sets(language), is_universal)


def _find(name: str, folder: Path, language: str) -> Path | None:
    if shipped := shipped_sets(language).get(name.strip().lower()):
        return shipped
    with suppress(OSError):  # such as a name too long for a file
        return folder / name if (folder / name).is_file() else None
    return None


def read(path: Path, language: str, including: Sequence[Path] = ()) -> tuple[Template, ...]:
    """The templates of one file, after those of the files it includes."""
    file = _File(path)
    templates: list[Template] = []
    for name in file.fields.get("include", ()):
        meant = meant_by(name, language, path, file.fields.get("format"))
        included = _find(meant, path.parent, language)
        if included is None:
            names = ", ".join(shipped_sets(language))
            raise file.error(name, f"cannot include {name!r}; name a file or one of: {names}")
        if included.resolve() in (*including, path.resolve()):
            raise file.error(name, f"including {name!r} leads back to this file; remove it")
        templates += read(included, language, (*including, path.resolve()))
    templates += file.templates()
    if not templates:
        raise InputError(path, None, 'no templates; add a list such as pair = ["exact_match"]')
    return unique(templates)


class _Entry(msgspec.Struct, forbid_unknown_fields=True):
    template: str
    min_count: int = 0


class _File(storage.TomlFile):
    """A template file, with its keys and their types checked."""

    def __init__(self, path: Path) -> None:
        fix = 'a list looks like pair = ["exact_match", "nested * anaphor.pronoun"]'
        super().__init__(path, FORMAT, fix)
        self.convert(self.fields, _KEYS)

    def templates(self) -> Iterator[Template]:
        for key in ("anaphor", "pair"):
            for item in self.fields.get(key, ()):
                entry = item if isinstance(item, dict) else {"template": item}
                try:
                    text, min_count = msgspec.structs.astuple(msgspec.convert(entry, _Entry))
                except msgspec.ValidationError:
                    fix = 'write "a * b" or { template = "a * b", min_count = 5 }'
                    near = entry.get("template") or key
                    raise self.error(near, f"{item!r} is not a template; {fix}") from None
                try:
                    templates = [Template.parse(one, min_count) for one in expand(text)]
                except TemplateError as error:
                    raise self.error(text, str(error)) from None
                if key == "anaphor" and any(template.side != "anaphor" for template in templates):
                    problem = f"template {text!r} looks beyond the anaphor"
                    raise self.error(text, f"{problem}; move it to the list named pair")
                yield from templates


def dumps(
    templates: Sequence[Template],
    header: Sequence[str] = (),
    include: Sequence[str] = (),
    notes: Mapping[Template, str] | None = None,
    version: int = FORMAT,
) -> str:
    """The text of a template file, with comments at its top and beside its templates."""
    lines = [*(f"# {line}".rstrip() for line in header), f"format = {version}"]
    if include:
        lines.append(f"include = {json.dumps(list(include), ensure_ascii=False)}")
    for key in ("anaphor", "pair"):
        lines.append(f"{key} = [")
        for template in templates:
            if (template.side == "anaphor") == (key == "anaphor"):
                entry = json.dumps(str(template), ensure_ascii=False)
                if template.min_count:
                    entry = f"{{ template = {entry}, min_count = {template.min_count} }}"
                note = f"  # {notes[template]}" if notes and template in notes else ""
                lines.append(f"    {entry},{note}")
        lines.append("]")
    return "\n".join(lines) + "\n"
