from gearfmu.language import LossyBlock, Output, Parameter, Shaft


class HarmonicDrive(LossyBlock):
    """A strain-wave gear: a large ratio, a flexspline that stiffens as it winds up, and dry friction."""

    generator = Shaft("The wave generator")
    flexspline = Shaft("The flexspline, which turns against the generator")
    circular_spline = Shaft("The circular spline, usually on the housing")

    ratio = Parameter(100, "1", "Generator turns per flexspline turn", above=1)
    stiffness = Parameter(3e4, "N.m/rad", "Torque per wind-up under a small load", above=0)
    hardening = Parameter(1e5, "1/rad2", "Relative rise of that, per wind-up squared", at_least=0)
    damping = Parameter(30, "N.m.s/rad", "Torque per rate of wind-up", at_least=0)
    no_load_torque = Parameter(0.05, "N.m", "Torque that turns the generator with no load", at_least=0)

    wind_up = Output("rad", "How far the flexspline is from where a rigid gear would have it")

    def equations(self) -> None:
        housing = self.circular_spline.speed
        cam = self.generator.speed - housing
        winding = self.flexspline.speed - housing + cam / self.ratio  # 0 in a rigid gear

        twist = self.state("twist", "rad")
        twist.rate = winding
        self.wind_up = twist

        spring = self.stiffness * twist * (1 + self.hardening * twist**2)
        damper = self.damping * winding
        self.resist(winding, spring + damper, firm=True)
        bearing = self.friction("bearing", cam, -self.no_load_torque, self.no_load_torque)

        self.store(self.stiffness * twist**2 * (1 / 2 + self.hardening * twist**2 / 4))
        self.power_loss = damper * winding + bearing.effort * cam
