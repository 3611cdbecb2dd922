"""Springs, gaps and end stops, alike on shafts and slides."""

from gearfmu.language import LossyBlock, Motion, Scalar, State, Symbol, clip, maximum, where

NEEDS_STIFFNESS = "Damping alone stops nothing. Write, for example,"
NOMINAL_EFFORT = 1e-2  # N.m or N
SOFTEST = 1e-3  # keeps the nominal travel of a spring with no stiffness finite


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
        travel.crosses_gaps = False
        self._resist_beyond(travel, speed, lower, upper, stiffness, damping, gapless=0.0)

    def _travel(self, speed: Motion, unit: str, stiffness: Symbol, initial: Scalar) -> State:
        travel = self.state("travel", unit, initial=initial)
        travel.rate, travel.nominal = speed, NOMINAL_EFFORT / maximum(stiffness, SOFTEST)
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
        above, below = travel > upper, travel < lower
        depth = where(gapless, travel, where(above, travel - upper, where(below, travel - lower, 0)))
        spring = stiffness * depth
        # The damper's effort is capped at the spring's, so the contact starts from zero and never pulls.
        cap = where(above, 1, -1) * spring
        capped = where((damping > 0) & (above | below), clip(damping * speed, -cap, cap), 0)
        damper = where(gapless, damping * speed, capped)

        self.resist(speed, spring + damper, firm=((stiffness > 0) | (damping > 0)) & gapless)
        self.store(0.5 * spring * depth)
        self.power_loss = damper * speed
