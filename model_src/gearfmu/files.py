"""Writing files so that a reader sees the old one or the whole new one, never a part."""

import contextlib
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from gearfmu.errors import InputError


@contextlib.contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """Yield a scratch path to write to. It takes the place of `path` if the block ends without an exception.

    The scratch file is empty, keeps the suffix, and lies in the same folder, which is made if need be.
    """
    final = Path(path)
    if final.exists() and not final.is_file() and not final.is_dir():
        yield final  # A device or a pipe, such as /dev/stdout, is written to and must not be replaced
        return
    final = final.resolve()  # Write through a link, as open() does
    scratch = final.parent / f".{os.urandom(6).hex()}.part{final.suffix}"
    with _refusing(path):
        final.parent.mkdir(parents=True, exist_ok=True)
        scratch.touch(exist_ok=False)
    try:
        yield scratch
        with _refusing(path):
            if final.is_file():
                shutil.copymode(final, scratch)
            os.replace(scratch, final)
    finally:
        scratch.unlink(missing_ok=True)


def write_bytes(path: str | Path, content: bytes, executable: bool = False) -> Path:
    """Replace the file at `path` with `content`."""
    with replacing(path) as scratch, _refusing(path):
        scratch.write_bytes(content)
        if executable:
            scratch.chmod(0o755)
    return Path(path)


def write_text(path: str | Path, text: str) -> Path:
    """Replace the file at `path` with `text`, in UTF-8 and with the same line ends on every system."""
    return write_bytes(path, text.encode())


@contextlib.contextmanager
def _refusing(path: str | Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"Cannot write {path}: {error.strerror}. Choose another place, or close the program that holds the file."
        ) from error
