"""Gears and screws."""
