"""Write formulas as straight lines in the solver's language, computing each value only once and only if needed."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, groupby

from gearfmu.language.graph import Node, Pace, reachable

Condition = tuple[Node, bool]

_INFIX = {"+": 5, "-": 5, "*": 6, "<": 4, "<=": 4, "==": 4, "!=": 4, "and": 2, "or": 1}
_FUNCTIONS = {"/": "divide", "over": "divide", "bend": "abs"}
_CHOICE, _NOT, _SIGN, _ATOM = 0, 3, 7, 8
DEEPEST = 40  # parsers limit nesting


@dataclass(frozen=True)
class Statement:
    line: str  # with {index} for the index, and a {} for each formula
    index: int
    formulas: tuple[Node, ...]

    @classmethod
    def filling(cls, array: str, index: int, formula: Node) -> "Statement":
        return cls(f"{array}[{{index}}] = {{}}", index, (formula,))


class Constants(dict[Node, int]):
    """The place in `m.constant` of each formula that is slower than the routine which reads it."""

    @staticmethod
    def array_of(node: Node) -> str:
        return "c" if node.operands else node.place.store.value[0]

    def index_of(self, node: Node) -> int:
        return self.setdefault(node, len(self)) if node.operands else node.place.index


def literal(value: float) -> str:
    if math.isfinite(value):
        return repr(value)
    return f"divide({0.0 if math.isnan(value) else math.copysign(1.0, value)}, 0.0)"


def _just_in_time(groups: list[list[str]], ends: list[str]) -> list[str]:
    """Put each group of assignments just before the first of the `ends` that needs it, so that few values are live."""
    makers = {line.split()[0]: number for number, group in enumerate(groups) for line in group if line[:3] != "if "}
    lines: list[str] = []
    for end in ends:
        needed, waiting = set(), [end]
        while waiting:
            for name in re.findall(r"(?<![\w.])\w+", waiting.pop()):
                if name in makers and (number := makers.pop(name)) not in needed and groups[number]:
                    needed.add(number)
                    waiting += groups[number]
        for number in sorted(needed):
            lines += groups[number]
            groups[number] = []
        lines.append(end)
    return lines


class Body:
    """The lines that carry out some statements. In a loop, `indices` has the text of the index of all that is read."""

    def __init__(
        self,
        statements: Sequence[Statement],
        pace: Pace,
        constants: Constants,
        indices: Mapping[Node, str] | None = None,
    ) -> None:
        self.statements, self.pace, self.constants = statements, pace, constants
        self.indices, self.is_named = indices or {}, indices is None
        self.names: set[str] = set()
        roots = [node for statement in statements for node in statement.formulas]
        self.nodes = reachable(roots, self.is_computed)
        self.uses = Counter(roots + [a for node in self.nodes if self.is_computed(node) for a in node.operands])
        self.conditions = self.find_conditions(roots)
        self.texts: dict[Node, tuple[str, int, int]] = {}  # text, how tightly it binds, depth

    def is_computed(self, node: Node) -> bool:
        return bool(node.operands) and node.pace is self.pace

    def find_conditions(self, roots: list[Node]) -> dict[Node, tuple[Condition, ...]]:
        """For each node, the conditions without which nothing uses it."""
        found: dict[Node, tuple[Condition, ...]] = dict.fromkeys(roots, ())
        for node in filter(self.is_computed, reversed(self.nodes)):
            for place, operand in enumerate(node.operands):
                needed = found[node]
                if node.operation == "where" and place > 0:
                    needed = tuple(dict.fromkeys((*needed, (node.operands[0], place == 1))))
                is_known = (c for c in needed if c[0].number < operand.number or c[0].pace < self.pace)
                found[operand] = tuple(c for c in is_known if c in found.get(operand, needed))
        return found

    def lines(self) -> list[str]:
        loads, steps = [], []
        for node in self.nodes:
            text, tightness, depth = self.texts[node] = self.spelled(node)
            if self.is_computed(node):
                # Comparing two stored values again is cheaper than doing so where a long table does not need it.
                is_cheap = node.operation == "<" and not any(map(self.is_computed, node.operands))
                if (self.uses[node] > 1 and not is_cheap) or depth > DEEPEST:
                    steps.append((self.conditions[node], f"{self.named(node)} = {text}"))
            elif node.operation == "leaf" and ((node.name and self.is_named) or self.uses[node] > 1):
                loads.append(f"{self.named(node)} = {text}")
        groups = [[line] for line in loads]
        for conditions, group in groupby(steps, key=lambda step: step[0]):
            tests = [f"{'' if holds else 'not '}({self.texts[node][0]})" for node, holds in conditions]
            lines = [line for _, line in group]
            groups += (
                [[f"if {' and '.join(tests)}:", *(f"    {line}" for line in lines)]]
                if tests
                else [[line] for line in lines]
            )
        ends = [
            statement.line.format(*(self.texts[node][0] for node in statement.formulas), index=statement.index)
            for statement in self.statements
        ]
        return _just_in_time(groups, ends) if self.pace is Pace.MOTION else [*chain.from_iterable(groups), *ends]

    def named(self, node: Node) -> str:
        """Give a value a local: its own name in the model where it has one, made safe for both languages."""
        stem = re.sub(r"[^a-z0-9]+", "_", node.name.lower()).strip("_")[:60]
        name = f"{stem}_" if self.is_named and stem[:1].isalpha() else "t"
        name = f"{name}{len(self.names)}" if name == "t" or name in self.names else name
        self.names.add(name)
        self.texts[node] = (name, _ATOM, 0)
        return name

    def spelled(self, node: Node) -> tuple[str, int, int]:
        if isinstance(node.value, float):
            return literal(node.value), _SIGN if node.value < 0 else _ATOM, 0
        if not self.is_computed(node):
            index = self.indices.get(node) or self.constants.index_of(node)
            return f"{self.constants.array_of(node)}[{index}]", _ATOM, 0
        return (*self.operation(node), 1 + max(self.texts[operand][2] for operand in node.operands))

    def truth(self, node: Node) -> str:
        text, tightness, _ = self.texts[node]
        if not self.is_computed(node):
            return f"{text} != 0"
        return text if tightness > _INFIX["and"] else f"({text})"

    def operation(self, node: Node) -> tuple[str, int]:
        def operand(place: int, least: int) -> str:
            text, tightness, _ = self.texts[node.operands[place]]
            return text if tightness >= least else f"({text})"

        operation = node.operation
        if operation in ("and", "or"):
            # A flag is an int, and a hoisted condition a float. Python would pass these on as they are.
            a, b = (self.truth(operand) for operand in node.operands)
            return f"{a} {operation} {b}", _INFIX[operation]
        if operation in _INFIX:
            tightness = _INFIX[operation]
            return f"{operand(0, tightness + (tightness == 4))} {operation} {operand(1, tightness + 1)}", tightness
        if operation == "where":
            return f"{operand(1, 1)} if {operand(0, 1)} else {operand(2, 0)}", _CHOICE
        if operation in ("entry", "fixed"):
            return f"{'m.picked' if operation == 'entry' else 'FIXED_PICKED'}[int({operand(0, 0)})]", _ATOM
        if operation == "neg":
            return f"-{operand(0, _ATOM)}", _SIGN
        if operation == "not":
            return f"not {operand(0, _ATOM)}", _NOT
        arguments = ", ".join(operand(place, 0) for place in range(len(node.operands)))
        return f"{_FUNCTIONS.get(operation, operation)}({arguments})", _ATOM
