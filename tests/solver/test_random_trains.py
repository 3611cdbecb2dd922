"""Seeded random trains: a sample here, and all 750 with GEARFMU_FULL_TESTS=1."""

import math
import re

import pytest

from support.hosts import FULL_SIZE
from support.random_trains import random_train
from support.runs import Run, Stopped

# Massless shafts in gaps and between slipping clutches, a grazing breakaway, a jam, and a converter that reverses.
HARD = [4, 5, 12, 26, 52, 69, 110, 278, 749]


def locks_itself(gear):
    """A set whose sun and ring turn the same way can do so once its losses outweigh its ratio."""
    efficiency = math.prod(value for key, value in gear.items() if key.endswith("efficiency"))
    return gear["type"] == "DoublePinionPlanetary" and gear["ratio"] * efficiency < 1


@pytest.mark.parametrize("seed", range(750) if FULL_SIZE else [*HARD, *range(200, 212), *range(500, 504)])
def test_the_motion_is_the_same_at_any_step_and_energy_balances(seed):
    train = random_train(seed)
    try:
        difference, imbalance = train.errors()
    except Stopped as stop:
        assert "the train jams" in str(stop)
        assert any(locks_itself(train.sketch.blocks[name]) for name in re.findall("'(.+?)'", str(stop)))
    else:
        assert difference <= 1e-3
        assert imbalance <= 1e-3


def test_a_loose_turbine_follows_its_impeller_from_rest():
    train = random_train(749)
    run = Run(train.system, {name: values[0] for name, values in train.inputs.items()}).step(1e-3)
    assert run["s3.speed"] == pytest.approx(run["s2.speed"]) != 0
