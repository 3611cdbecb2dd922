"""Springs, gaps, stops and other couplings."""
