from gearfmu.language import Block, Input, Thermal


class HeatSource(Block):
    """A heat flow that a signal gives."""

    thermal = Thermal("The body that is heated")

    heat_flow = Input("W", "Heat flow into the body")

    def equations(self) -> None:
        self.heat(self.thermal, self.heat_flow)
