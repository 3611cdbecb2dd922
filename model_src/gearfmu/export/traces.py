"""The validation cases of a model, packed by the layered standard FMI-LS-REF."""

import contextlib
import functools
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomli_w

from gearfmu.blocks import CATALOGUE
from gearfmu.drivetrain.toml_file import read_toml
from gearfmu.export.identity import c_name
from gearfmu.export.markup import document, element

STANDARD = "org.fmi-standard.fmi-ls-ref"
MOST_BYTES = 1_000_000  # of traces in one FMU, before compression. The smallest cases go in first

# For each file of a case: its MIME type, its role in the standard, and what it is
_ROLES = {
    "case.toml": ("application/toml", "testcase", "Step, parameter values and tolerances"),
    "input.csv": ("text/csv", "other", "Inputs"),
    "reference.csv": ("text/csv", "result", "Reference result"),
}
_BINARY = "application/octet-stream"


@dataclass(frozen=True)
class Case:
    name: str
    table: dict[str, Any]
    traces: dict[str, Path]  # by their key in the table

    @property
    def size(self) -> int:
        return sum(path.stat().st_size for path in self.traces.values())


class CaseFinder:
    """Finds the cases of models, and reads each folder once."""

    def __init__(self) -> None:
        self._cases_in = functools.cache(_cases_in)

    def cases(self, model: str | Path) -> list[Case]:
        """Ours for a block of the catalogue. For a file, those in a `validation` folder beside it or a little above.

        A case elsewhere may be a measurement for `fit`, which the model does not meet and its owner may not share.
        """
        wanted = _resolved(str(model), Path())
        ours = isinstance(wanted, str)
        folders = [_our_validation_folder()] if ours else [above / "validation" for above in Path(wanted).parents[:3]]
        found = {case.name: case for folder in folders for owner, case in self._cases_in(folder) if owner == wanted}
        packed, room = [], MOST_BYTES
        for case in sorted(found.values(), key=lambda case: (case.size, case.name)):
            room -= case.size
            if room >= 0:
                packed.append(case)
        return sorted(packed, key=lambda case: case.name)


def _our_validation_folder() -> Path:
    in_wheel = Path(__file__).with_name("validation")
    return in_wheel if in_wheel.is_dir() else Path(__file__).parents[3] / "validation"


def _resolved(model: str, base: Path) -> str | Path:
    return model if model in CATALOGUE else (base / model).resolve()


def _cases_in(folder: Path) -> list[tuple[str | Path, Case]]:
    cases = []
    for path in sorted(folder.glob("**/case.toml")):
        with contextlib.suppress(OSError, KeyError, AttributeError, ValueError):  # `validate` says what is wrong
            table = read_toml(path)
            named: dict[str, str] = {
                key: table[key].replace("\\", "/") for key in ("model", "reference", "input") if key in table
            }
            owner = _resolved(named.pop("model"), path.parent)
            traces = {key: path.parent / name for key, name in named.items()}
            # With other ports it is another FMU's case, and with a file of settings it does not stand alone.
            if (
                "reference" in traces
                and not table.keys() & {"ports", "set_file"}
                and all(map(Path.is_file, traces.values()))
            ):
                cases.append((owner, Case(c_name(path.parent.name), table, traces)))
    return cases


def _packed(key: str, path: Path) -> tuple[str, bytes]:
    """A trace's name in the archive, and its bytes. Git on Windows may have changed the line ends of plain text."""
    content = path.read_bytes()
    return (f"{key}{path.suffix}", content) if b"\0" in content else (f"{key}.csv", content.replace(b"\r\n", b"\n"))


def trace_members(cases: Sequence[Case], fmu_name: str) -> dict[str, bytes]:
    """The members of the archive. Each case names the FMU itself, as seen from a folder unpacked beside it."""
    if not cases:
        return {}
    manifest = element(
        None,
        "fmiReferences",
        **{
            "xmlns:fmi-ls": "http://fmi-standard.org/fmi-ls-manifest",
            "fmi-ls:fmi-ls-name": STANDARD,
            "fmi-ls:fmi-ls-version": "1.0.0-beta.1",
            "fmi-ls:fmi-ls-description": "Layered Standard providing information on related files included in an FMU.",
        },
    )
    members = {}
    for case in cases:
        packed = {key: _packed(key, path) for key, path in case.traces.items()}
        if "input" in packed and case.traces["input"].resolve() == case.traces["reference"].resolve():
            packed["input"] = packed["reference"]  # one log, whose inputs drive and whose other columns are compared
        table = case.table | {"model": f"../../../../{fmu_name}"} | {key: name for key, (name, _) in packed.items()}
        for name, content in {"case.toml": tomli_w.dumps(table).encode(), **dict(packed.values())}.items():
            mime, role, meaning = _ROLES.get(name) or (_BINARY, *_ROLES[f"{Path(name).stem}.csv"][1:])
            source = f"{case.name}/{name}"
            related = element(manifest, "Related", type=mime, source=source, role=role, description=meaning)
            element(related, "Label", name=f"case:{case.name}")
            members[source] = content
    members["fmi-ls-manifest.xml"] = document(manifest)
    return {f"extra/{STANDARD}/{name}": content for name, content in members.items()}
