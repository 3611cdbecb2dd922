"""Springs, gaps and end stops, alike on shafts and slides."""

from gearfmu.blocks.laws.gap import Gap
from gearfmu.language import Block, LossyBlock, Motion, Scalar, State, Symbol, maximum

NEEDS_STIFFNESS = "Damping alone stops nothing. Write, for example,"
NOMINAL_EFFORT = 1e-2  # N.m or N
SOFTEST = 1e-3  # keeps the nominal travel of a spring with no stiffness finite


def travel_of(block: Block, name: str, speed: Scalar, unit: str, stiffness: Scalar, initial: Scalar = 0.0) -> State:
    """The state that a spring is wound by."""
    travel = block.state(name, unit, initial=initial)
    travel.rate, travel.nominal = speed, NOMINAL_EFFORT / maximum(stiffness, SOFTEST)
    return travel


def contact(
    travel: Symbol, speed: Symbol, lower: Symbol, upper: Symbol, stiffness: Symbol, damping: Symbol, gapless: Scalar
) -> tuple[Symbol, Symbol, Symbol]:
    """Free travel from `lower` to `upper`. Returns the spring's effort, the damper's, and the energy stored."""
    gap = Gap(travel, lower, upper, gapless)
    spring = stiffness * gap.depth
    return spring, gap.damper(damping, speed, spring), 0.5 * spring * gap.depth


class ElasticBlock(LossyBlock):
    """A spring and damper that may have a gap in its travel."""

    def spring(
        self, speed: Motion, unit: str, stiffness: Symbol, damping: Symbol, backlash: Symbol, initial: Symbol
    ) -> State:
        """A spring on `speed`, with a gap centred on zero travel. Returns the travel."""
        travel = travel_of(self, "travel", speed, unit, stiffness, initial)
        gapless = backlash == 0
        self._resist_beyond(travel, speed, -backlash / 2, backlash / 2, stiffness, damping, gapless)
        return travel

    def stop(self, speed: Motion, unit: str, stiffness: Symbol, damping: Symbol, lower: Symbol, upper: Symbol) -> None:
        """Free travel from `lower` to `upper`, and the contact of a gap beyond."""
        self.require(upper >= lower, upper, "at least lower")
        travel = travel_of(self, "travel", speed, unit, stiffness)
        travel.crosses_gaps = False
        self._resist_beyond(travel, speed, lower, upper, stiffness, damping, gapless=0.0)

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
        spring, damper, energy = contact(travel, speed, lower, upper, stiffness, damping, gapless)
        self.resist(speed, spring + damper, firm=((stiffness > 0) | (damping > 0)) & gapless)
        self.store(energy)
        self.power_loss = damper * speed
