"""Running the programs that a build needs."""

import contextlib
import os
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from gearfmu.errors import SimulationError

MOST_CHARACTERS = 4000
_RUNNING: set["subprocess.Popen[str]"] = set()


def run_tool(
    command: Sequence[str | Path], folder: str | Path, failure: str, environment: Mapping[str, str] | None = None
) -> str:
    """Returns what it wrote to stderr. If it fails, raises `failure` with that text."""
    with subprocess.Popen(
        command,
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="replace",
        start_new_session=True,  # So that it can be ended together with the programs that it starts
    ) as process:
        _RUNNING.add(process)
        try:
            complaints: str = process.communicate()[1]
        finally:
            _RUNNING.discard(process)
            _stop(process)
    if process.returncode:
        raise SimulationError(f"{failure} (status {process.returncode}):\n{complaints[:MOST_CHARACTERS]}")
    return complaints


def stop_tools() -> None:
    """End those that other threads are waiting for, when this process is interrupted."""
    for process in list(_RUNNING):
        _stop(process)


def _stop(process: "subprocess.Popen[str]") -> None:
    if process.returncode is not None:
        return
    with contextlib.suppress(OSError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)
