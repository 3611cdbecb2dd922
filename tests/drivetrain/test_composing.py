"""Drivetrains made in Python."""

import numpy as np
import pytest

import gearfmu
from gearfmu.assembly.assemble import assemble
from gearfmu.blocks import CATALOGUE
from gearfmu.drivetrain import load
from gearfmu.errors import InputError
from support.drivetrains import written
from support.runs import Run

OWN = """
from gearfmu.language import Block, Shaft

class Push(Block):
    shaft = Shaft("Its shaft")

    def equations(self):
        self.resist(self.shaft.speed, -1)
"""


def test_it_serves_as_a_model(tmp_path):
    train = gearfmu.Drivetrain("Winch", inputs={"motor": "torque"})
    train.add("rotor", "Inertia", shaft="motor", inertia="2 kg.cm2")
    assert gearfmu.simulate(train, settings={"motor.torque": 1e-3})["motor.speed"][-1] == pytest.approx(5)
    sweep = gearfmu.sweep(train, {"motor.torque": [1e-3, 2e-3]}, signals=["motor.speed"], jobs=1)
    assert list(sweep["motor.speed.final"]) == pytest.approx([5, 10])
    assert gearfmu.build(train, tmp_path, "fmi2") == [tmp_path / "fmi2" / "Winch.fmu"]


def test_every_kind_of_type_survives_being_written_elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    written(tmp_path, OWN, "own.py")
    written(tmp_path, "time,torque\n0,4\n1,4\n", "log.csv")
    written(tmp_path, 'blocks.wheel = { type = "Inertia", shaft = "axle" }', "wheel.toml")
    pusher = gearfmu.Drivetrain("Pusher").add("push", "own.py:Push", shaft="out")
    train = gearfmu.Drivetrain("Cart", parameters={"gain": np.float64(2)})
    train.add("first", pusher, out="axle").add("second", load(pusher).parts[0].block, shaft="axle")
    train.add("wheel", tmp_path / "wheel.toml", axle="axle", **{"wheel.inertia": "gain"})
    train.add("curve", "Lookup", x="time", x_table=np.arange(2), values={"file": "log.csv", "column": "torque"})
    train.add("motor", CATALOGUE["TorqueSource"], shaft="axle", torque="curve.output")
    path = train.write("far/away/cart.toml")
    again = gearfmu.Drivetrain.read(path)
    monkeypatch.chdir("far")
    for model in (train, tmp_path / path, again, again.write("cart.toml")):
        assert Run(assemble(load(model))).step(1)["axle.speed"] == pytest.approx(3)


def test_nothing_is_written_if_it_is_faulty(tmp_path):
    class Local(CATALOGUE["Inertia"]):
        pass

    with pytest.raises(InputError, match="Cart: block 'wheel': unknown key 'inertai'"):
        gearfmu.Drivetrain("Cart").add("wheel", "Inertia", shaft="axle", inertai=1).write(tmp_path / "cart.toml")
    train = gearfmu.Drivetrain("Cart").add("wheel", Local, shaft="axle")
    with pytest.raises(InputError, match="cannot name the class Local"):
        train.write(tmp_path / "cart.toml")
    with pytest.raises(InputError, match="has a block 'wheel' already"):
        train.add("wheel", "Mass")
    assert not list(tmp_path.iterdir())
