"""Inertias and masses."""
