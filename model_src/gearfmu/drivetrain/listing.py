"""What `gearfmu list` prints, and the rows that it shares with the reference pages."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from gearfmu.blocks import CATALOGUE, by_kind
from gearfmu.blocks.laws.options import absent_options
from gearfmu.drivetrain.check_values import spelled
from gearfmu.drivetrain.draft import ports_of, settings_of
from gearfmu.drivetrain.formulas import Formula
from gearfmu.drivetrain.netlist import GROUND, WAVE, Declared, Drivetrain, given_name
from gearfmu.drivetrain.reading import summary
from gearfmu.drivetrain.slots import declared_setting, impedance_settings, solver_settings
from gearfmu.drivetrain.synonyms import blocks_for
from gearfmu.language import Choice, Flag, Input, Map, Output, Table
from gearfmu.language.declarations import Setting
from gearfmu.language.ports import Domain

_WIDEST = 60

Row = Sequence[str]

_MORE = "`gearfmu list NAME` shows a block's ports, parameters and outputs."


def catalogue_text() -> str:
    """Every block under its kind, and what it is."""
    width = max(map(len, CATALOGUE))
    kinds = [
        "\n".join([title, *(f"  {name:{width}}  {summary(block)}" for name, block in blocks.items())])
        for title, blocks in by_kind().items()
    ]
    return "\n\n".join([*kinds, f"{_MORE} A word such as Brake or CVT finds the blocks for it."])


def found_text(word: str) -> str:
    """The blocks that serve as this, if it is a word for any, and itself no block."""
    found = {} if word in CATALOGUE else blocks_for(word)
    rows = [(name, summary(CATALOGUE[name]) + f" As {word}: {how}." * bool(how)) for name, how in found.items()]
    return "\n".join([f"For {word}, the catalogue has:", "", *_aligned(rows), "", _MORE]) if rows else ""


def model_text(drivetrain: Drivetrain) -> str:
    """A model's ports, inputs, parameters and outputs, under their names in the FMU."""
    parts = [("" if drivetrain.bare else f"{part.name}.", part) for part in drivetrain.parts]
    declared = [(name, d.unit, d.description, d.causality) for name, d in drivetrain.declared.items()]
    inputs = [row[:3] for row in declared if row[3] == "input"]
    inputs += [(at + key, i.unit, input_text(i)) for at, part in parts for key, i in part.block.declared(Input).items()]
    inputs = [row for row in inputs if not drivetrain.leaves_out(row[0])]
    outputs = [row[:3] for row in declared if row[3] == "output"]
    formulas, own = drivetrain.formulas, drivetrain.parts if drivetrain.bare else ()
    absent = [key for part in own for key in absent_options(part.block, part.left_out)]
    options = {key: setting for part in own for key, setting in settings_of(part.block).items() if key in absent}
    signals = [(name, unit, formulas[name].text) for name, unit, _ in inputs + outputs if name in formulas]
    sections = [
        f"{drivetrain.name}: {drivetrain.description}" if drivetrain.description else drivetrain.name,
        *(_own_ports(drivetrain) if drivetrain.bare else _netlist(drivetrain)),
        _section(("Input", "Unit", "Meaning"), [row for row in inputs if row[0] not in drivetrain.formulas]),
        _section(("Signal", "Unit", "Formula"), signals),
        _section(
            ("Parameter", "Value", "Unit", "Rule", "Meaning"),
            [_shared(drivetrain, name, d) for name, d in drivetrain.declared.items() if d.causality == "parameter"]
            + [
                _parameter(name, formulas.get(name) or drivetrain.starts.get(name, setting.default), setting)
                for name, setting in impedance_settings(drivetrain).items()
            ]
            + [
                _parameter(
                    at + key, drivetrain.formulas.get(at + key) or part.values.get(key, setting.default), setting
                )
                for at, part in parts
                for key, setting in settings_of(part.block).items()
                if (drivetrain.bare or key not in part.left_out) and key not in options
            ]
            + [
                _parameter(f"solver.{key}", drivetrain.starts.get(f"solver.{key}", setting.default), setting)
                for key, setting in solver_settings().items()
                if key != "speed_lag"  # Only the equations tell whether a model has it
            ],
        ),
        _section(
            ("Output", "Unit", "Meaning"),
            outputs
            + [
                (at + key, unit_text(output), output.description)
                for at, part in parts
                for key, output in part.block.declared(Output).items()
                if (drivetrain.bare or key not in part.left_out) and key not in options
            ],
        ),
        _section(
            ("Option, built in if given", "Default", "Unit", "Rule", "Meaning"),
            [_parameter(key, s.default, s) for key, s in options.items()],
        ),
        'With expose = "declared", the FMU shows only [parameters], [inputs], [outputs] and solver.*.'
        * drivetrain.declared_only,
    ]
    return "\n\n".join(filter(None, sections))


def rule_text(setting: Setting[Any]) -> str:
    """Everything that is demanded of a value, in words."""
    if isinstance(setting, Flag):
        return "true or false"
    if isinstance(setting, Choice):
        return ", ".join(f"{number} {choice}" for number, choice in enumerate(setting.choices, start=1))
    rules = [setting.rule]
    if isinstance(setting, Table):
        rules += ["rising" * setting.rising, f"as long as {setting.over}" * bool(setting.over)]
    if isinstance(setting, Map):
        rules += [f"a row for each of {setting.over}" * bool(setting.over), f"a column for each of {setting.across}"]
    return "; ".join(filter(None, rules))


def input_text(signal: Input) -> str:
    start = f"starts at {signal.start}" if signal.start else ""
    return "; ".join(filter(None, (signal.description, str(signal.bounds), start)))


def unit_text(declared: Setting[Any] | Input | Output) -> str:
    has_none = isinstance(declared, Flag | Choice) or isinstance(declared, Input | Output) and declared.boolean
    return "" if has_none else declared.unit


def returned(domain: Domain, given: str | None) -> list[str]:
    """The quantities that the importer gets at a node where it gives `given`."""
    own = [domain.through if given == domain.across else domain.across, domain.travel]
    return list(filter(None, ["outgoing", domain.through, *own] if given == WAVE else own))


def _shared(drivetrain: Drivetrain, name: str, declared: Declared) -> Row:
    setting = declared_setting(replace(declared, start=drivetrain.starts.get(name, declared.start)))
    row = _parameter(name, drivetrain.formulas.get(name, setting.default), setting)
    return *row[:3], "; ".join(filter(None, (row[3], "tunable" * declared.tunable))), row[4]


def _parameter(name: str, value: object, setting: Setting[Any]) -> Row:
    if isinstance(setting, Choice) and isinstance(value, float):
        value = setting.choices[int(value) - 1]
    value = value.text if isinstance(value, Formula) else value
    shown = f"{len(value)} points" if isinstance(value, tuple) and len(value) > 5 else spelled(value)
    shown = "follows the others" if value == setting.follows and len(shown) > 30 else shown
    shown = "none" if setting.optional and value is setting.default else shown
    return name, shown, unit_text(setting), rule_text(setting), setting.description


def _exchange(drivetrain: Drivetrain, node: str, domain: Domain) -> Row:
    given = drivetrain.inputs.get(node)
    return f"{node}.{given_name(given)}" if given else "", ", ".join(
        f"{node}.{name}" for name in returned(domain, given)
    )


def _own_ports(drivetrain: Drivetrain) -> Iterator[str]:
    (part,) = drivetrain.parts
    rows = [
        (name, port.domain.name, *_exchange(drivetrain, name, port.domain), port.description)
        if name in part.nodes
        else (name, port.domain.name, "", "", f"{port.description}; add it with --port")
        for name, port in ports_of(part.block).items()
    ]
    yield _section(("Port", "Kind", "Importer gives", "and gets", "Meaning"), rows)


def _netlist(drivetrain: Drivetrain) -> Iterator[str]:
    blocks = [(name, f"{nested.name} (file)", _joined(nested.ports)) for name, nested in drivetrain.nested.items()]
    blocks += [(part.name, part.block.__name__, _joined(part.nodes)) for part in drivetrain.parts]
    blocks += [
        (name, path.name, "") for name, path in (drivetrain.coupling.fmus if drivetrain.coupling else {}).items()
    ]
    yield _section(("Block", "Type", "Ports"), blocks)
    nodes: dict[tuple[str, Domain], list[str]] = {}
    for part in drivetrain.parts:
        for port, node in part.nodes.items():
            if node != GROUND:
                nodes.setdefault((node, getattr(part.block, port).domain), []).append(f"{part.name}.{port}")
    rows = []
    for (node, domain), ports in nodes.items():
        loose = len(ports) == 1 and node not in drivetrain.inputs
        rows.append((node, domain.name, *_exchange(drivetrain, node, domain), ", ".join(ports) + " alone" * loose))
    yield _section(("Node", "Kind", "Importer gives", "and gets", "Joins"), rows)


def _joined(ports: Mapping[str, str]) -> str:
    return ", ".join(f"{port} = {node}" for port, node in ports.items())


def _section(header: Row, rows: Sequence[Row]) -> str:
    return "\n".join(_aligned([header, *rows])) if rows else ""


def _aligned(rows: Sequence[Row]) -> Iterator[str]:
    """A long cell, such as a map's, runs on and does not widen its column."""
    widths = [max(len(cell) * (len(cell) <= _WIDEST) for cell in column) for column in zip(*rows, strict=True)]
    return ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
