from gearfmu.language import Block, Input, Integer, Output, Parameter, Shaft, where


class Governed(Block):
    """A unit inertia under a sampled controller, with a speed that is to start at a multiple of its shortfall."""

    shaft = Shaft("The rotor", given="torque")
    is_off = Input("1", "Cuts the torque", boolean=True)
    gain = Integer(5, "Torque per shortfall of speed")
    initial_speed = Parameter(0, "rad/s", "At the start")
    samples = Output("1", "How many it has taken")
    echo = Output("1", "Solves echo = 5 (1 - echo)")

    def equations(self):
        torque = self.sampled("torque", 0.04)
        torque.next = where(self.is_off, 0, self.gain * (1 - self.shaft.speed))
        self.samples = count = self.sampled("count", 0.04)
        count.next = count + 1
        self.echo = echo = self.state("echo", "1")
        echo.initial, echo.rate = 5 * (1 - echo), 0
        self.accelerate(self.shaft.speed, 1, self.initial_speed)
        self.resist(self.shaft.speed, -torque)
