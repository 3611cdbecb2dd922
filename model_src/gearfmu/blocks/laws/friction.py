"""Dry and viscous friction, alike in clutches, bearings and on slides."""

from gearfmu.language import Block, Friction, LossyBlock, Motion, Output, Parameter, Scalar, Symbol


def dry(
    block: Block, slip: Motion, limit: Symbol, *, backward: Symbol | None = None, static_ratio: Scalar = 1.0
) -> Friction:
    """Friction that slips at `limit`, or at `backward` that way, and sticks exactly below it. At 0 it is free."""
    lower = -(limit if backward is None else backward)
    return block.friction("friction", slip, lower, limit, static_ratio=static_ratio, sticks=limit > 0)


class FrictionBlock(LossyBlock):
    """Friction that sticks exactly."""

    static_ratio = Parameter(1, "1", "Breakaway limit over sliding friction", at_least=1)

    stuck = Output("1", "Whether static friction holds it", boolean=True)

    def rub(
        self,
        slip: Motion,
        limit: Symbol,
        viscous: Scalar = 0.0,
        *,
        couples: bool = False,
        backward: Symbol | None = None,
    ) -> None:
        friction = dry(self, slip, limit, backward=backward, static_ratio=self.static_ratio)
        friction.couples = couples
        self.resist(slip, slip * viscous, firm=viscous > 0)
        self.stuck = friction.stuck
        self.power_loss = (friction.effort + slip * viscous) * slip
