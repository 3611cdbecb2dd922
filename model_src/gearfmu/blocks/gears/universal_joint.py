from gearfmu.blocks.laws import Linkage, Mesh
from gearfmu.language import Parameter, Shaft, cos, radians, sin


class UniversalJoint(Linkage):
    """A Cardan joint between two shafts at an angle, whose ratio swings twice a turn."""

    base = Shaft("The first shaft")
    follower = Shaft("The second shaft", given="torque")

    bend_angle = Parameter(10, "deg", "Angle between the shafts", at_least=0, below=90, required=True)
    meshes = (Mesh(compliant=None),)

    def equations(self) -> None:
        bend = radians(self.bend_angle)
        self.link(self.base.speed, self.follower.speed, lambda angle: cos(bend) / (1 - (sin(bend) * cos(angle)) ** 2))
