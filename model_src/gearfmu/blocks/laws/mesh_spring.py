"""The compliant mesh: a spring at member 2 in place of the constraint, with its gap, ripple, hysteresis and slip."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

from gearfmu.blocks.laws.elastic import NOMINAL_EFFORT
from gearfmu.blocks.laws.gap import Gap
from gearfmu.blocks.laws.hysteresis import hysteresis
from gearfmu.blocks.laws.mesh_fault import Fault
from gearfmu.blocks.laws.mesh_keys import HYSTERESIS, RIPPLE, SLIP, SPRING_TABLE, Sheet
from gearfmu.blocks.laws.mesh_losses import Load
from gearfmu.language import Block, Motion, Scalar, Symbol, cos, extrapolate, sin, table_integral, where
from gearfmu.language.graph import Pace

Points = tuple[Sequence[Scalar], Sequence[Scalar]]
Lever = Scalar | Callable[[Symbol], Symbol]  # n: member 2's travel for each radian of member 1, or that by its angle


class Spring(NamedTuple):
    """What a block knows of its spring that the mesh's parameters do not say."""

    stiffness: Symbol | None = None
    points: Points | None = None  # wind-ups above 0, and their torques
    stiffening: Callable[[Symbol], tuple[Symbol, Symbol]] | None = None  # by the angle: a factor, and its slope
    one_sided: Scalar = False  # whether it carries only a positive load
    slip_torque: Symbol | None = None


PLAIN_SPRING = Spring()


class CompliantMesh:
    """Puts its efforts on both members. `effort` is S, and `load` what the losses at member 1 follow."""

    def __init__(self, gear: Block, sheet: Sheet, first: Motion, second: Motion, lever: Lever, spring: Spring) -> None:
        self.gear, self.sheet, self.first, self.spring = gear, sheet, first, spring
        nominal = sheet.constant(lever(self.angle) if callable(lever) else lever)
        self.is_moving = nominal.node.pace > Pace.PARAMETER
        self.fault = Fault(gear, sheet, first, nominal)
        slip_torque = sheet.slip_torque if sheet.has(SLIP) else spring.slip_torque
        slip = None if slip_torque is None else gear.inner_shaft(sheet.key("slip"))
        follower = second if slip is None else second + slip

        n = nominal + self._error_slope()
        winding = first * n - follower
        wind_up = self.wind_up = gear.state(sheet.key("wind_up"), sheet.travel_unit)
        wind_up.rate = winding
        at_start = sheet.constant(lever(sheet.initial_angle) if callable(lever) else lever)
        wind_up.spring_on = first * at_start - second
        if at_start.node.pace <= Pace.PARAMETER:  # Where a signal gives the lever, only a balanced start passes a speed
            wind_up.starts_still = wind_up.spring_on

        gapless = (sheet.backlash == 0) & ~sheet.constant(spring.one_sided)
        gap = Gap(wind_up, -sheet.backlash / 2, sheet.backlash / 2, gapless, spring.one_sided)
        force, energy, first_slope = self._curve(gap.depth)
        wind_up.nominal = NOMINAL_EFFORT / first_slope
        m, m_by_angle, m_by_time = self._stiffening(self.fault)
        damper = gap.damper(sheet.damping_time * first_slope, winding, m * force)
        self.effort = m * force + damper
        self.power_loss = damper * winding - m_by_time * energy
        gear.store(m * energy)

        if sheet.has(HYSTERESIS):
            limit = sheet.hysteresis_torque
            sheet.require(
                "hysteresis_torque", gapless | (limit == 0), "0 in a mesh with backlash or a one-sided contact"
            )
            loop = hysteresis(gear, sheet.key("hysteresis"), winding, limit, sheet.hysteresis_stiffness)
            self.effort += loop.effort
            self.power_loss += loop.power_loss
        if slip is not None and slip_torque is not None:
            clutch = gear.friction(sheet.key("slip_friction"), slip, -slip_torque, slip_torque, sticks=slip_torque > 0)
            clutch.couples = True
            self.power_loss += clutch.effort * slip

        gear.resist(winding, self.effort)
        # Where the lever moves, member 1 must have an inertia, so the spring determines member 2 by itself.
        gear.resist(
            follower if self.is_moving else first * nominal - follower, 0.0, firm=~sheet.constant(spring.one_sided)
        )
        # Without this torque a stiffness that changes with the angle would make power from nothing.
        gear.resist(first, m_by_angle * energy)
        self.load = Load(n * self.effort + m_by_angle * energy, nominal, self.effort if self.is_moving else None)

    @cached_property
    def angle(self) -> Symbol:
        """theta. It is a state only where something depends on it."""
        angle = self.gear.state(self.sheet.key("angle"), "rad", initial=self.sheet.initial_angle)
        angle.rate, angle.is_position = self.first, True
        return angle

    def _error_slope(self) -> Scalar:
        sheet = self.sheet
        if not sheet.has(RIPPLE):
            return 0.0
        return where(sheet.error_amplitude > 0, sheet.error_amplitude * sheet.teeth * cos(sheet.teeth * self.angle), 0)

    def _stiffening(self, fault: Fault) -> tuple[Scalar, Scalar, Scalar]:
        """m, and its partial derivatives by the angle and by the time."""
        sheet = self.sheet
        factors: list[tuple[Scalar, Scalar]] = []
        if self.spring.stiffening:
            factors.append(self.spring.stiffening(self.angle))
        if sheet.has(RIPPLE):
            ripple, phase = sheet.stiffness_ripple, sheet.teeth * self.angle
            slope = where(ripple > 0, -ripple * sheet.teeth * sin(phase), 0)
            factors.append((where(ripple > 0, 1 + ripple * cos(phase), 1), slope))
        m: Scalar = 1.0
        by_angle: Scalar = 0.0
        for factor, by_its_angle in factors:
            m, by_angle = m * factor, by_angle * factor + m * by_its_angle
        softening = sheet.fault_softening
        left = 1 - softening * fault.share
        return m * left, by_angle * left - m * softening * fault.by_angle, -m * softening * fault.by_time

    def _curve(self, depth: Symbol) -> tuple[Symbol, Symbol, Scalar]:
        """f and its integral U, and its first slope."""
        points = self._tabled_points() if self.sheet.has(SPRING_TABLE) else self.spring.points
        if points is None:
            stiffness = self.sheet.stiffness if self.spring.stiffness is None else self.spring.stiffness
            return stiffness * depth, stiffness * depth * depth / 2, stiffness
        xs, ys = ([0.0, *values] for values in points)
        side = where(depth > 0, 1, -1)
        return side * extrapolate(side * depth, xs, ys), table_integral(side * depth, xs, ys), ys[1] / xs[1]

    def _tabled_points(self) -> Points:
        """The origin need not be given. If it is, a point half way to the next takes its place."""
        sheet = self.sheet
        xs, ys = sheet.wind_up_table, sheet.spring_table
        has_origin = xs[0] == 0
        wording = f"0 if {sheet.key('wind_up_table')} begins at 0, and otherwise above 0"
        sheet.require("spring_table", has_origin == (ys[0] == 0), wording)
        sheet.require("wind_up_table", xs[-1] > 0, "above 0, or followed by an entry that is")
        first_x, first_y = (where(has_origin, values[:2][-1] / 2, values[0]) for values in (xs, ys))
        return [first_x, *xs[1:]], [first_y, *ys[1:]]
