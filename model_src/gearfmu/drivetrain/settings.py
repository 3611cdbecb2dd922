"""The variables that an importer sets: a drivetrain's inputs and parameters."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, cast

from gearfmu.drivetrain.interface import Causality, Variable
from gearfmu.drivetrain.netlist import GROUND, WAVE, Drivetrain, Part
from gearfmu.errors import InputError
from gearfmu.language import Block, Choice, Count, Flag, Input, Integer, Map, Port, Table
from gearfmu.language.declarations import Bounds, Setting
from gearfmu.language.ports import HEAT, ROTATION, Domain

ROOM_TEMPERATURE = 300.0

Settable = tuple[Variable, Bounds]


def qualified(drivetrain: Drivetrain, part: Part, name: str) -> str:
    return name if drivetrain.bare else f"{part.name}.{name}"


def node_domains(drivetrain: Drivetrain) -> dict[str, Domain]:
    """Every shaft, slide and thermal node, in the order of first mention."""
    return {
        node: port.domain
        for part in drivetrain.parts
        for name, port in part.block.declared(Port).items()
        if (node := part.nodes.get(name, GROUND)) != GROUND
    }


def table_values(part: Part, table: Table) -> tuple[float, ...]:
    """A default that does not fit the axis which is given is read off at that axis's points."""
    values = part.values.get(table.name, table.default)
    assert isinstance(values, tuple)
    axis: Any = part.values.get(table.over or "", values)
    if table.name not in part.values and len(axis) != len(values):
        import numpy as np

        return tuple(np.interp(axis, getattr(part.block, str(table.over)).default, table.default).tolist())
    return cast(tuple[float, ...], values)


def map_entries(part: Part, declared: Map) -> list[dict[str, float]]:
    """Each row's values, by their names in the block. A map that is given as a plain array is named as one."""
    rows: Any = part.values.get(declared.name, declared.default)
    return [
        {f"{declared.name}[{i},{j}]": value for j, value in enumerate(row, 1)}
        if isinstance(row, tuple)
        else {f"{declared.name}[{i}]": row}
        for i, row in enumerate(rows, 1)
    ]


def settables(drivetrain: Drivetrain, lagged: bool) -> list[Settable]:
    """The inputs, then the parameters. `lagged` adds the lag of speed inputs under Model Exchange."""
    return [entry for entry in settings(drivetrain, lagged) if is_settable(drivetrain, entry[0].name)]


def is_settable(drivetrain: Drivetrain, name: str) -> bool:
    return name not in drivetrain.formulas and drivetrain.exposes(name)


def settings(drivetrain: Drivetrain, lagged: bool = True) -> list[Settable]:
    """The settables, and with them the inputs and parameters that have formulas or are hidden."""
    found = [*_declared(drivetrain, "input"), *_inputs(drivetrain), *_declared(drivetrain, "parameter")]
    found += _impedances(drivetrain)
    for part in drivetrain.parts:
        for setting in part.block.declared(Setting).values():
            if setting.name not in part.constants:
                found += _parameters(qualified(drivetrain, part, setting.name), part, setting)
    found += [entry for entry in SOLVER if lagged or entry[0].name != "solver.speed_lag"]
    for name in drivetrain.starts.keys() - {variable.name for variable, _ in found}:
        raise InputError(f"{drivetrain.origin or drivetrain.name}: this model has no variable '{name}'. Leave it out")
    return [(replace(v, start=drivetrain.starts.get(v.name, v.start)), bounds) for v, bounds in found]


def _real(name: str, causality: Causality, description: str, unit: str, start: float, bounds: Bounds) -> Settable:
    limits: dict[str, Any] = {"minimum": bounds.minimum, "maximum": bounds.maximum, "rule": str(bounds)}
    return Variable(name, causality, description, unit, start=float(start), **limits), bounds


def _declared(drivetrain: Drivetrain, causality: Causality) -> Iterator[Settable]:
    for name, declared in drivetrain.declared.items():
        if declared.causality == causality:
            bounds = Bounds(at_least=0, at_most=1) if declared.boolean else declared.bounds
            variable, _ = _real(name, causality, declared.description, declared.unit, declared.start, declared.bounds)
            if declared.boolean:
                variable = replace(variable, kind="boolean", rule="0 or 1")
            yield replace(variable, tunable=declared.tunable, discrete=declared.discrete), bounds


def _boolean(name: str, causality: Causality, description: str, start: float) -> Settable:
    variable = Variable(name, causality, description, kind="boolean", start=float(start), rule="0 or 1")
    return variable, Bounds(at_least=0, at_most=1)


def _choice(name: str, description: str, choices: tuple[str, ...], chosen: str) -> Settable:
    rule = "one of " + ", ".join(f"{number} ({choice})" for number, choice in enumerate(choices, 1))
    start = choices.index(chosen) + 1.0
    variable = Variable(name, "parameter", description, kind="choice", start=start, rule=rule, choices=choices)
    return variable, Bounds(at_least=1, at_most=len(choices))


def _inputs(drivetrain: Drivetrain) -> Iterator[Settable]:
    domains = node_domains(drivetrain)
    for node, kind in drivetrain.inputs.items():
        domain, name, words = domains[node], f"{node}.{kind}", kind.replace("_", " ").capitalize()
        if kind == domain.through:
            yield _real(name, "input", f"{words} on {node} from outside", domain.through_unit, 0, Bounds())
        elif kind == WAVE:
            text = f"Wave that reaches {node}, from the other end's outgoing"
            yield _real(f"{node}.incoming", "input", text, domain.through_unit, 0, Bounds())
        elif domain is HEAT:
            yield _real(name, "input", f"{words} of {node}", domain.across_unit, ROOM_TEMPERATURE, Bounds(above=0))
        else:
            yield _real(name, "input", f"{words} of {node}", domain.across_unit, 0, Bounds())
    for part in drivetrain.parts:
        for name, signal in part.block.declared(Input).items():
            label, text = qualified(drivetrain, part, name), signal.description
            yield (
                _boolean(label, "input", text, 0)
                if signal.boolean
                else _real(label, "input", text, signal.unit, _start(part.block, signal), signal.bounds)
            )


def _impedances(drivetrain: Drivetrain) -> Iterator[Settable]:
    for node in (node for node, kind in drivetrain.inputs.items() if kind == WAVE):
        unit = "N.m.s/rad" if node_domains(drivetrain)[node] is ROTATION else "N.s/m"
        text = f"Of the wave joint at {node}, and the same at both ends. Times the step, it is the joint's inertia"
        yield _real(f"{node}.impedance", "parameter", text, unit, 1, Bounds(above=0))


def _start(block: type[Block], signal: Input) -> float:
    return float(getattr(block, signal.start).default if isinstance(signal.start, str) else signal.start)


def _parameters(name: str, part: Part, setting: Setting[Any]) -> Iterator[Settable]:
    value: Any = part.values.get(setting.name, setting.default)
    text = setting.description
    if isinstance(setting, Table):
        for entry, number in enumerate(table_values(part, setting), 1):
            yield _real(f"{name}[{entry}]", "parameter", text, setting.unit, number, setting.bounds)
    elif isinstance(setting, Map):
        for key, number in (entry for row in map_entries(part, setting) for entry in row.items()):
            yield _real(name.removesuffix(setting.name) + key, "parameter", text, setting.unit, number, setting.bounds)
    elif isinstance(setting, Integer | Count):
        is_fixed = isinstance(setting, Count)
        bounds = Bounds(at_least=value, at_most=value) if is_fixed else setting.bounds
        variable, _ = _real(name, "parameter", text, "1", value, bounds)
        rule = f"{value:.0f}, as it is fixed at build time" if is_fixed else setting.rule
        yield replace(variable, kind="integer", rule=rule), bounds
    elif isinstance(setting, Flag) and setting.fixed:
        variable, _ = _boolean(name, "parameter", text, value)
        rule = f"{str(value).lower()}, as it is fixed at build time"
        yield replace(variable, rule=rule), Bounds(at_least=float(value), at_most=float(value))
    elif isinstance(setting, Flag):
        yield _boolean(name, "parameter", text, value)
    elif isinstance(setting, Choice):
        yield _choice(name, text, setting.choices, value)
    else:
        yield _real(name, "parameter", text, setting.unit, value, setting.bounds)


SOLVER = (
    _real(
        "solver.tolerance",
        "parameter",
        "Error allowed in one internal step, relative to each quantity's own peak",
        "1",
        1e-7,
        Bounds(at_least=1e-12, at_most=1e-2),
    ),
    _real(
        "solver.fixed_step",
        "parameter",
        "Internal step with a bounded amount of work, for real time; 0 means error control",
        "s",
        0,
        Bounds(at_least=0),
    ),
    _choice(
        "solver.start",
        "The start: as given, balanced so that nothing rings, or steady under the start inputs",
        ("given", "balanced", "steady"),
        "given",
    ),
    _real(
        "solver.speed_lag",
        "parameter",
        "Time constant with which a shaft follows its speed input under Model Exchange",
        "s",
        1e-3,
        Bounds(above=0),
    ),
)
