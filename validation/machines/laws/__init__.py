"""Turns the blocks of a drivetrain file into elements and outputs, as each block's page in the manual states them."""

from validation.machines.laws import couplings, gears, mechanics, signals, threads, vehicles

LAWS = mechanics.LAWS | signals.LAWS | gears.LAWS | threads.LAWS | couplings.LAWS | vehicles.LAWS
