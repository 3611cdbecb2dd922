from gearfmu.language import Block, Parameter, Thermal


class ThermalMass(Block):
    """A body of one temperature, such as a housing or an oil sump."""

    thermal = Thermal("The body", given="heat_flow")

    thermal_mass = Parameter(50, "J/K", "Heat that warms it by 1 K", above=0)
    initial_temperature = Parameter(300, "K", "Temperature at the start", above=0)

    def equations(self) -> None:
        self.hold_heat(self.thermal, self.thermal_mass, self.initial_temperature)
