"""Seeded plausible machines and their motions, from the manual's laws alone. Nothing here imports gearfmu."""
