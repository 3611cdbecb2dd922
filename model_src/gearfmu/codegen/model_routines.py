"""The functions that `solver/model.pyi` declares, for one drivetrain."""

import functools
from collections.abc import Iterable, Sequence
from dataclasses import replace

from gearfmu.assembly.system import Equations, Role, System
from gearfmu.codegen.as_built import as_built
from gearfmu.codegen.formulas import Statement
from gearfmu.codegen.routines import Routines
from gearfmu.codegen.shown_features import shown_features
from gearfmu.codegen.tables import (
    all_links,
    checked,
    has_large_modes,
    jacobian_entries,
    table_points,
    watched,
    with_functions,
)
from gearfmu.language.calculus import Seed, gradients, tangents, variations
from gearfmu.language.graph import Node, Pace, Store
from gearfmu.language.symbols import Symbol

_CHANGES = {Store.UNKNOWN: Store.CHANGE, Store.INTEGRAL: Store.INTEGRAL_CHANGE}


def _fill(array: str, nodes: Iterable[Node], start: int = 0) -> list[Statement]:
    return [Statement.filling(array, index, node) for index, node in enumerate(nodes, start)]


def _set(field: str, node: Node) -> Statement:
    return Statement(f"m.{field} = {{}}", 0, (node,))


def model_routines(system: System) -> Routines:
    equations = system.equations
    routines, graph, unknowns = Routines(), equations.graph, equations.unknowns
    jacobian = _fill("m.jacobian", (derivative for _, _, derivative in jacobian_entries(equations)))
    inputs = {given.value for given in equations.inputs}

    @functools.cache
    def change(leaf: Node) -> Node:
        store = _CHANGES.get(leaf.place.store)
        return graph.leaf(store, leaf.place.index) if store else graph.zero

    def sizes(nodes: Sequence[Node]) -> list[Node]:
        # An input has no round-off, so a guard on inputs alone is exact.
        return tangents(nodes, lambda leaf: graph.zero if leaf in inputs else change(leaf), absolute=True)

    def jacobian_at(*paces: Pace) -> list[Statement]:
        return [statement for statement in jacobian if statement.formulas[0].pace in paces]

    def rules(moving: bool, warning: bool = False) -> list[Statement]:
        return [
            Statement("if not ({}): break_rule(m, {index}, {})", number, (rule.holds, rule.value))
            for number, rule in enumerate(equations.rules)
            if (rule.holds.pace > Pace.PARAMETER or rule.only_warns) == moving and rule.only_warns == warning
            if rule.holds is not graph.one
        ]

    def moving(name: str, arrays: str, statements: list[Statement], mark: str = "@cold") -> None:
        routines.write(name, ["y", *arrays.split()], Pace.MOTION, statements, mark)

    values, loads = watched(equations), checked(equations)
    outputs, first_output = list(equations.outputs.values()), min(equations.outputs)
    rows, shown = [unknown.row for unknown in unknowns], [feature.argument for feature in shown_features(system)]
    varying = jacobian_at(Pace.MOTION)
    shorter, is_as_built = as_built(system, [*rows, *values, *(entry.formulas[0] for entry in varying)])
    short_rows, short_values = [shorter[row] for row in rows], [shorter[value] for value in values]
    powers = slice(len(equations.guards), len(equations.guards) + len(equations.powers))

    def in_each_step(name: str, arrays: str, general: list[Node], short: list[Node], start: int = 0) -> None:
        filled = arrays.split()[-1]
        routines.write_both(name, ["y", *arrays.split()], _fill(filled, general, start), _fill(filled, short, start))

    in_each_step("find_rows", "rows", rows, short_rows)
    in_each_step("find_watched", "watched", values, short_values)
    in_each_step("find_watched_changes", "change changes", tangents(values, change), tangents(short_values, change))
    in_each_step("find_powers", "watched", values[powers], short_values[powers], powers.start)
    short_varying = [replace(entry, formulas=(shorter[entry.formulas[0]],)) for entry in varying]
    routines.write_both("find_jacobian", ["y"], varying, short_varying, "")
    moving("find_watched_sizes", "change sizes", _fill("sizes", sizes(values)))
    moving("find_loads", "change loads changes", _fill("loads", loads) + _fill("changes", tangents(loads, change)), "")
    moving("find_load_sizes", "change sizes", _fill("sizes", sizes(loads)))
    moving("find_row_sizes", "change sizes", _row_sizes(equations, change))
    moving("check_rules", "", rules(moving=True), "@hot")
    moving("check_notices", "", rules(moving=True, warning=True))
    moving("find_sticking", "", _fill("m.sticks", (element.sticks for element in equations.frictions)))
    moving("find_stored", "", [_set("stored", equations.stored)])
    moving("find_passivity", "", [_set("active_loads", _active_loads(equations))])
    moving("find_next", "", _fill("m.next", (update.next for update in equations.updates)))
    moving("find_deadlines", "", _fill("m.deadline", equations.deadlines))
    moving("find_starts", "starts", _fill("starts", (start.formula for start in equations.starts)))
    moving("find_outputs", "values", _fill("values", outputs, first_output), "")
    moving("find_shown", "arguments", _fill("arguments", shown, max(equations.outputs) + 1))
    moving("find_output_changes", "change changes", _fill("changes", tangents(outputs, change), first_output))

    # The slower routines come last, as each computes what the faster ones have hoisted.
    routines.write("derive_mode_constants", [], Pace.MODE, jacobian_at(Pace.MODE) + _mode_traits(equations), "@cold")
    fixed = [
        *rules(moving=False),
        _set("is_as_built", is_as_built),
        *_fill("m.mass", (unknown.mass for unknown in unknowns)),
        *_fill("m.initial", (unknown.initial for unknown in unknowns)),
        *_fill("m.small", (unknown.small for unknown in unknowns)),
        *_fill("m.nominal", (unknown.nominal for unknown in equations.exchanged)),
        *_fill("m.weight", (weight for link in all_links(equations).values() for weight in link.weights.values())),
        *_fill("m.point", table_points(equations)),
        *_fill("m.initial_memory", (update.initial for update in equations.updates)),
        *_fill("m.picked", equations.picked),
        *jacobian_at(Pace.NEVER, Pace.PARAMETER),
    ]
    calculated = [Statement.filling("m.values", p.place.index, c.value) for p, c in equations.calculated.items()]
    if calculated:
        routines.write_in_turn("derive_constants", calculate_parameters=calculated, derive_from_parameters=fixed)
    else:
        routines.write("derive_constants", [], Pace.PARAMETER, fixed, "@cold")
    return routines


def _row_sizes(equations: Equations, change: Seed) -> list[Statement]:
    """Of the rows whose round-off the Jacobian may not show. Their terms may cancel, as a PI's do at its limit."""
    states = [state for state in equations.unknowns if state.role is Role.STATE and state not in equations.links]
    unknowns = list(dict.fromkeys(states + with_functions(equations)))
    sizes = tangents([unknown.row for unknown in unknowns], change, absolute=True)
    return [Statement.filling("sizes", unknown.slot, size) for unknown, size in zip(unknowns, sizes, strict=True)]


def _mode_traits(equations: Equations) -> list[Statement]:
    """Which parts of the equations are not linear in a mode, and which guards and features can change in it."""
    entries = [entry for entry in jacobian_entries(equations) if entry[1].role is not Role.INPUT]
    varying = list(zip(entries, variations([derivative for _, _, derivative in entries]), strict=True))
    # A state's row takes no part in the balance of efforts and massless unknowns.
    in_efforts = [
        varies
        for (row, column, _), varies in varying
        if column.role is Role.EFFORT and row.role in (Role.SPEED, Role.DRIVEN, Role.EFFORT)
    ]
    in_massless = [
        varies
        for (row, column, _), varies in varying
        if row.may_lack_mass or column.may_lack_mass or row.role is Role.EFFORT
    ]

    # Time forces a vibration but cannot shift its frequency, and nor can a state that acts on nothing.
    acting = {column for _, column, _ in entries}
    in_springs = [
        varies
        for (row, column, _), varies in varying
        if column.role is Role.STATE and column is not equations.clock and row in acting
    ]
    inputs = {given.value for given in equations.inputs}
    features = [feature.argument for feature in equations.features]

    def count(conditions: Iterable[Node]) -> Node:
        return equations.graph.total(list(dict.fromkeys(conditions)))

    return [
        _set("nonlinear_terms", count(varies for _, varies in varying)),
        _set("nonlinear_springs", count(in_springs)),
        _set("inputs_stiffen", count(variations([value for _, _, value in entries], inputs))),
        _set("nonlinear_efforts", count(in_efforts)),
        _set("nonlinear_massless", count(in_massless)),
        *_fill("m.moves", variations(equations.guards)),
        *_fill("m.moves", variations(features), len(equations.guards) + len(equations.powers)),
    ]


def _active_loads(equations: Equations) -> Node:
    """How many efforts fall as a speed that they resist rises. Any such can feed a vibration."""
    graph = equations.graph
    if not has_large_modes(equations):
        return graph.zero
    laws = [(load.effort, load.link) for load in equations.loads]
    laws += [(element.effort.row, equations.links[element.effort]) for element in equations.frictions]
    return graph.total(
        [
            (Symbol(gradient[speed.value]) * Symbol(weight) < 0).node
            for (_, link), gradient in zip(laws, gradients([effort for effort, _ in laws]), strict=True)
            for speed, weight in link.weights.items()
            if speed.value in gradient
        ]
    )
