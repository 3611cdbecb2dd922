"""Users' blocks for the plausible machines. None says where its torque has a kink or a jump."""

from gearfmu.language import Block, LossyBlock, Parameter, Shaft, Table, interpolate, maximum, sin, where


class Pump(LossyBlock):
    """A load in one half of each cycle."""

    shaft = Shaft("The shaft")
    peak = Parameter(1, "N.m", "The largest torque")
    order = Parameter(1, "1", "Cycles a turn")
    phase = Parameter(0, "rad", "Where in its cycle it starts")

    def load(self, angle):
        return self.peak * maximum(0, self.wave(angle))

    def wave(self, angle):
        return sin(self.order * angle + self.phase)

    def equations(self):
        angle = self.state("angle", "rad", small=1)
        angle.rate = self.shaft.speed
        torque = self.load(angle)
        self.resist(self.shaft.speed, torque)
        self.power_loss = torque * self.shaft.speed


class Cutter(Pump):
    """A constant load over a sector of each cycle."""

    edge = Parameter(0.9, "1", "The sine above which it cuts")

    def load(self, angle):
        return where(self.wave(angle) > self.edge, self.peak, 0)


class Press(Pump):
    """A load that is tabled over the ram's travel."""

    points = Table([0, 0.2, 0.4, 0.6, 0.8], "1", "The sine of the crank's angle", rising=True)
    shares = Table([0, 0, 0, 0, 0], "1", "Of the peak", over="points")

    def load(self, angle):
        return self.peak * interpolate(self.wave(angle), self.points, self.shares)


class Stroke(Press):
    """A load that is tabled over the angle, and met once."""

    def load(self, angle):
        return self.peak * interpolate(angle, self.points, self.shares)


class Ripple(Block):
    """An order of the shaft's speed, which drives as much as it brakes."""

    shaft = Shaft("The shaft")
    peak = Parameter(1, "N.m", "The amplitude")
    order = Parameter(1, "1", "Cycles a turn")
    phase = Parameter(0, "rad", "Where in its cycle it starts")

    def equations(self):
        angle = self.state("angle", "rad", small=1)
        angle.rate = self.shaft.speed
        torque = self.peak * sin(self.order * angle + self.phase)
        self.resist(self.shaft.speed, torque)
        self.supply(-torque * self.shaft.speed)


class Characteristic(Block):
    """A drive whose torque is tabled over its speed."""

    shaft = Shaft("The shaft")
    peak = Parameter(1, "N.m", "The rated torque")
    points = Table([0, 1, 2, 3, 4], "rad/s", "Speeds", rising=True)
    shares = Table([0, 0, 0, 0, 0], "1", "Of the rated torque", over="points")

    def equations(self):
        torque = self.peak * interpolate(self.shaft.speed, self.points, self.shares)
        self.resist(self.shaft.speed, -torque)
        self.supply(torque * self.shaft.speed)
