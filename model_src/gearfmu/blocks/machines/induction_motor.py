from collections.abc import Mapping
from math import pi

from gearfmu.blocks.laws.constants import RATED_TEMPERATURE
from gearfmu.language import Input, Integer, LossyBlock, Output, Parameter, Shaft, sqrt


class InductionMotor(LossyBlock):
    """An induction motor from its nameplate, by Kloss's formula, on the mains or an inverter. It has no inertia."""

    shaft = Shaft("The rotor's shaft")

    frequency = Input("Hz", "Frequency of the supply; negative reverses", start="rated_frequency")
    flux = Input("1", "Voltage over frequency, relative to rated; 0 is switched off", start=1)

    pole_pairs = Integer(2, "Half the number of poles", at_least=1, required=True)
    rated_frequency = Parameter(50, "Hz", "Frequency on the nameplate", above=0, required=True)
    rated_speed = Parameter(150.796, "rad/s", "Speed on the nameplate", above=0, required=True)
    rated_torque = Parameter(50, "N.m", "Power on the nameplate over that speed", above=0, required=True)
    breakdown_ratio = Parameter(2.5, "1", "Largest torque over the rated one", at_least=1)
    temperature_coefficient = Parameter(0.00392, "1/K", "Relative rise of the rotor's resistance, if thermal is joined")

    electrical_power = Output("W", "Power that crosses the air gap")

    @classmethod
    def left_out(cls, given: Mapping[str, object]) -> Mapping[str, str]:
        return {} if "thermal" in given else {"temperature_coefficient": "thermal is not joined"}

    def equations(self) -> None:
        rated_field = 2 * pi * self.rated_frequency / self.pole_pairs
        self.require(
            (self.rated_speed < (1 - 1e-9) * rated_field) & (self.rated_speed > 0.75 * rated_field),
            self.rated_speed,
            "below the field's speed, 2 pi rated_frequency / pole_pairs, and above 75 % of it. "
            'Four poles are 2 pairs, and a speed in rpm is written "1440 rpm"',
        )
        warming = self.thermal.temperature - RATED_TEMPERATURE if self.thermal.joined else 0.0
        resistance = 1 + self.temperature_coefficient * warming
        self.require(resistance > 0, self.temperature_coefficient, "such that the resistance stays above 0")

        field, peak = 2 * pi / self.pole_pairs * self.frequency, self.breakdown_ratio
        slip = field - self.shaft.speed
        breakdown_slip = (rated_field - self.rated_speed) * (peak + sqrt(peak**2 - 1)) * resistance
        torque = 2 * peak * self.rated_torque * self.flux**2 * slip * breakdown_slip / (slip**2 + breakdown_slip**2)

        self.need_inertia(self.shaft.speed)  # two speeds give each torque
        self.resist(self.shaft.speed, -torque)
        self.electrical_power = torque * field
        self.supply(self.electrical_power)
        self.power_loss = torque * slip
