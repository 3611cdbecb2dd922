"""The waves that leave the wave ports over one of the importer's steps. `assembly/waves.py` has the equations."""

from gearfmu.solver.constants import ERROR, INTEGRAL_COUNT, OK
from gearfmu.solver.instance import Instance, complain
from gearfmu.solver.model import WAVE_COUNT, WAVE_IMPEDANCE, WAVE_INPUT, WAVE_TRAVEL, WAVE_TRAVEL_SLOT
from gearfmu.solver.primitives import cold, say

SAME_STEP = 1e-6  # of the step
CLOCK_ROUND_OFF = 1e-15  # of the time, for a master that takes its steps as differences of times


def travel_at_wave(m: Instance, wave: int) -> float:
    return m.integral[WAVE_TRAVEL[wave]] if WAVE_TRAVEL[wave] >= 0 else m.now.y[WAVE_TRAVEL_SLOT[wave]]


def is_leftover(m: Instance, step: float) -> bool:
    """A master that adds up its steps may end with one that only makes up for its round-off."""
    return step < SAME_STEP * m.wave_step


def begin_waves(m: Instance, step: float) -> int:
    if m.wave_step == 0.0:
        m.wave_step = step
    if abs(step - m.wave_step) > SAME_STEP * step + CLOCK_ROUND_OFF * abs(m.time):
        return refuse_new_step(m, step)
    for wave in range(WAVE_COUNT):
        m.wave_start[wave] = travel_at_wave(m, wave)
    return OK


@cold
def refuse_new_step(m: Instance, step: float) -> int:
    complain(m)
    say(m, f"the step size = {step:.15g} s must stay at {m.wave_step:.15g} s. ")
    say(m, "With steps of mixed lengths a wave port would make energy.")
    return ERROR


def end_waves(m: Instance, step: float) -> None:
    m.integral[INTEGRAL_COUNT + 1] = 1.0
    for wave in range(WAVE_COUNT):
        speed = (travel_at_wave(m, wave) - m.wave_start[wave]) / step
        incoming = m.origin[WAVE_INPUT[wave]] + 0.5 * step * m.slope[WAVE_INPUT[wave]]
        m.integral[INTEGRAL_COUNT + 2 + wave] = 2.0 * m.values[WAVE_IMPEDANCE[wave]] * speed - incoming
