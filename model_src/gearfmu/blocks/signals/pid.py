from gearfmu.blocks.laws.signals import ANY, limited
from gearfmu.language import NEVER, Block, Input, Output, Parameter, Symbol, where


class PID(Block):
    """A controller with limits and anti-windup, continuous or sampled."""

    target = Input(ANY, "The value wanted")
    measured = Input(ANY, "The value found")
    feedforward = Input(ANY, "Added to the output, within its limits")

    gain = Parameter(1, ANY, "Output per error")
    integral_time = Parameter(0, "s", "Time in which the integral repeats the gain's part; 0 is none", at_least=0)
    derivative_time = Parameter(0, "s", "How far ahead the rate of the measured value is taken", at_least=0)
    filter_time = Parameter(0, "s", "Lag on that rate", at_least=0, follows="derivative_time / 10")
    lower = Parameter(-NEVER, ANY, "Lowest output; -1e30 is none")
    upper = Parameter(NEVER, ANY, "Highest output; 1e30 is none")
    tracking_time = Parameter(
        0, "s", "Lag with which a limit unwinds the integral", at_least=0, follows="integral_time"
    )
    initial_integral = Parameter(0, ANY, "The integral's part of the output at the start")
    sample_time = Parameter(0, "s", "Time from one sample to the next; 0 is continuous", at_least=0)

    output = Output(ANY, "The command")

    ALIKE = (("measured", "target"), ("feedforward", "lower", "upper", "initial_integral"))

    def equations(self) -> None:
        is_sampled = self.sample_time > 0
        self.require(self.upper >= self.lower, self.upper, "at least lower")
        self.require((self.tracking_time > 0) | (self.integral_time == 0), self.tracking_time, "above 0")
        self.require((self.filter_time > 0) | (self.derivative_time == 0) | is_sampled, self.filter_time, "above 0")
        own = self.state("integral", "1", initial=where(is_sampled, 0, self.initial_integral))
        summed = self.sampled("last_integral", self.sample_time, initial=where(is_sampled, self.initial_integral, 0))
        # Each form takes the integral over from the other.
        integral = own + summed if "sample_time" in self.record.tunable else where(is_sampled, summed, own)
        continuous, own.rate = self._continuous(~is_sampled, integral)
        held, growth = self._in_steps(is_sampled, integral)
        summed.next = summed + growth
        self.output = where(is_sampled, held, continuous)

    def _direct(self, rate: Symbol) -> Symbol:
        """All but the integral."""
        return self.gain * (self.target - self.measured - self.derivative_time * rate) + self.feedforward

    def _growth(self) -> Symbol:
        return self.gain * (self.target - self.measured) / self.integral_time

    def _was(self, name: str, condition: Symbol) -> Symbol:
        """The condition, but for the instant at which tuning has just made it true."""
        if self.record.tunable.isdisjoint(("derivative_time", "sample_time")):
            return condition
        before = self.memory(name, initial=condition)
        before.next = condition
        return condition & before

    def _continuous(self, is_used: Symbol, integral: Symbol) -> tuple[Symbol, Symbol]:
        """The output, and the integral's rate."""
        has_filter = is_used & (self.derivative_time > 0)
        state = self.state("filter", "1", initial=where(has_filter, self.measured, 0))
        had_filter, lag = self._was("had_filter", has_filter), self.measured - state
        if had_filter is not has_filter:  # A filter that is switched on starts at `measured`, so that nothing kicks
            offset = self.memory("filter_offset")
            offset.next, lag = where(has_filter & ~had_filter, lag, offset), lag - offset
        state.rate = rate = where(had_filter, lag / self.filter_time, 0)
        wanted = self._direct(rate) + integral
        output = limited(wanted, self.lower, self.upper)
        growth = self._growth() + (output - wanted) / self.tracking_time
        return output, where(is_used & (self.integral_time > 0), growth, 0)

    def _in_steps(self, is_used: Symbol, integral: Symbol) -> tuple[Symbol, Symbol]:
        """Backward Euler steps of the same equations. Returns the output, and what a step adds to the integral."""
        step = self.sample_time
        has_begun, filtered, held = (self.sampled(name, step) for name in ("has_begun", "last_filter", "held"))
        has_begun.next = 1
        change = (self.measured - filtered) / (self.filter_time + step)
        rate = where(has_begun & self._was("was_sampled", is_used), change, 0)
        filtered.next = self.measured - self.filter_time * rate
        growth = where(self.integral_time > 0, step * self._growth(), 0)
        wanted = self._direct(rate) + integral + growth
        held.next = output = limited(wanted, self.lower, self.upper)
        unwound = where(self.integral_time > 0, (output - wanted) * (step / (self.tracking_time + step)), 0)
        return held, growth + unwound
