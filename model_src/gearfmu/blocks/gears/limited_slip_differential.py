from gearfmu.blocks.laws import Mesh, RigidGear
from gearfmu.language import Input, Output, Parameter, Shaft, clip, where


class LimitedSlipDifferential(RigidGear):
    """A final drive with friction between its side shafts: torque-sensing, preloaded, viscous or actively clamped."""

    drive = Shaft("The drive pinion", given="torque")
    left = Shaft("The left side shaft")
    right = Shaft("The right side shaft")

    engagement = Input("1", "How far the active clutch is closed, clipped to 0..1")

    ratio = Parameter(4, "1", "Drive turns per cage turn", above=0, required=True)
    bias_ratio = Parameter(3, "1", "The slower side's torque over the faster one's, under a forward torque", at_least=1)
    coast_bias_ratio = Parameter(3, "1", "The larger side torque over the smaller, under a backward one", at_least=1)
    preload = Parameter(0, "N.m", "Difference of the side torques that the plates hold with no load", at_least=0)
    max_torque = Parameter(0, "N.m", "What the active clutch adds to that when fully closed", at_least=0)
    viscous_friction = Parameter(0, "N.m.s/rad", "What each rad/s of slip between the sides adds", at_least=0)
    meshes = (Mesh("crown"),)

    locked = Output("1", "Whether friction holds the two sides together", boolean=True)

    def equations(self) -> None:
        left, right = self.left.speed, self.right.speed
        _, into_cage = self.mesh(self.drive.speed, (left + right) / 2, self.ratio, "crown")

        driving, coasting = ((bias - 1) / (bias + 1) for bias in (self.bias_ratio, self.coast_bias_ratio))
        sensed = into_cage * where(into_cage > 0, coasting, -driving)
        clamped = self.preload + self.max_torque * clip(self.engagement, 0, 1)
        half_slip, limit = (left - right) / 2, clamped + sensed
        plates = self.friction("plates", half_slip, -limit, limit, sticks=(driving + coasting > 0) | (clamped > 0))
        viscous = self.viscous_friction * (left - right)
        self.resist(half_slip, viscous, firm=self.viscous_friction > 0)

        self.locked = plates.stuck
        self.power_loss += (plates.effort + viscous) * half_slip
