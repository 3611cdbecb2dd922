"""Springs, gaps and end stops, alike on shafts and slides."""

from gearfmu.language import LossyBlock, Motion, Scalar, State, Symbol, maximum, sqrt, where

NEEDS_STIFFNESS = "Damping alone stops nothing. Write, for example,"
SMALL_EFFORT = 1e-2  # N.m or N
SOFTEST = 1e-3  # keeps the scale of a spring with no stiffness finite
ROUND_OFF = 1e-13
MASSLESS_LAG = 1e-6  # s
# In resolutions; wider than an event is located. Else a massless shaft that just touches would flit from cap to cap.
CAP_MARGIN = 2000.0


class ElasticBlock(LossyBlock):
    """A spring and damper that may have a gap in its travel."""

    def spring(
        self, speed: Motion, unit: str, stiffness: Symbol, damping: Symbol, backlash: Symbol, initial: Symbol
    ) -> State:
        """A spring on `speed`, with a gap centred on zero travel. Returns the travel."""
        travel = self._travel(speed, unit, stiffness, initial)
        gapless = backlash == 0
        self._resist_beyond(travel, speed, -backlash / 2, backlash / 2, stiffness, damping, gapless)
        return travel

    def stop(self, speed: Motion, unit: str, stiffness: Symbol, damping: Symbol, lower: Symbol, upper: Symbol) -> None:
        """Free travel from `lower` to `upper`, and the contact of a gap beyond."""
        self.require(upper >= lower, upper, "at least lower")
        travel = self._travel(speed, unit, stiffness, 0.0)
        self._resist_beyond(travel, speed, lower, upper, stiffness, damping, gapless=0.0)

    def _travel(self, speed: Motion, unit: str, stiffness: Symbol, initial: Scalar) -> State:
        travel = self.state("travel", unit, small=SMALL_EFFORT / maximum(stiffness, SOFTEST), initial=initial)
        travel.rate = speed
        return travel

    def _resist_beyond(
        self,
        travel: State,
        speed: Motion,
        lower: Symbol,
        upper: Symbol,
        stiffness: Symbol,
        damping: Symbol,
        gapless: Scalar,
    ) -> None:
        resolution = self.resolution.effort + ROUND_OFF * stiffness * (abs(lower) + abs(upper))

        def kink(name: str, effort: Symbol) -> Symbol:
            return self.latch(name, where(gapless, 0, effort), resolution)

        above = kink("touches_upper", stiffness * (travel - upper))
        below = kink("touches_lower", stiffness * (lower - travel))
        touching = above | below | gapless
        depth = travel.size = where(touching, travel - where(above, upper, lower), 0)
        spring = stiffness * depth
        damper: Symbol = damping * speed

        # The damper's effort is capped at the spring's, so the contact starts from zero and never pulls.
        inward = above - below
        cap = spring + inward * (CAP_MARGIN * resolution)
        capped = kink("closes_fast", where(touching, inward * (damper - cap), 0))
        released = kink("opens_fast", where(touching, -inward * (damper + spring), 0))
        damper = where(touching, where(capped, cap, where(released, -spring, damper)), 0)
        # A trace of damping lets a massless shaft keep its place in the gap, and not ring against a capped damper.
        inertia = self.resolution.massless_inertia
        damper += speed * where(gapless, 0, where(touching, 4 * sqrt(stiffness * inertia), inertia / MASSLESS_LAG))

        self.resist(speed, spring + damper, firm=((stiffness > 0) | (damping > 0)) & gapless)
        self.store(0.5 * spring * depth)
        self.power_loss = damper * speed
