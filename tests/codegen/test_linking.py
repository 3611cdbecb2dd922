"""The solver's files become one module, in which a second definition would silently replace the first."""

import ast
from collections import Counter

from gearfmu.codegen.linking import SOLVER_MODULES, solver_statements


def name_of(statement):
    if isinstance(statement, ast.Assign | ast.AnnAssign):
        return (statement.targets[0] if isinstance(statement, ast.Assign) else statement.target).id
    return statement.name


def test_no_two_files_of_the_solver_define_one_name():
    names = Counter(name_of(statement) for file in SOLVER_MODULES for statement in solver_statements(f"{file}.py"))
    assert [name for name, count in names.items() if count > 1] == []
