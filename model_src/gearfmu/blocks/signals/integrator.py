from gearfmu.blocks.laws.signals import ANY, is_above, is_below, limited
from gearfmu.language import NEVER, Block, Input, Output, Parameter, Symbol, clip, where


class Integrator(Block):
    """The integral of a signal over time. It stops at its limits, and leaves them as soon as its input turns."""

    input = Input(ANY, "Rate of the output")

    initial_output = Parameter(0, ANY, "Output at the start, or the limit nearest to that")
    lower = Parameter(-NEVER, ANY, "Lowest output; -1e30 is none")
    upper = Parameter(NEVER, ANY, "Highest output; 1e30 is none")

    output = Output(ANY, "The integral")

    def equations(self) -> None:
        self.require(self.upper >= self.lower, self.upper, "at least lower")
        state = self.state("integral", "1", initial=clip(self.initial_output, self.lower, self.upper))
        integral = state if self.record.tunable.isdisjoint(("lower", "upper")) else self._within_new_limits(state)
        at_upper, at_lower = is_above(integral, self.upper), is_below(integral, self.lower)
        state.rate = where((at_upper & (self.input > 0)) | (at_lower & (self.input < 0)), 0, self.input)
        self.output = limited(integral, self.lower, self.upper)

    def _within_new_limits(self, state: Symbol) -> Symbol:
        """A limit that is tuned past the integral takes it along."""
        lower, upper = self.memory("last_lower", initial=self.lower), self.memory("last_upper", initial=self.upper)
        lower.next, upper.next = self.lower, self.upper
        cut = self.memory("cut")
        has_moved = (lower != self.lower) | (upper != self.upper)
        cut.next = where(has_moved, state - limited(state - cut, self.lower, self.upper), cut)
        return state - cut
