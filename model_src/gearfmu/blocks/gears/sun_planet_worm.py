from gearfmu.blocks.laws import RigidGear, friction_models, worm_mesh
from gearfmu.language import Flag, Parameter, Shaft, where


class SunPlanetWorm(RigidGear):
    """A worm that a carrier takes round its wheel, the sun: half of a Torsen differential."""

    sun = Shaft("The wheel")
    planet = Shaft("The worm's spin about its own axis", given="torque")
    carrier = Shaft("The carrier")

    ratio = Parameter(1, "1", "Worm turns per turn of the sun on the carrier", above=0, required=True)
    right_handed = Flag(True, "Whether the worm spins forward when the sun leads the carrier")
    friction_model = friction_models("constant")
    meshes = (worm_mesh(defaults={"efficiency": 0.667, "static_efficiency": 0.4, "lead_angle": 45, "stiffness": 2e5}),)

    def equations(self) -> None:
        signed_ratio = where(self.right_handed, self.ratio, -self.ratio)
        self.mesh(self.planet.speed, self.sun.speed - self.carrier.speed, signed_ratio)
