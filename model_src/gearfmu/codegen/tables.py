"""The sizes and tables that `solver/model.pyi` declares, for one drivetrain."""

from collections.abc import Iterable, Sized
from itertools import accumulate

from gearfmu.assembly import friction
from gearfmu.assembly.system import Equations, Link, Role, System
from gearfmu.language.graph import Pace, reachable

Tables = dict[str, int | float | list[int] | list[float] | list[str]]


def slope_entries(equations: Equations) -> list[tuple[int, int]]:
    """Row and column of each slope, column by column."""
    entries = (entry for entry, slope in equations.slopes.items() if slope is not equations.graph.zero)
    return sorted(entries, key=lambda entry: entry[::-1])


def all_links(equations: Equations) -> dict[int, Link]:
    further = enumerate([*equations.firm, *equations.needs_inertia], len(equations.unknowns))
    return {**equations.links, **dict(further)}


def tables(system: System) -> Tables:
    equations = system.equations
    shared: Tables = {role.name: int(role) for role in Role}
    shared |= {name: getattr(friction, name) for name in ("FREE", "STUCK", "STARTING", "SLIDING", "AT_REST")}
    return shared | _variables(system) | _unknowns(equations) | _matrices(equations) | _modes(equations)


def _starts(columns: Iterable[Sized]) -> list[int]:
    return list(accumulate(map(len, columns), initial=0))


def _variables(system: System) -> Tables:
    interface, equations = system.interface, system.equations
    settable = interface.variables[: len(system.extremes) + 1]
    references = {variable.name: reference for reference, variable in enumerate(settable)}
    return {
        "INPUT_COUNT": sum(variable.causality == "input" for variable in settable),
        "FIRST_OUTPUT": len(settable),
        "PUBLIC_COUNT": len(interface.public),
        "VARIABLE_COUNT": len(interface.variables),
        "NAME": [variable.name for variable in interface.variables],
        "RULE": [" and ".join(filter(None, ("finite" * (v.kind == "real"), v.rule))) for v in settable],
        "START": [float(variable.start or 0) for variable in settable],
        "LOWEST": [0.0, *(float(lowest) for lowest, _ in system.extremes)],
        "HIGHEST": [0.0, *(float(highest) for _, highest in system.extremes)],
        "WHOLE": [int(variable.kind != "real") for variable in settable],
        "TOLERANCE": references["solver.tolerance"],
        "FIXED_STEP": references["solver.fixed_step"],
        "SPEED_LAG": references.get("solver.speed_lag", 0),
        "RAMPS": int(equations.ramps),
        "DRIVE_COUNT": len(equations.drives),
        "DRIVE_SLOT": [slot for slot, _ in equations.drives],
        "DRIVE_REFERENCE": [reference for _, reference in equations.drives],
        "LOAD_COUNT": len(equations.loads),
        "LOAD_SLOT": [slot for slot, _ in equations.loads],
        "LOAD_REFERENCE": [reference for _, reference in equations.loads],
        "BINDING_COUNT": len(equations.bindings),
        "BINDING_SLOT": [binding.slot for binding in equations.bindings],
        "BINDING_REFERENCE": [binding.reference for binding in equations.bindings],
        "BINDING_GIVEN": [int(binding.given) for binding in equations.bindings],
        "BINDING_DEFAULT": [binding.default for binding in equations.bindings],
        "RULE_SUBJECT": [rule.subject for rule in equations.rules],
        "RULE_WORDING": [rule.wording for rule in equations.rules],
        "STATE_COUNT": len(interface.states),
        "STATE_REFERENCES": list(interface.states),
        "DERIVATIVE_REFERENCES": list(interface.derivatives),
        "INDICATOR_COUNT": len(interface.indicators),
        "INDICATOR_REFERENCES": list(interface.indicators),
    }


def _unknowns(equations: Equations) -> Tables:
    unknowns = equations.unknowns
    efforts = [slot for slot, unknown in enumerate(unknowns) if unknown.role is Role.EFFORT]
    massless = [slot for slot, u in enumerate(unknowns) if u.role in (Role.MASSLESS, Role.MASSLESS_TEMPERATURE)]
    jumps = bool(equations.drives) and not equations.ramps
    guards_see_inputs = any(
        isinstance(node.value, tuple) and node.value[0] in ("held", "drive") for node in reachable(equations.guards)
    )
    return {
        "SIZE": len(unknowns),
        "FIRST_HUB": len(unknowns) - equations.hub_count,
        "ROLE": [int(unknown.role) for unknown in unknowns],
        "OWNER": [part.owner for part in (*unknowns, *equations.firm, *equations.needs_inertia)] or ["the model"],  # type: ignore[attr-defined]
        "LIMIT": [float(unknown.limit or 0) for unknown in unknowns],
        "EFFORT_COUNT": len(efforts),
        "EFFORT_SLOT": efforts,
        "MASSLESS_COUNT": len(massless),
        "MASSLESS_SLOT": massless,
        "INPUTS_ACT_AT_ONCE": int(bool(efforts or massless or guards_see_inputs or (jumps and equations.guards))),
        "TRAVEL_COUNT": len(equations.travels),
        "TRAVEL_SLOT": equations.travels,
        "POWER_COUNT": len(equations.powers),
        "STATE_SLOT_COUNT": len(equations.state_slots),
        "STATE_SLOT": equations.state_slots,
    }


def _matrices(equations: Equations) -> Tables:
    size, entries, links = len(equations.unknowns), slope_entries(equations), all_links(equations)
    slope_columns: list[list[int]] = [[] for _ in range(size)]
    for row, column in entries:
        slope_columns[column].append(row)
    # A friction law's row is left out, since its defect tells when its slopes are too old.
    varying = [
        number
        for number, entry in enumerate(entries)
        if equations.slopes[entry].pace is Pace.MOTION and equations.unknowns[entry[0]].role is not Role.EFFORT
    ]

    link_columns: list[list[tuple[int, int]]] = [[] for _ in range(size + len(links) - len(equations.links))]
    weights = [(column, speed) for column, link in links.items() for speed, _ in link.weights]
    for weight, (column, speed) in enumerate(weights):
        link_columns[column].append((speed, weight))
        if column < size:
            link_columns[speed].append((column, weight))
    return {
        "SLOPE_COUNT": len(entries),
        "SLOPE_START": _starts(slope_columns),
        "SLOPE_ROW": [row for row, _ in entries],
        "VARYING_COUNT": len(varying),
        "VARYING_ENTRY": varying,
        "VARYING_COLUMN": [entries[number][1] for number in varying],
        # Room for any pivots in a small model, and for several times the usual fill in a large one.
        "CAPACITY": min(size * size, 6 * len(entries) + 4096),
        "WEIGHT_COUNT": len(weights),
        "LINK_START": _starts(link_columns),
        "LINK_ROW": [row for column in link_columns for row, _ in column],
        "LINK_WEIGHT": [weight for column in link_columns for _, weight in column],
        "FIRM_COUNT": len(equations.firm),
        "NEEDY_COUNT": len(equations.needs_inertia),
    }


def _modes(equations: Equations) -> Tables:
    return {
        "MESH_COUNT": len(equations.meshes),
        "MESH_SLOT": equations.meshes,
        "SWITCH_COUNT": len(equations.switches),
        "SWITCH_OWNER": [switch.owner for switch in equations.switches],
        "SWITCH_FOLLOWS_EFFORT": [int(switch.follows_effort) for switch in equations.switches],
        "FRICTION_COUNT": len(equations.frictions),
        "FRICTION_SLOT": [element.slot for element in equations.frictions],
        "ONE_WAY": [int(element.one_way) for element in equations.frictions],
        "GUARD_COUNT": len(equations.guards),
    }
