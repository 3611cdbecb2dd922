import itertools
from pathlib import Path

import pytest
from lxml import html

from gearfmu.assembly.assemble import assemble
from gearfmu.drivetrain import load
from gearfmu.export.diagram import diagram
from gearfmu.export.documentation import documentation
from gearfmu.export.identity import Identity
from support.archives import EXAMPLES, HOIST, example_drivetrains


def documents(model, target="fmi2", platforms=("x86_64-linux",)):
    drivetrain = load(model)
    return documentation(drivetrain, assemble(drivetrain).interface, Identity.of("M", target), platforms, [])


def rows(page):
    cells = ([cell.text_content().strip() for cell in row] for row in html.fromstring(page).iter("tr"))
    return {row[0]: row[1:] for row in cells}


def test_the_page_lists_ports_and_parameters():
    table = rows(documents(HOIST)["documentation/index.html"])
    assert [" ".join(cell.split()) for cell in table["drum"]] == ["shaft", "drum.torque", "drum.speed, drum.angle"]
    assert table["gear.worm_diameter"][:3] == ["m", "0.04", "above 0"]
    assert table["gear.right_handed"][1] == "true"
    assert table["gear.power_loss"][0] == "W"
    choice = rows(documents("PlanetPlanet")["documentation/index.html"])["friction_model"]
    assert choice[1:3] == ["none", "1 none, 2 constant, 3 temperature, 4 rated, 5 map, 6 input"]


def test_a_table_has_one_row():
    assert rows(documents("Lookup")["documentation/index.html"])["x_table[1] to [2]"][1] == "0, 1"


@pytest.mark.parametrize("target", ["pythonfmu", "fmi3"])
def test_every_link_and_licence_is_there(target):
    inside = documents("Inertia", target, ["x86_64-windows"])
    links = html.fromstring(inside["documentation/index.html"]).xpath("//@href | //@src")
    assert links and all(f"documentation/{link}" in inside for link in links)

    licences = {Path(name).name: text.decode() for name, text in inside.items() if "/licenses/" in name}
    entry = licences.pop("license.txt")
    assert (EXAMPLES.parent / "LICENSE").read_text("utf-8") in entry
    assert {"fmi.txt", "zig.txt", "mingw-w64.txt"} <= set(licences)
    assert all(name in entry and "Copyright" in text for name, text in licences.items())


def test_the_diagram_of_the_hoist_runs_from_motor_to_drum():
    drawn = diagram(load(HOIST))
    assert {(link.block.lines[0], link.port, link.node.lines[0]) for link in drawn.links} == {
        ("rotor", "shaft", "motor"),
        ("gear", "worm", "motor"),
        ("gear", "wheel", "drum"),
        ("load", "shaft", "drum"),
    }
    top = {box.lines[0]: box.top for box in drawn.boxes}
    assert top["motor"] < top["gear"] == top["rotor"] < top["drum"] < top["load"]


@pytest.mark.parametrize("model", example_drivetrains(), ids=lambda path: path.stem)
def test_boxes_lie_apart_and_inside_the_diagram(model):
    drivetrain = load(model)
    drawn = diagram(drivetrain)
    blocks = {box.lines[0] for box in drawn.boxes if box.style in ("block", "file")}
    assert blocks == {part.name.partition(".")[0] for part in drivetrain.parts}
    for box in drawn.boxes:
        assert box.width / 2 <= box.x <= drawn.width - box.width / 2 and box.top + box.height <= drawn.height
    for upper, lower in itertools.combinations(drawn.boxes, 2):
        assert abs(upper.x - lower.x) > (upper.width + lower.width) / 2 or upper.top + upper.height < lower.top
