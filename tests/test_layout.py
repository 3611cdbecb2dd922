"""Imports point one way."""

import ast
from pathlib import Path

import gearfmu

PACKAGES = ["language", "blocks", "traces", "drivetrain", "assembly", "solver", "codegen", "slaves", "shell", "export"]
PACKAGES += ["running", "linear", "plots", "studies", "cli"]
SOURCE = Path(gearfmu.__file__).parent


def imported(file):
    for node in ast.walk(ast.parse(file.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def test_each_package_imports_only_from_those_before_it():
    assert sorted(file.parent.name for file in SOURCE.glob("*/__init__.py")) == sorted(PACKAGES)
    for rank, package in enumerate(PACKAGES):
        later = tuple(f"gearfmu.{name}." for name in PACKAGES[rank + 1 :])
        for file in (SOURCE / package).rglob("*.py"):
            assert [name for name in imported(file) if f"{name}.".startswith(later)] == [], file
