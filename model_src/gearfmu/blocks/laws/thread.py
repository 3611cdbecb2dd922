"""The compliant contact of a thread, with reset-integrator friction: the law of the worm gear and the leadscrew."""

from gearfmu.language import (
    Flag,
    LossyBlock,
    Motion,
    Output,
    Parameter,
    Symbol,
    clip,
    cos,
    exp,
    radians,
    sin,
    where,
)

NOMINAL_FORCE = 1.0  # N


class ThreadedGear(LossyBlock):
    """A thread that drives, or is driven by, a mating part."""

    contact_stiffness = Parameter(1000, "N/m", "Stiffness of the contact along its normal", above=0, required=True)
    contact_damping = Parameter(1000, "N.s/m", "Damping of the contact along its normal", at_least=0, required=True)
    coulomb_friction = Parameter(0.01, "1", "Coefficient of sliding friction", at_least=0, required=True)
    static_friction = Parameter(
        0.02, "1", "Coefficient of static friction; at least coulomb_friction", at_least=0, required=True
    )
    stick_distance = Parameter(0.001, "m", "Travel along the thread at which it breaks away", above=0, required=True)
    stick_damping = Parameter(1000, "N.s/m", "Damping along the thread while stuck", at_least=0, required=True)
    cap_friction = Flag(False, "Whether friction while stuck, with its damping, is capped at the static friction")
    pressure_angle = Parameter(5, "deg", "Normal pressure angle", at_least=0, below=90, required=True)
    stribeck = Flag(False, "Whether friction falls smoothly from static to sliding as the speed grows")
    stribeck_velocity = Parameter(
        0.001, "m/s", "Sliding speed at which 95 % of that fall is done", above=0, needs="stribeck"
    )

    normal_force = Output("N", "Force along the contact's normal")
    axial_force = Output("N", "Normal force times the cosine of the pressure angle")
    friction_force = Output("N", "Friction force along the thread")
    stuck = Output("1", "Whether static friction holds the thread", boolean=True)

    def contact(self, thread: Motion, mate: Motion, lead_angle: Symbol) -> tuple[Symbol, Symbol]:
        """Join the thread's rim speed to the mate's speed along the axis. Returns the forces on both."""
        self.require(self.static_friction >= self.coulomb_friction, self.static_friction, "at least coulomb_friction")
        sine, cosine, flank = sin(lead_angle), cos(lead_angle), cos(radians(self.pressure_angle))
        normal_speed = thread * (sine * flank) - mate * (cosine * flank)
        sliding_speed = thread * cosine + mate * sine

        deflection = self.state("deflection", "m")
        deflection.nominal = NOMINAL_FORCE / self.contact_stiffness
        deflection.rate = deflection.starts_still = normal_speed
        self.normal_force = self.contact_stiffness * deflection + self.contact_damping * normal_speed
        self.axial_force = self.normal_force * flank
        self.friction_force = self._friction(sliding_speed)

        self.need_inertia(thread)  # without one, a self-locking thread has no solution
        self.resist(normal_speed, self.normal_force, firm=True)
        self.resist(sliding_speed, self.friction_force)
        self.store(0.5 * self.contact_stiffness * deflection * deflection)
        self.power_loss = self.contact_damping * normal_speed * normal_speed + self.friction_force * sliding_speed
        return (
            -(self.axial_force * sine + self.friction_force * cosine),
            self.axial_force * cosine - self.friction_force * sine,
        )

    def _friction(self, speed: Motion) -> Symbol:
        stick = self.state("stick", "1")  # s / s_b
        stick.limit = 1.0
        forward, backward = (stick >= 1) & (speed > 0), (stick <= -1) & (speed < 0)
        self.stuck = ~(forward | backward)
        stick.rate = speed * where(self.stuck, 1 / self.stick_distance, 0)

        load = abs(self.normal_force)
        static = self.static_friction * load
        holding = static * stick + self.stick_damping * speed
        direction = forward - backward
        fall = where(self.stribeck, exp(speed * (direction * -3 / self.stribeck_velocity)), 0)
        coefficient = self.coulomb_friction + (self.static_friction - self.coulomb_friction) * fall
        return where(
            self.stuck,
            where(self.cap_friction, clip(holding, -static, static), holding),
            direction * coefficient * load,
        )
