"""A corpus's upstream files, downloaded or taken from a checkout, and always checked."""

import hashlib
import logging
from importlib.resources import files
from pathlib import Path

from featcoref.core.errors import FeatcorefError, InputError


class Upstream:
    """The files that ``checksums/NAME.sha256`` lists. Its first line gives their address."""

    def __init__(
        self, name: str, downloads: Path, checkout: Path | None = None, url: str | None = None
    ) -> None:
        first, *rows = _listing(name).splitlines()
        self._url = (url or first.removeprefix("#").strip()).rstrip("/") + "/"
        self._checksums = {path: digest for digest, path in map(str.split, rows)}
        self._downloads, self._checkout = downloads, checkout

    @property
    def paths(self) -> list[str]:
        """Every file of the release."""
        return list(self._checksums)

    def _local(self, checkout: Path, path: str) -> Path:
        """Find a file in a checkout. One with a unique name may be anywhere in it."""
        name = Path(path).name
        if (checkout / path).exists() or [Path(p).name for p in self.paths].count(name) > 1:
            return checkout / path
        return next(checkout.rglob(name), checkout / path)

    def has(self, path: str) -> bool:
        """Whether a file is available. A checkout may be partial."""
        return self._checkout is None or self._local(self._checkout, path).is_file()

    def fetch(self, path: str) -> Path:
        """The file on disk, with the right checksum."""
        if self._checkout is None:
            return self._download(path)
        file = self._local(self._checkout, path)
        if not file.is_file():
            raise InputError(file, None, "not found; give --from the root of a checkout")
        data = file.read_bytes()
        # Git on Windows may have changed the line ends.
        digests = {hashlib.sha256(d).hexdigest() for d in (data, data.replace(b"\r\n", b"\n"))}
        if self._checksums.get(path) not in digests:
            fix = f"check out the version at {self._url}"
            raise InputError(file, None, f"its checksum is not that of the release; {fix}")
        return file

    def _download(self, path: str) -> Path:
        import pooch

        pooch.get_logger().setLevel(logging.WARNING)
        target, url = self._downloads / path, self._url + path
        try:
            pooch.retrieve(url, f"sha256:{self._checksums[path]}", target.name, target.parent)
        except ValueError:
            problem = "the download's checksum is wrong, so it was discarded"
            raise FeatcorefError(f"{url}: {problem}; try again, or use --from") from None
        except OSError as error:
            status = getattr(getattr(error, "response", None), "status_code", None)
            reason = f"HTTP {status}" if status else error.strerror or type(error).__name__
            fix = "run the command again to resume, or use --from with a checkout"
            raise FeatcorefError(f"{url}: the download failed ({reason}); {fix}") from None
        return target


def _listing(name: str) -> str:
    return (files(__package__) / "checksums" / f"{name}.sha256").read_text(encoding="utf-8")
