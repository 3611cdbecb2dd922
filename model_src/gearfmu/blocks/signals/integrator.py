from gearfmu.blocks.laws.signals import ANY, is_above, is_below, limited
from gearfmu.language import NEVER, Block, Input, Output, Parameter, clip, where


class Integrator(Block):
    """The integral of a signal over time. It stops at its limits, and leaves them as soon as its input turns."""

    input = Input(ANY, "Rate of the output")

    initial_output = Parameter(0, ANY, "Output at the start, or the limit nearest to that")
    lower = Parameter(-NEVER, ANY, "Lowest output; -1e30 is none")
    upper = Parameter(NEVER, ANY, "Highest output; 1e30 is none")

    output = Output(ANY, "The integral")

    def equations(self) -> None:
        self.require(self.upper >= self.lower, self.upper, "at least lower")
        integral = self.state("integral", "1", initial=clip(self.initial_output, self.lower, self.upper))
        at_upper, at_lower = is_above(integral, self.upper), is_below(integral, self.lower)
        integral.rate = where((at_upper & (self.input > 0)) | (at_lower & (self.input < 0)), 0, self.input)
        self.output = limited(integral, self.lower, self.upper)
