"""Put one drivetrain's tables and routines together with the solver's source, as a single module."""

import ast
import functools
from importlib.resources import files

from gearfmu.assembly.system import System
from gearfmu.codegen.model_routines import model_routines
from gearfmu.codegen.pruning import pruned
from gearfmu.codegen.tables import tables

# Each builds on those before it.
SOLVER_MODULES = (
    "constants",
    "work",
    "instance",
    "sparse",
    "kinematics",
    "balance_matrix",
    "inverse",
    "unloaded",
    "balance",
    "newton",
    "points",
    "staleness",
    "scales",
    "jumps",
    "friction",
    "memories",
    "table_rows",
    "impasses",
    "interruptions",
    "releasing",
    "holding",
    "flipping",
    "modes",
    "errors",
    "spectrum",
    "ladders",
    "exponential",
    "drift",
    "runge_kutta",
    "stability",
    "watching",
    "events",
    "statistics",
    "control",
    "slow_steps",
    "midpoint",
    "mean_steps",
    "inputs",
    "spells",
    "forced_steps",
    "stalls",
    "stepping",
    "starting",
    "relaxing",
    "resting",
    "roaming",
    "poise",
    "waiting",
    "steadying",
    "guesses",
    "waves",
    "exchange",
    "tuning",
    "calls",
    "exchange_calls",
    "master_calls",
)


@functools.cache
def solver_statements(file: str) -> list[ast.stmt]:
    """What a file of the solver defines, without its docstring and its imports from the others."""
    _docstring, *body = ast.parse(files("gearfmu.solver").joinpath(file).read_text(encoding="utf-8")).body
    return [s for s in body if not (isinstance(s, ast.ImportFrom) and str(s.module).startswith("gearfmu"))]


def link(system: System) -> ast.Module:
    routines = model_routines(system)
    declared = {
        ast.unparse(s.target): s.annotation for s in solver_statements("model.pyi") if isinstance(s, ast.AnnAssign)
    }
    body: list[ast.stmt] = []
    for name, value in (tables(system) | {"CONSTANT_COUNT": len(routines.constants), **routines.tables}).items():
        constant = ast.Constant(tuple(value) if isinstance(value, list) else value)  # type: ignore[arg-type]
        body.append(
            ast.AnnAssign(ast.Name(name, ast.Store()), declared.get(name, declared["ROLE"]), constant, simple=1)
        )
    for name in SOLVER_MODULES:
        body += solver_statements(f"{name}.py")
        if name == "instance":
            body += ast.parse("\n".join(routines.sources)).body
    module = ast.Module(body, [])
    return pruned(module, module_constants(module))


def module_constants(module: ast.Module) -> dict[str, object]:
    """The value of every name that the module assigns at its top."""
    values: dict[str, object] = {}
    for statement in module.body:
        match statement:
            case ast.AnnAssign(target=ast.Name(name), value=ast.Constant(value)):
                values[name] = value
            case ast.Assign([ast.Name(name)], formula) | ast.AnnAssign(ast.Name(name), _, ast.expr() as formula):
                values[name] = eval(ast.unparse(formula), {}, values)
    return values
