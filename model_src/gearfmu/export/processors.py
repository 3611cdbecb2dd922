"""Which processor a library is for. The system's loader calls one for another processor missing."""

import struct
import zipfile
from pathlib import Path

from gearfmu.export.platforms import host_platform

_ELF = {3: "x86", 40: "32-bit ARM", 62: "x86_64", 183: "aarch64"}
_PE = {0x14C: "x86", 0x8664: "x86_64", 0xAA64: "aarch64"}
_MACH_O = {7: "x86", 0x1000007: "x86_64", 0x100000C: "aarch64"}


def misfit(library: Path | zipfile.Path, folder: str) -> str | None:
    """A sentence, if the library is for another processor or system than this one."""
    with library.open("rb") as file:
        platform = _platform(file.read(4096))
    if platform in (None, host_platform()):
        return None
    return f"Its binary in {folder} is for another processor or system, {platform}. Export it again for this platform."


def _platform(head: bytes) -> str | None:
    try:
        if head.startswith(b"\x7fELF"):
            processors, system, (code,) = _ELF, "linux", struct.unpack_from("<H", head, 18)
        elif head.startswith(b"MZ"):
            (signature,) = struct.unpack_from("<I", head, 60)
            processors, system, (code,) = _PE, "windows", struct.unpack_from("<H", head, signature + 4)
        elif head.startswith((b"\xcf\xfa\xed\xfe", b"\xce\xfa\xed\xfe")):
            processors, system, (code,) = _MACH_O, "darwin", struct.unpack_from("<I", head, 4)
        else:
            return None
    except struct.error:
        return None
    return f"{processors.get(code, 'unknown')}-{system}"
