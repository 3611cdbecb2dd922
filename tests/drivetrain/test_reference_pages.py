"""What build_scripts/make_reference.py derives from the declarations."""

import re

import pytest

from build_scripts.make_reference import PAGES, block_page, derived_texts
from gearfmu.blocks import CATALOGUE
from gearfmu.drivetrain.draft import settings_of
from gearfmu.language import Block, Parameter, Shaft
from support.drivetrains import ROOT


def test_the_pages_and_the_schema_are_current():
    stale = [
        path.name for path, text in derived_texts().items() if not path.exists() or path.read_text("utf-8") != text
    ]
    assert not stale, "run: python build_scripts/make_reference.py"


def test_a_new_block_gets_a_page_with_no_prose():
    class Fan(Block):
        """Moves air."""

        rotor = Shaft("The rotor", given="torque")
        size = Parameter(0.5, "m", "Size, |d|", above=0)

    page = block_page(Fan)
    assert page.startswith("# Fan\n\nMoves air.\n")
    assert "| `rotor` | shaft | The rotor | `rotor.torque` | `rotor.speed`, `rotor.angle` |" in page
    assert "| `size` | `0.5` | m | above 0 | Size, &#124;d&#124; |" in page


@pytest.mark.parametrize("name", ["WormGear", "PlanetPlanet"])
def test_each_parameter_of_a_founding_block_is_matched_to_its_source(name):
    matched = (PAGES / f"{name}.md").read_text("utf-8").partition("| There | Here |")[2].partition("Departures")[0]
    keys = settings_of(CATALOGUE[name]).keys() - CATALOGUE[name].left_out({}).keys()
    assert [key for key in keys if f"`{key}`" not in matched] == []


def test_the_links_of_these_pages_lead_somewhere():
    guides = [ROOT / "docs" / f"{name}.md" for name in ("signs", "drivetrains", "own-blocks", "worm-contact")]
    for page in [*PAGES.glob("*.md"), *guides]:
        for file, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", page.read_text("utf-8")):
            target = page.parent / file if file else page
            assert target.exists(), f"{page.name}: {file}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings], page.name
