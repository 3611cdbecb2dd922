"""Hysteresis that does not depend on the rate: a spring whose effort stops at a limit."""

from typing import NamedTuple

from gearfmu.language import Block, Scalar, Symbol, where


class Hysteresis(NamedTuple):
    effort: Symbol
    power_loss: Symbol


def hysteresis(block: Block, name: str, speed: Symbol, limit: Symbol, stiffness: Scalar) -> Hysteresis:
    """An effort h with dh/dt = `stiffness` `speed`, which stops at +-`limit`. A limit of 0 turns it off.

    The block gains the state `name` and its stored energy. The caller applies the effort, and counts the loss.
    """
    share = block.state(name, "1")  # h / limit
    share.limit = 1.0
    acts = limit > 0
    slides = acts & (((share >= 1) & (speed > 0)) | ((share <= -1) & (speed < 0)))
    share.rate = speed * where(acts & ~slides, stiffness / limit, 0)
    effort = limit * share
    block.store(effort * effort / (2 * stiffness))
    return Hysteresis(effort, where(slides, effort * speed, 0))
