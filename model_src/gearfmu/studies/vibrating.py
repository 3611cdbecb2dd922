"""`gearfmu modes`: where a model resonates, how well that is damped, and which spring winds up."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from numbers import Real
from pathlib import Path

import numpy as np

from gearfmu.assembly.system import Role, System, Unknown
from gearfmu.drivetrain import AnyModel
from gearfmu.errors import InputError, suggestion
from gearfmu.linear.foreign import Foreign
from gearfmu.linear.roots import Root, roots_of, with_aliases
from gearfmu.linear.statespace import Complexes
from gearfmu.linear.subject import Subject, subject_of
from gearfmu.linear.trains import Train
from gearfmu.plots.sheets import Destinations, checked_plots
from gearfmu.studies.modal_result import ByName, Modes, Order
from gearfmu.traces.trace import Columns, Floats, TraceSource
from gearfmu.traces.variables import matching
from gearfmu.traces.writing import check_destination

Orders = Mapping[str, float | Iterable[float]]
_UNSTRAINED = 0.02  # of a mode's kinetic energy. With less in the springs, it swings on a controller or on friction


def modes(
    model: AnyModel,
    *,
    at: float | None = None,
    as_is: bool = False,
    orders: Orders | None = None,
    settings: Mapping[str, object] | None = None,
    input: TraceSource | None = None,
    start_time: float | None = None,
    output: str | Path | None = None,
    plot: Destinations = None,
    columns: Mapping[str, str] | None = None,
    ignore_other_columns: bool = False,
    encoding: str | None = None,
    ports: Mapping[str, str] | None = None,
) -> Modes:
    """The modes at the start, or after running to `at`. None is rigid or overdamped, unless it is unstable.

    Closed clutches and brakes stay locked, gaps count as closed and other dry friction as sliding, unless `as_is`.
    `orders` has, by shaft, the cycles per turn whose critical speeds are wanted. The rest is as in `simulate`.
    """
    plots = checked_plots(plot, [model, input])
    check_destination(output, [model, input])
    mapping = Columns(columns or {}, ignore_other_columns, encoding)
    with subject_of(model, input, settings, ports, mapping, start_time, at, as_is) as subject:
        wanted = _checked({} if orders is None else orders, subject)
        if isinstance(subject.source, Foreign):
            states = subject.source.states
            roots = roots_of(subject.state_space([], states))
            result = _modes(subject, roots, [state.name for state in states], {}, [Order(*o, o[0], 1) for o in wanted])
        else:
            result = _of_train(subject, wanted)
    if output is not None:
        result.write(output)
    for path in plots:
        result.plot(path)
    return result


def _checked(orders: Orders, subject: Subject) -> list[tuple[str, float]]:
    """Another exporter's FMU names no shafts, so there any name will do."""
    if not isinstance(orders, Mapping) or not all(isinstance(name, str) for name in orders):
        raise InputError(f"'orders' is {orders!r}, but must give them by shaft, as in {{'motor': [1, 2]}}.")
    shafts = _bodies(subject.source) if isinstance(subject.source, System) else None
    found: list[tuple[str, float]] = []
    known = [name for name, body in (shafts or {}).items() if body.unit == "rad/s"]
    for name, given in orders.items():
        shaft = name if shafts is None else matching(name.removesuffix(".speed"), known)
        if shaft is None:
            raise InputError(f"{subject.name} has no shaft '{name}' for an order. {suggestion(name, known)}")
        for cycles in given if isinstance(given, Iterable) and not isinstance(given, str) else [given]:
            if not isinstance(cycles, Real) or not 0 < float(cycles) < math.inf:
                raise InputError(f"The order of '{name}' is {cycles}, but must be a number above 0.")
            found.append((shaft, float(cycles)))
    return list(dict.fromkeys(found))


def _bodies(system: System) -> dict[str, Unknown]:
    """The shafts and slides, with those inside blocks, in the order in which they are joined."""
    equations = system.equations
    speeds = sorted((u for u in equations.unknowns if u.role <= Role.DRIVEN), key=lambda u: u.value.number)
    neighbours: dict[Unknown, dict[Unknown, None]] = {speed: {} for speed in speeds}
    for load in equations.loads:
        for speed in load.link.weights:
            neighbours[speed] |= dict.fromkeys(other for other in load.link.weights if other is not speed)
    waiting, found = sorted(speeds, key=lambda speed: len(neighbours[speed]) > 1)[::-1], dict[Unknown, None]()
    while waiting:
        if (speed := waiting.pop()) not in found:
            found[speed] = None
            waiting += reversed(neighbours[speed])
    is_inner = {speed: speed.name.rpartition(".")[0] != speed.owner for speed in found}
    # One with no inertia is only a block's means of writing its law.
    idle = {s for s in found if is_inner[s] and (s.role is Role.DRIVEN or s.mass is equations.graph.zero)}
    return {speed.name.rpartition(".")[0]: speed for speed in found if speed not in idle}


def _of_train(subject: Subject, wanted: list[tuple[str, float]]) -> Modes:
    train = subject.train
    bodies, springs = _bodies(train.point.system), train.regime.springs
    formulas = [*(body.value for body in bodies.values()), *(spring.state.value for spring in springs)]
    roots = with_aliases(roots_of(train.state_space([], formulas)), train.growing_between_samples(formulas))
    squares = abs(_outputs(roots, len(formulas))) ** 2
    kinetic = np.array([train.masses[body] for body in bodies.values()]) @ squares[: len(bodies)]
    energies: dict[str, Floats] = defaultdict(lambda: np.zeros(squares.shape[1]))
    stiffnesses = train.point.of(spring.stiffness for spring in springs)
    for spring, stiffness, square in zip(springs, stiffnesses, squares[len(bodies) :], strict=True):
        if stiffness > 0:
            energies[spring.state.owner] += stiffness * square
    total = sum(energies.values(), np.zeros(squares.shape[1]))
    scale = np.divide(1, total, out=np.zeros_like(total), where=total > _UNSTRAINED * kinetic)
    shares = {owner: energy * scale for owner, energy in energies.items()}
    return _modes(subject, roots, list(bodies), shares, list(_on_common_axes(train, bodies, wanted)))


def _on_common_axes(train: Train, bodies: Mapping[str, Unknown], wanted: list[tuple[str, float]]) -> Iterator[Order]:
    """An order goes on the axis of the first shaft that turns with its own."""
    rigid = train.rigid_speeds([bodies[shaft] for shaft, _ in wanted]) if wanted else {}
    first: dict[object, tuple[str, float]] = {}
    for shaft, cycles in wanted:
        group, ratio = rigid.get(bodies[shaft], (shaft, 1.0))
        reference, its_ratio = first.setdefault(group, (shaft, ratio))
        yield Order(shaft, cycles, reference, ratio / its_ratio)


def _outputs(roots: Sequence[Root], count: int) -> Complexes:
    """A column for each mode. The swings of a temperature are no modes."""
    columns = [root.outputs for root in roots if not root.is_thermal]
    return np.array(columns, complex).reshape(len(columns), count).T


def _modes(
    subject: Subject, roots: list[Root], names: list[str], shares: dict[str, Floats], orders: list[Order]
) -> Modes:
    """The roots' outputs begin with the motions of these `names`."""
    listed = [root for root in roots if not root.is_thermal]
    shapes = np.zeros((len(names), len(listed)))
    for mode, root in enumerate(listed):
        if (motions := root.outputs[: len(names)]).any():
            # Of two that are alike but for round-off, the first is the one to be positive.
            shapes[:, mode] = (motions / motions[np.argmax(abs(motions) >= (1 - 1e-9) * abs(motions).max())]).real
    warnings = [_growth(f"Mode {number}", root) for number, root in enumerate(listed, 1) if root.grows]
    warnings += [_growth("A temperature", root) for root in roots if root.is_thermal and root.grows]
    return Modes(
        subject.name,
        subject.time,
        np.array([root.frequency for root in listed]),
        np.array([-root.value.real / abs(root.value) + 0.0 for root in listed]),
        ByName(dict(zip(names, shapes, strict=True))),
        ByName(shares),
        orders,
        list(subject.notes),
        warnings,
    )


def _growth(what: str, root: Root) -> str:
    how = f"swings at {root.value.imag / (2 * np.pi):.4g} Hz" if root.value.imag else "runs away with no swing"
    return f"{what} is unstable: it {how}, and doubles every {math.log(2) / root.value.real:.3g} s."
