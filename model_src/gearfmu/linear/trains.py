"""A train's exact Jacobian in one Regime, as the rows of a Reduction."""

import math
from collections.abc import Hashable, Iterator, Mapping, Sequence

from gearfmu.assembly.system import Role, Unknown, Winding
from gearfmu.errors import InputError
from gearfmu.language.graph import Node, Pace, Store, substituted
from gearfmu.language.ports import ROTATION, TRANSLATION
from gearfmu.language.record import STUCK
from gearfmu.linear import reduction
from gearfmu.linear.controllers import controllers
from gearfmu.linear.elimination import Elimination, largest, row_of
from gearfmu.linear.reduction import SAME_MOTION, Kind, Reduction, Term
from gearfmu.linear.regime import Regime
from gearfmu.linear.samples import Sample, growing_roots
from gearfmu.linear.statespace import Complexes, State, StateSpace

_KINDS = {Role.STATE: Kind.TRAVEL, Role.DRIVEN: Kind.SOURCE}


class Train:
    def __init__(self, regime: Regime) -> None:
        self.regime, self.point, self.equations = regime, regime.point, regime.point.equations
        self.unknowns = sorted(self.equations.unknowns, key=lambda unknown: unknown.value.number)
        self.masses = dict(zip(self.unknowns, self.point.of(u.mass for u in self.unknowns), strict=True))
        self._stand_ins: dict[Node, Node] = {}  # unknowns for what changes without being one, and the reverse
        self._stand_ins |= {node: self.equations.graph.constant(self.point[node]) for node in regime.held}
        self._leaves = {(leaf.place.store, leaf.place.index): leaf for leaf in self.point.values}
        self.samples = list(self._samples())
        self._integrals = dict(self._travels_and_energies())
        regime.note("Sampled, and taken as delayed", (sample.owner for sample in self.samples))
        regime.note("At a limit, which opens its loop", self._saturated())

    def state_space(self, inputs: Sequence[int], outputs: Sequence[Node]) -> StateSpace:
        """From the inputs of these references to these formulas."""
        given = [self.equations.inputs[reference - 1] for reference in inputs]
        stores = {variable: store for sample in self.samples for variable, store in sample.stores().items()}
        rows = _Rows(self, given, stores, [])
        by_leaf: dict[Hashable, Sample] = {sample.held: sample for sample in self.samples}
        for sample in self.samples:
            for row, wanted in sample.rows():
                rows.reduction.add(row, wanted)
        for sample, terms in zip(self.samples, rows.terms([sample.law for sample in self.samples]), strict=True):
            law: list[tuple[Term, float]] = [((sample.new, 0), -1)]
            for term, slope in terms:
                fresh = sample.freshness(by_leaf[term[0]]) if term[0] in by_leaf else 0
                law += [(term, slope * (1 - fresh))] + ([((by_leaf[term[0]].new, 0), slope * fresh)] if fresh else [])
            rows.reduction.add(row_of(law), (sample.new, 0))
        found = rows.reduction.state_space([row_of(terms) for terms in rows.terms(outputs)])
        for unknown in given:
            if unknown.value in rows.reduction.unresisted:
                raise InputError(
                    f"{unknown.name} acts where nothing resists it at {self.point.time:.9g} s, so the response to it "
                    "has no bound. Give that shaft an inertia, or that node a thermal mass."
                )
        return found

    def growing_between_samples(self, outputs: Sequence[Node]) -> list[tuple[complex, Complexes]]:
        samples = self.samples
        if not samples:
            return []
        inputs = [*(s.held for s in samples), *(s.earlier for s in samples), *(s.new for s in samples)]
        rows, new = _Rows(self, [], {}, inputs), dict[Hashable, Hashable]((s.held, s.new) for s in samples)
        laws = [[((new.get(v, v), n), slope) for (v, n), slope in law] for law in rows.terms([s.law for s in samples])]
        plant = rows.reduction.state_space([row_of(terms) for terms in laws + rows.terms(outputs)])
        return growing_roots(plant.shifted(), [sample.period for sample in samples])

    def rigid_speeds(self, turning: Sequence[Unknown]) -> dict[Unknown, tuple[Node, float]]:
        """Of each shaft that turns with one other while no spring winds: that one, and the ratio to it.

        A brake or spring that would hold one of the `turning` shafts is left out.
        """
        speeds = {unknown.value: unknown for unknown in self.unknowns if unknown.role <= Role.DRIVEN}
        springs = [s.state for s in self.regime.springs if self.point[s.stiffness] and s.state.winding >= Winding.WOUND]
        slopes = zip(springs, self.slopes([spring.row for spring in springs]), strict=True)
        rates = [{s: w for s, w in row.items() if s in speeds} for spring, row in slopes if spring.value not in row]
        rigid: Elimination[Node] = Elimination()
        for weights in sorted([*map(self.weights, self.held()), *rates], key=lambda weights: len(weights) == 1):
            row = rigid.reduced(row_of(weights.items()), SAME_MOTION)
            motions = (rigid.reduced(row_of([(shaft.value, 1.0)])).keys() for shaft in turning)
            if len(row) > 1 or (row and row.keys() not in motions):
                rigid.solve(largest(row, row), row)
        rigid.finish()
        sums = {speed: rigid.factors(row_of([(leaf, 1.0)])) for leaf, speed in speeds.items()}
        return {speed: next(iter(terms.items())) for speed, terms in sums.items() if len(terms) == 1}

    def held(self) -> list[Unknown]:
        """The efforts that hold a motion at zero, in the order in which they take load."""
        stuck = (each.effort for each in self.equations.frictions if self.point.values[each.mode] == STUCK)
        return [*self.equations.meshes, *stuck]

    def weights(self, effort: Unknown) -> dict[Node, float]:
        weights = self.equations.links[effort].weights
        return dict(zip((speed.value for speed in weights), self.point.of(weights.values()), strict=True))

    def slopes(self, formulas: Sequence[Node]) -> list[dict[Node, float]]:
        found = substituted(formulas, self._stand_ins, lambda node: node.pace > Pace.PARAMETER)
        slopes = self.point.slopes([found[formula] for formula in formulas])
        for leaf in (leaf for row in slopes for leaf, slope in row.items() if not math.isfinite(slope)):
            raise InputError(
                f"At {self.point.time:.9g} s a law has no finite slope by {leaf.name}, so it cannot be linearised "
                "there. Choose another instant with --at."
            )
        return slopes

    def _stand_in(self, store: Store, index: int, name: str) -> Node:
        leaf, stand_in = self._leaves.get((store, index)), self.equations.graph.leaf(Store.UNKNOWN, name=name)
        if leaf is not None:
            self._stand_ins[leaf], self.point.values[stand_in] = stand_in, self.point.values[leaf]
        return stand_in

    def _samples(self) -> Iterator[Sample]:
        for place, update in enumerate(self.equations.updates):
            if update.period is not None and (period := self.point[update.period]) > 0:
                name = f"{update.owner}.{update.name}"
                law = update.next.operands[1] if update.next.operation == "where" else update.next  # when it is due
                held, earlier = (self._stand_in(store, place, name) for store in (Store.MEMORY, Store.EARLIER))
                yield Sample(name, update.owner, period, law, held, earlier)

    def _saturated(self) -> list[str]:
        """A continuous controller's only kinks are its limits, and a sampled one's command then follows nothing."""
        owners, values = controllers(self.point), self.point.values
        commands = [each for each in self.samples if each.owner in owners and each.name == f"{each.owner}.held"]
        laws = self.slopes([command.law for command in commands])
        continuous = owners - {command.owner for command in commands}
        limited = [flag.owner for flag in self.equations.flags if flag.owner in continuous and values[flag.value]]
        return limited + [command.owner for command, law in zip(commands, laws, strict=True) if not law]

    def _travels_and_energies(self) -> Iterator[tuple[Node, Node]]:
        """The stand-in for each integral that is only summed up, and its rate."""
        interface, equations = self.point.system.interface, self.equations
        states = interface.states[len(equations.exchanged) :]
        rates = [speed.value for speed in equations.travels] + equations.powers
        for place, (reference, rate) in enumerate(zip(states, rates, strict=True)):
            name = interface.variables[reference].name.removeprefix("solver.states.")
            if place < len(equations.travels):  # A model that hides its variables hides these names too
                speed = equations.travels[place]
                name = f"{speed.owner}.{(ROTATION if speed.unit == ROTATION.across_unit else TRANSLATION).travel}"
            yield self._stand_in(Store.INTEGRAL, place, name), rate

    def integrals(self, formulas: Sequence[Node]) -> dict[Node, Node]:
        followed = {leaf for slopes in self.slopes(formulas) for leaf in slopes}
        return {leaf: rate for leaf, rate in self._integrals.items() if leaf in followed}


class _Rows:
    """A Reduction with the train's own rows in it. Inputs that are not `given` stay as they are."""

    def __init__(
        self,
        train: Train,
        given: Sequence[Unknown],
        stores: Mapping[Hashable, reduction.Store],
        more_inputs: Sequence[Hashable],
    ) -> None:
        self.train, equations, values = train, train.equations, train.point.values
        self.meanings: dict[Node, Term | None] = {u.value: None for u in (*equations.inputs, *train.regime.frozen)}
        self.meanings |= {unknown.value: (unknown.value, 0) for unknown in given}
        for speed, drive in equations.drives.items():  # The input's place in y has the acceleration
            meant = [(drive.value, order) if drive in given else None for order in (0, 1)]
            self.meanings[speed.value], self.meanings[drive.value] = meant
        unknowns = [unknown for unknown in train.unknowns if unknown.value not in self.meanings]
        self.stores = {u.value: _store(u, train.masses[u]) for u in unknowns if train.masses[u] > 0} | dict(stores)
        self.reduction = Reduction(self.stores, [*(unknown.value for unknown in given), *more_inputs])

        fixed = {effort: self.reduction.lock(row_of(self._meant(train.weights(effort)))) for effort in train.held()}
        partners = {speed: effort for effort, speed in fixed.items() if speed is not None}
        values.update({locked: float(fixed.get(effort) is not None) for effort, locked in equations.locked.items()})
        values.update({each.direction: 0.0 for each in equations.frictions if each.effort in fixed})
        unknowns = [unknown for unknown in unknowns if fixed.get(unknown) is None]
        unknowns.sort(key=lambda u: (u.role is not Role.EFFORT, u.role is not Role.STATE, u.value not in partners))
        for unknown, terms in zip(unknowns, self._terms([unknown.row for unknown in unknowns]), strict=True):
            leaf, mass = unknown.value, train.masses[unknown]
            wanted = (partners[leaf].value, 0) if leaf in partners else (leaf, int(mass > 0))
            self.reduction.add(row_of([*terms, ((leaf, 1), -mass)] if mass > 0 else terms), wanted)

    def terms(self, formulas: Sequence[Node]) -> list[list[tuple[Term, float]]]:
        """Of outputs. The integrals that they follow become states."""
        integrals = {leaf: rate for leaf, rate in self.train.integrals(formulas).items() if leaf not in self.stores}
        for leaf, terms in zip(integrals, self._terms(list(integrals.values())), strict=True):
            self.stores[leaf] = reduction.Store(State(leaf.name), Kind.TRAVEL)
            self.reduction.add(row_of([*terms, ((leaf, 1), -1.0)]), (leaf, 1))
        return self._terms(formulas)

    def _terms(self, formulas: Sequence[Node]) -> list[list[tuple[Term, float]]]:
        return [self._meant(slopes) for slopes in self.train.slopes(formulas)]

    def _meant(self, slopes: Mapping[Node, float]) -> list[tuple[Term, float]]:
        return [(term, slope) for leaf, slope in slopes.items() if (term := self.meanings.get(leaf, (leaf, 0)))]


def _store(unknown: Unknown, mass: float) -> reduction.Store:
    state = State(unknown.name, is_temperature=unknown.role is Role.TEMPERATURE)
    return reduction.Store(state, _KINDS.get(unknown.role, Kind.BODY), mass)
