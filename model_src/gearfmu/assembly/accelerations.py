"""What `der` gives: the acceleration of a speed that has an inertia, is given, or is geared to such speeds."""

from collections.abc import Mapping
from functools import cached_property

from gearfmu.assembly.calculated import start_values
from gearfmu.assembly.joints import Joints
from gearfmu.assembly.system import Role, Rule, Unknown
from gearfmu.language import Symbol
from gearfmu.language.graph import Node

Terms = dict[Unknown, Symbol]  # a weighted sum of speeds

_CANCELLED = 1e-12  # of the weights that a weight is the difference of


class Accelerations:
    def __init__(self, joints: Joints, starts: Mapping[str, float]) -> None:
        self._equations, self._starts = joints.equations, starts

    def of(self, speed: Unknown) -> Node | None:
        """None if the speed may jump. The importer must then keep each inertia that it rests on above 0."""
        graph, terms = self._equations.graph, []
        for other, weight in self._geared.get(speed, {speed: Symbol(graph.one)}).items():
            mass = Symbol(other.mass)
            if self._firmness(other) == 0:
                return None
            if other.may_lack_mass:
                wording = f"above 0, as der({speed.name}) is used"
                self._equations.rules.append(
                    Rule((mass > 0).node, f"the inertia of '{other.owner}'", mass.node, wording)
                )
            terms.append((weight * Symbol(other.row) / mass).node)
        return graph.total(terms)

    def _value(self, formula: Node) -> float:
        return start_values([formula], self._starts, self._equations)[0] or 0.0

    def _firmness(self, speed: Unknown) -> int:
        """2 if it always has a rate of its own, 1 if it has at the start values, else 0."""
        return 2 if speed.role is Role.DRIVEN or not speed.may_lack_mass else int(self._value(speed.mass) > 0)

    @cached_property
    def _geared(self) -> dict[Unknown, Terms]:
        """Speeds that may lack an inertia, each in terms of those that the meshes leave free. Gauss and Jordan."""
        solved: dict[Unknown, Terms] = {}
        for mesh in self._equations.meshes:
            weights = {speed: Symbol(weight) for speed, weight in self._equations.links[mesh].weights.items()}
            row = self._substituted(weights, solved)
            speed = min(row, key=self._firmness, default=None)
            if speed is not None and self._firmness(speed) < 2 and self._value(row[speed].node):
                terms = {other: -weight / row[speed] for other, weight in row.items() if other is not speed}
                solved |= {s: self._substituted(sum_, {speed: terms}) for s, sum_ in solved.items() if speed in sum_}
                solved[speed] = terms
        return solved

    def _substituted(self, terms: Terms, solved: Mapping[Unknown, Terms]) -> Terms:
        result = {speed: weight for speed, weight in terms.items() if speed not in solved}
        for speed in filter(solved.__contains__, terms):
            for other, weight in solved[speed].items():
                share = terms[speed] * weight
                result[other] = result[other] + share if other in result else share
                if abs(self._value(result[other].node)) < _CANCELLED * abs(self._value(share.node)):
                    self._keep_cancelled(result.pop(other), share, other)
        return result

    def _keep_cancelled(self, rest: Symbol, share: Symbol, speed: Unknown) -> None:
        holds = abs(rest) <= 1e3 * _CANCELLED * abs(share)
        wording = "0, as it was when the FMU was built with a der that rests on that"
        self._equations.rules.append(Rule(holds.node, f"the gearing to '{speed.owner}'", rest.node, wording))
