"""Wave ports, in the generated Python."""

import re

import numpy as np
import pytest

from gearfmu.drivetrain.listing import model_text
from gearfmu.errors import InputError
from support.hosts import FULL_SIZE
from support.runs import Run, Stopped, block, system_with


def body(kind="Inertia", **tables):
    keys = {"shaft": "cut"} if kind == "Inertia" else {"slide": "cut"}
    return system_with({"body": block(kind, **keys)}, inputs={"cut": "wave"}, **tables)


def step_both(ends, step):
    waves = [end["cut.outgoing"] for end in ends]
    for end, wave in zip(ends, reversed(waves), strict=True):
        end.step(step, {"cut.incoming": wave})


def test_a_port_is_a_damper_to_the_incoming_wave_and_sends_out_the_mean():
    run = Run(body(), {"body.inertia": 2, "body.initial_speed": 3, "cut.impedance": 5})
    assert run["cut.outgoing"] == 15
    run.step(0.4, {"cut.incoming": 10})  # The speed falls from 3 to 10 / 5, with a time constant of 2 / 5
    mean_speed = 2 + (1 - np.exp(-1))
    assert run["cut.speed"] == pytest.approx(2 + np.exp(-1))
    assert run["cut.outgoing"] == pytest.approx(2 * 5 * mean_speed - 10)
    assert run["cut.torque"] == pytest.approx(5 * run["cut.speed"] - 10)
    assert run["energy.supplied"] == pytest.approx(run["cut.speed"] ** 2 - 9)


def test_a_port_whose_angle_drives_a_spring_and_which_has_no_inertia():
    spring = block("TorqueSource", shaft="cut", torque="-20 * cut.angle")
    run = Run(system_with({"spring": spring}, inputs={"cut": "wave"}, parameters={"cut.impedance": 5}))
    run.step(0.25, {"cut.incoming": 10})
    angle = 0.5 * (1 - np.exp(-1))
    assert (run["cut.angle"], run["cut.outgoing"]) == pytest.approx((angle, 2 * 5 * angle / 0.25 - 10))


@pytest.mark.parametrize("step", [1e-5, 1e-4, 1e-3, 1e-2, 0.1, 1])
@pytest.mark.parametrize("light", [1, 1e-3])
def test_a_stiff_undamped_joint_gains_no_energy(step, light):
    system, impedance, inertias = body(), 1e8 * step, (1, light)
    ends = [
        Run(system, {"cut.impedance": impedance, "body.inertia": inertia, "body.initial_speed": speed})
        for inertia, speed in zip(inertias, (1, -2), strict=True)
    ]

    def energy():
        moving = sum(inertia * end["cut.speed"] ** 2 / 2 for inertia, end in zip(inertias, ends, strict=True))
        return moving + sum(step * end["cut.outgoing"] ** 2 / (4 * impedance) for end in ends)

    energies = [energy()]
    for _ in range(300 if FULL_SIZE else 60):
        step_both(ends, step)
        energies.append(energy())
    assert np.diff(energies).max() <= 1e-12 * energies[0]


def test_the_joint_is_a_spring_of_z_over_h_with_a_mass_of_z_h():
    system, step, impedance = body("Mass"), 1e-3, 0.4
    ends = [Run(system, {"cut.impedance": impedance, "body.mass": 2, "body.initial_velocity": v}) for v in (1, 0)]
    slips = []
    for _ in range(200):
        step_both(ends, step)
        slips.append(ends[0]["cut.velocity"] - ends[1]["cut.velocity"])
    assert slips == pytest.approx(np.cos(np.sqrt(impedance / step * 2 / 2) * step * np.arange(1, 201)), abs=0.01)


def test_the_listing_shows_the_port_and_its_impedance():
    text = model_text(body(parameters={"cut.impedance": 400}).drivetrain)
    assert re.search(r"cut.incoming +cut.outgoing", text) and re.search(r"cut.impedance +400 +N.m.s/rad", text)


def test_the_step_must_not_change():
    run = Run(body(), start_time=1e6).step(1e-4).step(1e6 + 2e-4 - (1e6 + 1e-4))
    wave = run.step(1e-4, {"cut.incoming": 5})["cut.outgoing"]
    assert run.step(2e-14)["cut.outgoing"] == wave  # As OMSimulator ends a run
    with pytest.raises(Stopped, match=r"0.0002 s must stay at 0.0001 s"):
        run.step(2e-4)


@pytest.mark.parametrize(
    "parameters",
    [
        {"cut": {"impedance": "400 N.m.s/rad"}},
        {"cut.impedance": "lent / step", "lent": "0.4 kg.m2", "step": "1 ms"},
    ],
)
def test_a_file_gives_the_impedance(parameters):
    assert Run(body(parameters=parameters), {"body.initial_speed": 2})["cut.outgoing"] == pytest.approx(800)


@pytest.mark.parametrize(
    ("blocks", "tables", "message"),
    [
        ({"a": block("Inertia", shaft="cut")}, {"parameters": {"cut.impedance": 0}}, "cut.impedance = 0 must be above"),
        ({"a": block("ThermalMass", thermal="cut")}, {}, 'must be "heat_flow" or "temperature"'),
        ({"a": block("TorqueSource", shaft="cut", torque="cut.outgoing")}, {}, r"only \[outputs\] can follow cut.out"),
    ],
)
def test_what_a_wave_port_refuses(blocks, tables, message):
    with pytest.raises(InputError, match=message):
        system_with(blocks, inputs={"cut": "wave"}, **tables)
