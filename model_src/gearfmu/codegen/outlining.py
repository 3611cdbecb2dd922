"""C inlines what is `@hot`. Outside the commonest steps, all calls of a large one share a single copy."""

import ast
import functools
from collections import Counter
from typing import Any

from gearfmu.codegen.trees import called, is_marked, replaced

LARGE = 250  # nodes of its syntax tree, with all that it inlines


def outlined(module: ast.Module) -> ast.Module:
    functions = [statement for statement in module.body if isinstance(statement, ast.FunctionDef)]
    hot = {function.name: function for function in functions if is_marked(function, "hot")}
    callees = {function.name: called(function) for function in functions}
    calls = Counter(name for names in callees.values() for name in names)

    @functools.cache
    def size(name: str) -> int:
        return sum(1 for _ in ast.walk(hot[name])) + sum(size(callee) for callee in callees[name] if callee in hot)

    large = {name for name in hot if calls[name] > 1 and size(name) > LARGE}
    shared = {name: large.intersection(names) for name, names in callees.items() if name not in hot}
    body: list[ast.stmt] = []
    for statement in module.body:
        name = getattr(statement, "name", "")
        body.append(_redirected(statement, large) if shared.get(name) else statement)
        if any(name in names for names in shared.values()):
            body.append(_copy_apart(hot[name]))
    return ast.Module(body, [])


def _redirected(node: Any, names: set[str]) -> Any:
    if isinstance(node, list):
        return [_redirected(item, names) for item in node]
    if isinstance(node, ast.Name):
        return replaced(node, id=f"{node.id}_apart") if node.id in names else node
    if not isinstance(node, ast.AST) or not node._fields:
        return node
    return replaced(node, **{name: _redirected(value, names) for name, value in ast.iter_fields(node)})


def _copy_apart(function: ast.FunctionDef) -> ast.FunctionDef:
    call = f"{function.name}({', '.join(argument.arg for argument in function.args.args)})"
    body = ast.parse(call if ast.unparse(function.returns or ast.Constant(None)) == "None" else f"return {call}").body
    return replaced(function, name=f"{function.name}_apart", body=body, decorator_list=[ast.Name("apart", ast.Load())])
