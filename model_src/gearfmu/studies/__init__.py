"""What users ask of a model: simulate, compare, validate, sweep and fit."""
