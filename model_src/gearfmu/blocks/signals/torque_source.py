from gearfmu.blocks.laws.signals import EffortSource
from gearfmu.language import Input, Shaft


class TorqueSource(EffortSource):
    """A torque that a signal gives. It acts on a shaft, and back on its support."""

    shaft = Shaft("The shaft that is driven")
    support = Shaft("Takes the reaction; the housing unless it is joined", given=None, optional=True)

    torque = Input("N.m", "Torque on the shaft")

    def equations(self) -> None:
        self.push(self.shaft.speed - self.support.speed, self.torque)
