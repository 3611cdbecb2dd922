"""The messages for a train whose modes never settle."""

from gearfmu.solver.constants import ERROR
from gearfmu.solver.instance import Instance, complain
from gearfmu.solver.model import (
    FRICTION_COUNT,
    FRICTION_SLOT,
    GUARD_COUNT,
    GUARD_OWNER,
    MASSLESS_COUNT,
    OWNER,
    UNKNOWN_COUNT,
)
from gearfmu.solver.primitives import cold, say
from gearfmu.solver.unloaded import is_massless_speed


@cold
def report_chatter(m: Instance) -> int:
    complain(m)
    say(m, f"'{GUARD_OWNER[m.work.nearest_guard]}' changes its mode without end. ")
    say(m, "Add some damping, or an inertia next to it. In a law of your own, write dry friction with `friction`, ")
    say(m, "give a switch room between turning on and off, and let an integrator track its limit and not stop there.")
    return ERROR


def lacks_inertia(m: Instance) -> bool:
    found = False
    for slot in range(UNKNOWN_COUNT):
        found = found or is_massless_speed(m, slot)
    return found


@cold
def report_jam(m: Instance) -> int:
    w = m.work
    complain(m)
    if FRICTION_COUNT > 0 and w.lagging > 0:
        say(m, f"the speed inputs or initial speeds make the follower of '{OWNER[FRICTION_SLOT[w.lagging - 1]]}' lag ")
        say(m, "its base, which a freewheel forbids. Give a torque at one side, or put a SpringDamper between them.")
        return ERROR
    if FRICTION_COUNT == 0 and MASSLESS_COUNT > 0 and w.floating_count > 0:
        say(m, f"no balance is found for the loads on '{OWNER[w.floating[0]]}', which has no inertia or thermal mass. ")
        say(m, "Give it one.")
        return ERROR
    say(m, "the train jams: no torques agree with the friction in")
    named = 0
    for guard in range(GUARD_COUNT):
        is_new = w.suspect[guard] == 1
        for earlier in range(guard if is_new else 0):
            is_new = is_new and not (w.suspect[earlier] and GUARD_OWNER[earlier] == GUARD_OWNER[guard])
        if is_new:
            say(m, f"{',' if named > 0 else ''} '{GUARD_OWNER[guard]}'")
            named += 1
    if named == 0:
        say(m, " its gears and locks")
    say(m, ". A rigid train that locks itself has no solution: put a SpringDamper before the load.")
    if MASSLESS_COUNT > 0 and lacks_inertia(m):
        say(m, " Or give an inertia to each shaft that has none.")
    return ERROR
