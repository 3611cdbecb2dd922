"""Couplings whose spring, friction and drag come from tables, alike on shafts and slides."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from math import pi

from gearfmu.blocks.laws.elastic import travel_of
from gearfmu.blocks.laws.friction import dry
from gearfmu.blocks.laws.hysteresis import hysteresis
from gearfmu.language import (
    Input,
    LossyBlock,
    Motion,
    Output,
    Parameter,
    Scalar,
    Shaft,
    Slide,
    State,
    Symbol,
    Table,
    cos,
    extrapolate,
    floor,
    interpolate,
    maximum,
    sin,
    table_integral,
    where,
)

ROUND_OFF = 1e-9  # lengths that differ by this share are the same
ROUNDED = 1e-3  # the share by which a table's end, such as 6.284, may pass its period
AXES = {"spring_table": "position_table", "friction_table": "position_table", "drag_table": "speed_table"}
NOT_SCALED = {"spring_table", "damping", "hysteresis_torque", "hysteresis_force", "peak_torque", "peak_force"}

Curve = tuple[Sequence[Scalar], Sequence[Scalar]]


class TabledBlock(LossyBlock):
    """A spring of the subclass's choosing, beside hysteresis, a damper, and friction by position and by speed."""

    position_table: Table
    damping: Parameter
    hysteresis_stiffness: Parameter

    scale = Input("1", "Factor on the friction and the drag; below 0 it counts as 0", start=1)

    stuck = Output("1", "Whether static friction holds it", boolean=True)

    @classmethod
    def left_out(cls, given: Mapping[str, object]) -> Mapping[str, str]:
        axes = {table: axis for table, axis in AXES.items() if hasattr(cls, table)}
        unused = {table: "it is not given" for table, axis in axes.items() if axis in given and table not in given}
        used = {axis for table, axis in axes.items() if table not in unused}
        unused |= {axis: "no table over it is given" for axis in axes.values() if axis not in used}
        if hasattr(cls, "period") and not given.keys() >= {"period", "position_table"}:
            unused["period"] = "there is no position_table to repeat"
        if "hysteresis_stiffness" in given and not given.keys() & {"hysteresis_torque", "hysteresis_force"}:
            unused["hysteresis_stiffness"] = "the height of the hysteresis is not given"
        if given.keys() & NOT_SCALED and not given.keys() & {"friction_table", "drag_table"}:
            unused["scale"] = "it scales only friction_table and drag_table"
        return unused

    def couple(self, speed: Motion, spring: Scalar, friction: Scalar, hysteresis_limit: Symbol) -> None:
        speeds, drags = self._curve("drag_table")
        scale = maximum(self.scale, 0)
        # Only what is there at rest can stick. The rest is continuous, so a fan has no friction to free at rest.
        rubbing = dry(self, speed, scale * (friction + drags[0]))
        drag = where(speed > 0, scale, -scale) * (interpolate(abs(speed), speeds, drags) - drags[0])
        damper = self.damping * speed + drag
        loop = hysteresis(self, "hysteresis", speed, hysteresis_limit, self.hysteresis_stiffness)

        self.resist(speed, spring + loop.effort + damper, firm=(self.damping > 0) | (drags[-1] > drags[0]))
        self.stuck = rubbing.stuck
        self.power_loss = (rubbing.effort + damper) * speed + loop.power_loss

    def friction_at(self, travel: Symbol) -> Symbol:
        return interpolate(travel, *self._curve("friction_table"))

    def tabled(self, speed: Motion, unit: str, initial: Symbol, period: Symbol, hysteresis_limit: Symbol) -> State:
        """The coupling whose spring is `spring_table`. Returns the travel."""
        positions, efforts = self._curve("spring_table")
        slope = (efforts[-1] - efforts[0]) / (positions[-1] - positions[0]) if positions[1:] else 0.0
        stiffness = maximum(slope, 0)
        travel = travel_of(self, "travel", speed, unit, stiffness, initial)
        travel.is_position = len(positions) == 1 or self.is_given("period")
        if self.is_given("period"):
            spring, energy, friction = self._repeated(travel, period)
        else:
            spring, energy = extrapolate(travel, positions, efforts), table_integral(travel, positions, efforts)
            friction = self.friction_at(travel)
        self.resist(speed, 0, firm=stiffness > 0)
        self.store(energy)
        self.couple(speed, spring, friction, hysteresis_limit)
        return travel

    def notched(self, travel: State, peak: Symbol, width: Symbol, notches: Sequence[Symbol]) -> Symbol:
        """A spring that is a whole sine wave in each notch. Returns its effort."""
        for before, notch in pairwise(notches):
            is_apart = notch - before >= (1 - ROUND_OFF) * width
            self.require(is_apart, notch, "at least width above the one before it, as notches may not overlap")
        travel.crosses_gaps = False
        borders = [notches[0] - width, *((before + notch) / 2 for before, notch in pairwise(notches))]
        distance = travel - interpolate(travel, borders, notches, hold=True)
        is_inside, phase = (distance > -width / 2) & (distance < width / 2), 2 * pi / width * distance
        self.store(where(is_inside, -peak * width / (2 * pi) * (1 + cos(phase)), 0))
        return where(is_inside, peak * sin(phase), 0)

    def _curve(self, table: str) -> Curve:
        """A table that is not given is 0, and needs none of the points of an axis that is."""
        if self.is_given(AXES[table]) and not self.is_given(table):
            return (0.0,), (0.0,)
        return getattr(self, AXES[table]), getattr(self, table)

    def _repeated(self, travel: Symbol, period: Symbol) -> tuple[Symbol, Symbol, Symbol]:
        """The spring's effort and energy, and the friction. A table shorter than the period leads back to its start."""
        first, last = self.position_table[0], self.position_table[-1]
        repeats, span = period > 0, last - first
        self.require(~repeats | (span <= (1 + ROUNDED) * period), period, "0, or at least the span of position_table")
        turns = where(repeats, floor((travel - first) / period), 0)
        place = travel - turns * period
        closes = period > (1 + ROUND_OFF) * span
        end = where(closes, first + period, last + span)

        def closed(table: str, extends: bool) -> Curve:
            xs, ys = self._curve(table)
            beyond = extrapolate(end, xs, ys) if extends else ys[-1]
            return ([*xs, end], [*ys, where(closes, ys[0], beyond)]) if len(xs) > 1 else (xs, ys)

        spring = closed("spring_table", extends=True)
        work = table_integral(first + period, *spring) - table_integral(first, *spring)
        energy = turns * work + table_integral(place, *spring)
        return extrapolate(place, *spring), energy, interpolate(place, *closed("friction_table", extends=False))


class TabledOnShafts(TabledBlock):
    base = Shaft("One end; on `ground` it is a load")
    follower = Shaft("The other end")

    position_table = Table((0,), "rad", "The points of twist", rising=True)
    friction_table = Table((0,), "N.m", "Dry friction at each twist", at_least=0, over="position_table")
    speed_table = Table((0,), "rad/s", "The points of the rate of twist, either way", at_least=0, rising=True)
    drag_table = Table((0,), "N.m", "Torque against the motion at each speed", at_least=0, over="speed_table")
    damping = Parameter(0, "N.m.s/rad", "Torque per rate of twist", at_least=0)
    hysteresis_torque = Parameter(0, "N.m", "Half the height of the hysteresis loop", at_least=0)
    hysteresis_stiffness = Parameter(1e5, "N.m/rad", "Slope with which the loop is crossed", above=0)
    initial_twist = Parameter(0, "rad", "Twist at the start")

    twist = Output("rad", "Angle of the follower less that of the base, with the initial twist")


class TabledOnSlides(TabledBlock):
    base = Slide("One end; on `ground` it is a load")
    follower = Slide("The other end")

    position_table = Table((0,), "m", "The points of stretch", rising=True)
    friction_table = Table((0,), "N", "Dry friction at each stretch", at_least=0, over="position_table")
    speed_table = Table((0,), "m/s", "The points of the rate of stretch, either way", at_least=0, rising=True)
    drag_table = Table((0,), "N", "Force against the motion at each speed", at_least=0, over="speed_table")
    damping = Parameter(0, "N.s/m", "Force per rate of stretch", at_least=0)
    hysteresis_force = Parameter(0, "N", "Half the height of the hysteresis loop", at_least=0)
    hysteresis_stiffness = Parameter(1e5, "N/m", "Slope with which the loop is crossed", above=0)
    initial_stretch = Parameter(0, "m", "Stretch at the start")

    stretch = Output("m", "Position of the follower less that of the base, with the initial stretch")
