from gearfmu.blocks.laws import Mesh, RigidGear
from gearfmu.language import Output, Parameter, Shaft


class PlanetPlanet(RigidGear):
    """An inner and an outer planet that mesh with each other on one carrier."""

    carrier = Shaft("The carrier")
    inner = Shaft("The inner planet")
    outer = Shaft("The outer planet", given="torque")

    ratio = Parameter(2, "1", "Outer teeth over inner teeth", above=0)
    power_threshold = Parameter(0.001, "W", "Power below which the loss fades out; 0 sticks exactly", at_least=0)
    meshes = (Mesh(),)

    torque_loss = Output("N.m", "Torque into the gear at the outer planet, less ratio times that at the inner")

    def equations(self) -> None:
        carrier = self.carrier.speed
        inner_torque, outer_torque = self.mesh(self.inner.speed - carrier, self.outer.speed - carrier, -self.ratio)
        self.torque_loss = outer_torque - self.ratio * inner_torque
