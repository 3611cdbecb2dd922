"""The solver's syntax trees are shared by all models, so a change to one is made on a copy."""

import ast
from typing import Any, TypeVar

Tree = TypeVar("Tree", bound=ast.AST)


def replaced(node: Tree, **fields: Any) -> Tree:
    return ast.copy_location(type(node)(**dict(ast.iter_fields(node)) | fields), node)
