"""Formulas: Python expressions that are parsed, and never run."""

from __future__ import annotations

import ast
import math
import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple, NoReturn, TypeVar

from gearfmu.errors import InputError, suggestion
from gearfmu.traces.values import number_and_unit

LONGEST_FORMULA = 1000
DEEPEST_FORMULA = 50

_PLAIN = ("sin", "cos", "tan", "atan", "exp", "log", "sqrt", "tanh", "abs", "floor")
_EXTREMES = {"min": "min", "max": "max", "minimum": "min", "maximum": "max"}
# The number of arguments. The extremes take more too.
FUNCTIONS = dict.fromkeys((*_PLAIN, "sign", "radians", "der"), 1) | dict.fromkeys(_EXTREMES, 2)
FUNCTIONS |= {"clip": 3, "where": 3, "interpolate": 3}

_ARITHMETIC = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "raised", ast.Mod: "%"}
_COMPARISONS = {ast.Lt: "<", ast.LtE: "<=", ast.Eq: "==", ast.NotEq: "!=", ast.Gt: ">", ast.GtE: ">="}
_MIRRORED = {">": "<", ">=": "<="}
_REMEDIES = {
    ast.BitXor: "Write a power with **.",
    ast.BitAnd: "Write `and`.",
    ast.BitOr: "Write `or`.",
    ast.Invert: "Write `not`.",
    ast.FloorDiv: "Write floor(a / b).",
    ast.Tuple: "Write a number with a decimal point and no commas.",
}
_GRAMMAR = "It has numbers, names, + - * / ** %, comparisons, and, or, not, `a if c else b` and functions."
# What may follow a number in a formula, and begins no unit
_OPERATOR = re.compile(r"(?!(?:%|-|%\s*/.*|/ ?min)$)(?:[-+*/%<>=!]|(?:if|and|or)\b)")

_TOO_LARGE = "the number is too large."

Result = TypeVar("Result")


class Step(NamedTuple):
    """A "constant", a "name", the "der" of a name, or one of the graph's operations on earlier steps."""

    operation: str
    operands: tuple[int, ...] = ()
    number: float = 0.0
    name: str = ""
    column: int = 0  # from 1


@dataclass(frozen=True)
class Formula:
    text: str
    steps: tuple[Step, ...]  # the last gives its value

    @property
    def references(self) -> list[Step]:
        return [step for step in self.steps if step.name]

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(step.name for step in self.references))

    @property
    def sole_name(self) -> str:
        """The name that is the whole formula, or ""."""
        return self.steps[-1].name if self.steps[-1].operation == "name" else ""

    def rewritten(self, rewrite: Callable[[Step], Step]) -> Formula:
        return replace(self, steps=tuple(rewrite(step) if step.name else step for step in self.steps))

    def carried_out(self, read: Callable[[Step], Result], apply: Callable[..., Result]) -> Result:
        """`read` gives the value of a step that has no operands."""
        results: list[Result] = []
        for step in self.steps:
            results.append(apply(step.operation, *(results[n] for n in step.operands)) if step.operands else read(step))
        return results[-1]

    def value(self, value_of: Callable[[str], float]) -> float:
        return self.carried_out(lambda step: value_of(step.name) if step.name else step.number, computed)


def computed(operation: str, *operands: float) -> float:
    """One operation on numbers. As in an FMU, what fails is infinite or NaN, and harmless if nothing takes it."""
    import numpy as np

    functions = {"+": "add", "-": "subtract", "*": "multiply", "/": "divide", "neg": "negative", "raised": "power"}
    functions |= {"<": "less", "<=": "less_equal", "==": "equal", "!=": "not_equal", "atan": "arctan", "over": "divide"}
    functions |= {"and": "logical_and", "or": "logical_or", "not": "logical_not", "min": "minimum", "max": "maximum"}
    with np.errstate(all="ignore"):
        return float(getattr(np, functions.get(operation, operation))(*operands))


def is_formula(value: object) -> bool:
    """Whether it is text, and neither a number nor a quantity."""
    if not isinstance(value, str):
        return False
    quantity = number_and_unit(value)
    return quantity is None or bool(_OPERATOR.match(quantity[1]))


def parse(text: str) -> Formula:
    """Raises InputError, with the place in the formula."""
    if len(text) > LONGEST_FORMULA:
        raise InputError(f"it has {len(text):,} characters, and the limit is {LONGEST_FORMULA:,}. Split it.")
    return _Parser(re.sub(r"\s", " ", text)).formula()


class _Parser:
    """Each method adds the steps of one part of the syntax tree, and returns the number of the last."""

    def __init__(self, text: str) -> None:
        self.text, self.steps = text.strip(), list[Step]()
        self.indent = len(text) - len(text.lstrip())
        self.encoded = self.text.encode(errors="replace")  # which is what the tree counts places in

    def formula(self) -> Formula:
        source = re.sub(rb"`[^`]+`", lambda quoted: b"_" * len(quoted[0]), self.encoded).decode()
        if stray := re.search(r"[#`\\\0]", source):
            remedy = "Close the backquotes round the name." if stray[0] == "`" else "Leave it out."
            self.refuse_at(len(source[: stray.start()].encode()), f"{stray[0]!r} has no place in a formula. {remedy}")
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse(source, mode="eval")
        except SyntaxError as error:
            is_glued = re.fullmatch(r"[-+]?[\d.]+[^\d\s.].*", source) and "literal" in error.msg
            remedy = "Put a space between a number and its unit." if is_glued else _GRAMMAR
            if re.search(r"\d\s+(?!(?:if|else|and|or)\b)[^\W\d]", source):
                remedy = "A number with a unit must stand alone: name it in [parameters]."
            place = len(source[: (error.offset or len(source) + 1) - 1].encode())
            self.refuse_at(place, f"this is no number, quantity or formula ({error.msg}). {remedy}")
        except (RecursionError, MemoryError):
            self.refuse_depth(0)
        self.expression(tree.body, 1)
        return Formula(self.text, tuple(self.steps))

    def column(self, offset: int) -> int:
        return self.indent + len(self.encoded[:offset].decode(errors="ignore")) + 1

    def refuse_at(self, offset: int, reason: str) -> NoReturn:
        raise InputError(f"at character {self.column(offset)}, {reason}")

    def refuse_depth(self, offset: int) -> NoReturn:
        self.refuse_at(offset, f"it nests deeper than the limit of {DEEPEST_FORMULA} levels. Split it.")

    def disallowed(self, node: ast.expr) -> InputError:
        remedy = _REMEDIES.get(type(getattr(node, "op", node)), _GRAMMAR)
        place = f"at character {self.column(node.col_offset)}"
        return InputError(f"{place}, {self.source(node)[:60]!r} is not allowed in a formula. {remedy}")

    def source(self, node: ast.expr, start: int | None = None) -> str:
        return self.encoded[node.col_offset if start is None else start : node.end_col_offset].decode()

    def add(self, step: Step) -> int:
        self.steps.append(step)
        return len(self.steps) - 1

    def constant(self, number: float) -> int:
        return self.add(Step("constant", number=number))

    def apply(self, operation: str, *operands: int) -> int:
        if operation in _MIRRORED:
            return self.apply(_MIRRORED[operation], *reversed(operands))
        if operation == "%":
            turns = self.apply("floor", self.apply("over", *operands))
            return self.apply("-", operands[0], self.apply("*", operands[1], turns))
        return self.add(Step(operation, operands))

    def joined(self, operation: str, operands: list[int]) -> int:
        result = operands[0]
        for operand in operands[1:]:
            result = self.apply(operation, result, operand)
        return result

    def expression(self, node: ast.expr, depth: int) -> int:
        if depth > DEEPEST_FORMULA:
            self.refuse_depth(node.col_offset)

        def inner(part: ast.expr) -> int:
            return self.expression(part, depth + 1)

        match node:
            case ast.Constant(int() | float() as number):
                value = float(str(+number))  # by way of text, so that a long integer becomes infinite
                return self.constant(value) if math.isfinite(value) else self.refuse_at(node.col_offset, _TOO_LARGE)
            case ast.Name() if self.source(node) == "pi":
                return self.constant(math.pi)
            case ast.Name() | ast.Attribute() | ast.Subscript():
                return self.reference("name", node)
            case ast.BinOp():
                return self.chain(node, inner)
            case ast.UnaryOp(ast.UAdd(), operand):
                return inner(operand)
            case ast.UnaryOp(ast.USub() | ast.Not() as sign, operand):
                return self.apply("not" if isinstance(sign, ast.Not) else "neg", inner(operand))
            case ast.BoolOp(word, values):
                return self.joined("and" if isinstance(word, ast.And) else "or", list(map(inner, values)))
            case ast.Compare(left, signs, others) if all(type(sign) in _COMPARISONS for sign in signs):
                sides = list(map(inner, (left, *others)))
                return self.joined(
                    "and", [self.apply(_COMPARISONS[type(sign)], *sides[n : n + 2]) for n, sign in enumerate(signs)]
                )
            case ast.IfExp(test, then, otherwise):
                return self.apply("where", inner(test), inner(then), inner(otherwise))
            case ast.Call(ast.Name(function), arguments, []):
                return self.call(node, function, arguments, inner)
        raise self.disallowed(node)

    def chain(self, node: ast.expr, inner: Callable[[ast.expr], int]) -> int:
        """a + b + c is one level, though its tree leans to the left."""
        links = []
        while isinstance(node, ast.BinOp):
            if type(node.op) not in _ARITHMETIC:
                raise self.disallowed(node)
            links.append(node)
            node = node.left
        result = inner(node)
        for link in reversed(links):
            result = self.apply(_ARITHMETIC[type(link.op)], result, inner(link.right))
        return result

    def reference(self, operation: str, whole: ast.expr) -> int:
        """The name is taken from the text, since Python folds some letters into others."""
        node, name = whole, ""
        if isinstance(node, ast.Subscript):
            indices = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
            if not all(self.source(index).isdecimal() for index in indices):
                raise self.disallowed(whole)
            node, name = node.value, f"[{','.join(map(self.source, indices))}]"
        while isinstance(node, ast.Attribute):
            name = "." + self.source(node, node.value.end_col_offset).lstrip(" ).") + name
            node = node.value
        if not isinstance(node, ast.Name):
            raise self.disallowed(whole)
        name = (self.source(node) + name).replace("`", "")
        return self.add(Step(operation, name=name, column=self.column(whole.col_offset)))

    def call(self, node: ast.expr, function: str, arguments: list[ast.expr], inner: Callable[[ast.expr], int]) -> int:
        if function not in FUNCTIONS:
            self.refuse_at(node.col_offset, f"{function!r} is no function. {suggestion(function, FUNCTIONS)}")
        wanted, takes_more = FUNCTIONS[function], function in _EXTREMES
        if len(arguments) < wanted or (len(arguments) > wanted and not takes_more):
            count = f"{wanted}{' or more' * takes_more} argument{'s' * (wanted > 1)}"
            self.refuse_at(node.col_offset, f"{function} takes {count}, not {len(arguments)}.")
        if function == "der":
            if not isinstance(arguments[0], ast.Attribute | ast.Name):
                self.refuse_at(node.col_offset, "der takes a node's speed or velocity, as in der(drum.speed).")
            return self.reference("der", arguments[0])
        if function == "interpolate":
            return self.interpolation(node, inner, *arguments)
        operands = list(map(inner, arguments))
        if takes_more:
            return self.joined(_EXTREMES[function], operands)
        if function == "clip":
            return self.apply("min", self.apply("max", *operands[:2]), operands[2])
        if function == "floor" and self.steps[operands[0]].operation == "/":
            return self.apply("floor", self.apply("over", *self.steps[operands[0]].operands))
        if function == "radians":
            return self.apply("*", operands[0], self.constant(math.pi / 180))
        if function == "sign":
            zero = self.constant(0.0)
            return self.apply("-", self.apply(">", operands[0], zero), self.apply("<", operands[0], zero))
        return self.apply(function, *operands)

    def interpolation(self, node: ast.expr, inner: Callable[[ast.expr], int], x: ast.expr, *rows: ast.expr) -> int:
        tables = [list(map(inner, row.elts)) if isinstance(row, ast.List | ast.Tuple) else [] for row in rows]
        xs, ys = tables
        if len(xs) != len(ys) or len(xs) < 2:
            reason = "interpolate takes two lists of one length, as in interpolate(x, [0, 1], [5, 7])."
            self.refuse_at(node.col_offset, reason)
        with_numbers = [Formula("", tuple(self.steps[: knot + 1])) for knot in xs]
        knots = [formula.value(lambda name: math.nan) for formula in with_numbers]
        if any(later <= earlier for earlier, later in zip(knots, knots[1:], strict=False)):
            self.refuse_at(rows[0].col_offset, "the first list of interpolate must be strictly rising.")
        argument, result = inner(x), ys[-1]
        for n in reversed(range(len(xs) - 1)):
            slope = self.apply("/", self.apply("-", ys[n + 1], ys[n]), self.apply("-", xs[n + 1], xs[n]))
            line = self.apply("+", ys[n], self.apply("*", slope, self.apply("-", argument, xs[n])))
            result = self.apply("where", self.apply("<", argument, xs[n + 1]), line, result)
        return self.apply("where", self.apply("<", argument, xs[0]), ys[0], result)
