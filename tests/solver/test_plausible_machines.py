"""Seeded plausible machines against an independent program: a sample here, and all 500 with GEARFMU_FULL_TESTS=1.

Every output is within 1e-4 of its own peak, and energy balances to 1e-4. support/plausible_machines.py helps to debug.
"""

import pytest

from support.hosts import FULL_SIZE
from support.plausible_machines import COUNT, run
from validation.machines.machine import family_of

# Each family costs a build.
SAMPLED = ["worm_winch_with_rope", "dual_clutch_shift", "rack_axis", "valve_actuator", "telescope_drive", "stick_slip"]
SAMPLED += ["crank_press", "rippled_shaft", "massless_fan", "massless_friction"]
SEEDS = range(COUNT) if FULL_SIZE else [seed for seed in range(108) if family_of(seed) in SAMPLED]


@pytest.mark.parametrize("seed", SEEDS, ids=lambda seed: f"{seed}-{family_of(seed)}")
def test_every_output_follows_the_reference_and_energy_balances(seed):
    assert run(seed).failure() == ""
