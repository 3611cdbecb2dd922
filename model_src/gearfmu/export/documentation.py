"""The documentation folder of an FMU: its page, its licences, and what it needs of the importer's machine."""

import functools
import importlib.metadata
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

import jinja2

from gearfmu.drivetrain.interface import Interface, Variable
from gearfmu.drivetrain.netlist import Drivetrain
from gearfmu.export import compiler, diagram
from gearfmu.export.identity import Identity, version
from gearfmu.export.markup import number

TEMPLATES = Path(__file__).parent / "templates"


def documentation(
    drivetrain: Drivetrain, interface: Interface, identity: Identity, platforms: Sequence[str], cases: Sequence[str]
) -> dict[str, bytes]:
    """The members of the archive, by name."""
    notices = _notices(identity, platforms)
    pages = {"index.html": "index.html", "licenses/license.txt": "license.txt"}
    if not identity.native:
        pages["externalDependencies.txt"] = "externalDependencies.txt"
    context = {
        "interface": interface,
        "identity": identity,
        "platforms": platforms,
        "cases": cases,
        "notices": notices,
        "diagram": diagram_svg(drivetrain) if identity.has_sources and not drivetrain.declared_only else "",
        "version": version(),
    }
    texts = {name: _templates().get_template(template).render(context) for name, template in pages.items()}
    texts |= {f"licenses/{name}": text for name, (_, text) in notices.items()}
    return {f"documentation/{name}": text.encode() for name, text in texts.items()}


def diagram_svg(drivetrain: Drivetrain) -> str:
    context = {"diagram": diagram.diagram(drivetrain), "line_height": diagram.LINE_HEIGHT, "colours": diagram.COLOURS}
    return _templates().get_template("diagram.svg").render(context)


@functools.cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=jinja2.select_autoescape(["html", "svg"]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["rows"] = _rows
    return environment


def _rows(variables: Sequence[Variable], causality: str) -> list[tuple[str, str, Variable]]:
    """The name, the start value and the variable of each row. A table's entries share one."""
    chosen = (variable for variable in variables if variable.causality == causality)
    rows = []
    for _, group in groupby(chosen, lambda v: (v.name.partition("[")[0], v.description, v.rule, v.tunable)):
        first, *others = entries = list(group)
        last = f" to [{others[-1].name.partition('[')[2]}" if others else ""
        rows.append((first.name + last, ", ".join(map(_start, entries)), first))
    return rows


def _start(variable: Variable) -> str:
    start = variable.start or 0
    if variable.kind == "choice":
        return variable.choices[int(start) - 1]
    return str(bool(start)).lower() if variable.kind == "boolean" else number(start)


def _notices(identity: Identity, platforms: Sequence[str]) -> dict[str, tuple[str, str]]:
    """For each licence of others' code in the archive: its file's name, what it covers, and its text."""
    zig = compiler.zig_folder()
    header = (compiler.fmi_headers() / f"fmi{identity.fmi_version}Functions.h").read_text("utf-8")
    fmi_notice = "Copyright" + header.partition("Copyright")[2].partition("*/")[0]
    notices = {
        "fmi.txt": ("the FMI headers that the binaries were compiled with", fmi_notice),
        "zig.txt": ("routines of Zig's runtime library in the binaries", (zig / "LICENSE").read_text("utf-8")),
    }
    if "x86_64-windows" in platforms:
        for name, path in {"mingw-w64": "mingw/COPYING", "musl": "musl/COPYRIGHT"}.items():
            text = (zig / "lib" / "libc" / path).read_text("utf-8")
            notices[f"{name}.txt"] = (f"parts of {name} in the Windows binary", text)
    if not identity.native:
        (licence,) = (file for file in importlib.metadata.files("pythonfmu") or () if file.name == "LICENSE")
        notices["pythonfmu.txt"] = ("resources/pythonfmu", licence.read_text("utf-8"))
    return notices
