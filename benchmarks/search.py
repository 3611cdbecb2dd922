"""Finds each peer's best settings: `python -m benchmarks.search [LOAD ...]`. Run it when a peer or a load changes.

It keeps in peer_settings.json those that no other beats in both cost and error. The benchmark times them anew.
"""

import functools
import itertools
import json
import math
import sys
from collections.abc import Iterable

from benchmarks import HERE
from benchmarks.cases import CARS
from benchmarks.contenders import CAR_CVODE, CVODE, GLANCE, LSODA, THOROUGH, Effort, Peer, Trial
from benchmarks.loads import MOTOR_TORQUES
from benchmarks.master import RunFailed
from gearfmu import files

KEPT = HERE / "peer_settings.json"
ERROR_LIMIT, FIXED_STEP_ERROR_LIMIT = 1e-4, 1e-3
PLOTTED_LOADS = ("steady", "duty", "ripple")
# A peer, its load, and whether the worst step counts in place of the mean.
CONTESTS = [
    *((CVODE, load, False) for load in MOTOR_TORQUES),
    (CVODE, "duty", True),
    *((CAR_CVODE, car, False) for car in CARS),
    *((LSODA, load, False) for load in PLOTTED_LOADS),
]
LEADERS = 4


def _key(peer: Peer, load: str, worst: bool) -> str:
    return f"{peer.name}, {load}" + ", worst step" * worst


def _limit(worst: bool) -> float:
    return FIXED_STEP_ERROR_LIMIT if worst else ERROR_LIMIT


def search(peer: Peer, load: str, worst: bool) -> list[Trial]:
    """For each combination of the other settings, tightens the tolerance until that is far dearer than the best."""
    effort = Effort(3, 0) if worst else GLANCE  # One interruption spoils a run's worst step
    is_plotted = load in PLOTTED_LOADS and not worst
    reach = 20 if is_plotted else 1.5  # The plot also needs the best settings for smaller errors
    trials, cheapest = [], math.inf
    for values in itertools.product(*peer.choices.values()):
        others = dict(zip(peer.choices, values, strict=True))
        for tolerance in peer.tolerances:
            try:
                trial = peer.run(load, {"tolerance": tolerance, **others}, effort, worst)
            except RunFailed:
                continue
            trials.append(trial)
            if trial.error <= _limit(worst):
                cheapest = min(cheapest, trial.seconds)
            if trial.seconds > reach * cheapest:
                break
    # One glance can misjudge a cost, so the runners-up are kept too.
    distinct = {trial.error: trial for trial in reversed(_cheapest_first(trials)) if trial.error <= _limit(worst)}
    leaders = _cheapest_first(distinct.values())[:LEADERS]
    plotted = [trial for trial in front(trials) if trial.seconds <= reach * cheapest] if is_plotted else []
    return _cheapest_first(leaders + [trial for trial in plotted if trial not in leaders])


def kept(peer: Peer, load: str, worst: bool = False) -> list[Trial]:
    """What the search found, cheapest first, with no times."""
    rows = json.loads(KEPT.read_bytes())[_key(peer, load, worst)]
    return [Trial(dict(zip(["tolerance", *peer.choices], row[:-1], strict=True)), math.nan, row[-1]) for row in rows]


@functools.cache
def best(peer: Peer, load: str, worst: bool, /) -> Trial:
    """The peer's cheapest run within the error limit."""
    leaders = [trial for trial in kept(peer, load, worst) if trial.error <= _limit(worst)][:LEADERS]
    timed = [peer.run(load, trial.settings, THOROUGH, worst) for trial in leaders]
    if not (good := [trial for trial in timed if trial.error <= _limit(worst)]):
        raise RunFailed(
            f"{_key(peer, load, worst)}: no setting is exact enough. Run python -m benchmarks.search {load}"
        )
    return _cheapest_first(good)[0]


def front(trials: Iterable[Trial]) -> list[Trial]:
    """Those that no other trial beats in both cost and error."""
    found: list[Trial] = []
    for trial in _cheapest_first(trials):
        if not found or trial.error < found[-1].error:
            found.append(trial)
    return found


def _cheapest_first(trials: Iterable[Trial]) -> list[Trial]:
    return sorted(trials, key=lambda trial: trial.seconds)


def main(loads: list[str]) -> None:
    known = [*MOTOR_TORQUES, *CARS]
    if not set(loads) <= set(known):
        sys.exit(f"{__doc__}\nThe loads are: {', '.join(known)}")
    for peer, load, worst in CONTESTS:
        if load in loads or not loads:
            print(_key(peer, load, worst), flush=True)
            rows = [[*trial.settings.values(), float(f"{trial.error:.3g}")] for trial in search(peer, load, worst)]
            found = json.loads(KEPT.read_bytes()) | {_key(peer, load, worst): rows}
            lines = (f"{json.dumps(key)}: {json.dumps(found[key])}" for key in sorted(found))
            files.write_text(KEPT, "{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main(sys.argv[1:])
