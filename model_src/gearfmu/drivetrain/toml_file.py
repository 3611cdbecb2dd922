"""Reading a TOML file, with limits on its size and with errors that show the line."""

import io
import itertools
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from gearfmu.drivetrain import consulted
from gearfmu.errors import InputError

LARGEST_FILE = 4_000_000  # bytes
DEEPEST_NESTING = 16

# An open string runs to its line's or the file's end, so that the scan stays linear on any text.
_STRING_OR_COMMENT = re.compile(
    r'''"""(?:[^"\\]|\\.|"(?!""))*+"{0,5}|"(?:[^"\\\n]|\\.)*+"?|\#[^\n]*|''' r"'''(?:[^']|'(?!''))*+'{0,5}|'[^'\n]*'?",
    re.DOTALL,
)
_DEEP_KEY = re.compile(rf"(?:\.[^.,=\n]*+){{{DEEPEST_NESTING}}}")

# What a line that TOML refuses most likely means, and the remedy. The first match counts.
_SLIPS = (
    (r"[“”„‘’«»]", 'Use straight quotes: "motor".'),
    (r"[\u00a0\u2000-\u200b\u202f\u3000\ufeff]", "It holds a no-break or invisible space. Type a plain one."),
    (r"[−–—]", "Type a plain minus sign: -."),
    (r'"[^"]*\\', "Write a path with / in place of \\."),
    (r"^[^\"'=]*[^\x00-\x7f]|^\s*\[[^\"']*\w +\w", 'Quote a key with spaces or letters beyond A-Z: [blocks."вал 1"].'),
    (r"=\s*[-+]?\d+,\d", "Write a number with a decimal point and no commas: 0.04."),
    (r"[=,\[]\s*[-+]?\.\d|\d\.(?!\d)", "Write a digit on each side of a decimal point: 0.5, 2.0."),
    (r"=\s*[-+]?\d[\d.]*(?:[eE][-+]?\d+)?+\s*[^\s\d.]", 'Put a unit or a formula in quotes: "80 mm".'),
    (r"=\s*(?:True|False|TRUE|FALSE)\b", "Write true and false in lower case."),
    (r"=\s*(?!true|false)[^\W\d]", 'Put text in quotes: "motor".'),
    (r"^```", "Remove the Markdown fence round the text."),
    (r"^\s*(?://|;|%)", "Start a comment with #."),
)


def read_toml(path: str | Path) -> dict[str, Any]:
    """The content of a UTF-8 TOML file. Raises InputError."""
    import tomllib  # Late, as a cached run reads no TOML

    consulted.note(path)
    try:
        with open(path, "rb") as file:
            content = file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    if len(content) > LARGEST_FILE:
        raise InputError(f"{path} is larger than the limit of {LARGEST_FILE:,} bytes for a TOML file.")
    try:
        text = io.TextIOWrapper(io.BytesIO(content), "utf-8-sig").read()
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: this is not UTF-8 text. Save the file as UTF-8.") from error
    if _too_deep(text):  # tomllib would overflow the stack, or take quadratic time
        raise InputError(f"{path} nests keys or brackets deeper than the limit of {DEEPEST_NESTING}.")
    try:
        return tomllib.loads(text)
    except ValueError as error:
        raise InputError(_syntax_fault(path, text, str(error))) from error


def flattened(
    table: Mapping[str, object], prefix: str = "", is_whole: Callable[[str], bool] = lambda name: False
) -> dict[str, object]:
    """Values by dotted name. TOML reads `gear.ratio = 40`, without quotes, as a table within a table."""
    flat: dict[str, object] = {}
    for key, value in table.items():
        if isinstance(value, Mapping) and not is_whole(prefix + key):
            flat |= flattened(value, f"{prefix}{key}.", is_whole)
        else:
            flat[prefix + key.strip()] = value
    return flat


def _too_deep(text: str) -> bool:
    bare = _STRING_OR_COMMENT.sub("", text)
    depths = itertools.accumulate(1 if bracket in "[{" else -1 for bracket in re.findall(r"[][{}]", bare))
    return max(depths, default=0) > DEEPEST_NESTING or _DEEP_KEY.search(bare) is not None


def _syntax_fault(path: str | Path, text: str, reason: str) -> str:
    found = re.fullmatch(r"(.*) \(at (?:line (\d+), column \d+|end of document)\)", reason, re.DOTALL)
    if not found:
        return f"{path} is not valid TOML: {reason}."
    lines = text.rstrip().split("\n")
    number = min(int(found[2] or len(lines)), len(lines))
    line = lines[number - 1].strip(" \t\r")[:120]
    if found[1].startswith("Cannot"):  # declare a table twice, overwrite a value
        remedy = "Give each key and each [table] once."
    else:
        remedy = next((remedy for slip, remedy in _SLIPS if re.search(slip, line.partition("#")[0])), "")
    return f"{path}, line {number}: {line!r} is not valid TOML: {found[1]}. {remedy}".rstrip()
