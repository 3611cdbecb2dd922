"""Takes parameter values from a drivetrain file. How the blocks are joined is each program's own knowledge."""

import math
import tomllib
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
FACTORS = {"kg": 1, "N.m": 1, "degC": 1, "ms": 1e-3, "mm": 1e-3, "rpm": math.pi / 30}
FACTORS |= {"deg": math.pi / 180, "arcmin": math.pi / 180 / 60, "kg.cm2": 1e-4, "N.m/arcmin": 180 * 60 / math.pi}


def parameters(path: str) -> dict[str, dict[str, Any]]:
    """Each block's numbers, flags and tables. `path` starts at the root of the repository."""
    blocks = tomllib.loads((ROOT / path).read_text(encoding="utf-8"))["blocks"]
    return {
        name: {key: value for key, value in block.items() if not isinstance(value, str)}
        for name, block in blocks.items()
    }


def quantities(path: str) -> dict[str, dict[str, Any]]:
    """As `parameters`, with the values that have a unit, in SI. The file's own are those of "parameters"."""
    document = tomllib.loads((ROOT / path).read_text(encoding="utf-8"))
    shared = {name: entry["value"] for name, entry in document.get("parameters", {}).items()}
    tables = document["blocks"] | {"parameters": shared}
    return {name: {key: in_si(value) for key, value in table.items()} for name, table in tables.items()}


def in_si(value: Any) -> Any:
    """A name or a formula stays as it is."""
    if isinstance(value, list):
        return [in_si(entry) for entry in value]
    number, _, unit = str(value).partition(" ")
    return float(number) * FACTORS[unit] + 273.15 * (unit == "degC") if unit in FACTORS else value
