from gearfmu.blocks.laws import Linkage, Mesh
from gearfmu.blocks.laws.drives import lagged
from gearfmu.language import Input, Output, Parameter, Shaft


class VariableGear(Linkage):
    """A continuously variable transmission, whose ratio may pass through zero. Shifting takes no power."""

    base = Shaft("The first shaft")
    follower = Shaft("The second shaft", given="torque")

    speed_ratio = Input("1", "The follower's speed over the base's that is asked for", start=1)

    shift_time = Parameter(0.1, "s", "Time constant with which the ratio follows; may be 0", at_least=0)
    meshes = (Mesh(compliant=None),)

    actual_ratio = Output("1", "The speed ratio, after its lag")

    def equations(self) -> None:
        self.actual_ratio = lagged(self, "ratio", "1", self.speed_ratio, self.shift_time)
        self.link(self.base.speed, self.follower.speed, self.actual_ratio)
