"""Seeded plausible machines against an independent program: a sample here, and all of them with GEARFMU_FULL_TESTS=1.

Every output is within 1e-4 of its own peak, and energy balances to 1e-4. support/plausible_machines.py helps to debug.
"""

import pytest

from support.hosts import FULL_SIZE
from support.plausible_machines import COUNT, run
from validation.machines.machine import family_of

# Each family costs a build.
SAMPLED = ["worm_winch_with_rope", "dual_clutch_shift", "rack_axis", "valve_actuator", "telescope_drive", "stick_slip"]
SAMPLED += ["crank_press", "rippled_shaft", "massless_fan", "massless_friction"]
SAMPLED += ["digital_servo", "torque_switch", "pitched_rotor", "punch", "electric_car", "mains_hoist", "harmonic_joint"]
SEEDS = range(COUNT)
if not FULL_SIZE:
    SEEDS = [seed for family in SAMPLED for seed in [seed for seed in SEEDS if family_of(seed) == family][:2]]
    SEEDS.append(1497)  # A belt whose slip sets in at round-off


@pytest.mark.parametrize("seed", SEEDS, ids=lambda seed: f"{seed}-{family_of(seed)}")
def test_every_output_follows_the_reference_and_energy_balances(seed):
    assert run(seed).failure() == ""
