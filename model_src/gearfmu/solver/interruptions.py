"""Ending an importer's step early, at an event that it can see: one at which an output jumps."""

from gearfmu.solver.instance import Instance
from gearfmu.solver.model import FIRST_OUTPUT, PUBLIC_COUNT, find_outputs
from gearfmu.solver.primitives import cold

LEAST_JUMP = 1e-6  # of an output's value


@cold
def look_before_event(m: Instance) -> None:
    find_outputs(m, m.now.y, m.work.output_start)


@cold
def stops_at_event(m: Instance) -> bool:
    """Once the modes have settled. Notes the event if the importer can see it."""
    before = m.work.output_start
    after = m.work.output_end
    find_outputs(m, m.now.y, after)
    for output in range(FIRST_OUTPUT, PUBLIC_COUNT):
        if abs(after[output] - before[output]) > LEAST_JUMP * max(abs(before[output]), abs(after[output])):
            m.event_time = m.time
            m.has_stopped = m.time < m.stop_before
    return m.has_stopped
