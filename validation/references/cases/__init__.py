"""What each case sets, what it is given, and which program answers it."""

from . import (
    contacts,
    drivetrains,
    geared_machines,
    meshes,
    parts,
    planet_planet,
    rigid_gears,
    signal_blocks,
    small_blocks,
    vehicles,
)

CASES = [*contacts.CASES, *planet_planet.CASES, *rigid_gears.CASES, *small_blocks.CASES, *drivetrains.CASES]
CASES += signal_blocks.CASES
CASES += parts.CASES + vehicles.CASES
CASES += meshes.CASES
CASES += geared_machines.CASES
