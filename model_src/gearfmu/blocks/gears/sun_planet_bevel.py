from gearfmu.blocks.laws import Mesh, RigidGear
from gearfmu.language import Flag, Parameter, Shaft, where


class SunPlanetBevel(RigidGear):
    """A bevel sun and a planet whose axis crosses the carrier's."""

    sun = Shaft("The sun")
    planet = Shaft("The planet's spin about its own axis", given="torque")
    carrier = Shaft("The carrier")

    ratio = Parameter(2, "1", "Planet teeth over sun teeth", above=0)
    right_handed = Flag(True, "Whether the planet spins forward when the sun leads the carrier")
    meshes = (Mesh(),)

    def equations(self) -> None:
        signed_ratio = where(self.right_handed, self.ratio, -self.ratio)
        self.mesh(self.sun.speed - self.carrier.speed, self.planet.speed, signed_ratio)
