"""What an FMU is called: on disk, in C, and to the importer that checks it against its description."""

import functools
import re
import unicodedata
import uuid
from dataclasses import dataclass

from gearfmu.export.cache import digest

TARGETS = {"pythonfmu": 2, "fmi2": 2, "fmi3": 3}  # and the FMI version of each

_LONGEST_NAME = 60
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)", re.IGNORECASE)


@functools.cache
def version() -> str:
    import importlib.metadata  # Late, as a cached run has no need of it

    return importlib.metadata.version("gearfmu")


@dataclass(frozen=True)
class Identity:
    target: str
    identifier: str  # FMI's modelIdentifier: a C name, and the stem of the binaries and the source file
    guid: str
    has_sources: bool = True

    @classmethod
    def of(cls, name: str, target: str, *content: str) -> "Identity":
        """`content` is the model's code and variables: the GUID changes with them, and with nothing else."""
        return cls(target, c_name(name), f"{{{uuid.UUID(digest(version(), target, *content), version=5)}}}")

    @property
    def fmi_version(self) -> int:
        return TARGETS[self.target]

    @property
    def native(self) -> bool:
        return self.target != "pythonfmu"

    @property
    def module(self) -> str:
        """The name of a slave's Python module. Two models in one process must not share it."""
        return f"{self.identifier}_{self.guid[1:9]}"


def file_stem(name: str) -> str:
    """`name` as every file system takes it. Letters of any alphabet stay."""
    stem = re.sub(r"[^\w ()+,=-]+", "_", unicodedata.normalize("NFC", name))[:_LONGEST_NAME].strip() or "Model"
    return f"{stem}_" if _WINDOWS_DEVICE.fullmatch(stem) else stem


def c_name(name: str) -> str:
    """`name` if it is a C name. Otherwise its Latin letters and digits, and a hash that keeps two names apart."""
    if re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII) and file_stem(name) == name:
        return name
    words = re.findall(r"[A-Za-z0-9]+", unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode())
    if not words or words[0][0].isdigit():
        words.insert(0, "Model")
    return f"{'_'.join(words)[:_LONGEST_NAME]}_{digest(name)[:6]}"
