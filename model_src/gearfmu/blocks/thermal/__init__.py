"""Bodies and paths for heat."""
