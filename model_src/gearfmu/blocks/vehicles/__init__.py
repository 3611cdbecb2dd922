"""Vehicles and tyres."""
