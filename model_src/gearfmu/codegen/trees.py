"""The solver's syntax trees are shared by all models, so a change to one is made on a copy."""

import ast
from typing import Any, TypeVar

Tree = TypeVar("Tree", bound=ast.AST)


def replaced(node: Tree, **fields: Any) -> Tree:
    copy = type(node).__new__(type(node))
    vars(copy).update(vars(node), **fields)
    return copy


def is_marked(function: ast.FunctionDef, mark: str) -> bool:
    return any(isinstance(decorator, ast.Name) and decorator.id == mark for decorator in function.decorator_list)


def nodes_of(tree: ast.AST) -> list[Any]:
    """As `ast.walk`, less the contexts of names, in a third of the time."""
    found: list[Any] = [tree]
    for node in found:
        if type(node) is not ast.Name and type(node) is not ast.Constant:
            for field in node._fields:
                value = getattr(node, field, None)
                if type(value) is list:
                    found += value
                elif isinstance(value, ast.AST):
                    found.append(value)
    return found


def called(node: ast.AST) -> list[str]:
    return [call.func.id for call in nodes_of(node) if isinstance(call, ast.Call) and isinstance(call.func, ast.Name)]
