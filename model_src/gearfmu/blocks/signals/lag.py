from gearfmu.blocks.laws.signals import ANY, limited
from gearfmu.language import NEVER, Block, Input, Output, Parameter, where


class Lag(Block):
    """A first-order lag, whose rate may be limited: a filter, a slow actuator, or a ramp."""

    input = Input(ANY, "The signal that is followed")

    time_constant = Parameter(1, "s", "Time in which it covers 63 % of a step", above=0, required=True)
    rate_limit = Parameter(NEVER, ANY, "Largest change in a second; 1e30 is none", above=0)
    initial_output = Parameter(NEVER, ANY, "Output at the start; with 1e30 it starts at its input")

    output = Output(ANY, "The lagging signal")

    ALIKE = (("input", "initial_output"),)

    def equations(self) -> None:
        initial = where(abs(self.initial_output) < NEVER, self.initial_output, self.input)
        self.output = output = self.state("lag", "1", initial=initial)
        output.rate = limited((self.input - output) / self.time_constant, -self.rate_limit, self.rate_limit)
