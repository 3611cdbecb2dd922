"""The sizes and tables that `solver/model.pyi` declares, for one drivetrain."""

from collections.abc import Callable, Iterable, Sequence, Sized
from itertools import accumulate
from operator import itemgetter

from gearfmu.assembly.system import Equations, Link, Role, Shape, System, Unknown, Winding
from gearfmu.blocks import CATALOGUE
from gearfmu.codegen.shown_features import shown_features
from gearfmu.drivetrain.settings import qualified
from gearfmu.language import Output, record
from gearfmu.language.graph import Node, Pace, Store, is_moving, leaves, reachable

Tables = dict[str, int | float | list[int] | list[float] | list[str]]

# Up to this many coordinates a mode is stepped with dense matrices.
MOST_DENSE = 40
# Which operands of an operation must be 0 for it to be so.
_MULTIPLE_IF: dict[str, Callable[[list[bool]], bool]] = {
    **dict.fromkeys(("+", "-"), all),
    **dict.fromkeys(("*", "where"), any),
    **dict.fromkeys(("neg", "abs", "bend", "/", "over", "raised", "sin", "tan", "atan", "tanh"), itemgetter(0)),
}


def jacobian_entries(equations: Equations) -> list[tuple[Unknown, Unknown, Node]]:
    """Row, column and value of each entry, column by column."""
    entries = ((row, *entry) for row, columns in equations.jacobian.items() for entry in columns.items())
    return sorted(entries, key=lambda entry: (entry[1].slot, entry[0].slot))


def all_links(equations: Equations) -> dict[int, Link]:
    """By number: that of an effort or state is its slot, and the further ones follow the slots."""
    further = enumerate([*equations.firm, *equations.needs_inertia], len(equations.unknowns))
    return {unknown.slot: link for unknown, link in equations.links.items()} | dict(further)


def table_points(equations: Equations) -> list[Node]:
    return [point for table in equations.tables for point in table.points]


def watched(equations: Equations) -> list[Node]:
    return [*equations.guards, *equations.powers, *(feature.argument for feature in equations.features)]


def checked(equations: Equations) -> list[Node]:
    """The efforts whose error a step must hold, besides that of its coordinates."""
    inputs = {given.value for given in equations.inputs}
    return [e for e in dict.fromkeys(load.effort for load in equations.loads) if is_moving(e) and e not in inputs]


def with_functions(equations: Equations) -> list[Unknown]:
    """Those whose rows hold a function whose own round-off may be all that is left of a sum."""
    holding: set[Node] = set()
    for node in filter(is_moving, reachable([unknown.row for unknown in equations.unknowns], is_moving)):
        offsets_root = node.operation in ("+", "-") and any(operand.operation == "sqrt" for operand in node.operands)
        if node.operation in ("sin", "cos", "exp") or offsets_root or not holding.isdisjoint(node.operands):
            holding.add(node)
    return [unknown for unknown in equations.unknowns if unknown.row in holding]


def has_large_modes(equations: Equations) -> bool:
    return len(equations.differential) > MOST_DENSE


def tables(system: System) -> Tables:
    equations = system.equations
    shared: Tables = {member.name: int(member) for member in (*Role, *Shape, *Winding)}
    shared |= {name: getattr(record, name) for name in ("FREE", "STUCK", "STARTING", "SLIDING")}
    parts = (_given, _waves, _unknowns, _jacobian, _links, _modes, _signals)
    shared |= _variables(system) | _shown(system)
    return shared | {name: table for part in parts for name, table in part(equations).items()}


def _starts(columns: Iterable[Sized]) -> list[int]:
    return list(accumulate(map(len, columns), initial=0))


def _slots(name: str, unknowns: Iterable[Unknown]) -> Tables:
    slots = [unknown.slot for unknown in unknowns]
    return {f"{name}_COUNT": len(slots), f"{name}_SLOT": slots}


def _source(equations: Equations, output: Node) -> tuple[int, float]:
    """Where a plain output is among the entries of y and the integrals, and the size of its unit."""
    if output.operation == "over" and isinstance(unit := output.operands[1].value, float):
        place, inner_unit = _source(equations, output.operands[0])
        return place if inner_unit == 1 else -1, unit
    if output.is_in(Store.INTEGRAL):
        return len(equations.unknowns) + len(equations.inputs) + output.place.index, 1.0
    return output.place.index if output.is_in(Store.UNKNOWN) else -1, 1.0


def _own_outputs(system: System) -> list[int]:
    """Those that users wrote, and that are more than an entry of y. The catalogue's follow from its loads."""
    drivetrain, equations = system.drivetrain, system.equations
    names = {name for name, declared in drivetrain.declared.items() if declared.causality == "output"}
    parts = [part for part in drivetrain.parts if part.block not in CATALOGUE.values()]
    names |= {qualified(drivetrain, part, name) for part in parts for name in part.block.declared(Output)}
    named = [reference for reference in equations.outputs if system.interface.variables[reference].name in names]
    return [r for r in named if is_moving(equations.outputs[r]) and _source(equations, equations.outputs[r])[0] < 0]


def _variables(system: System) -> Tables:
    interface = system.interface
    settable = interface.variables[: len(system.extremes) + 1]
    references = {variable.name: reference for reference, variable in enumerate(settable)}
    calculated = system.equations.calculated
    hidden = [calculated[leaf].name for leaf in calculated if leaf.place.index >= len(interface.variables)]
    outputs = (system.equations.outputs[reference] for reference in range(len(settable), len(interface.public)))
    sources = [_source(system.equations, output) for output in outputs]
    own = _own_outputs(system)
    return {
        "OWN_OUTPUT_COUNT": len(own),
        "OWN_OUTPUT": own,
        "FIRST_OUTPUT": len(settable),
        "PUBLIC_COUNT": len(interface.public),
        "VARIABLE_COUNT": len(interface.variables),
        "VALUE_COUNT": len(interface.variables) + len(hidden),
        "OUTPUT_SOURCE": [place for place, _ in sources],
        "OUTPUT_UNIT": [unit for _, unit in sources],
        "HAS_OUTPUT_UNITS": any(place >= 0 and unit != 1 for place, unit in sources),
        "NAME": [variable.name for variable in interface.variables] + hidden,
        "RULE": [" and ".join(filter(None, ("finite" * (v.kind == "real"), v.rule))) for v in settable],
        "START": [float(variable.start or 0) for variable in settable],
        "LOWEST": [0.0, *(float(lowest) for lowest, _ in system.extremes)],
        "HIGHEST": [0.0, *(float(highest) for _, highest in system.extremes)],
        "WHOLE": [int(variable.kind != "real") for variable in settable],
        "TUNABLE_COUNT": sum(variable.tunable for variable in settable),
        "IS_TUNABLE": [int(variable.tunable) for variable in settable],
        "START_CHOICE": references["solver.start"],
        "TOLERANCE": references["solver.tolerance"],
        "FIXED_STEP": references["solver.fixed_step"],
        "SPEED_LAG": references.get("solver.speed_lag", 0),
        "STATE_COUNT": len(interface.states),
        "STATE_REFERENCES": list(interface.states),
        "DERIVATIVE_REFERENCES": list(interface.derivatives),
        "INDICATOR_COUNT": len(interface.indicators),
        "INDICATOR_REFERENCES": list(interface.indicators),
    }


def _given(equations: Equations) -> Tables:
    driven = {acceleration: speed.slot for speed, acceleration in equations.drives.items()}
    loaded = {torque: speed.slot for speed, torque in equations.torque_inputs.items()}
    return {
        "INPUT_COUNT": len(equations.inputs),
        "DRIVEN_SLOT": [driven.get(given, -1) for given in equations.inputs],
        "LOADED_SLOT": [loaded.get(given, -1) for given in equations.inputs],
        "DRIVE_COUNT": len(driven),
        "RAMPS": int(equations.ramps),
        **_slots("BINDING", (binding.unknown for binding in equations.bindings)),
        "BINDING_REFERENCE": [binding.reference for binding in equations.bindings],
        "BINDING_GIVEN": [int(binding.given) for binding in equations.bindings],
        "BINDING_DEFAULT": [binding.default for binding in equations.bindings],
        "HAS_NOTICES": any(rule.only_warns for rule in equations.rules),
        "RULE_SUBJECT": [rule.subject for rule in equations.rules],
        "RULE_WORDING": [rule.wording for rule in equations.rules],
    }


def _waves(equations: Equations) -> Tables:
    """A port's angle or position is one of the integrals, or a state if a formula uses it."""
    waves, travels = equations.waves, equations.travels
    states = {(unknown.owner, unknown.row): unknown.slot for unknown in equations.unknowns if waves}
    return {
        "WAVE_COUNT": len(waves),
        "WAVE_INPUT": [equations.inputs.index(wave.incoming) for wave in waves],
        "WAVE_IMPEDANCE": [wave.impedance.place.index for wave in waves],
        "WAVE_TRAVEL": [travels.index(wave.speed) if wave.speed in travels else -1 for wave in waves],
        "WAVE_TRAVEL_SLOT": [states.get((wave.speed.owner, wave.speed.value), 0) for wave in waves],
    }


def _is_multiplied(unknown: Unknown, equations: Equations) -> bool:
    """Whether in some mode its rate is the state times something that changes."""
    if unknown.role is not Role.STATE or not is_moving(equations.jacobian[unknown].get(unknown, equations.graph.zero)):
        return False
    multiples = {unknown.value}
    for node in reachable([unknown.row], is_moving):
        found = [operand in multiples for operand in node.operands]
        if node.operation in _MULTIPLE_IF and _MULTIPLE_IF[node.operation](found):
            multiples.add(node)
    return unknown.row in multiples


def _unknowns(equations: Equations) -> Tables:
    unknowns = equations.unknowns
    direct = [unknown for unknown in equations.differential if unknown.role > Role.DRIVEN]
    owners: Sequence[Unknown | Link] = (*unknowns, *equations.firm, *equations.needs_inertia)
    return {
        "UNKNOWN_COUNT": len(unknowns),
        "SIZE": len(equations.entries),
        "ROLE": [int(entry.role) for entry in equations.entries],
        "OWNER": [part.owner for part in owners] or ["the model"],
        "LIMIT": [float(unknown.limit or 0) for unknown in unknowns],
        "CLOCK_SLOT": equations.clock.slot if equations.clock else -1,
        "IS_MULTIPLIED": [int(_is_multiplied(unknown, equations)) for unknown in unknowns],
        "WINDING": [int(unknown.winding) for unknown in unknowns],
        "PLACED_COUNT": sum(unknown.winding.is_travel for unknown in unknowns),
        **_slots("TALLY", equations.tallies.values()),
        "TALLY_POWER": list(equations.tallies),
        "LOSS": [unknown.loss for unknown in unknowns],
        "MOST_COORDINATES": len(equations.differential),
        "MOST_DENSE": min(len(equations.differential), MOST_DENSE),
        **_slots("EFFORT", (unknown for unknown in unknowns if unknown.role is Role.EFFORT)),
        "MASSLESS_COUNT": sum(unknown.may_lack_mass for unknown in unknowns),
        **_slots("DIRECT", direct),
        "DIRECT_TAKES_EFFORTS": int(any(c.role is Role.EFFORT for row in direct for c in equations.jacobian[row])),
        **_slots("EXCHANGED", equations.exchanged),
        **_slots("TRAVEL", equations.travels),
        "POWER_COUNT": len(equations.powers),
        "LOAD_COUNT": len(checked(equations)),
        "FEATURE_COUNT": len(equations.features),
        "BEND_COUNT": sum(feature.shape is Shape.BEND for feature in equations.features),
        "FEATURE_OWNER": [feature.owner for feature in equations.features],
        "FEATURE_SHAPE": [int(feature.shape) for feature in equations.features],
    }


def _jacobian(equations: Equations) -> Tables:
    entries, size = jacobian_entries(equations), len(equations.unknowns)
    columns: list[list[int]] = [[] for _ in equations.entries]
    for row, column, _ in entries:
        columns[column.slot].append(row.slot)
    varying = [n for n, (_, column, value) in enumerate(entries) if value.pace is Pace.MOTION and column.slot < size]
    states = {unknown.slot for unknown in equations.unknowns if unknown.role is Role.STATE}
    return {
        "HAS_CONTROLLERS": any(not columns[s] or states.intersection(columns[s]) - {s} for s in states),
        "HAS_FUNCTIONS": bool(with_functions(equations)),
        "ENTRY_COUNT": len(entries),
        "COLUMN_START": _starts(columns),
        "ENTRY_ROW": [row.slot for row, _, _ in entries],
        "ENTRY_COLUMN": [column.slot for _, column, _ in entries],
        "VARYING_COUNT": len(varying),
        "VARYING_ENTRY": varying,
        # Room for any pivots in a small model, and for several times the usual fill in a large one.
        "CAPACITY": min(size * size, 8 * len(entries) + 16384),
    }


def _links(equations: Equations) -> Tables:
    size, links = len(equations.unknowns), all_links(equations)
    columns: list[list[tuple[int, int]]] = [[] for _ in range(size + len(links) - len(equations.links))]
    weights = [(column, speed.slot) for column, link in links.items() for speed in link.weights]
    for weight, (column, speed) in enumerate(weights):
        columns[column].append((speed, weight))
        if column < size:
            columns[speed].append((column, weight))
    still = [unknown for unknown in equations.links if unknown.role is Role.STATE]
    return {
        "WEIGHT_COUNT": len(weights),
        "LINK_START": _starts(columns),
        "LINK_ROW": [row for column in columns for row, _ in column],
        "LINK_WEIGHT": [weight for column in columns for _, weight in column],
        "FIRM_COUNT": len(equations.firm),
        "NEEDS_INERTIA_COUNT": len(equations.needs_inertia),
        **_slots("MESH", equations.meshes),
        **_slots("STILL", sorted(still, key=lambda state: len(equations.links[state].weights) == 1)),
        "ALWAYS_STILL": [int(unknown.starts_still) for unknown in equations.unknowns],
    }


def _modes(equations: Equations) -> Tables:
    flags, tables_, frictions = equations.flags, equations.tables, equations.frictions
    solved = {unknown.value for unknown in equations.unknowns if unknown.may_lack_mass or unknown.role is Role.EFFORT}
    paired = [*(table.owner for table in tables_), *(element.effort.owner for element in frictions)]
    ties = [-1 if flag.tie is None else flag.tie for flag in flags]
    if any(table.jumps for table in tables_):
        ties += (tie for table in tables_ for tie in (-1, 1 if table.jumps else -1))
    return {
        "FLAG_COUNT": len(flags),
        "FIRST_MEMORY": sum(not flag.has_memory for flag in flags),
        "TIE_COUNT": len(ties),
        "TIE": ties,
        "SET_POINT_COUNT": len(table_points(equations)),
        "FIXED_POINT": [number for table in tables_ for number in table.numbers],
        "FIXED_PICKED": equations.fixed_picked,
        "PICKED_COUNT": len(equations.picked),
        "TABLE_COUNT": len(tables_),
        "TABLE_START": _starts(range(table.size) for table in tables_),
        "POINT_COUNT": sum(table.size for table in tables_),
        **_slots("FRICTION", (element.effort for element in frictions)),
        "COUPLES": [int(element.couples) for element in frictions],
        "ONE_WAY": [int(element.one_way) for element in frictions],
        "GUARD_COUNT": len(equations.guards),
        "GUARD_OWNER": [flag.owner for flag in flags] + [owner for owner in paired for _ in range(2)],
        "GUARD_IS_SOLVED": [int(not solved.isdisjoint(leaves(guard))) for guard in equations.guards],
    }


def _shown(system: System) -> Tables:
    features = shown_features(system)
    return {
        "SHOWN_COUNT": len(features),
        "SHOWN_IN": [feature.output for feature in features],
        "SHOWN_SHAPE": [int(feature.shape) for feature in features],
    }


def _signals(equations: Equations) -> Tables:
    updates = equations.updates
    sampled = {update.value for update in updates if update.due is not None}
    acting = leaves(*(unknown.row for unknown in equations.unknowns), *equations.guards) if sampled else []
    return {
        "MEMORY_COUNT": len(updates),
        "MEMORY_OWNER": [update.owner for update in updates],
        "IS_SAMPLED": [int(update.due is not None) for update in updates],
        "IS_CLOCK": [int(update.is_clock) for update in updates],
        "SAMPLES_ACT": int(not sampled.isdisjoint(acting)),
        "IS_TIMER": [int(update.is_timer) for update in updates],
        "RANK": [update.rank for update in updates],
        "RANK_COUNT": len({update.rank for update in updates}),
        "DEADLINE_COUNT": len(equations.deadlines),
        **_slots("GUESS", (start.unknown for start in equations.starts)),
        **_slots("SOURCE", equations.sources),
    }
