"""Signals over time: their files, their units, and comparing two of them."""
