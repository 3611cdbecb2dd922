"""Compiles C with the Zig tool chain, which comes as a wheel and builds for every platform from any."""

import functools
import importlib.metadata
import os
import shlex
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from gearfmu.export import cache
from gearfmu.export.platforms import PLATFORMS, host_platform
from gearfmu.export.tools import run_tool

# With no fused multiply-add, the C model rounds as the Python one does, on every processor.
FLAGS: tuple[str, ...] = ("-std=gnu99", "-O2", "-ffp-contract=off", "-fno-math-errno")
# Or the compiler would call these before it knows whether their arm of a choice is taken.
FLAGS += tuple(f"-fno-builtin-{name}" for name in ("exp", "log", "pow", "sin", "cos", "tan", "atan", "tanh"))
# In a shared library the FMI functions go by their bare names.
LIBRARY_FLAGS: tuple[str, ...] = ("-shared", "-fPIC", "-fvisibility=hidden", "-s", "-DFMI2_OVERRIDE_FUNCTION_PREFIX")
# What must be inlined is marked, and most loops are short. So these cost no speed, and save size and build time.
LIBRARY_FLAGS += ("-mllvm", "-inline-threshold=100", "-mllvm", "-unroll-runtime=false", "-falign-functions=4")


def model_flags() -> tuple[str, ...]:
    """Ours, and then those that the user adds."""
    return (*FLAGS, *shlex.split(os.environ.get("GEARFMU_CFLAGS", "")))


@functools.cache
def _distribution(name: str) -> importlib.metadata.Distribution:
    return importlib.metadata.distribution(name)


def zig_folder() -> Path:
    return Path(str(_distribution("ziglang").locate_file("ziglang")))


def fmi_headers() -> Path:
    """The folder of the FMI 2 and 3 headers, which FMPy ships. Its fmi2Functions.h ignores the function prefix."""
    return Path(str(_distribution("fmpy").locate_file("fmpy/c-code")))


def cc(arguments: Sequence[str | Path], platform: str | None = None) -> str:
    """Run the C compiler for `platform` (by default this one), with the FMI headers. Returns its warnings.

    Paths must be absolute: Zig rebuilds its C runtime when the working directory changes, so that is held fixed.
    """
    platform = platform or host_platform()
    zig = zig_folder() / ("zig.exe" if sys.platform == "win32" else "zig")
    runtimes = {"ZIG_GLOBAL_CACHE_DIR": str(cache.runtime_folder(zig_folder()))}
    with tempfile.TemporaryDirectory(prefix="gearfmu-") as objects:  # Or Zig would keep every model's for ever
        command: list[str | Path] = [zig, "cc", "-target", PLATFORMS[platform].triple, "-I", fmi_headers(), *arguments]
        # Without a date, the linker would stamp an unoptimised Windows library with the present time.
        environment = {**runtimes, **os.environ, "ZIG_LOCAL_CACHE_DIR": objects, "SOURCE_DATE_EPOCH": "0"}
        return run_tool(command, zig_folder(), f"The C compiler failed for {platform}", environment)


def library(source: str, name: str, platform: str | None = None) -> Path:
    """The shared library of one C file, from the cache if it is there. Functions are hidden unless marked."""
    platform = platform or host_platform()
    file_name = name + PLATFORMS[platform].suffix
    # On macOS a library holds its own path, which by default would be that of a scratch folder.
    own_path = [f"-Wl,-install_name,@rpath/{file_name}"] if platform.endswith("darwin") else []
    return _compiled(source, file_name, [*LIBRARY_FLAGS, *own_path], platform)


def program(source: str, flags: Sequence[str] = (), platform: str | None = None) -> Path:
    """The executable of one C file that includes only system and FMI headers, from the cache if it is there."""
    platform = platform or host_platform()
    return _compiled(source, "main.exe" if platform.endswith("windows") else "main", flags, platform)


def _compiled(source: str, file_name: str, flags: Sequence[str], platform: str) -> Path:
    flags = [*model_flags(), *flags]

    def make() -> bytes:
        with tempfile.TemporaryDirectory(prefix="gearfmu-") as scratch:
            source_file, binary = Path(scratch, "source.c"), Path(scratch, file_name)
            source_file.write_bytes(source.encode())
            cc([source_file, *flags, "-o", binary], platform)
            return binary.read_bytes()

    key = cache.digest(source, file_name, PLATFORMS[platform].triple, *flags, _distribution("ziglang").version)
    return cache.cached(key, Path(file_name).suffix, make)
