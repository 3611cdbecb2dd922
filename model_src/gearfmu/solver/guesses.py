"""Start values that depend on signals, as of a Lag that starts at its input: guess them, start, and look.

Along a chain, taking what is found as the next guess soon ends. In a loop it need not, so Newton's method follows.
"""

from gearfmu.solver.constants import ERROR, HUGE, OK
from gearfmu.solver.instance import Instance, complain
from gearfmu.solver.model import GUESS_COUNT, GUESS_SLOT, OWNER, START_CHOICE, find_starts
from gearfmu.solver.primitives import cold, copy, isfinite, say
from gearfmu.solver.resting import STEADY, start_once
from gearfmu.solver.sparse import begin, eliminate, put, solve
from gearfmu.solver.steadying import find_steady_start

AGREED = 1e-12
NUDGE = 1e-6
MOST_CORRECTIONS = 40
MOST_HALVINGS = 30


@cold
def find_start(m: Instance) -> int:
    m.is_guessing = True
    has_agreed = GUESS_COUNT == 0 or repeat_guesses(m) or correct_guesses(m)
    m.is_guessing = False
    if start_once(m) == ERROR:
        return ERROR
    if m.values[START_CHOICE] == STEADY:
        return find_steady_start(m)
    return refuse_guesses(m) if GUESS_COUNT > 0 and not has_agreed else OK


def try_guesses(m: Instance) -> float:
    """Put what the guesses lead to in `found`. Returns by how much that misses them in all."""
    w = m.work
    start_once(m)  # A guess that is wrong may break a rule, and yet show the way
    find_starts(m, m.now.y, w.found)
    total = 0.0
    for guess in range(GUESS_COUNT):
        total += abs(w.found[guess] - m.guess[guess])
    return total


def worst_guess(m: Instance) -> int:
    """One that has not been confirmed, or -1."""
    for guess in range(GUESS_COUNT):
        if not abs(m.work.found[guess] - m.guess[guess]) <= AGREED * max(abs(m.guess[guess]), m.work.miss[guess]):
            return guess
    return -1


def clear_guesses(m: Instance) -> None:
    for guess in range(GUESS_COUNT):
        m.guess[guess] = 0.0
        m.work.miss[guess] = 0.0


def repeat_guesses(m: Instance) -> bool:
    w = m.work
    clear_guesses(m)
    for _ in range(GUESS_COUNT + 1):
        try_guesses(m)
        if worst_guess(m) < 0:
            return True
        for guess in range(GUESS_COUNT):
            m.guess[guess] = w.found[guess] if isfinite(w.found[guess]) else 1.0
    return False


def correct_guesses(m: Instance) -> bool:
    w = m.work
    clear_guesses(m)
    distance = try_guesses(m)
    for _ in range(MOST_CORRECTIONS):
        for guess in range(GUESS_COUNT):
            w.miss[guess] = max(w.miss[guess], abs(w.found[guess] - m.guess[guess]))
        if worst_guess(m) < 0:
            return True
        copy(m.guess, w.kept_guess, GUESS_COUNT)
        find_correction(m)
        share = 1.0
        nearer = HUGE
        for _halving in range(MOST_HALVINGS):
            for guess in range(GUESS_COUNT):
                m.guess[guess] = w.kept_guess[guess] + share * w.correction[guess]
            nearer = try_guesses(m)
            if nearer < distance:
                break
            share *= 0.5
        if not nearer < distance:
            return False
        distance = nearer
    return False


def find_correction(m: Instance) -> None:
    """Newton's, with differences for slopes. A guess that any value would confirm stays as it is."""
    w = m.work
    copy(w.found, w.kept_found, GUESS_COUNT)
    begin(w.stiff, NUDGE, True)
    for column in range(GUESS_COUNT):
        nudge = NUDGE * (abs(m.guess[column]) + abs(w.kept_found[column])) + 1e-12
        m.guess[column] += nudge
        try_guesses(m)
        m.guess[column] = w.kept_guess[column]
        put(w.stiff, column, 1.0)
        for row in range(GUESS_COUNT):
            put(w.stiff, row, (w.kept_found[row] - w.found[row]) / nudge)
        eliminate(w.stiff, w.ones, -1, column)
    for guess in range(GUESS_COUNT):
        w.rows[guess] = w.kept_found[guess] - m.guess[guess]
        w.correction[guess] = 0.0
    solve(w.stiff, w.rows, w.correction)


@cold
def refuse_guesses(m: Instance) -> int:
    find_starts(m, m.now.y, m.work.found)
    worst = max(worst_guess(m), 0)
    complain(m)
    say(m, f"'{OWNER[GUESS_SLOT[worst]]}' is to start at its input, but ")
    if isfinite(m.work.found[worst]):
        say(m, "no start value gives that value back round its loop. Give a Lag in the loop its initial_output.")
    else:
        say(m, "that is not finite.")
    return ERROR
