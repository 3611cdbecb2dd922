"""The compliant contact of a thread, with reset-integrator friction: the law of the worm gear and the leadscrew."""

from gearfmu.language import (
    Flag,
    LossyBlock,
    Motion,
    Output,
    Parameter,
    Symbol,
    cos,
    exp,
    minimum,
    radians,
    sin,
    where,
)

SMALL_FORCE = 1.0  # N
STICK_RESOLUTION = 1e-9  # of the stick distance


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

        deflection = self.state("deflection", "m", small=SMALL_FORCE / self.contact_stiffness)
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
        stick = self.state("stick", "1", small=1.0)  # s / s_b
        stick.limit = 1.0
        moving = speed / (self.resolution.speed * speed.reach)

        def slides(name: str, sign: float) -> Symbol:
            # The offsets put the boundary itself (|s| = s_b) on the sliding side, and rest (v_t = 0) on the stuck side.
            at_boundary = (sign * stick - 1) / STICK_RESOLUTION + 1
            return self.switch(name, turn_on=minimum(at_boundary, sign * moving - 2), turn_off=2 - sign * moving)

        forward, backward = slides("slides_forward", 1), slides("slides_backward", -1)
        self.stuck = ~(forward | backward)
        stick.rate = speed * where(self.stuck, 1 / self.stick_distance, 0)

        # |F_n|, with the change of flank as an event. A kink needs no fine resolution.
        front_flank = self.latch("front_flank", self.normal_force, 1e3 * self.resolution.effort)
        flank = where(front_flank, 1, -1)
        fall = where(self.stribeck, exp(abs(speed) * (-3 / self.stribeck_velocity)), 0)
        coefficient = self.coulomb_friction + (self.static_friction - self.coulomb_friction) * fall
        return where(
            self.stuck,
            flank * self.static_friction * self.normal_force * stick + self.stick_damping * speed,
            flank * (forward - backward) * coefficient * self.normal_force,
        )
