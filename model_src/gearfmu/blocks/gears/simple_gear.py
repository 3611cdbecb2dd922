from gearfmu.blocks.laws import Mesh, RigidGear
from gearfmu.language import Parameter, Shaft


class SimpleGear(RigidGear):
    """Two wheels on fixed axes."""

    base = Shaft("The first wheel")
    follower = Shaft("The second wheel", given="torque")
    housing = Shaft("What carries the two axes", given=None, optional=True)

    ratio = Parameter(2, "1", "Base turns per follower turn; not 0, and negative reverses")
    meshes = (Mesh(),)

    def equations(self) -> None:
        self.require(self.ratio != 0, self.ratio, "other than 0")
        housing = self.housing.speed
        self.mesh(self.base.speed - housing, self.follower.speed - housing, self.ratio)
