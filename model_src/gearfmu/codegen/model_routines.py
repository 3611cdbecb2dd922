"""The functions that `solver/model.pyi` declares, for one drivetrain."""

from collections.abc import Iterable

from gearfmu.assembly.system import Equations, Role
from gearfmu.codegen.formulas import Statement
from gearfmu.codegen.routines import Routines
from gearfmu.codegen.tables import all_links, slope_entries
from gearfmu.language.graph import Node, Pace

_AT_Y = "m: Instance, y: list[float]"


def _fill(array: str, nodes: Iterable[Node]) -> list[Statement]:
    return [(f"{array}[{index}] = {{}}", (node,)) for index, node in enumerate(nodes)]


def model_routines(equations: Equations) -> Routines:
    routines, graph, unknowns = Routines(), equations.graph, equations.unknowns
    slopes = [equations.slopes[entry] for entry in slope_entries(equations)]
    rates = _fill("rate", (unknown.rate for unknown in unknowns))

    def slopes_at(*paces: Pace) -> list[Statement]:
        return [statement for statement in _fill("m.slope", slopes) if statement[1][0].pace in paces]

    def rules(moving: bool) -> list[Statement]:
        return [
            (f"if not ({{}}): break_rule(m, {number}, {{}})", (rule.holds, rule.value))
            for number, rule in enumerate(equations.rules)
            if (rule.holds.pace > Pace.PARAMETER) == moving
        ]

    def magnitude(nodes: Iterable[Node]) -> Node:
        return graph.total([graph.apply("abs", node) for node in dict.fromkeys(nodes)])

    def moving(name: str, arguments: str, summary: str, statements: list[Statement], mark: str = "") -> None:
        routines.write(f"{name}({_AT_Y}{arguments})", summary, Pace.MOTION, statements, mark)

    moving("find_rates", ", rate: list[float]", "F in E y' = F.", rates, "@hot")
    linearised = rates + slopes_at(Pace.MOTION) + _fill("m.power", equations.powers)
    moving(
        "linearise", ", rate: list[float]", "F, the slopes that change within a mode, and powers.", linearised, "@hot"
    )
    watched = _fill("guard", equations.guards) + _fill("power", equations.powers)
    watched.append(("m.defect = {}", (_defect(equations),)))
    moving("watch", ", guard: list[float], power: list[float]", "Guards, powers and the laws' defect.", watched, "@hot")
    sizes = [
        *_fill("m.size", (graph.apply("abs", unknown.size) for unknown in unknowns)),
        ("m.speed_size = {}", (magnitude(unknown.value for unknown in unknowns if unknown.role <= Role.DRIVEN),)),
        ("m.effort_size = {}", (magnitude(equations.efforts),)),
        *rules(moving=True),
    ]
    moving("find_sizes", "", "The magnitudes that errors and resolutions are measured against.", sizes, "@hot")
    sticking = _fill("m.sticks", (element.sticks for element in equations.frictions))
    moving("find_sticking", "", "Whether each friction element can stick.", sticking)
    moving("find_stored_at_start", "", "The stored energy.", [("m.stored_at_start = {}", (equations.stored,))])
    outputs: list[Statement] = [(f"m.values[{number}] = {{}}", (node,)) for number, node in equations.outputs.items()]
    moving("find_outputs", "", "Every output.", outputs)

    # The slower routines come last, as each computes what the faster ones have hoisted.
    routines.write("derive_mode_constants(m: Instance)", "What a mode fixes.", Pace.MODE, slopes_at(Pace.MODE))
    fixed = [
        *rules(moving=False),
        *_fill("m.mass", (unknown.mass for unknown in unknowns)),
        *_fill("m.initial", (unknown.initial for unknown in unknowns)),
        *_fill("m.small", (unknown.small for unknown in unknowns)),
        *_fill("m.weight", (weight for link in all_links(equations).values() for _, weight in link.weights)),
        *slopes_at(Pace.NEVER, Pace.PARAMETER),
    ]
    routines.write("derive_constants(m: Instance)", "What the parameters fix.", Pace.PARAMETER, fixed)
    return routines


def _defect(equations: Equations) -> Node:
    """Each friction law's residual over that torque's size, squared and summed. A law that is linear has none."""
    graph = equations.graph
    least = graph.apply("*", graph.constant(1e6), graph.leaf(("effort_resolution", None), Pace.MODE))
    rows: dict[int, list[Node]] = {element.slot: [] for element in equations.frictions}
    for (row, _), slope in equations.slopes.items():
        rows.get(row, []).append(slope)
    squares = []
    for element in equations.frictions:
        effort = equations.unknowns[element.slot]
        size = graph.total([least, graph.leaf(("peak", element.slot), Pace.MOTION), graph.apply("abs", effort.value)])
        share = graph.apply("/", effort.rate, size)
        squares.append(
            graph.apply("where", graph.varies(rows[element.slot]), graph.apply("*", share, share), graph.zero)
        )
    return graph.total(squares)
