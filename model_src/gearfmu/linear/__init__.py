"""A model as linear equations about one instant of its run, in minimal states, and the roots of those."""
