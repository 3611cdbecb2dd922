from gearfmu.blocks.laws import Mesh, RigidGear
from gearfmu.language import Parameter, Shaft, Slide


class RackPinion(RigidGear):
    """A pinion on a fixed axis and the rack that it moves."""

    pinion = Shaft("The pinion")
    rack = Slide("The rack", given="force")

    radius = Parameter(0.1, "m", "Pitch radius of the pinion", above=0)
    meshes = (Mesh(slides=True),)

    def equations(self) -> None:
        self.mesh(self.pinion.speed, self.rack.velocity, 1 / self.radius)
