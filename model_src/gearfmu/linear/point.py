"""A System at one instant: the value of every leaf of its formulas, and from those any formula and its slopes."""

from collections import ChainMap
from collections.abc import Iterable, MutableMapping, Sequence
from dataclasses import dataclass, replace
from typing import cast

from gearfmu.assembly.system import Equations, System
from gearfmu.drivetrain.formulas import computed
from gearfmu.language.calculus import gradients
from gearfmu.language.graph import Node, reachable

_ROUND_OFF = 1e-15  # of an angle


@dataclass(frozen=True)
class Point:
    system: System
    time: float
    values: MutableMapping[Node, float]

    @property
    def equations(self) -> Equations:
        return self.system.equations

    def trial(self, changes: dict[Node, float]) -> "Point":
        """A point that has these values in place of its own, and writes to them what is changed in it."""
        return replace(self, values=ChainMap(changes, self.values))

    def of(self, formulas: Iterable[Node]) -> list[float]:
        formulas = list(formulas)
        found: dict[Node, float] = {}
        for node in reachable(formulas):
            operands = [found[operand] for operand in node.operands]
            if node.operation == "leaf":
                found[node] = self.values[node]
            elif node.operation == "constant":
                found[node] = cast(float, node.value)
            elif node.operation == "entry":
                picked = self.equations.picked
                found[node] = self[picked[int(operands[0])]] if 0 <= operands[0] < len(picked) else 0.0
            elif node.operation == "fixed":
                numbers = self.equations.fixed_picked
                found[node] = numbers[int(operands[0])] if 0 <= operands[0] < len(numbers) else 0.0
            else:
                found[node] = computed("abs" if node.operation == "bend" else node.operation, *operands)
                # The cosine of 90 degrees is 0. Its round-off would be a spring, with a mode of its own.
                if node.operation in ("sin", "cos") and abs(found[node]) < _ROUND_OFF * min(abs(operands[0]), 1e3):
                    found[node] = 0.0
        return [found[formula] for formula in formulas]

    def __getitem__(self, formula: Node) -> float:
        return self.of([formula])[0]

    def slopes(self, formulas: Sequence[Node]) -> list[dict[Node, float]]:
        """Of each formula, by the unknowns that it follows here."""
        found = gradients(formulas)
        values = iter(self.of(slope for gradient in found for slope in gradient.values()))
        return [{leaf: value for leaf in gradient if (value := next(values)) != 0} for gradient in found]
