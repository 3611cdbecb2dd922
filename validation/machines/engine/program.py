"""Turns a network's expressions into the instructions that program.c carries out."""

import math
from dataclasses import dataclass

import numpy as np

from validation.machines.expressions import Expression, Op, Value, lifted
from validation.machines.network import ELEMENT_FIGURES, Network

INSTRUCTION = np.dtype(
    [("op", "i4"), ("result", "i4"), ("a", "i4"), ("b", "i4"), ("c", "i4"), ("scale", "f8")], align=True
)
UPDATE = np.dtype([(name, "i4") for name in ("condition", "is_state", "target", "source")])
# When a register is computed: never, before the accelerations are solved for, after that, or for updates and outputs.
KEPT, BEFORE, AFTER, AT_EVENTS = range(4)
LEAVES = {Op.CONSTANT: KEPT, Op.MEMORY: KEPT, Op.BIAS: KEPT, Op.INPUT: BEFORE, Op.STATE: BEFORE, Op.SPEED: BEFORE}
LEAVES |= dict.fromkeys((Op.ACCELERATION, Op.FIGURE, Op.STUCK), AFTER)


@dataclass
class Register:
    op: Op
    fields: tuple[int, ...]
    stage: int
    nominal: float  # a rough size, from those of the leaves
    scale: float = 1  # of its guards
    start: float = 0


class Program:
    def __init__(self, network: Network, bias: float = 0) -> None:
        self.network, self.bias = network, bias
        self.registers: list[Register] = []
        self.data: list[float] = []
        self.earliest = BEFORE
        self._by_identity: dict[Expression, int] = {}
        self._by_content: dict[object, int] = {}

    def early(self, value: Value) -> int:
        """The register of a value that the accelerations depend on."""
        number = self.register(value)
        if self.registers[number].stage > BEFORE:
            raise ValueError("An effort may not depend on a torque or an acceleration with no state between them.")
        return number

    def register(self, value: Value) -> int:
        expression = lifted(value)
        if expression.op == Op.NAMED:
            return self.register(self.network.signal(str(expression.key)))
        if expression not in self._by_identity:
            operands = tuple(map(self.register, expression.operands))
            content = (expression.op, operands, expression.key, expression.data)
            if content not in self._by_content:
                self._by_content[content] = len(self.registers)
                self.registers.append(self._operation(expression, operands) if operands else self._leaf(expression))
            self._by_identity[expression] = self._by_content[content]
        return self._by_identity[expression]

    def _leaf(self, leaf: Expression) -> Register:
        network, found = self.network, Register(leaf.op, (), LEAVES[leaf.op], leaf.nominal)
        if found.stage == KEPT:
            found.start = self.bias if leaf.op == Op.BIAS else leaf.data[0]
        elif isinstance(leaf.key, str):
            found.fields = (list(network.inputs if leaf.op == Op.INPUT else network.nodes).index(leaf.key),)
        elif leaf.op == Op.FIGURE:
            found.fields = divmod(leaf.key, len(ELEMENT_FIGURES))
        else:
            found.fields = (leaf.key + (len(network.nodes) if leaf.op == Op.STATE else 0),)
        return found

    def _operation(self, expression: Expression, fields: tuple[int, ...]) -> Register:
        op, table, operands = expression.op, expression.data, [self.registers[number] for number in fields]
        sizes = [operand.nominal for operand in operands]
        nominal = scale = max(sizes)
        if op == Op.MULTIPLY:
            nominal = math.prod(sizes)
        elif op == Op.DIVIDE:
            nominal = sizes[0] / (sizes[1] or 1)
        elif op == Op.POWER:
            nominal = sizes[0] ** operands[1].start
        elif op == Op.WHERE:
            nominal = max(sizes[1:])
        elif op in (Op.SIN, Op.ATAN, Op.TANH, Op.EXP, Op.ABOVE, Op.DUE):
            nominal = 1
        elif op == Op.FLOOR:
            scale = 1
        elif table:
            scale = max(map(abs, table))
            nominal = len(table) if op == Op.ROW else scale
            fields += (len(self.data), len(table))
            self.data += table
        stage = max(self.earliest, *(operand.stage for operand in operands))
        return Register(op, fields, stage, expression.nominal or nominal, scale or 1)

    def updates(self) -> np.ndarray:
        """What only the new values need gets no guard, nor does anything that is registered after this."""
        ordered = sorted(self.network.updates, key=lambda update: not update.at_start)
        conditions = [self.register(update.condition) for update in ordered]
        self.earliest = AT_EVENTS
        rows: list[tuple[int, ...]] = []
        for condition, update in zip(conditions, ordered, strict=True):
            for target, value in update.values.items():
                number, is_state = self.register(target), target.op == Op.STATE
                place = self.registers[number].fields[0] if is_state else number
                rows.append((condition, is_state, place, self.register(value)))
            rows.append((-1, 0, 0, 0))
        return np.array(rows, UPDATE)

    def guards(self, stage: int) -> int:
        return sum({Op.ABOVE: 1, Op.FLOOR: 2, Op.ROW: 2}.get(r.op, 0) for r in self.registers if r.stage == stage)

    def instructions(self, stage: int) -> np.ndarray:
        rows = [(r.op, n, *(*r.fields, 0, 0)[:3], r.scale) for n, r in enumerate(self.registers) if r.stage == stage]
        return np.array(rows, INSTRUCTION)
