"""Finding the files that a folder or a pattern stands for."""

import glob
import os
from collections.abc import Iterator
from pathlib import Path

from featcoref import storage


def walk(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    """Everything below a folder. One that cannot be listed is given itself, to fail when read."""
    above = (*above, storage.real(folder))
    try:
        names = sorted(os.listdir(folder))  # noqa: PTH208 (a million names are smaller than paths)
    except OSError:
        yield folder
        return
    for path in (folder / name for name in names if not name.startswith(".")):
        if not path.is_dir():
            yield path
        elif storage.real(path) not in above:  # a link may lead back up
            yield from walk(path, above)


def matching(pattern: Path) -> Iterator[Path]:
    """The files that a pattern such as ``corpus/**/*_gold_conll`` names, in order."""
    if "*" in str(pattern) and not os.path.lexists(pattern):
        names = glob.glob(str(pattern), recursive=True)  # noqa: PTH207 (it may be absolute)
        yield from filter(Path.is_file, map(Path, sorted(names)))


def many(path: str) -> Iterator[Path] | None:
    """The files of a folder or a pattern; ``None`` for any other path."""
    if path != "-" and Path(path).is_dir():
        return walk(Path(path))
    return matching(Path(path)) if any(matching(Path(path))) else None
