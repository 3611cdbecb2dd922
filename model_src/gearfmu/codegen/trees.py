"""The solver's syntax trees are shared by all models, so a change to one is made on a copy."""

import ast
from typing import Any, TypeVar

Tree = TypeVar("Tree", bound=ast.AST)


def replaced(node: Tree, **fields: Any) -> Tree:
    return ast.copy_location(type(node)(**dict(ast.iter_fields(node)) | fields), node)


def is_marked(function: ast.FunctionDef, mark: str) -> bool:
    return any(isinstance(decorator, ast.Name) and decorator.id == mark for decorator in function.decorator_list)


def called(node: ast.AST) -> list[str]:
    return [call.func.id for call in ast.walk(node) if isinstance(call, ast.Call) and isinstance(call.func, ast.Name)]
