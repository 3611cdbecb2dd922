"""Gears of fixed ratios, and the mesh that they are made of."""

from gearfmu.blocks.laws.gear import Gear
from gearfmu.blocks.laws.mesh_fault import Fault
from gearfmu.blocks.laws.mesh_keys import FAULT, LOSS_FACTOR, LOSS_MAP, LOSSES, SPRING, Mesh, Sheet
from gearfmu.blocks.laws.mesh_losses import Load, Losses, plain_efficiency
from gearfmu.blocks.laws.mesh_spring import PLAIN_SPRING, Spring
from gearfmu.language import Motion, Scalar, Symbol, interpolate, tanh, where
from gearfmu.language.block import OWN_FMU

# Below this efficiency the tanh law has several solutions, so the exact law is used.
LOWEST_SMOOTH_EFFICIENCY = 0.11
# Under a large torque the tanh would turn within the round-off of the slip. It gets at least this width (rad/s).
NARROWEST_SLIP = 1e-9
SATURATED = 8.0  # tanh is within 3e-7 of 1 from here on. It is stretched to reach 1 there, where the law turns linear


class RigidGear(Gear):
    """A gear with no inertia, and rigid but for the meshes that are built `compliant`. It calls `mesh` for each."""

    def mesh(
        self, first: Motion, second: Motion, ratio: Scalar, name: str = "", *, spring: Spring = PLAIN_SPRING
    ) -> tuple[Symbol, Symbol]:
        """Join two members whose speeds, relative to their carrier, obey first = ratio second.

        Returns the torques into the gear at both.
        """
        mesh: Mesh = {mesh.name: mesh for mesh in self.meshes}[name]
        sheet = self._sheet(mesh)
        if not any(map(sheet.has, (LOSSES, LOSS_MAP, LOSS_FACTOR, SPRING, FAULT))):
            return self._plain_mesh(sheet, first, second, ratio)
        scale, lever = (ratio, 1.0) if mesh.in_set else (1.0, 1 / ratio)
        if sheet.has(SPRING):
            on_first, on_second = self._wind(sheet, first, second * scale, lever, spring, lever)
            return on_first, on_second * scale
        load = self.constrain(sheet.key("mesh_torque"), first - second * ratio)
        losses, fault = Losses(sheet, lever, self.temperature), Fault(self, sheet, first, lever)
        if self.is_given(OWN_FMU):
            return self._either_mesh(sheet, first, second, ratio, losses, Load(load, lever), fault)
        return self._rub(sheet, first, losses, Load(load, lever), fault), -load * ratio

    def _plain_mesh(self, sheet: Sheet, first: Motion, second: Motion, ratio: Scalar) -> tuple[Symbol, Symbol]:
        torque = self.constrain(sheet.key("mesh_torque"), first - second * ratio)
        limits, sticks, faded = self._plain_loss(sheet, first, torque)
        name = sheet.key("mesh_friction")
        friction = self.friction(name, second * ratio, *limits, sticks=sticks, otherwise=faded, last_resort=True)
        viscous = self._count(first, friction, sticks, sheet.viscous_friction if sheet.mesh.viscous else 0.0)
        return torque + viscous, (friction.effort - torque) * ratio

    def _either_mesh(
        self, sheet: Sheet, first: Motion, second: Motion, ratio: Scalar, losses: Losses, load: Load, fault: Fault
    ) -> tuple[Symbol, Symbol]:
        """The plain law, which alone can fade out, until the importer sets an option. Its friction is at member 2."""
        is_plain = losses.is_plain()
        self._refuse_fading(~is_plain)
        plain, plain_sticks, faded = self._plain_loss(sheet, first, load.torque)
        running, static = (
            (where(is_plain, plain[0], lower), where(is_plain, plain[1], upper))
            for lower, upper in losses.limits(first, load, fault.share)
        )
        at_first, at_second = where(is_plain, 0, 1), where(is_plain, 1, 0)
        sticks = where(is_plain, plain_sticks, losses.acts)
        friction = self.friction(
            sheet.key("mesh_friction"),
            first * at_first + second * (ratio * at_second),
            *running,
            static_limits=static,
            sticks=sticks,
            otherwise=faded,
            last_resort=True,
        )
        viscous = self._count(first, friction, sticks, sheet.viscous_friction, where(is_plain, 1, losses.factor))
        return load.torque + at_first * friction.effort + viscous, (at_second * friction.effort - load.torque) * ratio

    def _plain_loss(self, sheet: Sheet, first: Motion, torque: Symbol) -> tuple[tuple[Symbol, Symbol], Symbol, Symbol]:
        """One efficiency for both ways: T1 = t + b first, and T2 = -ratio t eta^tanh(4 t first / p_th).

        What member 2 does not get is a friction. Returns its limits, whether it sticks, and its torque if it does not.
        """
        efficiency = plain_efficiency(
            sheet, interpolate(self.temperature, self.temperature_table, sheet.efficiency_table)
        )
        fades = (self.power_threshold > 0) & ~self.friction_model.is_("none") & ~self.resolution.real_time
        sticks = (efficiency < 1) & ~(fades & (efficiency >= LOWEST_SMOOTH_EFFICIENCY))
        loaded_forward = torque > 0
        driving, driven = 1 - efficiency, 1 - 1 / efficiency
        power = 4 * torque * first / (self.power_threshold + 4 * NARROWEST_SLIP * abs(torque))  # in thresholds
        fading = 1 - efficiency ** (tanh(power) / tanh(SATURATED))
        faded = where(power > SATURATED, driving, where(power < -SATURATED, driven, fading))
        limits = torque * where(loaded_forward, driven, driving), torque * where(loaded_forward, driving, driven)
        return limits, sticks, where(fades, torque * faded, 0)
