from gearfmu.blocks.laws.constants import GRAVITY
from gearfmu.blocks.laws.friction import dry
from gearfmu.language import Input, LossyBlock, Output, Parameter, Slide, minimum, sqrt, where


class Vehicle(LossyBlock):
    """A vehicle's mass on a slope and in wind, with the road load of its coast-down test."""

    body = Slide("The body; forward is positive", given="force")

    grade = Input("1", "Rise over run; positive is uphill")
    wind = Input("m/s", "Velocity of the air; positive is from behind")

    mass = Parameter(1500, "kg", "Mass", above=0, required=True)
    rolling_force = Parameter(150, "N", "Coast-down coefficient A: rolling resistance", at_least=0, required=True)
    linear_drag = Parameter(0, "N.s/m", "Coast-down coefficient B; it may be slightly negative")
    air_drag = Parameter(0.4, "N.s2/m2", "Coast-down coefficient C: air drag at 1 m/s", at_least=0, required=True)
    initial_velocity = Parameter(0, "m/s", "Velocity at the start; binding if the file gives it, or if it is not 0")

    rolling_loss = Output("W", "The part of power_loss that is due to A and B")
    air_loss = Output("W", "The part of power_loss that is due to C")
    stuck = Output("1", "Whether rolling resistance holds it at rest", boolean=True)

    def equations(self) -> None:
        self.require(
            (self.linear_drag >= 0) | (self.linear_drag**2 < 4 * self.rolling_force * self.air_drag),
            self.linear_drag,
            "above -2 sqrt(rolling_force air_drag), or the road would drive the vehicle",
        )
        velocity, cosine = self.body.velocity, 1 / sqrt(1 + self.grade**2)
        airspeed = velocity - self.wind
        downhill = self.mass * GRAVITY * self.grade * cosine
        resistance = self.rolling_force * cosine
        rolling, air = dry(self, velocity, resistance), self.air_drag * airspeed * abs(airspeed)
        # A negative B corrects the fit of the other two terms, so it may take back no more than they lose.
        surplus = where(self.linear_drag < 0, -self.linear_drag * abs(velocity) - resistance, -1)
        pushes = surplus > 0
        taken_back = where(pushes, minimum(surplus * abs(velocity), air * airspeed), 0)
        linear = where(pushes, -(resistance * abs(velocity) + taken_back) / velocity, self.linear_drag * velocity)

        self.accelerate(velocity, self.mass, self.initial_velocity)
        self.resist(velocity, downhill + linear + air)
        self.supply(-downhill * velocity - air * self.wind)
        self.rolling_loss = where(pushes, 0, (rolling.effort + linear) * velocity)
        self.air_loss = air * airspeed - taken_back
        self.power_loss = self.rolling_loss + self.air_loss
        self.stuck = rolling.stuck
