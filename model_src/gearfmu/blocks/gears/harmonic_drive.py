from itertools import accumulate, pairwise

from gearfmu.blocks.laws import Mesh, RigidGear, Spring, friction_models
from gearfmu.language import Parameter, Shaft, Table


class HarmonicDrive(RigidGear):
    """A strain-wave gear from its data sheet: a flexspline that stiffens at two knees, and losses at a rated point."""

    generator = Shaft("The wave generator")
    flexspline = Shaft("The flexspline, which turns against the generator", given="torque")
    circular_spline = Shaft("The circular spline", given=None, optional=True)

    ratio = Parameter(100, "1", "Generator turns per flexspline turn", above=1, required=True)
    stiffness_table = Table((6.7e4, 1.1e5, 1.2e5), "N.m/rad", "Stiffness before and after each knee", above=0)
    knee_torques = Table((29, 108), "N.m", "Torques at which the stiffness changes", above=0, rising=True)
    knee_torques.required_with = "stiffness_table"
    stiffness_table.needs = knee_torques.needs = "compliant"
    stiffness_table.serves = knee_torques.serves = (True,)
    friction_model = friction_models("rated")
    meshes = (
        Mesh(
            compliant=True,
            without=("stiffness", "wind_up_table", "spring_table"),
            defaults={
                "efficiency": 0.75,
                "rated_torque": 137,
                "no_load_torque": 0.2,
                "reverse_model": "equal_loss",
                "teeth": 2,
            },
        ),
    )

    def equations(self) -> None:
        slopes, knees = self.stiffness_table, self.knee_torques
        wording = f"the first of {len(knees) + 1} entries, one more than knee_torques has, but there are {len(slopes)}"
        self.require(len(slopes) == len(knees) + 1, slopes[0], wording)
        torques = [*knees, 2 * knees[-1]][: len(slopes)]
        rises = [torques[0], *(later - earlier for earlier, later in pairwise(torques))]
        steps = (rise / slope for rise, slope in zip(rises, slopes, strict=False))
        spring = Spring(points=([*accumulate(steps)], torques))

        carrier = self.circular_spline.speed
        self.mesh(self.generator.speed - carrier, self.flexspline.speed - carrier, -self.ratio, spring=spring)
