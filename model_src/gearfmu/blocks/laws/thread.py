"""The compliant contact of a thread, with reset-integrator friction: the law of the worm gear and the leadscrew."""

from collections.abc import Callable, Mapping
from typing import TypeVar

from gearfmu.blocks.laws.elastic import contact
from gearfmu.blocks.laws.options import BlockWithOptions, Option, is_built, offer
from gearfmu.blocks.laws.sliding import offer_sliding_friction, overruled, sliding_friction
from gearfmu.language import (
    Flag,
    Motion,
    Output,
    Parameter,
    Scalar,
    Symbol,
    clip,
    cos,
    exp,
    radians,
    sin,
    where,
)

NOMINAL_FORCE = 1.0  # N

Threaded = TypeVar("Threaded", bound="ThreadedGear")


class ThreadedGear(BlockWithOptions):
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

    @classmethod
    def left_out(cls, given: Mapping[str, object]) -> Mapping[str, str]:
        return {**super().left_out(given), **overruled(cls, given)}

    def contact(
        self, thread: Motion, mate: Motion, lead_angle: Symbol, backlash: Scalar = 0.0
    ) -> tuple[Symbol, Symbol]:
        """Join the thread's rim speed to the mate's speed along the axis. Returns the forces on both.

        `backlash` is the whole gap, in the mate's travel.
        """
        sine, cosine, flank = sin(lead_angle), cos(lead_angle), cos(radians(self.pressure_angle))
        normal_speed = thread * (sine * flank) - mate * (cosine * flank)
        sliding_speed = thread * cosine + mate * sine

        deflection = self.state("deflection", "m")
        deflection.nominal = NOMINAL_FORCE / self.contact_stiffness
        deflection.rate = deflection.starts_still = normal_speed
        half_gap, gapless = backlash * cosine * flank / 2, where(backlash == 0, 1, 0)
        stiffness, damping = self.contact_stiffness, self.contact_damping
        spring, damper, energy = contact(deflection, normal_speed, -half_gap, half_gap, stiffness, damping, gapless)
        self.normal_force = spring + damper
        self.axial_force = self.normal_force * flank
        # Uncapped, a thread that spins in its gap would land with its stick damper's whole force.
        self.friction_force = self._friction(sliding_speed, is_capped=self.cap_friction | ~gapless)

        self.need_inertia(thread)  # without one, a self-locking thread has no solution
        self.resist(normal_speed, self.normal_force, firm=gapless)
        self.resist(sliding_speed, self.friction_force)
        self.store(energy)
        self.power_loss = damper * normal_speed + self.friction_force * sliding_speed
        return (
            -(self.axial_force * sine + self.friction_force * cosine),
            self.axial_force * cosine - self.friction_force * sine,
        )

    def _friction(self, speed: Motion, is_capped: Symbol) -> Symbol:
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
        sliding = sliding_friction(self, direction * speed, self.coulomb_friction, self.static_friction)
        coefficient = sliding + (self.static_friction - sliding) * fall
        return where(
            self.stuck,
            where(is_capped, clip(holding, -static, static), holding),
            direction * coefficient * load,
        )


offer_sliding_friction(ThreadedGear)


def with_backlash(unit: str, description: str) -> Callable[[type[Threaded]], type[Threaded]]:
    """Gives a block the option `backlash`, in the unit of its mate's travel."""

    def extended(block: type[Threaded]) -> type[Threaded]:
        offer(block, Option(("backlash",)), {"backlash": Parameter(0, unit, description, at_least=0)})
        return block

    return extended


def backlash(gear: ThreadedGear) -> Scalar:
    gap: Scalar = vars(gear)["backlash"] if is_built(gear, "backlash") else 0.0
    return gap
