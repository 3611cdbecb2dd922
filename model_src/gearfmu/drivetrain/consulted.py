"""Which files a model was read from, so that what was built from it can be found again without reading it."""

import contextlib
import hashlib
from collections.abc import Iterator
from contextvars import ContextVar
from pathlib import Path

LARGEST_BYTES = 2**26
# By absolute path. None stands for what cannot be vouched for.
Fingerprints = dict[str, str | None]
_NOTED: ContextVar[Fingerprints | None] = ContextVar("noted", default=None)


def fingerprint(path: str | Path) -> str | None:
    """Of a regular file. A pipe can be read only once, and a huge file is to be refused at once."""
    with contextlib.suppress(OSError, ValueError):
        if Path(path).is_file() and Path(path).stat().st_size <= LARGEST_BYTES:
            return hashlib.sha256(Path(path).read_bytes()).hexdigest()
    return None


def note(path: str | Path) -> None:
    """Call before reading a file of the model."""
    if (noted := _NOTED.get()) is not None and (key := str(Path(path).absolute())) not in noted:
        noted[key] = fingerprint(path)


def note_unknown(path: Path) -> None:
    """For a file that brings in others unseen, as Python code may."""
    if (noted := _NOTED.get()) is not None:
        noted[str(path.absolute())] = None


@contextlib.contextmanager
def noting() -> Iterator[Fingerprints]:
    noted: Fingerprints = {}
    token = _NOTED.set(noted)
    try:
        yield noted
    finally:
        _NOTED.reset(token)


def are_unchanged(noted: Fingerprints) -> bool:
    return all(then is not None and fingerprint(path) == then for path, then in noted.items())
