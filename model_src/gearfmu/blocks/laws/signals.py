"""What the signal blocks and the sources share."""

from gearfmu.language import NEVER, Block, Motion, Parameter, Symbol, where

ANY = ""  # the unit of a signal, which may be any in SI


def is_above(value: Symbol, upper: Symbol) -> Symbol:
    """A limit that is "none" is not watched."""
    return where(upper < NEVER, value >= upper, 0)


def is_below(value: Symbol, lower: Symbol) -> Symbol:
    return where(lower > -NEVER, value <= lower, 0)


def limited(value: Symbol, lower: Symbol, upper: Symbol) -> Symbol:
    return where(is_above(value, upper), upper, where(is_below(value, lower), lower, value))


class EffortSource(Block):
    def push(self, motion: Motion, effort: Symbol) -> None:
        self.resist(motion, -effort)
        self.supply(effort * motion)


class MotionSource(Block):
    time_constant = Parameter(1e-3, "s", "Lag with which the motion follows the input", above=0)

    def impose(self, motion: Motion, wanted: Symbol) -> None:
        drive = self.driven_shaft("drive", initial=wanted)
        drive.rate = (wanted - drive) / self.time_constant
        reaction = self.constrain("reaction", -drive + motion)
        self.supply(-reaction * drive)
