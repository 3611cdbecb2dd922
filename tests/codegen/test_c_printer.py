"""C does what Python would, or the printer refuses."""

import ast
import math
import random
import struct
import subprocess

import pytest

from gearfmu import codegen, language
from gearfmu.assembly.assemble import assemble
from gearfmu.codegen.c_printer import print_c
from gearfmu.drivetrain import load
from gearfmu.export import compiler
from gearfmu.language import Block, Input, Output, Parameter, maximum, minimum, where

FUNCTIONS = [getattr(language, name) for name in ("sin", "cos", "tan", "atan", "exp", "log", "sqrt", "tanh")]
UNARY = [*FUNCTIONS, abs, lambda a: -a, lambda a: ~a]
BINARY = [
    *(eval(f"lambda a, b: a {sign} b") for sign in ("+", "-", "*", "/", "**", "<", "<=", "==", "!=", "&", "|")),
    minimum,
    maximum,
]
NUMBERS = [0, 1, -1, 2, 3, 0.5, -2.5, 800, 1e-300, 1e300]
FORMULA_COUNT = 300


def random_formula(chance, symbols, depth):
    if depth == 0:
        return chance.choice(symbols)
    a, kind = random_formula(chance, symbols, chance.randrange(depth)), chance.random()
    b = chance.choice(NUMBERS) if chance.random() < 0.3 else random_formula(chance, symbols, depth - 1)
    if kind < 0.15:
        return where(a, b, random_formula(chance, symbols, depth - 1))
    if kind < 0.45:
        return chance.choice(UNARY)(a)
    return chance.choice(BINARY)(*chance.sample([a, b], 2))


def calculator():
    def equations(self):
        chance = random.Random(7)
        for number in range(FORMULA_COUNT):
            setattr(self, f"f{number}", random_formula(chance, [self.x, self.z, self.gain], 4))

    outputs = {f"f{number}": Output("1", "A formula") for number in range(FORMULA_COUNT)}
    given = {"x": Input("1", "x"), "z": Input("1", "z"), "gain": Parameter(2, "1", "gain")}
    return assemble(load(type("Calculator", (Block,), {**given, **outputs, "equations": equations})))


def test_random_formulas_have_the_same_values_in_both_languages():
    system, chance = calculator(), random.Random(1)
    points = [[chance.choice([*NUMBERS, chance.gauss(0, 3)]) for _ in range(3)] for _ in range(40)]
    main = f"""
        int main(void) {{
            static const double points[][3] = {str(points).replace("[", "{").replace("]", "}")};
            static Instance m;
            for (int point = 0; point < {len(points)}; point++) {{
                m.values[3] = points[point][2];
                derive_constants(&m), derive_mode_constants(&m);
                find_outputs(&m, (double *)points[point], m.values);
                fwrite(m.values + FIRST_OUTPUT, sizeof(double), {FORMULA_COUNT}, stdout);
            }}
        }}"""
    program = compiler.program(codegen.c_source(system) + main, ["-w"])
    native = struct.iter_unpack(f"{FORMULA_COUNT}d", subprocess.run(program, capture_output=True, check=True).stdout)
    model, kinds = codegen.load(system), set()
    m = model.Instance()
    for (x, z, m.values[3]), expected in zip(([float(v) for v in point] for point in points), native, strict=True):
        model.derive_constants(m), model.derive_mode_constants(m), model.find_outputs(m, [x, z], m.values)
        found = [float(value) for value in m.values[model.FIRST_OUTPUT :][:FORMULA_COUNT]]
        assert found == pytest.approx(expected, rel=1e-12, abs=0, nan_ok=True)
        kinds |= {"finite" if math.isfinite(value) else str(value) for value in found}
    assert kinds == {"finite", "nan", "inf", "-inf"}


def printed(body):
    lines = "".join(f"    {line}\n" for line in body.split("\n"))
    return print_c(ast.parse(f"def f(n: int, x: float, v: list[float]) -> float:\n{lines}    return x"))


@pytest.mark.parametrize(
    "body",
    [
        "for i in range(0, n, 2):\n    x += 1.0",
        "for i in range(n):\n    x += 1.0\nelse:\n    x = 0.0",
        "while x < 1.0:\n    x += 1.0\nelse:\n    x = 0.0",
        "for i in range(n):\n    i += 1",
        "for i in range(n):\n    x += 1.0\nx = v[i]",
        "for i in range(x):\n    x += 1.0",
        "x = v[-1]",
        "x = v[x]",
        "x = x % 2.0",
        "x = x ** 2",
        "x = x or 1.0",
        "n += x",
        "n = 1.5",
        "n = 3000000000",
        "x = round(x)",
        "x = max(v)",
        "x = min(x, 1.0, key=abs)",
        "if 0.0 < x < 1.0:\n    x = 0.0",
        "if v:\n    x = 0.0",
        "x, n = 1.0, 2",
    ],
)
def test_what_c_would_do_otherwise_is_refused(body):
    with pytest.raises((NotImplementedError, TypeError)):
        printed(body)


def test_loops_and_whole_numbers_behave_as_in_python():
    body = "for i in range(n):\n    n -= 3\n    x += n // 4 + 10 * (n % 4) + 100 * max(n, -2, -7)"
    main = 'int main(void) { printf("%g", f(5, 0.0, 0)); }'
    program = compiler.program(printed(body) + main, ["-w"])
    expected = sum(n // 4 + 10 * (n % 4) + 100 * max(n, -2) for n in (2, -1, -4, -7, -10))
    assert float(subprocess.run(program, capture_output=True, check=True).stdout) == expected
