"""A fault that sets in at a given time, all round a mesh or once a turn."""

from math import pi

from gearfmu.blocks.laws.mesh_keys import FAULT, FAULT_WINDOW, Sheet
from gearfmu.language import Block, Motion, Scalar, clip, cos, sin, where


class Fault:
    """`share` is how much of the fault acts, a W. `by_time` and `by_angle` are its partial derivatives."""

    share: Scalar = 0.0
    by_time: Scalar = 0.0
    by_angle: Scalar = 0.0  # of member 1

    def __init__(self, gear: Block, sheet: Sheet, first: Motion, lever: Scalar) -> None:
        """`lever` is how far member 2 turns for each radian of member 1."""
        if not sheet.has(FAULT):
            return
        progress = (gear.time - sheet.fault_time) / sheet.fault_ramp
        onset = clip(progress, 0, 1)
        window, slope = _window(gear, sheet, first, lever) if sheet.has(FAULT_WINDOW) else (1.0, 0.0)
        self.share, self.by_angle = onset * window, onset * slope
        self.by_time = where((progress > 0) & (progress < 1), window / sheet.fault_ramp, 0)


def _window(gear: Block, sheet: Sheet, first: Motion, lever: Scalar) -> tuple[Scalar, Scalar]:
    on_first = sheet.fault_member == 1
    arm = where(on_first, 1, lever)
    angle = gear.state(sheet.key("fault_angle"), "rad", initial=where(on_first, sheet.initial_angle, 0))
    width = sheet.fault_width
    angle.rate, angle.is_position = first * where(width > 0, arm, 0), True

    phase = ((angle - sheet.fault_angle + pi) % (2 * pi) - pi) * (2 * pi / width)
    is_within = (phase > -pi) & (phase < pi)
    return (
        where(width > 0, where(is_within, (1 + cos(phase)) / 2, 0), 1),
        where(width > 0, where(is_within, -pi / width * arm * sin(phase), 0), 0),
    )
