from math import pi

from gearfmu.blocks.laws.elastic import contact, travel_of
from gearfmu.blocks.laws.friction import dry
from gearfmu.language import Input, Integer, LossyBlock, Output, Parameter, Shaft, Symbol, clip, floor, where

SHEDDING_TIME = 1e-3  # s


class DogClutch(LossyBlock):
    """Teeth that engage only when the speeds nearly agree, with or without a synchroniser's cone."""

    base = Shaft("One side")
    follower = Shaft("The other side")

    engagement = Input("1", "The push on the sleeve, clipped to 0..1; it is on above 0.5")

    synchronizer_torque = Parameter(0, "N.m", "Torque of the cone at full push; 0 is no synchroniser", at_least=0)
    max_slip = Parameter(5, "rad/s", "Largest slip at which the teeth engage", above=0)
    teeth = Integer(6, "Number of teeth", at_least=1)
    backlash = Parameter(0.02, "rad", "The whole gap between the teeth; below their pitch", at_least=0)
    stiffness = Parameter(1e5, "N.m/rad", "Torque per twist beyond the gap", above=0)
    damping = Parameter(10, "N.m.s/rad", "Torque per rate of twist beyond the gap", at_least=0)
    release_torque = Parameter(10, "N.m", "Largest torque under which the teeth can be pulled out", at_least=0)

    engaged = Output("1", "Whether the teeth are in mesh", boolean=True)

    def equations(self) -> None:
        pitch, half_gap, has_cone = 2 * pi / self.teeth, self.backlash / 2, self.synchronizer_torque > 0
        self.require(self.backlash < pitch, self.backlash, "below the pitch of the teeth, 2 pi / teeth")
        self.require(has_cone | (half_gap > 0), self.backlash, "above 0 with no synchroniser, or the teeth never fit")
        slip, is_on = self.follower.speed - self.base.speed, self.engagement > 0.5
        self.engaged = engaged = self.memory("engaged")

        # The turns made while open are kept apart, where they cannot swamp the digits of the twist.
        spun, offset, wound_before = self.state("spun", "rad"), self.memory("offset"), self.memory("wound_before")
        spun.rate, spun.is_position = slip * where(engaged, 0, 1), True
        wound = travel_of(self, "travel", slip * engaged, "rad", self.stiffness)
        wound.spring_on, wound.is_joined = slip, is_on
        law = contact(wound + offset, slip, -half_gap, half_gap, self.stiffness, self.damping, half_gap == 0)
        spring, damper, energy = (where(engaged, term, 0) for term in law)
        cone = dry(self, slip, where(engaged, 0, self.synchronizer_torque * clip(self.engagement, 0, 1)))

        angle = spun + wound_before
        misfit = where(has_cone, 0, angle - pitch * floor(angle / pitch + 0.5))
        engages = ~engaged & is_on & _is_within(slip, self.max_slip) & _is_within(misfit, half_gap)
        opens = engaged & ~is_on & _is_within(spring + damper, self.release_torque)
        engaged.next = where(engaged, ~opens, engages)
        offset.next = where(engages, misfit - wound_before, offset)
        wound_before.next = where(opens, wound, wound_before)

        self.resist(slip, spring + damper)
        self.store(energy)
        self.power_loss = (cone.effort + damper) * slip + self._shed(opens, energy)

    def _shed(self, opens: Symbol, energy: Symbol) -> Symbol:
        """The power with which the energy that was left in the teeth turns into heat."""
        freed, power, shed = self.memory("freed"), self.memory("shedding_power"), self.state("shed", "J")
        freed.next = where(opens, freed + energy, freed)
        power.next = where(opens, (freed + energy - shed) / SHEDDING_TIME, power)
        shed.rate = rate = where((power > 0) & (shed < freed), power, 0)
        self.store(freed - shed)
        return rate


def _is_within(value: Symbol, limit: Symbol) -> Symbol:
    return (value >= -limit) & (value <= limit)
