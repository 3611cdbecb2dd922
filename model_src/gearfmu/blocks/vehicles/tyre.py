from gearfmu.blocks.laws.elastic import travel_of
from gearfmu.language import (
    Input,
    LossyBlock,
    Output,
    Parameter,
    Scalar,
    Shaft,
    Slide,
    Symbol,
    atan,
    clip,
    maximum,
    minimum,
    sin,
    where,
)

PARKED, ROLLING = 0.05, 0.1  # m/s. Between them one law fades into the other
LEAST_SLIP = 1e-6
LEAST_SPEED = 1e-6  # m/s
LEAST_DAMPING_TIME = 1e-7  # s. A skidding patch needs some damper to find its speed by


class Tyre(LossyBlock):
    """A tyre that slips by the magic formula while it rolls, and holds like a spring when it is parked."""

    wheel = Shaft("The wheel, which needs an Inertia")
    body = Slide("The vehicle's body")

    normal_load = Input("N", "The weight on it", start=4000, at_least=1)
    grip = Input("1", "Peak coefficient of friction, the magic formula's D", start=1, above=0)

    radius = Parameter(0.3, "m", "Rolling radius", above=0, required=True)
    stiffness = Parameter(2e5, "N/m", "Stiffness of the carcass along the road", above=0)
    damping = Parameter(500, "N.s/m", "Damping of the carcass along the road", at_least=0)
    stiffness_factor = Parameter(10, "1", "The magic formula's B", above=0)
    shape_factor = Parameter(1.9, "1", "The magic formula's C", above=0, below=2)
    curvature_factor = Parameter(0.97, "1", "The magic formula's E", at_most=1)

    deflection = Output("m", "Deflection of the carcass along the road")

    def equations(self) -> None:
        rim, body = self.wheel.speed * self.radius, self.body.velocity
        slip, damping = rim - body, maximum(self.damping, LEAST_DAMPING_TIME * self.stiffness)
        self.deflection = deflection = travel_of(self, "travel", slip, "m", self.stiffness)
        gripping = self.stiffness * deflection + damping * slip  # the force, if the patch did not slide

        # Rolling, the patch creeps in step with the force.
        speed = abs(body) + LEAST_SPEED
        creep = maximum(abs(slip), LEAST_SLIP * speed)
        fluidity = creep / self._magic_formula(minimum(creep / speed, 1))
        creeping = gripping * fluidity / (1 + damping * fluidity)
        # Parked or locked, it does not move until the force is that of a skid.
        skid = self._magic_formula(1)
        skidding = (gripping - clip(gripping, -skid, skid)) / damping

        rolling = minimum(abs(body), abs(rim))
        blend = skidding + (creeping - skidding) * (rolling - PARKED) / (ROLLING - PARKED)
        patch = where(rolling > ROLLING, creeping, where(rolling > PARKED, blend, skidding))

        force, flexing = gripping - damping * patch, slip - patch
        deflection.rate, deflection.spring_on = flexing, slip
        self.need_inertia(self.wheel.speed)  # past the peak, two speeds give each force
        self.resist(slip, force, firm=True)
        self.store(0.5 * self.stiffness * deflection * deflection)
        self.power_loss = force * patch + damping * flexing * flexing

    def _magic_formula(self, slip: Scalar) -> Symbol:
        stiff = self.stiffness_factor * slip
        curved = stiff - self.curvature_factor * (stiff - atan(stiff))
        return self.normal_load * self.grip * sin(self.shape_factor * atan(curved))
