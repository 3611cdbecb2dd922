"""Turns the blocks of a drivetrain file into elements and outputs, as each block's page in the manual states them."""

from validation.machines.laws import mechanics, signals

LAWS = mechanics.LAWS | signals.LAWS
