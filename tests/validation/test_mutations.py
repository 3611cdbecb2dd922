"""The cases catch the slips that an author of a block is likely to make."""

import inspect
import shutil

import pytest

import gearfmu
from gearfmu.blocks import CATALOGUE
from validation.references.drivetrain_file import ROOT

# The block, a piece of its source or of its law's, what that becomes, and a case that must then fail
MUTATIONS = {
    "flipped sign in the worm": ("WormGear", "thread * cosine + mate * sine", "thread * cosine - mate * sine", "stick"),
    "signed normal force": ("WormGear", "abs(self.normal_force)", "self.normal_force", "real_gear"),
    "swapped sine and cosine": ("WormGear", "sine, cosine, flank =", "cosine, sine, flank =", "right_hand"),
    "half a percent of gain": (
        "WormGear",
        "= where(self.reverse_direction",
        "= 1.005 * where(self.reverse_direction",
        "defaults",
    ),
    "not a number": (
        "WormGear",
        "= where(self.reverse_direction",
        "= where(self.stuck, 1, float('nan')) * where(self.reverse_direction",
        "defaults",
    ),
    "flipped sign in the planet": ("PlanetPlanet", "carrier, -self.ratio)", "carrier, self.ratio)", "defaults"),
    "eta for 1/eta when smooth": ("PlanetPlanet", "tanh(power)", "abs(tanh(power))", "threshold"),
    "eta for 1/eta when exact": ("PlanetPlanet", "1 - 1 / efficiency", "efficiency - 1", "exact"),
}


def source(block):
    """One file that holds the block and its own copy of the law that it builds on."""
    law, own = (inspect.getsource(inspect.getmodule(cls)) for cls in CATALOGUE[block].__mro__[1::-1])
    return law + "".join(line for line in own.splitlines(keepends=True) if "gearfmu.blocks.laws" not in line)


def validate_copy(folder, block, text, cases):
    (folder / "copy.py").write_text(text, encoding="utf-8")
    for case in cases:
        file = shutil.copytree(ROOT / "validation" / "blocks" / block / case, folder / case) / "case.toml"
        file.write_text(file.read_text().replace(f'model = "{block}"', f'model = "../copy.py:{block}"'))
    return gearfmu.validate(folder, targets="pythonfmu", jobs=1)


@pytest.mark.parametrize("block", ["WormGear", "PlanetPlanet"])
def test_an_unchanged_copy_passes(tmp_path, block):
    cases = {case for mutated, _, _, case in MUTATIONS.values() if mutated == block}
    assert validate_copy(tmp_path, block, source(block), cases).passed


@pytest.mark.parametrize("mutation", MUTATIONS)
def test_a_mutated_copy_fails(tmp_path, mutation):
    block, old, new, case = MUTATIONS[mutation]
    assert source(block).count(old) == 1, "the block was reworded: bring MUTATIONS up to date"
    (outcome,) = validate_copy(tmp_path, block, source(block).replace(old, new), [case]).outcomes
    assert not outcome.passed
    assert (outcome.comparison.failure is not None) == (mutation == "not a number"), "the others run to their end"
