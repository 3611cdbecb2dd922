"""Write statements as functions. In a large train, those of one shape that differ only in their places become loops.

Straight code for hundreds of like blocks would overflow the processor's cache, and take minutes to compile.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace

from gearfmu.codegen.formulas import Body, Constants, Statement
from gearfmu.language.graph import Node, Pace

FEWEST_TURNS = 12  # of a loop
LONGEST_PIECE = 200  # statements in one function, since a compiler's time grows faster than that length


class Routines:
    """Collects the functions, their loops' index tables, and the slow formulas that they hoist into `m.constant`."""

    def __init__(self) -> None:
        self.sources: list[str] = []
        self.tables: dict[str, list[int]] = {}
        self.constants = Constants()

    def write(
        self, name: str, arrays: Sequence[str], pace: Pace, statements: Sequence[Statement], mark: str = ""
    ) -> None:
        """A function of the instance and of these arrays of floats."""
        if pace is not Pace.MOTION:
            hoisted = [(index, node) for node, index in self.constants.items() if node.pace is pace]
            statements = [*(Statement.filling("c", index, node) for index, node in hoisted), *statements]
        self._write(name, arrays, pace, statements, mark)

    def write_both(
        self, name: str, arrays: Sequence[str], general: list[Statement], short: list[Statement], mark: str = "@hot"
    ) -> None:
        """A function whose `short` statements serve while `m.is_as_built`."""
        head = []
        if short != general:
            self.write(f"{name}_in_general", arrays, Pace.MOTION, general, "@apart")
            head = ["if m.is_as_built == 0.0:", f"    {name}_in_general({', '.join(['m', *arrays])})", "    return"]
        self._write(name, arrays, Pace.MOTION, short, mark, head)

    def write_in_turn(self, name: str, **stages: Sequence[Statement]) -> None:
        """A function of the parameters whose later stages read what the earlier ones write. The last one hoists."""
        *earlier, last = stages
        for stage in earlier:
            self._write(stage, [], Pace.PARAMETER, stages[stage], "@cold")
        self.write(last, [], Pace.PARAMETER, stages[last], "@cold")
        self._function("@cold", name, [], [f"{stage}(m)" for stage in stages])

    def _write(
        self,
        name: str,
        arrays: Sequence[str],
        pace: Pace,
        statements: Sequence[Statement],
        mark: str,
        head: Sequence[str] = (),
    ) -> None:
        straight, loops = self._sorted_out(statements, pace)
        pieces = [
            Body(straight[start : start + LONGEST_PIECE], pace, self.constants).lines()
            for start in range(0, len(straight), LONGEST_PIECE)
        ]
        if len(pieces) > 1 or loops:
            names = [f"{name}_{number}" for number in range(1, len(pieces + loops) + 1)]
            for piece, lines in zip(names, pieces + loops, strict=True):
                self._function("@cold" if mark == "@cold" else "@apart", piece, arrays, lines)
            pieces, mark = [[f"{piece}({', '.join(['m', *arrays])})" for piece in names]], ""
        self._function(mark, name, arrays, [*head, *(pieces[0] if pieces else ["pass"])])

    def _function(self, mark: str, name: str, arrays: Sequence[str], lines: list[str]) -> None:
        arguments = ", ".join(["m: Instance", *(f"{array}: list[float]" for array in arrays)])
        head = ["c = m.constant"] if any("c[" in line for line in lines) else []
        self.sources.append("\n    ".join([f"{mark}\n@unaliased\ndef {name}({arguments}) -> None:", *head, *lines]))

    def _sorted_out(self, statements: Sequence[Statement], pace: Pace) -> tuple[list[Statement], list[list[str]]]:
        """The statements that stay straight, which must run first, and a loop for each shape of the rest."""
        parts = [part for statement in statements for part in _term_by_term(statement, pace)]
        if len(parts) < 3 * FEWEST_TURNS:
            return list(statements), []
        shapes: dict[Hashable, list[tuple[int, list[Node]]]] = defaultdict(list)
        for number, part in enumerate(parts):
            if part.formulas:  # else it starts a sum, before any loop adds to that
                shape, read = self._shape(part, pace)
                shapes[shape].append((number, read))
        looped = [uses for uses in shapes.values() if len(uses) >= FEWEST_TURNS]
        gone = {number for uses in looped for number, _ in uses}
        if not gone:
            return list(statements), []
        loops = [self._loop([(parts[number], read) for number, read in uses], pace) for uses in looped]
        return [part for number, part in enumerate(parts) if number not in gone], loops

    def _shape(self, statement: Statement, pace: Pace) -> tuple[Hashable, list[Node]]:
        """A statement's graph without the places of what it reads, and the nodes that it reads."""
        numbers: dict[Node, int] = {}
        read: list[Node] = []
        shape: list[Hashable] = [statement.line]
        waiting = list(statement.formulas)
        while waiting:
            node = waiting.pop()
            if node in numbers:
                shape.append(numbers[node])
                continue
            numbers[node] = len(numbers)
            if node.operands and node.pace is pace:
                shape.append(node.operation)
                waiting += node.operands
            elif node.operation == "constant":
                shape.append(repr(node.value))
            else:
                shape.append((self.constants.array_of(node),))
                read.append(node)
        return tuple(shape), read

    def _loop(self, uses: Sequence[tuple[Statement, list[Node]]], pace: Pace) -> list[str]:
        (first, read), table = uses[0], f"INDICES_{len(self.tables) + 1}"
        rows = [(statement.index, *map(self.constants.index_of, nodes)) for statement, nodes in uses]
        columns = list(zip(*rows, strict=True))
        places = {column: place for place, column in enumerate(dict.fromkeys(c for c in columns if len(set(c)) > 1))}
        if places:
            self.tables[table] = [index for row in zip(*places, strict=True) for index in row]
        target, *indices = (f"{table}[row + {places[c]}]" if c in places else str(c[0]) for c in columns)
        placed = dict(zip(read, indices, strict=True))
        body = Body([replace(first, line=first.line.replace("{index}", target))], pace, self.constants, placed)
        lines = [f"row = {len(places)} * turn"] * bool(places) + body.lines()
        return [f"for turn in range({len(rows)}):", *(f"    {line}" for line in lines)]


def _term_by_term(statement: Statement, pace: Pace) -> Iterator[Statement]:
    """A long sum as one statement for each term, so that these can form loops too."""
    terms, waiting = [], [("+", statement.formulas[0])]
    while waiting:
        sign, node = waiting.pop()
        if node.operation in ("+", "-") and node.pace is pace:
            second = sign if node.operation == "+" else {"+": "-", "-": "+"}[sign]
            waiting += [(second, node.operands[1]), (sign, node.operands[0])]
        else:
            terms.append((sign, node))
    target = statement.line.removesuffix(" = {}")
    if len(terms) < FEWEST_TURNS or target == statement.line:
        yield statement
    else:
        yield Statement(f"{target} = 0.0", statement.index, ())
        yield from (Statement(f"{target} {sign}= {{}}", statement.index, (term,)) for sign, term in terms)
