"""A drivetrain file as a block of another."""

import pytest

from gearfmu.assembly.assemble import assemble
from gearfmu.drivetrain import load
from support.drivetrains import faults, written
from support.runs import Run, Stopped

REDUCER = """
expose = "declared"
solver = { tolerance = 1e-2 }
parameters = { ratio = 2, drag = "0 N.m" }
inputs = { fast = "torque", slow = "speed", pedal = { start = 0, at_most = 1 } }
outputs = { power = "fast.torque * fast.speed", turns = "slow.angle / (2 * pi)" }

[blocks]
gear = { type = "SimpleGear", base = "fast", follower = "middle", ratio = "ratio" }
idler = { type = "SimpleGear", base = "middle", follower = "slow", ratio = 1 }
brake = { type = "Clutch", base = "slow", follower = "ground", max_torque = "drag", engagement = "pedal" }
"""
CART = """
parameters = { ratio = 3 }
inputs = { motor = "torque" }
outputs = { inside = "box.fast.speed" }

[blocks]
box = { type = "parts/reducer.toml", fast = "motor", slow = "wheel", ratio = "ratio + 1", KEYS }
body = { type = "Inertia", shaft = "wheel", inertia = 2 }
"""


@pytest.fixture
def cart(tmp_path):
    (tmp_path / "parts").mkdir()
    written(tmp_path / "parts", REDUCER, "reducer.toml")
    return lambda keys="drag = 0": written(tmp_path, CART.replace("KEYS", keys))


def test_its_nodes_are_joined_and_its_parameters_follow_the_outer_names(cart):
    run = Run(assemble(load(cart())), {"ratio": 4, "motor.torque": 2}).step(1)
    assert (run["box.ratio"], run["box.gear.ratio"], run["solver.tolerance"]) == (5, 5, 1e-7)
    assert (run["wheel.speed"], run["inside"], run["box.power"]) == pytest.approx((5, 25, 50))
    assert abs(run["box.middle.speed"]) == pytest.approx(5)


@pytest.mark.parametrize(
    "keys",
    [
        'drag = "400 N.cm", pedal = "time > 0.5"',
        '"brake.max_torque" = 4, "brake.engagement" = "time > 0.5"',
        'brake.max_torque = "ratio + 1", pedal = "wheel.speed > 0 and time > 0.5"',
        "drag = 2, pedal = 1",
    ],
)
def test_a_key_gives_a_parameter_or_a_signal_at_any_depth(cart, keys):
    assert Run(assemble(load(cart(keys))), {"motor.torque": 2}).step(1)["wheel.speed"] == pytest.approx((8 - 2) / 2)


def test_a_signal_that_is_given_keeps_its_bounds(cart):
    with pytest.raises(Stopped, match="box.pedal = 2 . time = .* must be at most 1"):
        Run(assemble(load(cart('pedal = "2 * time"')))).step(1).step(1)


def test_files_nest_and_a_port_may_be_held(cart, tmp_path):
    cart()
    text = """inputs = { engine = "torque" }
    [blocks]
    left = { type = "train.toml", motor = "engine", box.ratio = 1 }
    right = { type = "train.toml", motor = "ground" }
    """
    run = Run(assemble(load(written(tmp_path, text, "car.toml"), {"left.body.inertia": 4})), {"engine.torque": 2})
    assert (run.step(1)["left.wheel.speed"], run["left.inside"], run["right.inside"]) == pytest.approx((0.5, 0.5, 0))


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ("drga = 1", "block 'box': unknown key 'drga'. Did you mean 'drag'?"),
        ("power = 1", "power is an output"),
        ('drag = "1 kW"', "wrong kind of unit"),
        ('pedal = "slow.speed"', "train.toml: block 'box': pedal = \"slow.speed\": at character 1"),
        ('middle = "body"', "a block has that name too"),
        ('middle = "time"', "is taken"),
        ("drag = -1", "reducer.toml: block 'brake': max_torque = \"drag\" is -1, but must be at least 0"),
    ],
)
def test_a_fault_names_the_file_that_it_is_in(cart, keys, words):
    assert words in "\n".join(faults(cart(keys)))


def test_a_port_must_be_joined(cart, tmp_path):
    cart()
    (fault,) = faults(written(tmp_path, 'blocks.car = { type = "train.toml" }', "car.toml"))
    assert "the port 'motor' is missing" in fault


def test_a_file_may_not_include_itself_nor_nest_or_grow_without_end(tmp_path):
    written(tmp_path, 'blocks.a = { type = "a.toml" }', "b.toml")
    (fault,) = faults(written(tmp_path, 'blocks.b = { type = "b.toml" }', "a.toml"))
    assert "includes itself: a.toml -> b.toml -> a.toml" in fault
    for name in ("deep0", "wide0"):
        written(tmp_path, 'blocks.wheel = { type = "Inertia", shaft = "axle" }', f"{name}.toml")
    for level in range(1, 18):
        written(tmp_path, f'blocks.a.type = "deep{level - 1}.toml"', f"deep{level}.toml")
        written(tmp_path, "".join(f'blocks.{n}.type = "wide{level - 1}.toml"\n' for n in "abc"), f"wide{level}.toml")
    assert load(tmp_path / "deep16.toml").parts[0].name == "a." * 16 + "wheel"
    assert "limit of 16 files" in faults(tmp_path / "deep17.toml")[0]
    assert "the limit is 2,000" in faults(tmp_path / "wide16.toml")[0]
