from gearfmu.language import Block, Shaft


class Hardening(Block):
    """A spring whose torque is 10 x + 100 x^3."""

    base = Shaft("One end")
    follower = Shaft("The other")

    def equations(self):
        slip = self.base.speed - self.follower.speed
        twist = self.state("twist", "rad")
        twist.rate = slip
        self.resist(slip, 10 * twist + 100 * twist**3)
