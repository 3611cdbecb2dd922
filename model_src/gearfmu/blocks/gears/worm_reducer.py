from gearfmu.blocks.laws import RigidGear, friction_models, worm_mesh
from gearfmu.language import Flag, Parameter, Shaft, where


class WormReducer(RigidGear):
    """A worm gear unit from its data sheet alone: a ratio, a running and a static efficiency, and a stiffness."""

    worm = Shaft("The worm's shaft")
    wheel = Shaft("The wheel's shaft", given="torque")

    ratio = Parameter(40, "1", "Worm turns per wheel turn", above=0, required=True)
    right_handed = Flag(True, "Whether the thread is right-handed, so that both shafts turn the same way")
    friction_model = friction_models("constant")
    meshes = (
        worm_mesh(
            compliant=True,
            defaults={"efficiency": 0.7, "breakaway": True, "static_efficiency": 0.4, "stiffness": 2e5},
            required=("efficiency", "static_efficiency"),
        ),
    )

    def equations(self) -> None:
        self.mesh(self.worm.speed, self.wheel.speed, where(self.right_handed, self.ratio, -self.ratio))
