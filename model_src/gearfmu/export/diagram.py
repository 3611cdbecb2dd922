"""Where the blocks and shafts of a train go on its diagram: in rows, by their distance from the first input."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from statistics import fmean

from gearfmu.drivetrain.netlist import GROUND, Drivetrain
from gearfmu.export.wiring import outermost, signal_uses

CHARACTER_WIDTH = 7.5
LINE_HEIGHT = 16
PADDING = 8
COLUMN_GAP = 36
ROW_GAP = 64
SWEEPS = 4
# The fill and the edge of each style of box. "driven" is what the importer gives, and "file" a drivetrain as a block.
COLOURS = {
    "block": ("#e3edf8", "#3d6fa6"),
    "file": ("#ece5f7", "#6f4fa6"),
    "output": ("#ffffff", "#2e8555"),
    "node": ("#f3f4f6", "#8793a1"),
    "driven": ("#fdefd3", "#b97d12"),
    "signal": ("#e2f3e8", "#2e8555"),
}


@dataclass
class Box:
    style: str
    lines: list[str]  # the name, then details
    x: float = 0  # of the middle
    top: float = 0
    height: float = 0  # that of its row, so that no link passes behind a taller box

    @property
    def width(self) -> float:
        return CHARACTER_WIDTH * max(map(len, self.lines)) + 3 * PADDING

    @property
    def rounding(self) -> int:
        return 2 if self.style in ("block", "file", "output") else 12


@dataclass
class Link:
    port: str
    block: Box
    node: Box
    flow: str = ""  # of a signal: "in" to the block, or "out" of it
    shift: float = 0  # to the side, past an earlier link between the same boxes
    label: tuple[int, int] = (0, 0)  # where the port's name goes

    @property
    def label_width(self) -> int:
        return 7 * len(self.port) + 2

    @property
    def course(self) -> tuple[float, float, float, float]:
        """The ends, in the direction of a signal."""
        return (*self.ends[2:], *self.ends[:2]) if self.flow == "in" else self.ends

    @property
    def ends(self) -> tuple[float, float, float, float]:
        """x and y at the block, then at the node."""
        block_x, node_x = self.block.x + self.shift, self.node.x + self.shift
        if self.block.top < self.node.top:
            return block_x, self.block.top + self.block.height, node_x, self.node.top
        return block_x, self.block.top, node_x, self.node.top + self.node.height


@dataclass(frozen=True)
class Diagram:
    boxes: list[Box]
    links: list[Link]
    width: float
    height: float


def diagram(drivetrain: Drivetrain) -> Diagram:
    nodes = {name: Box("driven", [name, f"takes {kind}"]) for name, kind in drivetrain.inputs.items()}
    blocks, links = {}, []
    for name, block, ports in _blocks(drivetrain):
        blocks[name] = block
        for port, node in ports.items():
            if node == GROUND:
                block.lines.append(f"{port}: {GROUND}")
            else:
                links.append(Link(port, block, nodes.setdefault(node, Box("node", [node]))))
    links += _signal_links(drivetrain, blocks, nodes)
    earlier = Counter[tuple[int, int]]()
    for link in links:
        link.shift = 14 * earlier[id(link.block), id(link.node)]
        earlier[id(link.block), id(link.node)] += 1
    rows = _rows([*nodes.values(), *blocks.values()], links)
    widths = [sum(box.width + COLUMN_GAP for box in row) for row in rows]
    top: float = PADDING
    for row, width in zip(rows, widths, strict=True):
        left = (max(widths) - width) / 2
        height = LINE_HEIGHT * max(len(box.lines) for box in row) + PADDING
        for box in row:
            box.x, box.top, box.height = left + (box.width + COLUMN_GAP) / 2, top, height
            left += box.width + COLUMN_GAP
        top += height + ROW_GAP
    _place_labels(links)
    return Diagram([box for row in rows for box in row], links, max(widths), top - ROW_GAP + PADDING)


def _blocks(drivetrain: Drivetrain) -> Iterator[tuple[str, Box, Mapping[str, str]]]:
    """Each with its name and its ports."""
    fmus = drivetrain.coupling.fmus if drivetrain.coupling else {}
    yield from ((name, Box("file", [name, path.name]), {}) for name, path in fmus.items() if "." not in name)
    for name in dict.fromkeys(outermost(name) for name in (*(p.name for p in drivetrain.parts), *fmus) if "." in name):
        yield name, Box("file", [name, drivetrain.nested[name].name]), drivetrain.nested[name].ports
    for part in (part for part in drivetrain.parts if "." not in part.name):
        yield part.name, Box("block", [part.name] * (not drivetrain.bare) + [part.block.__name__]), part.nodes


def _signal_links(drivetrain: Drivetrain, blocks: dict[str, Box], nodes: dict[str, Box]) -> Iterator[Link]:
    """Adds the boxes that they need. A block's output stands between two blocks as a shaft would."""
    keys: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for user, key, source in signal_uses(drivetrain):
        owner, _, quantity = source.partition(".")
        blocks.setdefault(user, Box("output", [user, "output"]))
        if source not in nodes and not quantity:
            nodes[source] = Box("driven", [source, "input"])
        elif source not in nodes and owner in blocks:
            nodes[source] = Box("signal", [source])
            yield Link("", blocks[owner], nodes[source], "out")
        keys[user, source if source in nodes else owner][key] = None
    for (user, node), named in keys.items():
        if node in nodes:
            yield Link(", ".join(named), blocks[user], nodes[node], "in")


def _rows(boxes: list[Box], links: list[Link]) -> list[list[Box]]:
    """Breadth first. Blocks and nodes alternate, so a link joins neighbouring rows and crosses no box."""
    neighbours = defaultdict(list)
    for link in links:
        neighbours[id(link.block)].append(link.node)
        neighbours[id(link.node)].append(link.block)
    rows = []
    unplaced = {id(box): box for box in boxes}
    while unplaced:
        row = [unplaced.pop(next(iter(unplaced)))]
        while row:
            rows.append(row)
            row = [unplaced.pop(id(other)) for box in row for other in neighbours[id(box)] if id(other) in unplaced]
    _untangle(rows, neighbours)
    return rows


def _untangle(rows: list[list[Box]], neighbours: Mapping[int, list[Box]]) -> None:
    """Move each box to the mean place of its neighbours, up and down the rows, so that fewer links cross."""
    places = {id(box): (n + 0.5) / len(row) for row in rows for n, box in enumerate(row)}
    for row in (rows[::-1] + rows) * SWEEPS:
        row.sort(key=lambda box: fmean(places[id(other)] for other in neighbours[id(box)] or [box]))
        places |= {id(box): (n + 0.5) / len(row) for n, box in enumerate(row)}


def _place_labels(links: list[Link]) -> None:
    """Halfway along its link, or a line higher or lower if another label is there."""
    taken: set[tuple[int, int]] = set()
    for link in links:
        block_x, block_y, node_x, node_y = link.ends
        middle = max(block_y, node_y) - ROW_GAP / 2
        for y in (middle, middle + LINE_HEIGHT, middle - LINE_HEIGHT):
            x = block_x + (node_x - block_x) * (y - block_y) / (node_y - block_y)
            first = round(x / CHARACTER_WIDTH - len(link.port) / 2)
            cells = {(column, round(y)) for column in range(first, first + len(link.port) + 1)}
            if taken.isdisjoint(cells):
                break
        taken |= cells
        link.label = round(x), round(y)
