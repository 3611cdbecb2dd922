"""Springs, gaps and stops."""
