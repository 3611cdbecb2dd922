"""Cut from a linked module what its drivetrain can never run, such as all about friction if it has none."""

import ast
from collections.abc import Callable, Mapping
from operator import eq, ge, gt, le, lt
from typing import Any

from gearfmu.codegen.trees import nodes_of, replaced

_UNKNOWN = object()
_COMPARISONS: dict[type, Callable[[Any, Any], bool]] = {ast.Gt: gt, ast.GtE: ge, ast.Eq: eq, ast.LtE: le, ast.Lt: lt}
_KEPT_WHOLE = (ast.Name, ast.Constant, ast.Attribute, ast.Subscript, ast.operator, ast.cmpop, ast.arguments)
_FOR_THE_SHELL = ("STATE_REFERENCES", "DERIVATIVE_REFERENCES", "INDICATOR_COUNT", "INDICATOR_REFERENCES")


def pruned(module: ast.Module, constants: Mapping[str, object]) -> ast.Module:
    """The functions named `model_...` are the entries, which the shell and the slaves call."""
    definitions = {_name(statement): statement for statement in module.body}
    waiting = [name for name in definitions if name.startswith("model_") or name in _FOR_THE_SHELL]
    kept: dict[str, ast.stmt] = {}
    while waiting:
        name = waiting.pop()
        if name in definitions and name not in kept:
            statement = definitions[name]
            kept[name] = _without_dead(statement, constants) if isinstance(statement, ast.FunctionDef) else statement
            waiting += (node.id for node in nodes_of(kept[name]) if isinstance(node, ast.Name))
    return ast.Module([kept[name] for name in definitions if name in kept], [])


def _name(statement: ast.stmt) -> str:
    match statement:
        case ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name)):
            return name
    assert isinstance(statement, ast.FunctionDef | ast.ClassDef)
    return statement.name


def _value(node: ast.expr, constants: Mapping[str, object]) -> Any:
    """Of a count, or of a comparison of counts."""
    match node:
        case ast.Constant(value):
            return value
        case ast.Name(name):
            return constants.get(name, _UNKNOWN)
        case ast.UnaryOp(ast.Not(), operand) if (value := _value(operand, constants)) is not _UNKNOWN:
            return not value
        case ast.Compare(left, [sign], [right]) if type(sign) in _COMPARISONS:
            a, b = _value(left, constants), _value(right, constants)
            if _UNKNOWN not in (a, b):
                return _COMPARISONS[type(sign)](a, b)
    return _UNKNOWN


def _without_dead(node: Any, constants: Mapping[str, object]) -> Any:
    """A copy, or for a statement perhaps a list of them."""
    if isinstance(node, list):
        kept: list[Any] = []
        for item in node:
            copy = _without_dead(item, constants)
            kept += copy if isinstance(copy, list) else [copy]
            if kept and isinstance(kept[-1], ast.Return):
                break
        return kept
    if not isinstance(node, ast.AST) or isinstance(node, _KEPT_WHOLE):
        return node
    node = replaced(node, **{name: _without_dead(value, constants) for name, value in ast.iter_fields(node)})
    match node:
        case ast.If(test) | ast.IfExp(test) if (holds := _value(test, constants)) is not _UNKNOWN:
            return node.body if holds else node.orelse
        case ast.BoolOp(operator, values):
            return _shortened(isinstance(operator, ast.Or), values, constants)
        case ast.For(iter=ast.Call(args=[*first, end])):
            last = _value(end, constants)
            if not node.body or (last is not _UNKNOWN and last == (_value(first[0], constants) if first else 0)):
                return []
    if getattr(node, "body", None) == []:
        node.body = [ast.Pass()]
    return node


def _shortened(decisive: bool, values: list[ast.expr], constants: Mapping[str, object]) -> ast.expr:
    """What is left of an `or`, where True is decisive, or of an `and`."""
    left: list[ast.expr] = []
    for node in values:
        value = _value(node, constants)
        if value is _UNKNOWN or bool(value) == decisive:
            left.append(node if value is _UNKNOWN else ast.Constant(decisive))
            if value is not _UNKNOWN:
                break
    if len(left) > 1:
        return ast.BoolOp(ast.Or() if decisive else ast.And(), left)
    return left[0] if left else ast.Constant(not decisive)
