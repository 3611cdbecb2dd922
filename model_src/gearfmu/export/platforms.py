"""The platforms that we compile for, and the folders in which an FMU keeps their binaries."""

import platform as machine
import struct
import sys
from collections.abc import Sequence
from dataclasses import dataclass

from gearfmu.errors import InputError


@dataclass(frozen=True)
class Platform:
    triple: str  # Zig's name. The versions are old so that old systems load the binary
    suffix: str
    fmi2_folder: str


PLATFORMS = {
    "x86_64-linux": Platform("x86_64-linux-gnu.2.17", ".so", "linux64"),
    "aarch64-linux": Platform("aarch64-linux-gnu.2.17", ".so", "aarch64-linux"),
    "x86_64-windows": Platform("x86_64-windows-gnu", ".dll", "win64"),
    "x86_64-darwin": Platform("x86_64-macos.10.13", ".dylib", "darwin64"),
    "aarch64-darwin": Platform("aarch64-macos.11.0", ".dylib", "aarch64-darwin"),
}
BOTH_MACS = ("x86_64-darwin", "aarch64-darwin")

# A folder below binaries/, and the platforms of the binary in it. Two make a universal macOS binary.
Layout = dict[str, tuple[str, ...]]


def host_platform() -> str:
    """The platform whose binaries this Python can load."""
    if sys.platform == "win32":
        return "x86_64-windows"  # On ARM too, where it takes an x86-64 Python: there is no other Windows platform
    name = f"{machine.machine().replace('arm64', 'aarch64')}-{sys.platform}"
    if name not in PLATFORMS:
        raise InputError(f"gearfmu cannot compile for {name}. Give --platform with one of: {', '.join(PLATFORMS)}.")
    return name


def standard_layout(fmi_version: int, platforms: Sequence[str]) -> Layout:
    """The folders that the standard names."""
    if fmi_version == 3:
        return {name: (name,) for name in platforms}
    layout: Layout = {PLATFORMS[name].fmi2_folder: (name,) for name in platforms}
    if set(BOTH_MACS) <= set(platforms):
        layout["darwin64"] = BOTH_MACS  # Importers on Apple silicon look here too
    return layout


def default_layout(fmi_version: int, host: str) -> Layout:
    """The folders of an FMU that runs in FMPy on `host`."""
    if host == "aarch64-darwin":
        return standard_layout(fmi_version, BOTH_MACS if fmi_version == 2 else (host,))
    if host == "aarch64-linux" and fmi_version == 3:
        return standard_layout(3, ("x86_64-linux", host))  # FMPy refuses an FMU that has no x86 folder
    return local_layout(fmi_version, host)


def local_layout(fmi_version: int, host: str) -> Layout:
    """As `default_layout`, with one compilation, for an FMU that never leaves `host`."""
    layout = standard_layout(fmi_version, (host,))
    if host.startswith("aarch64"):
        layout[PLATFORMS[host.replace("aarch64", "x86_64")].fmi2_folder] = (host,)
    return layout


def platforms_of(layout: Layout) -> list[str]:
    return [name for name in PLATFORMS if any(name in slices for slices in layout.values())]


def universal_binary(slices: Sequence[bytes]) -> bytes:
    """Join Mach-O files behind a fat header, as Apple's lipo does."""
    page_bits = 14
    page = 1 << page_bits
    header = struct.pack(">II", 0xCAFEBABE, len(slices))
    body = b""
    for binary in slices:
        body += bytes(-len(body) % page)
        cpu_type, cpu_subtype = struct.unpack_from("<II", binary, 4)
        header += struct.pack(">5I", cpu_type, cpu_subtype, page + len(body), len(binary), page_bits)
        body += binary
    return header.ljust(page, b"\0") + body
