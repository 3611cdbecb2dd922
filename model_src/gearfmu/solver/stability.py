"""Prove that no vibration of a large train grows, before an implicit step may pass over it.

(s + L) / (s - L) shrinks a mode of the Jacobian L if and only if that decays, and most where its rate is near s.
So it is applied to a random motion many times, for s from the fastest rate down. If nothing is left, all modes decay.
"""

from gearfmu.solver.balance import update_jacobian
from gearfmu.solver.drift import note_entries
from gearfmu.solver.errors import norm
from gearfmu.solver.instance import Instance
from gearfmu.solver.model import ENTRY_COUNT
from gearfmu.solver.primitives import cold, copy, raised, sin
from gearfmu.solver.runge_kutta import factor_stiff, solve_stiff

SHIFTS = 10
SHIFT_RATIO = 4.0
NOTHING_LEFT = 1e-4


def add_cayley_change(m: Instance, kept: float, motion: list[float]) -> None:
    """Make it `kept` times itself, plus what the map adds to it."""
    w = m.work
    copy(motion, w.term, w.count)
    solve_stiff(m, w.term)
    for i in range(w.count):
        motion[i] = (kept - 2.0) * motion[i] + 8.0 / m.stiff_length * w.term[i]


@cold
def proves_stable(m: Instance, sweeps: int) -> bool:
    """More sweeps can prove it of less damping. The proof holds while the Jacobian does not drift."""
    w = m.work
    update_jacobian(m, m.now.y)
    copy(m.jacobian, m.factored, ENTRY_COUNT)
    note_entries(m)
    for i in range(w.count):
        w.z[i] = sin(1.0 + i * i) / max(w.per_error[i], 1e-100)
    for shift in range(SHIFTS):
        m.stiff_length = 4.0 / m.fastest * raised(SHIFT_RATIO, 1.0 * shift)
        factor_stiff(m)
        for _ in range(sweeps):
            add_cayley_change(m, 1.0, w.z)
    # The map leaves a rigid-body motion as it is, and lets its angle grow evenly. Second differences have neither.
    add_cayley_change(m, 0.0, w.z)
    add_cayley_change(m, 0.0, w.z)
    return norm(w, w.z) < NOTHING_LEFT
