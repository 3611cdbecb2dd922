"""Dry and viscous friction, alike in clutches, bearings and on slides."""

from gearfmu.language import LossyBlock, Motion, Output, Parameter, Scalar, Symbol


class FrictionBlock(LossyBlock):
    """Friction that sticks exactly."""

    static_ratio = Parameter(1, "1", "Breakaway limit over sliding friction", at_least=1)

    stuck = Output("1", "Whether static friction holds it", boolean=True)

    def rub(self, slip: Motion, limit: Symbol, viscous: Scalar = 0.0, *, couples: bool = False) -> None:
        dry = self.friction("friction", slip, -limit, limit, static_ratio=self.static_ratio, sticks=limit > 0)
        dry.couples = couples
        self.resist(slip, slip * viscous, firm=viscous > 0)
        self.stuck = dry.stuck
        self.power_loss = (dry.effort + slip * viscous) * slip
