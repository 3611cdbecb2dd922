"""Print the linked module as Python, doing beforehand what the C compiler does by itself: folding and unrolling."""

import ast
import functools
from typing import Any

from gearfmu.codegen.linking import module_constants, solver_statements
from gearfmu.codegen.trees import is_marked, nodes_of, replaced

MOST_UNROLLED = 12
LONGEST_LITERAL = 2000  # entries


def print_python(module: ast.Module) -> str:
    constants = module_constants(module)
    parts = [ast.unparse(statement) for statement in solver_statements("primitives.py")]
    for statement in module.body:
        if isinstance(statement, ast.ClassDef):
            statement = _with_slots(statement)
        elif isinstance(statement, ast.FunctionDef) and _is_worth_specialising(statement):
            statement = _specialised(statement, dict(constants))
        elif isinstance(statement, ast.AnnAssign) and isinstance(statement.value, ast.Constant):
            parts.append(f"{ast.unparse(statement.target)} = {_literal(statement.value.value)}")
            continue
        text = ast.unparse(statement)
        parts.append(f"\n\n{text}\n" if isinstance(statement, ast.ClassDef | ast.FunctionDef) else text)
    return "\n".join(parts) + "\n"


def _literal(value: object) -> str:
    """Python's parser takes a kilobyte for each number, so a long table is read from text."""
    if isinstance(value, tuple) and len(value) > LONGEST_LITERAL and isinstance(value[0], float):
        return f"tuple(map(float, '{' '.join(map(repr, value))}'.split()))"
    return ascii(value)


def _is_worth_specialising(function: ast.FunctionDef) -> bool:
    """The hot parts of the solver are. The rest reads better as written, and generated routines need nothing."""
    is_generated = any(function.name.startswith(getattr(d, "name", "?")) for d in solver_statements("model.pyi"))
    return (is_marked(function, "hot") or is_marked(function, "unaliased")) and not is_generated


def _forget(statement: ast.stmt, known: dict[str, Any]) -> None:
    for node in nodes_of(statement):
        if type(node) is ast.Name and type(node.ctx) is ast.Store:
            known.pop(node.id, None)


def _with_slots(definition: ast.ClassDef) -> ast.ClassDef:
    fields = tuple(
        n.attr for n in nodes_of(definition) if isinstance(n, ast.Attribute) and isinstance(n.ctx, ast.Store)
    )
    *docstring, initialiser = definition.body
    return replaced(definition, body=[*docstring, *ast.parse(f"__slots__ = {fields!r}").body, initialiser])


def _specialised(node: Any, known: dict[str, Any]) -> Any:
    """A copy of `node` with the `known` names put in and what then is constant worked out. A list for statements."""
    if isinstance(node, list):
        copies = (_specialised(item, known) for item in node)
        return [item for copy in copies for item in (copy if isinstance(copy, list) else [copy])]
    if not isinstance(node, ast.AST):
        return node
    if isinstance(node, ast.Name):
        is_known = isinstance(node.ctx, ast.Load) and isinstance(known.get(node.id), int | float)
        return ast.Constant(known[node.id]) if is_known else node
    if isinstance(node, ast.For) and (turns := _turns(node, known)) is not None:
        return _unrolled(node, turns, known)
    if isinstance(node, ast.If | ast.IfExp) and isinstance(test := _specialised(node.test, known), ast.Constant):
        return _specialised(node.body if test.value else node.orelse, known)
    if isinstance(node, ast.If | ast.For | ast.While):
        return _branched(node, known)
    node = replaced(node, **{name: _specialised(value, known) for name, value in ast.iter_fields(node)})
    return _folded(node, known)


def _unrolled(loop: ast.For, turns: range, known: dict[str, Any]) -> list[ast.stmt]:
    statements: list[ast.stmt] = []
    for turn in turns:
        known[ast.unparse(loop.target)] = turn
        statements += _specialised(loop.body, known)
    known.pop(ast.unparse(loop.target), None)
    return statements


def _branched(statement: ast.If | ast.For | ast.While, known: dict[str, Any]) -> ast.stmt:
    """What a branch or a loop sets is not known after it, nor at the top of a loop."""
    if not isinstance(statement, ast.If):
        _forget(statement, known)
    parts = {name: _specialised(value, dict(known)) for name, value in ast.iter_fields(statement)}
    _forget(statement, known)
    return replaced(statement, **parts | {"body": parts["body"] or [ast.Pass()]})


def _turns(loop: ast.For, known: dict[str, Any]) -> range | None:
    """The turns of a loop that is worth unrolling."""
    assert isinstance(loop.iter, ast.Call)
    bounds: list[Any] = _specialised(loop.iter.args, known)
    if not all(isinstance(bound, ast.Constant) for bound in bounds):
        return None
    turns = range(*(bound.value for bound in bounds))
    jumps = any(isinstance(node, ast.Break | ast.Continue) for node in nodes_of(loop))
    return turns if not turns or (len(turns) <= MOST_UNROLLED and not jumps) else None


def _folded(node: Any, known: dict[str, Any]) -> Any:
    match node:
        case ast.Assign([ast.Name(name)], ast.Constant(value)):
            known[name] = value
        case ast.Assign([ast.Name(name)]) | ast.AugAssign(ast.Name(name)):
            known.pop(name, None)
        case ast.Subscript(value=ast.Name(table), slice=ast.Constant(int(index))) if table in known:
            entries = known[table][index : index + 1] if index >= 0 else ()
            return ast.Constant(entries[0]) if entries and not isinstance(entries[0], str) else node
        case ast.BinOp(left=ast.Constant(), right=ast.Constant()) | ast.UnaryOp(operand=ast.Constant()):
            return ast.Constant(eval(ast.unparse(node)))
        case ast.BinOp(
            left=ast.BinOp(op=ast.Add(), right=ast.Constant(int(a))) as inner, op=ast.Add(), right=ast.Constant(int(b))
        ):
            return ast.BinOp(inner.left, ast.Add(), ast.Constant(a + b))
        case ast.BinOp(left, ast.Add(), ast.Constant(int(0))) | ast.BinOp(ast.Constant(int(0)), ast.Add(), left):
            return left
        case ast.Call(ast.Name("min" | "max"), [ast.Constant(), ast.Constant()]):
            return ast.Constant(eval(ast.unparse(node)))
        case ast.Expr(ast.Call(ast.Name("copy"), [source, target, ast.Constant(int(count))])):
            return ast.parse(f"{ast.unparse(target)}[:{count}] = {ast.unparse(source)}[:{count}]").body[0]
        case ast.Call(func=ast.Name("min" | "max" as name), args=[first, *others]) if others:
            return functools.reduce(functools.partial(_chosen, ast.Lt() if name == "min" else ast.Gt()), others, first)
        case ast.Compare(left=ast.Constant(), comparators=[ast.Constant()]):
            return ast.Constant(eval(ast.unparse(node)))
        case ast.BoolOp(op=operator, values=[ast.Constant(first), *rest]):
            if bool(first) == isinstance(operator, ast.Or):
                return ast.Constant(first)
            return rest[0] if len(rest) == 1 else _folded(ast.BoolOp(operator, rest), known)
    return node


def _chosen(sign: ast.cmpop, a: ast.expr, b: ast.expr) -> ast.expr:
    """`b if b < a else a`, which takes a third of the time of a call to `min`."""
    depth = sum(isinstance(node, ast.NamedExpr) for operand in (a, b) for node in nodes_of(operand))
    tested, values = [], []
    for letter, operand in (("b", b), ("a", a)):
        name = f"_{letter}{depth}"
        is_simple = isinstance(operand, ast.Name | ast.Constant)
        tested.append(operand if is_simple else ast.NamedExpr(ast.Name(name, ast.Store()), operand))
        values.append(operand if is_simple else ast.Name(name, ast.Load()))
    return ast.IfExp(ast.Compare(tested[0], [sign], [tested[1]]), *values)
