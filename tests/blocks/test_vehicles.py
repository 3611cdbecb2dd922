"""The vehicle and the tyre, against closed forms."""

from math import atan, exp, log, sqrt

import pytest

from support.parts import inertia, own, refusal, train
from support.runs import Stopped, block

CAR = block("Vehicle", body="road", mass=1500, rolling_force=150, air_drag=0.4)


def tyre(wheel, **keys):
    return block("Tyre", wheel=wheel, body="road", radius=0.3, **keys)


def test_a_vehicle_coasts_to_rest_and_stays():
    duration = 1500 / sqrt(150 * 0.4) * atan(30 * sqrt(0.4 / 150))
    assert duration == pytest.approx(193.2, abs=0.05)
    run = own("Vehicle", {"initial_velocity": 30})
    assert run.step(duration - 0.1)["body.velocity"] == pytest.approx(0.01, rel=1e-2)
    assert (run.step(1000)["body.velocity"], run["stuck"]) == (0, 1)
    assert run["body.position"] == pytest.approx(1500 * log(1 + 0.4 * 900 / 150) / 0.8, rel=1e-6)


def test_downhill_in_a_tail_wind_it_reaches_its_terminal_speed():
    pull = (1500 * 9.80665 * 0.1 - 150) / sqrt(1.01)
    assert own("Vehicle", {"grade": -0.1, "wind": 7}).step(2000)["body.velocity"] == pytest.approx(7 + sqrt(pull / 0.4))


@pytest.mark.parametrize(
    ("speed", "wind", "grade", "rolling", "air"),
    [
        (5, 0, 0, 150 - 15 * 5, 0.4 * 25),
        (30, 0, 0, 0, 150 - 15 * 30 + 0.4 * 900),  # the whole road load, as fitted
        (30, 25, 0, 0, 0),
        (-30, -30, 0, 0, 0),
        (19, 0, 0.75, 0, 0),
    ],
)
def test_a_negative_linear_drag_takes_back_no_more_than_is_lost(speed, wind, grade, rolling, air):
    values = {"body.velocity": speed, "wind": wind, "grade": grade}
    run = own("Vehicle", {"linear_drag": -15}, {"body": "velocity"}, values=values).step(1)
    assert (run["rolling_loss"], run["air_loss"]) == pytest.approx((rolling * speed, air * speed))
    assert run["energy.supplied"] == pytest.approx(run["energy.lost"], abs=1e-6)
    assert run["energy.lost"] == pytest.approx((rolling + air) * speed)


@pytest.mark.parametrize(
    ("rim", "body", "force"), [(22, 20, 3823), (18, 20, -3823), (-22, -20, -3823), (0, 20, -3658), (5, 0, 3658)]
)
@pytest.mark.parametrize("damping", [500, 0])
def test_in_steady_slip_the_force_is_the_magic_formula(rim, body, force, damping):
    run = own("Tyre", {"damping": damping}).step(1, {"wheel.speed": rim / 0.3, "body.velocity": body})
    assert run["body.force"] == pytest.approx(force, abs=0.5)
    assert run["wheel.torque"] == pytest.approx(-0.3 * force, abs=0.5)


def test_rolling_it_lags_by_its_relaxation_length():
    run = own("Tyre", {"damping": 0}).step(
        10 * 1.9 * 4000 / 2e5 / 20, {"wheel.speed": 20.002 / 0.3, "body.velocity": 20}
    )
    assert run["body.force"] == pytest.approx(10 * 1.9 * 4000 * 1e-4 * (1 - exp(-1)), rel=1e-4)


def test_parked_it_deflects_like_a_spring_up_to_a_skid():
    run = train({"road": "force"}, car=block("Mass", slide="road", mass=1), tyre=tyre("ground", damping=20000))
    positions = [run.step(10, {"road.force": force})["road.position"] for force in (1000, 3600, 0)]
    assert positions == pytest.approx([1000 / 2e5, 3600 / 2e5, 0], abs=1e-9)
    assert run.step(1, {"road.force": 3700})["tyre.body.force"] == pytest.approx(-3658, abs=0.5)


def test_a_car_pulls_away_brakes_to_rest_and_stays_on_a_slope():
    run = train(
        {"axle": "torque"},
        car=CAR | {"grade": 0.05, "air_drag": 0},
        tyre=tyre("axle", normal_load=15000, stiffness=8e5, damping=2000),
        brake=block("Clutch", base="axle", follower="ground", max_torque=2000),
        wheels=inertia("axle", 1),
    )
    pull = 900 / 0.3 - (1500 * 9.80665 * 0.05 + 150) / sqrt(1.0025)
    speed = run.step(5, {"axle.torque": 900})["road.velocity"]
    assert speed == pytest.approx(5 * pull / (1500 + 1 / 0.09), rel=2e-3)
    stopped_at = run.step(20, {"axle.torque": 0, "brake.engagement": 1})["road.position"]
    assert run.step(3600)["road.position"] == pytest.approx(stopped_at, abs=1e-9)
    assert run["energy.supplied"] == pytest.approx(run["energy.stored"] + run["energy.lost"], rel=1e-5)


def test_a_balanced_start_rolls_the_wheel():
    run = train(
        {}, {"solver.start": 2}, car=CAR | {"initial_velocity": 30}, tyre=tyre("axle"), wheel=inertia("axle", 1)
    )
    assert run["axle.speed"] == pytest.approx(100)


def test_a_wired_load_keeps_the_rule_of_its_input():
    run = train({"axle": "speed", "road": "velocity"}, tyre=tyre("axle", normal_load="4000 - 1000 * time"))
    with pytest.raises(Stopped, match="tyre.normal_load = .* must be at least 1"):
        run.step(5)


@pytest.mark.parametrize(
    ("kind", "settings", "words"),
    [
        ("Vehicle", {"linear_drag": -15.5}, "or the road would drive the vehicle"),
        ("Tyre", {"grip": 0}, "grip = 0 must be above 0"),
        ("Tyre", {"shape_factor": 2}, "below 2"),
    ],
)
def test_what_would_make_power_is_refused(kind, settings, words):
    assert words in refusal(kind, settings)
