from gearfmu.language import Block, Parameter, Thermal


class Conductor(Block):
    """A path for heat between two bodies."""

    base = Thermal("One body")
    follower = Thermal("The other body")

    conductance = Parameter(1, "W/K", "Heat flow per difference of temperature", at_least=0)

    def equations(self) -> None:
        flow = self.conductance * (self.base.temperature - self.follower.temperature)
        self.heat(self.base, -flow)
        self.heat(self.follower, flow)
