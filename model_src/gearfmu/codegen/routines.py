"""Write statements as functions. In a large train, those that differ only in their indices become loops.

Straight code for hundreds of like blocks would overflow the processor's cache, and take minutes to compile.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from gearfmu.codegen.formulas import Body, Statement
from gearfmu.language.graph import Node, Pace

FEWEST_TURNS = 12  # of a loop
LONGEST_PIECE = 200  # statements in one function, since a compiler's time grows faster than that length
_INDEX = re.compile(r"(?<=\[)\d+(?=\])|(?<=\(m, )\d+")


class Routines:
    """Collects the functions, their loops' index tables, and the slow formulas that they hoist into `m.constant`."""

    def __init__(self) -> None:
        self.sources: list[str] = []
        self.tables: dict[str, list[int]] = {}
        self.constants: dict[Node, int] = {}

    def write(self, signature: str, summary: str, pace: Pace, statements: Sequence[Statement], mark: str = "") -> None:
        if pace is not Pace.MOTION:
            hoisted = [(f"c[{index}] = {{}}", (node,)) for node, index in self.constants.items() if node.pace is pace]
            statements = [*hoisted, *statements]
        straight, loops = self._sorted_out(statements, pace)
        pieces = [
            Body(straight[start : start + LONGEST_PIECE], pace, self.constants, named=True).lines()
            for start in range(0, len(straight), LONGEST_PIECE)
        ]
        if len(pieces) > 1 or loops:
            name, arguments = signature.split("(", 1)
            passed = ", ".join(re.findall(r"(\w+):", arguments))
            for number, lines in enumerate(pieces + loops, 1):
                self._function("@apart", f"{name}_{number}({arguments}", lines)
            pieces, mark = [[f"{name}_{number}({passed})" for number in range(1, len(pieces + loops) + 1)]], ""
        self._function(mark, signature, pieces[0] if pieces else [], summary)

    def _function(self, mark: str, signature: str, lines: list[str], summary: str = "") -> None:
        head = [f'"""{summary}"""'] if summary else []
        head += ["c = m.constant"] if any(re.search(r"\bc\[", line) for line in lines) else []
        self.sources.append("\n    ".join([f"{mark}\ndef {signature} -> None:", *head, *lines]))

    def _sorted_out(self, statements: Sequence[Statement], pace: Pace) -> tuple[list[Statement], list[list[str]]]:
        """The statements that stay straight, which must run first, and a loop for each shape of the rest."""
        parts = [part for statement in statements for part in _term_by_term(statement)]
        if len(parts) < 3 * FEWEST_TURNS:
            return list(statements), []
        shapes: dict[str, list[tuple[int, list[int]]]] = defaultdict(list)
        for number, part in enumerate(parts):
            if part[1]:  # else it starts a sum, before any loop adds to that
                text = "\n".join(Body([part], pace, self.constants, named=False).lines())
                shapes[_INDEX.sub("{}", text)].append((number, list(map(int, _INDEX.findall(text)))))
        looped = {shape: uses for shape, uses in shapes.items() if len(uses) >= FEWEST_TURNS}
        gone = {number for uses in looped.values() for number, _ in uses}
        if not gone:
            return list(statements), []
        loops = [self._loop(shape, [row for _, row in uses]) for shape, uses in looped.items()]
        return [part for number, part in enumerate(parts) if number not in gone], loops

    def _loop(self, shape: str, rows: list[list[int]]) -> list[str]:
        table, columns = f"INDICES_{len(self.tables) + 1}", list(zip(*rows, strict=True))
        places = {column: place for place, column in enumerate(dict.fromkeys(c for c in columns if len(set(c)) > 1))}
        if places:
            self.tables[table] = [index for row in zip(*places, strict=True) for index in row]
        indices = (f"{table}[row + {places[column]}]" if column in places else column[0] for column in columns)
        lines = [f"row = {len(places)} * turn"] * bool(places) + shape.format(*indices).splitlines()
        return [f"for turn in range({len(rows)}):", *(f"    {line}" for line in lines)]


def _term_by_term(statement: Statement) -> Iterator[Statement]:
    """A long sum as one statement for each term, so that these can form loops too."""
    line, (formula, *_) = statement
    terms, waiting = [], [("+", formula)]
    while waiting:
        sign, node = waiting.pop()
        if node.operation in ("+", "-") and node.pace is formula.pace:
            second = sign if node.operation == "+" else {"+": "-", "-": "+"}[sign]
            waiting += [(second, node.operands[1]), (sign, node.operands[0])]
        else:
            terms.append((sign, node))
    target = line.removesuffix(" = {}")
    if len(terms) < FEWEST_TURNS or target == line:
        yield statement
    else:
        yield f"{target} = 0.0", ()
        yield from ((f"{target} {sign}= {{}}", (term,)) for sign, term in terms)
