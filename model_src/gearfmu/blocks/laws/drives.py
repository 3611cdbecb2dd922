"""What engines and motors share."""

from gearfmu.language import Block, Symbol, clip, where

LIMITER_BAND = 0.02  # of the top speed


def lagged(block: Block, name: str, unit: str, demand: Symbol, time_constant: Symbol) -> Symbol:
    """A first-order lag that starts at its input. With a time constant of 0 it is the input."""
    lags = time_constant > 0
    state = block.state(name, unit, initial=where(lags, demand, 0))
    state.rate = where(lags, (demand - state) / time_constant, 0)
    return where(lags, state, demand)


def limiter(speed: Symbol, max_speed: Symbol) -> Symbol:
    """1, which fades to 0 just below the top speed."""
    return clip((max_speed - speed) / (LIMITER_BAND * max_speed), 0, 1)


def require_reach(block: Block, last_speed: Symbol, max_speed: Symbol, what: str = "the end of speed_table") -> None:
    """The default top speed must not cut off a curve that the user gave."""
    if not block.is_given("max_speed"):
        block.require(last_speed <= max_speed, max_speed, f"given, as its default would cut off {what}")
