"""``featcoref features``."""

from pathlib import Path

import click

from featcoref.cli import options
from featcoref.core.errors import UsageError, nearest


@click.command("features")
@click.argument("word", default="")
@options.language
@options.plugins
@options.as_json
def command(word: str, language: str, plugins: tuple[Path, ...], as_json: bool) -> None:
    """List the feature atoms, each with an example.

    WORD keeps those with it in their name or group.
    """
    from featcoref.classical.features.examples import example, worked_pairs
    from featcoref.classical.features.registry import ATOMS
    from featcoref.cli.terminal import note, print_json, print_table
    from featcoref.languages import get_language

    options.load_plugins(plugins)
    pairs = worked_pairs(get_language(language))
    atoms = [atom for atom in ATOMS.values() if word in atom.name or word in atom.group]
    if not atoms:
        raise UsageError(f"no feature matches {word!r}; did you mean {nearest(word, ATOMS)!r}?")
    atoms.sort(key=lambda atom: atom.group)
    rows = {atom.name: (atom.name, atom.group, atom.doc, example(atom, pairs)) for atom in atoms}
    if as_json:
        keys = ("name", "group", "meaning", "example")
        print_json({"features": [dict(zip(keys, row, strict=True)) for row in rows.values()]})
        return
    twins = {
        name for name in rows if name.replace("anaphor.", "antecedent.") in rows.keys() - {name}
    }
    print_table(["Atom", "Group", "Meaning", "Example"], [rows[n] for n in rows if n not in twins])
    note(f"The examples come from: {' '.join(pairs.mentions.text.words)}")
    note("Every antecedent.NAME has a twin, anaphor.NAME.")
