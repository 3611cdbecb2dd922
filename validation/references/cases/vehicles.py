"""The examples of two cars and a wind turbine."""

from ..cars import AutomaticCar, ElectricCar
from ..case import stairs
from ..turbine import Turbine
from .drivetrains import example

CASES = [
    example(
        "electric_car",
        "A driver follows a cycle through town and over a hill, braking with the motor first",
        ElectricCar(),
        stairs(["car.grade"], (49, 0), (7, 0.06), (7, -0.06), (27, 0)),
        0.25,
    ),
    example(
        "automatic_car",
        "Idles against the brakes, launches, locks up, shifts up, kicks down, and brakes",
        AutomaticCar(),
        stairs(["pedal", "brakes.engagement"], (1, 0, 0.3), (13, 0.6, 0), (5, 0.1, 0), (6, 1, 0), (9, 0, 0.27)),
        0.1,
    ),
    example(
        "wind_turbine",
        "Loses the grid at full power, feathers, and is braked to rest",
        Turbine(),
        stairs(["grid"], (1, 1), (25, 0)),
        0.04,
    ),
]
