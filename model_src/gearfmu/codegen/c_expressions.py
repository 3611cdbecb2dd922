"""Expressions of the solver's language as C, each with its Python type."""

import ast
import functools
import math

from gearfmu.codegen.c_text import c_string

C_TYPES = {
    "float": "double",
    "int": "int",
    "bool": "bool",
    "str": "const char *",
    "None": "void",
    "list[float]": "double *",
    "list[int]": "int *",
    "tuple[float, ...]": "const double *",
}
# Names that C or a system's headers have taken.
_RENAMED = {
    "small": "least",
    "ERROR": "FAILED",
    "HUGE": "VAST",
    "SIZE": "SLOT_COUNT",
    "INPUT": "GIVEN",
    "NOTHING": "UNHELD",
}
_FUNCTIONS = {"abs": "fabs", "raised": "pow"} | {
    name: name for name in ("sin", "cos", "tan", "atan", "exp", "log", "sqrt", "tanh", "ceil", "floor")
}
_EXTREMES = {"min": ("smaller", "fewer"), "max": ("larger", "more")}  # of floats, and of ints
ARITHMETIC = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/"}
_TIGHTNESS = {ast.Add: 1, ast.Sub: 1, ast.Mult: 2, ast.Div: 2}
_WHOLE = {ast.FloorDiv: "quotient", ast.Mod: "modulo"}
_COMPOUND = ast.BinOp | ast.BoolOp | ast.Compare | ast.IfExp | ast.UnaryOp
_FORMATS = {"str": "%s", "int": "%d"}
_NUMBERS = ("float", "int", "bool")
_COMPARISONS = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="}


def c_name(name: str) -> str:
    return _RENAMED.get(name, name)


def unprintable(node: ast.AST) -> NotImplementedError:
    return NotImplementedError(f"the solver's language has no `{ast.unparse(node)}`")


def _wider(*kinds: str) -> str:
    return next((kind for kind in ("float", "int") if kind in kinds), kinds[0])


class Expressions:
    def __init__(self) -> None:
        self.globals: dict[str, str] = {}
        self.locals: dict[str, str] = {}
        self.fields: dict[tuple[str, str], str] = {}
        self.returns = {"isfinite": "bool", "copy": "None", "wipe": "None", "hush": "None"}

    def code(self, node: ast.expr) -> str:
        return self.typed(node)[0]

    def operand(self, node: ast.expr) -> str:
        return self.enclosed(node)[0]

    def enclosed(self, node: ast.expr, least: int = 3) -> tuple[str, str]:
        """In brackets, unless it is arithmetic that binds at least that tightly."""
        code, kind = self.typed(node)
        is_compound = isinstance(node, _COMPOUND)
        is_compound = is_compound and not (isinstance(node, ast.BinOp) and _TIGHTNESS.get(type(node.op), 3) >= least)
        return f"({code})" if is_compound else code, kind

    def test(self, node: ast.expr) -> str:
        """The truth of a value, spelled out so that compilers do not take a number there for a slip."""
        if isinstance(node, ast.BoolOp):
            return (" && " if isinstance(node.op, ast.And) else " || ").join(map(self.condition, node.values))
        code, kind = self.typed(node)
        if kind not in _NUMBERS:
            raise unprintable(node)
        return code if kind == "bool" else f"({code}) != 0" if isinstance(node, _COMPOUND) else f"{code} != 0"

    def condition(self, node: ast.expr) -> str:
        return f"({self.test(node)})" if isinstance(node, ast.BoolOp | ast.IfExp) else self.test(node)

    def typed(self, node: ast.expr) -> tuple[str, str]:
        match node:
            case ast.Constant(str(text)):
                return c_string(text), "str"
            case ast.Constant(int() | float() as value) if abs(value) < (2**31 if isinstance(value, int) else math.inf):
                return repr(value).lower(), type(value).__name__
            case ast.Name(name) if name in self.locals or name in self.globals:
                return c_name(name), self.locals.get(name) or self.globals[name]
            case ast.Attribute(value=owner, attr=name):
                code, struct = self.typed(owner)
                kind = self.fields[struct, name]
                member = f"{code[1:]}.{c_name(name)}" if code.startswith("&") else f"{code}->{c_name(name)}"
                return member if kind in C_TYPES else f"&{member}", kind
            case ast.Subscript(value=array, slice=index):
                (code, kind), (place, place_kind) = self.typed(array), self.typed(index)
                if kind.endswith("]") and place_kind == "int" and not isinstance(index, ast.UnaryOp):
                    return f"{code}[{place}]", kind.partition("[")[2].rstrip("]., ")
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                code = self.test(operand)
                return f"!({code})" if " " in code else f"!{code}", "bool"
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                code, kind = self.enclosed(operand)
                return f"-{code}", _wider(kind, "int")
            case ast.BinOp(left=left, op=operator, right=right):
                tightness = _TIGHTNESS.get(type(operator), 0)
                (a, a_kind), (b, b_kind) = self.enclosed(left, tightness), self.enclosed(right, tightness + 1)
                kind = _wider(a_kind, b_kind, "int")
                if a_kind in _NUMBERS and b_kind in _NUMBERS:
                    if isinstance(operator, ast.Div) and kind != "float":
                        return f"(double){self.operand(left)} / {b}", "float"
                    if type(operator) in ARITHMETIC:
                        return f"{a} {ARITHMETIC[type(operator)]} {b}", kind
                    if type(operator) in _WHOLE and kind == "int":
                        return f"{_WHOLE[type(operator)]}({a}, {b})", kind
            case ast.Compare(left=left, ops=[comparison], comparators=[right]) if type(comparison) in _COMPARISONS:
                (a, kind), b, sign = self.enclosed(left, 1), self.enclosed(right, 1)[0], _COMPARISONS[type(comparison)]
                if kind in (*_NUMBERS, "str"):
                    return f"strcmp({a}, {b}) {sign} 0" if kind == "str" else f"{a} {sign} {b}", "bool"
            # Python's `and` and `or` give one of their operands, so as values they must be of Booleans.
            case ast.BoolOp(values=values) if all(self.typed(value)[1] == "bool" for value in values):
                return self.test(node), "bool"
            case ast.IfExp(test=test, body=then, orelse=otherwise):
                (a, a_kind), (b, b_kind) = self.enclosed(then, 1), self.enclosed(otherwise, 1)
                return f"{self.condition(test)} ? {a} : {b}", _wider(a_kind, b_kind)
            case ast.Call(func=ast.Name(name), args=[_, *_] as arguments, keywords=[]):
                return self.call(name, arguments)
        raise unprintable(node)

    def call(self, name: str, arguments: list[ast.expr]) -> tuple[str, str]:
        if name == "say":
            return f"say({self.code(arguments[0])}, {self.formatted(arguments[1])})", "None"
        if name == "int":
            return f"(int){self.operand(arguments[0])}", "int"
        if name == "divide":
            return f"((double){self.operand(arguments[0])} / {self.operand(arguments[1])})", "float"
        codes, kinds = zip(*map(self.typed, arguments), strict=True)
        if name in _EXTREMES and len(codes) > 1:
            function = _EXTREMES[name]["float" not in kinds]
            return functools.reduce(lambda a, b: f"{function}({a}, {b})", codes), _wider(*kinds, "int")
        if name in _FUNCTIONS:
            numbers = (
                code if kind == "float" else f"(double)({code})" for code, kind in zip(codes, kinds, strict=True)
            )
            return f"{_FUNCTIONS[name]}({', '.join(numbers)})", "float"
        if name not in self.returns:
            raise unprintable(ast.Name(name))
        return f"{name}({', '.join(codes)})", self.returns[name]

    def formatted(self, text: ast.expr) -> str:
        """A string or f-string as the arguments of printf."""
        pattern, arguments = "", []
        for part in text.values if isinstance(text, ast.JoinedStr) else [text]:
            match part:
                case ast.Constant(str(words)):
                    pattern += words.replace("%", "%%")
                case ast.FormattedValue(value=value, format_spec=ast.JoinedStr([ast.Constant(str(specification))])):
                    pattern += f"%{specification}"
                    arguments.append(self.code(value))
                case ast.FormattedValue(value=value, conversion=-1, format_spec=None) if (
                    self.typed(value)[1] in _FORMATS
                ):
                    code, kind = self.typed(value)
                    pattern += _FORMATS[kind]
                    arguments.append(f"(int)({code})" if kind == "int" else code)
                case _:
                    raise unprintable(part)
        return ", ".join([c_string(pattern), *arguments])
