"""Figures that several blocks share."""

GRAVITY = 9.80665  # m/s2
RATED_TEMPERATURE = 293.15  # K, at which a winding's resistance is given
