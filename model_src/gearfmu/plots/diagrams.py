"""A drivetrain's diagram as a file of its own."""

from pathlib import Path

from gearfmu import files
from gearfmu.drivetrain.netlist import Drivetrain
from gearfmu.errors import InputError
from gearfmu.export.diagram import COLOURS, LINE_HEIGHT, Diagram, diagram
from gearfmu.export.documentation import diagram_svg

_UNITS_PER_INCH = 72  # so that a unit of the diagram is a point
_MOST_PIXELS = 8000


def write_diagram(drivetrain: Drivetrain, path: Path) -> None:
    kind = path.suffix.lower()
    if kind == ".png":
        _write_png(diagram(drivetrain), path)
    elif kind in (".svg", ".html"):
        files.write_text(
            path, '<!DOCTYPE html>\n<meta charset="utf-8">\n' * (kind == ".html") + diagram_svg(drivetrain)
        )
    else:
        raise InputError(f"Cannot draw {path}: its name must end in .svg, .png or .html.")


def _write_png(drawn: Diagram, path: Path) -> None:
    from matplotlib.figure import Figure
    from matplotlib.patches import FancyArrowPatch, FancyBboxPatch

    figure = Figure(figsize=(drawn.width / _UNITS_PER_INCH, drawn.height / _UNITS_PER_INCH))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, drawn.width), ylim=(drawn.height, 0))
    axes.set_axis_off()

    def write(x: float, y: float, text: str, **style: object) -> None:
        axes.text(x, y, text, ha="center", family="monospace", parse_math=False).set(**style)

    for link in drawn.links:
        arrow = FancyArrowPatch(link.course[:2], link.course[2:], arrowstyle="-|>" if link.flow else "-")
        arrow.set(color=COLOURS["signal" if link.flow else "node"][1], linestyle="--" if link.flow else "-")
        arrow.set(mutation_scale=14, linewidth=1.5)
        axes.add_patch(arrow)
        write(link.label[0], link.label[1] + 4, link.port, size=11, bbox={"color": "white", "pad": 1})
    for box in drawn.boxes:
        corner, shape = (box.x - box.width / 2, box.top), f"round,pad=0,rounding_size={box.rounding}"
        fill, edge = COLOURS[box.style]
        axes.add_patch(FancyBboxPatch(corner, box.width, box.height, shape, facecolor=fill, edgecolor=edge))
        for number, line in enumerate(box.lines, 1):
            write(box.x, box.top + LINE_HEIGHT * number, line, size=12, weight="bold" if number == 1 else "normal")
    with files.replacing(path) as scratch:
        figure.savefig(scratch, dpi=_UNITS_PER_INCH * min(1.25, _MOST_PIXELS / max(drawn.width, drawn.height)))
