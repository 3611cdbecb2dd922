from gearfmu.blocks.laws.constants import RATED_TEMPERATURE
from gearfmu.language import Input, LossyBlock, Output, Parameter, Shaft, Symbol, where

NOMINAL_CURRENT = 1e-3  # A


class DCMotor(LossyBlock):
    """A permanent-magnet DC motor with no inertia of its own. Its winding warms up if `thermal` is joined."""

    shaft = Shaft("The rotor's shaft")

    voltage = Input("V", "Voltage at the terminals")

    resistance = Parameter(1, "Ohm", "Resistance of the winding at 293.15 K", above=0)
    inductance = Parameter(0, "H", "Inductance of the winding; may be 0", at_least=0)
    torque_constant = Parameter(0.05, "N.m/A", "Torque per current, and voltage per speed", above=0)
    temperature_coefficient = Parameter(0.00393, "1/K", "Relative rise of the resistance per kelvin")

    current = Output("A", "Current in the winding")

    def equations(self) -> None:
        warming = self.thermal.temperature - RATED_TEMPERATURE if self.thermal.joined else 0.0
        resistance = self.resistance * (1 + self.temperature_coefficient * warming)
        self.require(
            resistance > 0,
            self.temperature_coefficient,
            "such that the resistance stays above 0. Check that all temperatures are in K",
        )
        driving_voltage = self.voltage - self.torque_constant * self.shaft.speed

        inductive = self.inductance > 0
        state = self.state("winding_current", "A")
        lagging: Symbol = state
        state.nominal = NOMINAL_CURRENT
        if "inductance" in self.record.tunable:  # One that is tuned in takes over the current that flows
            was_inductive, offset = self.memory("was_inductive", initial=inductive), self.memory("current_offset")
            was_inductive.next = inductive
            offset.next = where(inductive & ~was_inductive, driving_voltage / resistance - state, offset)
            inductive, lagging = inductive & was_inductive, state + offset
        state.rate = where(inductive, (driving_voltage - resistance * lagging) / self.inductance, 0)
        self.current = where(inductive, lagging, driving_voltage / resistance)

        self.resist(self.shaft.speed, -self.torque_constant * self.current, firm=True)
        self.supply(self.voltage * self.current)
        self.store(0.5 * self.inductance * self.current * self.current)
        self.power_loss = resistance * self.current * self.current
