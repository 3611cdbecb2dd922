from itertools import pairwise
from math import pi

from gearfmu.blocks.laws import Linkage, Mesh, Spring
from gearfmu.language import Flag, PeriodicSpline, Shaft, Slide, Table
from gearfmu.language.splines import FEWEST_POINTS

TURN = 2 * pi
SAME_LIFT = 1e-9  # of the stroke


class Cam(Linkage):
    """A cam whose lift is a table over one turn, and a follower that is held on it or may lift off."""

    cam = Shaft("The camshaft")
    follower = Slide("The follower, positive with the lift", given="force")

    angle_table = Table((0, pi / 2, pi, 3 * pi / 2), "rad", "Angles within one turn", rising=True, required=True)
    lift_table = Table((0, 0.005, 0.01, 0.005), "m", "Lift at each angle", over="angle_table", required=True)
    angle_table.fewest = FEWEST_POINTS
    angle_table.most_variables = lift_table.most_variables = 100  # Each piece of the spline hangs on them all
    lifts_off = Flag(False, "Whether the cam only pushes, so that the follower needs a return spring")
    meshes = (Mesh(compliant=None, slides=True, defaults={"stiffness": 1e8}),)

    def equations(self) -> None:
        angles, lifts = self.angle_table, self.lift_table
        profile = PeriodicSpline(angles, lifts, TURN)
        travel = sum(abs(later - earlier) for earlier, later in pairwise([*lifts, lifts[0]]))
        degrees = 'For degrees write angle_table = { values = [...], unit = "deg" }'
        self.require(profile.fits, angles[-1], f"at most one turn, 2 pi, after the first entry. {degrees}")
        is_joined = ~profile.closed | (abs(lifts[-1] - lifts[0]) <= SAME_LIFT * travel)
        self.require(is_joined, lifts[-1], "equal to the first entry, as their angles are one turn apart")

        spring = Spring(one_sided=self.lifts_off)
        self.link(self.cam.speed, self.follower.velocity, profile.slope, spring, rated_lever=travel / TURN)
