from gearfmu.blocks.laws import Mesh, RigidGear
from gearfmu.language import Parameter, Shaft


class Differential(RigidGear):
    """A final drive whose cage shares its torque between two side shafts."""

    drive = Shaft("The drive pinion", given="torque")
    left = Shaft("The left side shaft")
    right = Shaft("The right side shaft")

    ratio = Parameter(4, "1", "Drive turns per cage turn", above=0)
    meshes = (Mesh("crown"), Mesh("side"))

    def equations(self) -> None:
        cage = self.inner_shaft("cage")
        self.mesh(self.drive.speed, cage, self.ratio, "crown")
        self.mesh(self.left.speed - cage, self.right.speed - cage, -1, "side")
