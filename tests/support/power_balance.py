"""Drive one block with seeded random motion, and check its books."""

import itertools
import random

from gearfmu.assembly.assemble import assemble
from gearfmu.drivetrain import load
from gearfmu.language import Input
from gearfmu.language.ports import HEAT
from support.runs import Run

STEPS_A_PHASE = 4


def assert_power_balances(block, settings=None, *, ports=None, ranges=None, duration=0.1, rounds=2, seed=0):
    """Run a block's own FMU through every combination of signs at its ports, `rounds` times, with rests between.

    `block` is a name or a class, and `ports` is as for `--port`. `ranges` has, by input, a peak such as
    {"base.speed": 100}, or a span such as {"throttle": (0, 1)}. Ports default to a peak of 10, and signals to (0, 1).
    Each phase lasts `duration`. Returns the run.
    """
    drivetrain = load(block, settings, ports)
    (part,) = drivetrain.parts
    mechanical = [node for node in drivetrain.inputs if getattr(part.block, node).domain is not HEAT]
    signals = [key for key in part.block.declared(Input) if key not in part.left_out]
    wanted = {f"{node}.{drivetrain.inputs[node]}": 10 for node in mechanical}
    wanted |= dict.fromkeys(signals, (0, 1)) | (ranges or {})
    spans = {name: span for name, span in wanted.items() if isinstance(span, tuple)}
    peaks = {name: peak for name, peak in wanted.items() if name not in spans}

    chance = random.Random(seed)
    phases = [*itertools.product((1, -1), repeat=len(peaks))] * rounds
    phases += [[chance.choice((0, 0, 1, -1)) for _ in peaks] for _ in range(rounds)]
    chance.shuffle(phases)
    draws = [
        {name: sign * peak * chance.uniform(0.05, 1) for (name, peak), sign in zip(peaks.items(), signs, strict=True)}
        | {name: chance.uniform(*span) for name, span in spans.items()}
        for signs in phases
    ]

    run = Run(assemble(drivetrain), draws[0])
    is_lossy = "power_loss" in run.references
    books = []
    for inputs in draws:
        for _ in range(STEPS_A_PHASE):
            run.step(duration / STEPS_A_PHASE, inputs)
            energies = (run[f"energy.{name}"] for name in ("supplied", "stored", "lost"))
            books.append((run.time, *energies, run["power_loss"] if is_lossy else 0.0))

    scale = max(abs(energy) for _, *energies, _ in books for energy in energies)
    assert scale > 0, "no energy passed, so nothing was checked"
    lost_before = 0.0
    for time, supplied, stored, lost, power_loss in books:
        assert abs(supplied - stored - lost) <= 1e-5 * scale, f"at {time:g} s, {supplied} J != {stored} + {lost}"
        assert power_loss >= -1e-9 * scale / duration, f"at {time:g} s the loss is {power_loss} W"
        assert lost >= lost_before - 1e-7 * scale, f"by {time:g} s the energy lost fell from {lost_before} to {lost} J"
        lost_before = lost
    return run
