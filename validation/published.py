"""Figures from a textbook and from production gearboxes, beside what our FMUs give."""

from typing import NamedTuple

import numpy as np

import gearfmu
from gearfmu.traces.trace import Trace

from .references.cases import CASES
from .references.cases.contacts import INCH, POUND_FORCE
from .references.drivetrain_file import ROOT


class Figure(NamedTuple):
    name: str
    printed: str
    ours: float

    @property
    def agrees(self) -> bool:
        """To the printed digits."""
        return f"{self.ours:.{len(self.printed.partition('.')[2])}f}" == self.printed


def simulate(folder: str) -> Trace:
    case = next(case for case in CASES if case.folder == folder)
    model = ROOT / case.model if case.model.endswith(".toml") else case.model
    return gearfmu.simulate(model, ROOT / case.input_path, settings=case.settings, step=case.step)


def at(trace: Trace, time: float) -> dict[str, float]:
    return {name: float(np.interp(time, trace.time, values)) for name, values in trace.signals.items()}


def shigley_worm() -> list[Figure]:
    steady = at(simulate("blocks/WormGear/shigley"), 0.2)
    return [
        Figure("force at the wheel (given), lbf", "1284", steady["wheel.torque"] / (3 * INCH) / POUND_FORCE),
        Figure("force at the worm, lbf", "131", -steady["worm.torque"] / (1.5 * INCH) / POUND_FORCE),
        Figure("efficiency", "0.818", -steady["wheel.torque"] / (24 * steady["worm.torque"])),
    ]


def shigley_by_agma() -> list[Figure]:
    settings = dict(next(case for case in CASES if case.folder == "blocks/WormGear/shigley").settings)
    del settings["coulomb_friction"]
    settings |= {"friction_model": "agma", "static_friction": 0.15, "worm.speed": "1800 rpm", "wheel.torque": -435}
    steady = at(gearfmu.simulate("WormGear", settings=settings, ports={"wheel": "torque"}, stop_time=0.1), 0.1)
    return [
        Figure("sliding speed, m/s", "7.207", steady["power_loss"] / steady["friction_force"]),
        Figure("coefficient of friction", "0.0178", steady["friction_force"] / steady["normal_force"]),
        Figure("efficiency", "0.818", -435 / (24 * steady["worm.torque"])),
    ]


def harmonic_drive() -> list[Figure]:
    wound = gearfmu.simulate("HarmonicDrive", settings={"flexspline.torque": 60}, stop_time=0.1)
    return [Figure("wind-up at 60 N.m, mrad", "0.715", 1000 * wound["flexspline.angle"][-1])]


def shigley_screw() -> list[Figure]:
    result = simulate("blocks/Leadscrew/shigley")
    raising, lowering = at(result, 0.2), at(result, 0.4)
    return [
        Figure("load when raising (given), kN", "6.4", raising["nut.force"] / 1000),
        Figure("torque to raise, N.m", "15.94", -raising["screw.torque"]),
        Figure("load when lowering (given), kN", "6.4", lowering["nut.force"] / 1000),
        Figure("torque to lower, N.m", "-0.466", lowering["screw.torque"]),
    ]


def zf_6hp26() -> list[Figure]:
    result = simulate("examples/zf_6hp26")
    gears = [("reverse", "-3.403", 1), ("first", "4.171", 5), ("second", "2.340", 8), ("third", "1.521", 11)]
    gears += [("fourth", "1.143", 14), ("fifth", "0.867", 17), ("sixth", "0.691", 20)]
    return [
        Figure(gear, ratio, at(result, time)["turbine.speed"] / at(result, time)["output.speed"])
        for gear, ratio, time in gears
    ]


def prius() -> list[Figure]:
    result = simulate("examples/prius")
    angles = np.column_stack([result["engine.angle"], result["motor.angle"]])
    carrier, ring = np.linalg.lstsq(angles, result["generator.angle"], rcond=None)[0]
    cruising = at(result, 22)
    return [
        Figure("turns of the sun for one of the carrier", "3.6", carrier),
        Figure("turns of the sun for one of the ring", "-2.6", ring),
        Figure("engine torque to the sun, %", "28", 100 * cruising["split.sun.torque"] / -cruising["engine.torque"]),
    ]


SOURCES = {
    "Shigley 15-3, worm": shigley_worm,
    "Shigley 8-1, screw": shigley_screw,
    "Shigley 15-3, by AGMA's friction": shigley_by_agma,
    "Harmonic Drive HFUC-32-100": harmonic_drive,
    "ZF 6HP26": zf_6hp26,
    "Toyota Prius": prius,
}
