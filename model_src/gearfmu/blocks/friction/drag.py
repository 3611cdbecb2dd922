from gearfmu.language import LossyBlock, Parameter, Shaft


class Drag(LossyBlock):
    """Air or fluid drag on a shaft: a torque that grows with the square of speed."""

    shaft = Shaft("The shaft that is slowed")

    coefficient = Parameter(1e-3, "N.m.s2/rad2", "Torque at 1 rad/s", at_least=0)

    def equations(self) -> None:
        speed = self.shaft.speed
        torque = self.coefficient * speed * abs(speed)
        self.resist(speed, torque)
        self.power_loss = torque * speed
