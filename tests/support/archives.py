"""For tests that look into built archives."""

import re
import runpy
import zipfile
from pathlib import Path

EXAMPLES = Path(__file__).parents[2] / "examples"
HOIST = EXAMPLES / "hoist" / "hoist.toml"


def example_drivetrains():
    """Those that make one FMU. A system needs its FMUs built first."""
    texts = {path: path.read_text("utf-8") for path in EXAMPLES.glob("*/*.toml")}
    return sorted(path for path, text in texts.items() if "[blocks." in text and '.fmu"' not in text)


def example_models():
    """The drivetrain files, and the blocks that the examples define."""
    scripts = {path: path.read_text("utf-8") for path in sorted(EXAMPLES.glob("*/*.py"))}
    blocks = [f"{path}:{name}" for path, text in scripts.items() for name in re.findall(r"(?m)^class (\w+)\(", text)]
    return [*example_drivetrains(), *blocks]


def members(archive):
    with zipfile.ZipFile(archive) as opened:
        return {name: opened.read(name) for name in opened.namelist()}


def example_ssp(example, folder, *platforms):
    """Run an example's make_ssp.py."""
    return runpy.run_path(str(EXAMPLES / example / "make_ssp.py"))["make_ssp"](folder, *platforms)
