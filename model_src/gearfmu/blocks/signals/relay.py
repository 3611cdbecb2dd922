from gearfmu.blocks.laws.signals import ANY
from gearfmu.language import Block, Flag, Input, Output, Parameter, where


class Relay(Block):
    """A switch with hysteresis and delays: a thermostat, a limit switch, or a trip that latches."""

    input = Input(ANY, "The signal that is watched")
    reset = Input("1", "While true, the relay is off", boolean=True)

    on_above = Parameter(0, ANY, "It goes on when the input is above this", required=True)
    off_below = Parameter(0, ANY, "It goes off when the input is below this", follows="on_above")
    on_delay = Parameter(0, "s", "How long the input must stay above on_above", at_least=0)
    off_delay = Parameter(0, "s", "How long the input must stay below off_below", at_least=0)
    latching = Flag(False, "Whether only a reset turns it off")

    output = Output("1", "1 while it is on, else 0")

    ALIKE = (("input", "on_above", "off_below"),)

    def equations(self) -> None:
        self.require(self.off_below <= self.on_above, self.off_below, "at most on_above")
        turn_on = self.lasted("high", self.input > self.on_above, self.on_delay, from_start=True)
        turn_off = self.lasted("low", ~self.latching & (self.input < self.off_below), self.off_delay)
        self.output = is_on = self.memory("is_on")
        is_on.next = ~self.reset & where(is_on, ~turn_off, turn_on)
