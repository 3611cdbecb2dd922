"""Blocks that compute signals, and sources that put signals to work on a drivetrain."""
