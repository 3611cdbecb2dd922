from gearfmu.language import Block, Parameter, Thermal


class Cooling(Block):
    """A path for heat from a body to surroundings of fixed temperature."""

    thermal = Thermal("The body that is cooled")

    conductance = Parameter(1, "W/K", "Heat flow per difference of temperature", at_least=0)
    ambient_temperature = Parameter(300, "K", "Temperature of the surroundings", above=0)

    def equations(self) -> None:
        self.heat(self.thermal, self.conductance * (self.ambient_temperature - self.thermal.temperature))
