"""A drivetrain file's formula as an expression, by the manual's page on signals."""

import ast
import functools
import math
import operator
from collections.abc import Callable
from itertools import pairwise
from typing import Any

from validation.machines import expressions as e
from validation.machines.expressions import Expression, Op, lifted


def truth(x: Expression) -> Expression:
    return e.where(x, 1, 0)


OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
    ast.Mod: operator.mod,
    ast.USub: operator.neg,
    ast.Not: lambda x: 1 - truth(x),
    ast.And: lambda a, b: truth(a) * truth(b),
    ast.Or: lambda a, b: e.where(a, 1, truth(b)),
    ast.Gt: operator.gt,
    ast.Lt: operator.lt,
    ast.GtE: lambda a, b: 1 - (a < b),
    ast.LtE: lambda a, b: 1 - (a > b),
    ast.Eq: lambda a, b: 1 - (a > b) - (a < b),
    ast.NotEq: lambda a, b: (a > b) + (a < b),
}
FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{
        name: getattr(e, name) for name in ("sin", "cos", "atan", "tanh", "exp", "floor", "sign", "clip", "interpolate")
    },
    "abs": abs,
    "min": e.minimum,
    "max": e.maximum,
    "sqrt": lambda x: x**0.5,
    "der": lambda speed: Expression(Op.NAMED, key=f"der({speed.key})"),
}


def formula(text: str | float) -> Expression:
    return _read(ast.parse(str(text), mode="eval").body)


def _read(node: ast.expr) -> Expression:
    found: Expression
    match node:
        case ast.Constant(float() | int() as number):
            found = lifted(number)
        case ast.Name("pi"):
            found = lifted(math.pi)
        case ast.Name() | ast.Attribute():
            found = Expression(Op.NAMED, key=ast.unparse(node))
        case ast.UnaryOp(op, operand):
            found = OPERATORS[type(op)](_read(operand))
        case ast.BinOp(left, op, right):
            found = OPERATORS[type(op)](_read(left), _read(right))
        case ast.BoolOp(op, values):
            found = functools.reduce(OPERATORS[type(op)], map(_read, values))
        case ast.Compare(left, ops, others):
            pairs = pairwise(map(_read, [left, *others]))
            found = math.prod(
                (OPERATORS[type(op)](*pair) for op, pair in zip(ops, pairs, strict=True)), start=lifted(1)
            )
        case ast.IfExp(test, body, orelse):
            found = e.where(_read(test), _read(body), _read(orelse))
        case ast.Call(ast.Name(name), arguments):
            found = FUNCTIONS[name](*(ast.literal_eval(a) if isinstance(a, ast.List) else _read(a) for a in arguments))
        case _:
            raise ValueError(f"The reference has no law for {ast.unparse(node)}.")
    return found
