"""Springs from tables, contacts that only push, and hysteresis."""

from collections.abc import Sequence

import numpy as np

from validation.machines.drivetrain import Drivetrain, Keys
from validation.machines.expressions import ZERO, Expression, Value, clip, entry, row
from validation.machines.laws.signals import bounded


def tabled_spring(x: Value, points: Sequence[float], efforts: Sequence[float]) -> tuple[Expression, Expression]:
    """The effort, whose end slopes go on, and its integral from the first point."""
    piece, slopes = row(x, points[1:-1]), np.diff(efforts) / np.diff(points)
    areas = np.append(0, np.cumsum(np.diff(points) * (np.array(efforts[1:]) + efforts[:-1]) / 2))
    past, start = x - entry(piece, points), entry(piece, efforts)
    effort = start + entry(piece, slopes) * past
    return effort, entry(piece, areas) + past * (start + effort) / 2


def capped(damper: Value, spring: Expression) -> Expression:
    return clip(damper, -abs(spring), abs(spring))


def hysteresis(train: Drivetrain, keys: Keys, rate: Expression, effort: str = "torque") -> tuple[Value, Value]:
    """Its effort and its loss."""
    if not (limit := keys.get(f"hysteresis_{effort}")):
        return ZERO, ZERO
    stiffness, held = keys["hysteresis_stiffness"], train.variable(0, limit, 1)
    growth, _ = bounded(train, held, stiffness * rate, -limit, limit)
    train.stored += held**2 / (2 * stiffness)
    return held, held * (rate - growth / stiffness)
