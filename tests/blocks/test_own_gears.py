"""Users' blocks on the catalogue's laws, whose own names may be those of an option."""

import math

import pytest

import gearfmu
from gearfmu.blocks import CATALOGUE
from gearfmu.blocks.laws import Mesh, RigidGear, ThreadedGear
from gearfmu.language import Choice, Output, Parameter, Shaft, Table
from gearfmu.running.models import Model
from support.drivetrains import faults
from support.parts import own

LOSSY = {"friction_model": "constant", "efficiency": 0.8}
TURNING = {"fast.speed": 30, "slow.torque": -24}


class Toothed(RigidGear):
    """It has a no-load torque of its own, and other names that a mesh has too."""

    fast = Shaft("One")
    slow = Shaft("The other", given="torque")

    teeth = Parameter(60, "1", "Of the slow wheel")
    no_load_torque = Parameter(0.5, "N.m", "At the fast one")
    speed_table = Parameter(1, "1", "No table at all")
    wind_up = Output("rad", "Its own")
    meshes = (Mesh(),)

    def equations(self):
        self.mesh(self.fast.speed, self.slow.speed, self.teeth / 20)
        self.friction("seal", self.fast.speed, -self.no_load_torque, self.no_load_torque)
        self.wind_up = 7


class Marked(CATALOGUE["SimpleGear"]):
    """A catalogue's gear with one more figure."""

    backlash = Parameter(0.1, "deg", "For the record")


class Screw(ThreadedGear):
    """A thread whose names are those of the table of friction."""

    fast = Shaft("One")
    slow = Shaft("The other")

    friction_model = Choice(("dry", "oiled"), "Its own")
    temperature_table = Table((1, 2), "1", "Its own")

    def equations(self):
        self.contact(self.fast.speed * 0.01, self.slow.speed * 0.02, math.pi / 4 * self.temperature_table[0])


def test_its_own_names_stay_its_own():
    run = own(Toothed, LOSSY | {"teeth": 80, "no_load_torque": 2}, values=TURNING)
    assert (run["slow.speed"], run["fast.torque"], run["wind_up"]) == pytest.approx((7.5, -6 / 0.8 - 2, 7))
    assert own(Marked, {"backlash": 3}, values={"base.speed": 4})["follower.speed"] == 2
    assert (
        own(Screw, {"friction_model": "oiled", "temperature_table": [1, 3]}, values={"fast.speed": 1})["fast.torque"]
        < 0
    )


def test_it_lacks_only_the_options_whose_names_it_took():
    assert "unknown parameter" in faults(Toothed, {"starting_torque": 1})[0]
    assert "unknown parameter" in faults(Marked, {"compliant": True})[0]
    run = own(Toothed, {"fault_time": -1, "fault_efficiency": 0.5}, values=TURNING)
    assert run["fast.torque"] == pytest.approx(-16.5)


def test_one_build_serves_every_value_of_an_option_that_the_model_lacks():
    settings = {"base.speed": 1, "follower.torque": -4, "no_load_torque": 1.5}
    assert gearfmu.simulate("SimpleGear", settings=settings, stop_time=0.01)["base.torque"][-1] == pytest.approx(-3.5)
    first, second = (Model("SimpleGear", {"no_load_torque": torque}) for torque in (0.5, 1.5))
    assert first.key == second.key
