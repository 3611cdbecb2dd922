"""Print the linked module as C99. Types come from annotations, and for locals from what is first assigned."""

import ast
import re

from gearfmu.codegen.c_expressions import ARITHMETIC, C_TYPES, Expressions, c_name, unprintable
from gearfmu.codegen.c_text import c_string
from gearfmu.codegen.linking import module_constants
from gearfmu.codegen.outlining import outlined
from gearfmu.codegen.trees import is_marked, nodes_of

BYTES = {"float": 8, "int": 4, "bool": 1}
MOST_UNROLLED = 48  # turns
LARGEST_INLINED = 8  # unknowns. Past this, inlining costs more compile time than it saves

PREAMBLE = """\
#include <math.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

/* These functions never call the importer, so no exception has to pass through them. */
#if defined(__ELF__) && defined(__clang__) && __clang_major__ >= 17
#define PRIVATE static __attribute__((nouwtable))
#else
#define PRIVATE static
#endif

#ifdef __GNUC__
#define INLINED static inline __attribute__((always_inline))
#define COLD PRIVATE __attribute__((cold, noinline))
#define APART PRIVATE __attribute__((noinline))
#define PRINTS __attribute__((format(printf, 2, 3)))
#define UNALIASED __restrict
#else
#define INLINED static inline
#define APART static
#define UNALIASED
#define COLD static
#define PRINTS
#endif

#ifdef __clang__
#define UNROLLED _Pragma("unroll")
#else
#define UNROLLED
#endif

#define MESSAGE_SIZE 2048
#define say(m, ...) append((m)->message, __VA_ARGS__)
#define hush(m) ((m)->message[0] = 0)
/* An Instance's Work comes last. It is made anew from the rest, and so is neither saved nor wiped. */
#define STATE_SIZE offsetof(Instance, work)
#define wipe(m) memset(m, 0, STATE_SIZE)
#define copy(source, target, count) memmove(target, source, (size_t)(count) * sizeof(double))

/* Whole numbers are stored as ints. In a function they are as wide as an address, which makes indexing cheaper. */
typedef ptrdiff_t Index;

static inline PRINTS void append(char *message, const char *format, ...) {
	va_list values;
	va_start(values, format);
	vsnprintf(message + strlen(message), MESSAGE_SIZE - strlen(message), format, values);
	va_end(values);
}

static inline double smaller(double a, double b) { return b < a ? b : a; }
static inline double larger(double a, double b) { return b > a ? b : a; }
static inline Index fewer(Index a, Index b) { return b < a ? b : a; }
static inline Index more(Index a, Index b) { return b > a ? b : a; }
/* Python rounds a quotient down, where C rounds it toward zero. */
static inline Index modulo(Index a, Index b) { return a % b != 0 && (a < 0) != (b < 0) ? a % b + b : a % b; }
static inline Index quotient(Index a, Index b) { return (a - modulo(a, b)) / b; }
"""


def print_c(module: ast.Module) -> str:
    return _Printer(outlined(module)).text()


def _declaration(kind: str, name: str, is_stored: bool = False) -> str:
    c_type = "Index" if kind == "int" and not is_stored else C_TYPES.get(kind, f"{kind} *")
    return f"{c_type}{'' if c_type.endswith('*') else ' '}{c_name(name)}"


def _is_never_set(bound: ast.expr, body: list[ast.stmt]) -> bool:
    names = (node for statement in body for node in nodes_of(statement) if isinstance(node, ast.Name))
    return isinstance(bound, ast.Name) and not any(n.id == bound.id and isinstance(n.ctx, ast.Store) for n in names)


class _Printer(Expressions):
    def __init__(self, module: ast.Module) -> None:
        super().__init__()
        self.module, self.constants = module, module_constants(module)
        self.counters: set[str] = set()
        self.is_cold = False
        self.is_small = self.constants.get("UNKNOWN_COUNT") in range(1, LARGEST_INLINED + 1)
        self.functions = [statement for statement in module.body if isinstance(statement, ast.FunctionDef)]
        self.returns |= {
            function.name: ast.unparse(function.returns or ast.Constant(None)) for function in self.functions
        }

    def text(self) -> str:
        for statement in self.module.body:
            if not isinstance(statement, ast.Assign | ast.AnnAssign | ast.ClassDef | ast.FunctionDef):
                raise unprintable(statement)
        constants = [self.constant(s) for s in self.module.body if isinstance(s, ast.Assign | ast.AnnAssign)]
        structs = [self.struct(s) for s in self.module.body if isinstance(s, ast.ClassDef)]
        prototypes = [f"{self.signature(function)};" for function in self.called_early()]
        sections = [
            PREAMBLE,
            "\n".join(constants),
            *structs,
            "\n".join(prototypes),
            *map(self.function, self.functions),
        ]
        return "\n\n".join(sections) + "\n"

    def called_early(self) -> list[ast.FunctionDef]:
        """Only these need a prototype."""
        named: set[str] = set()
        early = []
        for function in self.functions:
            early += [function] * (function.name in named)
            named.update(node.id for node in nodes_of(function) if isinstance(node, ast.Name))
        return early

    def constant(self, statement: ast.Assign | ast.AnnAssign) -> str:
        name = ast.unparse(statement.targets[0] if isinstance(statement, ast.Assign) else statement.target)
        value = self.constants[name]
        if isinstance(statement, ast.AnnAssign) and isinstance(value, tuple):
            kind = ast.unparse(statement.annotation).removeprefix("tuple[").removesuffix(", ...]")
            self.globals[name] = f"tuple[{kind}, ...]"
            items = ", ".join(map(c_string if kind == "str" else repr, value))
            # C has no empty arrays. No loop reaches the filler.
            items = items or ('""' if kind == "str" else "0")
            items = items if kind == "str" else re.sub(r"(.{92}\S*) ", "\\1\n    ", items)
            return f"static {C_TYPES[kind]} const {c_name(name)}[] = {{{items}}};"
        self.globals[name] = type(value).__name__
        return (
            f"enum {{ {c_name(name)} = {value:d} }};"
            if isinstance(value, int)
            else f"#define {c_name(name)} ({value!r})"
        )

    def struct(self, definition: ast.ClassDef) -> str:
        """The numbers come first, and each array starts at a multiple of 16 bytes, where pairs load quickest."""
        numbers: list[tuple[int, str]] = []
        others = []
        for statement in nodes_of(definition):
            match statement:
                case ast.Assign(targets=[ast.Attribute(attr=name)], value=value):
                    field = self.field(definition.name, name, value)
                    if size := BYTES.get(self.fields[definition.name, name]):
                        numbers.append((size, field))
                    else:
                        others.append(field)
        numbers.sort(key=lambda number: -number[0])
        padding = f"char padding[{16 - sum(size for size, _ in numbers) % 16}]"
        lines = "".join(f"    {field};\n" for field in (*(field for _, field in numbers), padding, *others))
        return f"typedef struct {{\n{lines}}} {definition.name};"

    def field(self, struct: str, name: str, value: ast.expr) -> str:
        match value:
            case ast.Call(func=ast.Name("floats" | "ints" as maker), args=[size]):
                kind = maker.removesuffix("s")
                self.fields[struct, name] = f"list[{kind}]"
                return f"{C_TYPES[kind]} {c_name(name)}[{self.length(size, 16 // BYTES[kind])}]"
            case ast.Call(func=ast.Name(kind)):
                self.fields[struct, name] = kind
                return f"{kind} {name}"
        self.fields[struct, name] = kind = self.typed(value)[1]
        return f"char {name}[MESSAGE_SIZE]" if kind == "str" else _declaration(kind, name, is_stored=True)

    def length(self, size: ast.expr, multiple: int) -> str:
        """C has no empty arrays."""
        count = eval(ast.unparse(size), {}, self.constants)
        spare = -count % multiple if count else multiple
        return f"{self.code(size)} + {spare}" if spare else self.code(size)

    def signature(self, function: ast.FunctionDef) -> str:
        given = function.args
        self.locals = {a.arg: ast.unparse(a.annotation) for a in given.args if a.annotation}
        if len(self.locals) < len(given.args) or given.defaults or given.vararg or given.kwarg or given.kwonlyargs:
            raise unprintable(given)
        arguments = ", ".join(_declaration(kind, name) for name, kind in self.locals.items())
        if is_marked(function, "unaliased"):
            arguments = arguments.replace("*", "*UNALIASED ")
        result = _declaration(self.returns[function.name], function.name, is_stored=True)
        return f"{self.linkage(function)} {result}({arguments})"

    def linkage(self, function: ast.FunctionDef) -> str:
        if is_marked(function, "hot"):
            return "INLINED" if self.is_small else "static inline"
        return "COLD" if is_marked(function, "cold") else "APART" if is_marked(function, "apart") else "PRIVATE"

    def function(self, function: ast.FunctionDef) -> str:
        signature, self.is_cold = self.signature(function), is_marked(function, "cold")
        read = {node.id for node in nodes_of(function) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}
        declared, body = set(self.locals), list[str]()
        for statement in function.body[1:] if ast.get_docstring(function) else function.body:
            name = getattr(statement.targets[0], "id", "") if isinstance(statement, ast.Assign) else ""
            is_new, lines = name in read and name not in self.locals, self.statement(statement)
            if is_new:
                lines[0] = _declaration(self.locals[name], name) + lines[0].removeprefix(c_name(name))
                declared.add(name)
            body += lines
        head = [f"{_declaration(kind, name)} = 0;" for name, kind in self.locals.items() if name not in declared]
        head += [f"(void){c_name(name)};" for name in self.locals if name not in read]
        return f"{signature} {{\n" + "".join(f"\t{line}\n" for line in head + body) + "}"

    def block(self, statements: list[ast.stmt]) -> list[str]:
        return [line for statement in statements for line in self.statement(statement)]

    def nested(self, opening: str, statements: list[ast.stmt]) -> list[str]:
        return [f"{opening} {{", *(f"\t{line}" for line in self.block(statements)), "}"]

    def statement(self, statement: ast.stmt) -> list[str]:
        match statement:
            case ast.Assign(targets=[ast.Name() | ast.Attribute() | ast.Subscript() as target], value=value):
                code, kind = self.typed(value)
                if isinstance(target, ast.Name):
                    self.declare(target.id, kind)
                return [f"{self.assignable(target, kind)} = {code};"]
            case ast.AugAssign(target=target, op=ast.Add() | ast.Sub() | ast.Mult() as operator, value=value):
                code, kind = self.typed(value)
                return [f"{self.assignable(target, kind)} {ARITHMETIC[type(operator)]}= {code};"]
            case ast.If(test=test, body=body, orelse=otherwise):
                lines = self.nested(f"if ({self.test(test)})", body)
                if [type(statement) for statement in otherwise] == [ast.If]:
                    first, *rest = self.block(otherwise)
                    return [*lines[:-1], f"}} else {first}", *rest]
                if otherwise:
                    return lines[:-1] + self.nested("} else", otherwise)
                is_short = len(lines) == 3 and not isinstance(body[0], ast.If)
                return [lines[0][:-1] + lines[1].lstrip()] if is_short else lines
            case ast.For(ast.Name(name), ast.Call(ast.Name("range"), [_] | [_, _] as bounds, []), body, []):
                return self.loop(name, bounds, body)
            case ast.While(test=test, body=body, orelse=[]):
                return self.nested(f"while ({self.test(test)})", body)
            case ast.Return(value=value):
                return [f"return {self.code(value)};" if value else "return;"]
            case ast.Pass():
                return []
            case ast.Break() | ast.Continue():
                return [f"{ast.unparse(statement)};"]
            case ast.Expr(value=ast.Call() as call):
                return [f"{self.code(call)};"]
        raise unprintable(statement)

    def loop(self, name: str, bounds: list[ast.expr], body: list[ast.stmt]) -> list[str]:
        """As in Python the bounds are found once. The counter exists only inside, and cannot be set there."""
        (*first, (end, _)) = typed = [self.typed(bound) for bound in bounds]
        if name in self.locals or any(kind != "int" for _, kind in typed):
            raise TypeError(f"the loop over `{name}` needs a counter of its own, and whole bounds")
        self.locals[name] = "int"
        self.counters.add(name)
        counter, last = c_name(name), f"{name}_end"
        start = first[0][0] if first else "0"
        is_constant = isinstance(bounds[-1], ast.Constant) or (end in self.constants and end not in self.locals)
        stays = is_constant or _is_never_set(bounds[-1], body)
        limit = f"; {counter} < {end}" if stays else f", {last} = {end}; {counter} < {last}"
        lines = self.nested(f"for (Index {counter} = {start}{limit}; {counter}++)", body)
        if is_constant and not first and self.is_worth_unrolling(name, self.constants.get(end), body):
            lines[0] = f"UNROLLED {lines[0]}"
        self.counters.remove(name)
        del self.locals[name]
        return lines

    def is_worth_unrolling(self, counter: str, turns: object, body: list[ast.stmt]) -> bool:
        """A short loop that reads constant tables by its counter, whose entries then fold away."""
        if self.is_cold or turns not in range(MOST_UNROLLED + 1) or len(body) > 1:
            return False
        reads = (node for node in nodes_of(body[0]) if isinstance(node, ast.Subscript))
        return any(ast.unparse(read.value) in self.constants and ast.unparse(read.slice) == counter for read in reads)

    def assignable(self, target: ast.expr, kind: str) -> str:
        code, own = self.typed(target)
        is_counter = isinstance(target, ast.Name) and target.id in self.counters
        is_array = own not in ("float", "int", "bool") and not isinstance(target, ast.Name)
        if is_counter or is_array or (own, kind) in (("int", "float"), ("bool", "float"), ("bool", "int")):
            raise TypeError(f"in C, `{ast.unparse(target)}` cannot be given this {kind}")
        return code

    def declare(self, name: str, kind: str) -> None:
        if self.locals.setdefault(name, kind) != kind:
            raise TypeError(f"`{name}` is a {self.locals[name]}, and cannot also be a {kind} in C")
