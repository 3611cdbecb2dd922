"""Clutches, bearings and drag."""
