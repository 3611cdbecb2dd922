"""Tables and maps with units, and from files."""

import numpy as np
import pytest

import gearfmu
from gearfmu.assembly.assemble import assemble
from gearfmu.drivetrain import load
from support.drivetrains import faults, written
from support.runs import Run, block, system_with

RPM = np.pi / 30
MAP = "speed,torque,efficiency\n0,0,0.1\n0,10,0.2\n0,40,0.3\n600,40,0.9\n600,0,0.5\n"
PROFILE = 'x = "time"\nx_table = { file = "t.csv", column = "time" }\nvalues = { file = "t.csv", column = "v" }'
FROM_MAP = 'values = { file = "t.csv", units = ["rpm", "N.m", "1"] }'


def lookup(folder, keys, table=""):
    (folder / "t.csv").write_text(table)
    return written(folder, f'[blocks.curve]\ntype = "Lookup"\n{keys}\n')


def test_a_table_with_a_unit_stays_settable(tmp_path):
    keys = 'x_table = { values = [0, 900], unit = "rpm" }\nvalues = { values = [1, "3 m"], unit = "km" }'
    run = Run(assemble(load(lookup(tmp_path, keys))), {"curve.x": 450 * RPM, "curve.values[2]": 2000})
    assert (run["curve.x_table[2]"], run["curve.output"]) == pytest.approx((900 * RPM, 1500))


def test_a_long_profile_from_a_logger_is_a_constant_of_the_native_fmu(tmp_path):
    rows = "".join(f"{ms};{ms % 7},5\n" for ms in range(3000))
    path = lookup(tmp_path, PROFILE, f"Drive cycle\n\ntime [ms];V [km/h]\n{rows}")
    assert not [variable for variable in assemble(load(path)).interface.variables if "values" in variable.name]
    result = gearfmu.simulate(path, stop_time=2.9995, step=2.9995)
    assert result["curve.output"][-1] == pytest.approx((2999 % 7 + 0.5) / 3.6)


def test_time_stamps_count_from_the_first(tmp_path):
    path = lookup(tmp_path, PROFILE, "time,v\n2024-03-01 08:00:00,1\n2024-03-01 08:01:30,2\n")
    assert load(path).parts[0].values["x_table"] == (0, 90)


@pytest.mark.parametrize(("speed", "torque", "value"), [(300, 40, 0.6), (0, 5, 0.15), (600, 10, 0.5), (600, 25, 0.7)])
def test_a_map_s_file_supplies_its_axes_and_a_missing_node_takes_the_nearest(tmp_path, speed, torque, value):
    run = Run(assemble(load(lookup(tmp_path, FROM_MAP, MAP))), {"curve.x": speed * RPM, "curve.y": torque})
    assert run["curve.output"] == pytest.approx(value)


@pytest.mark.parametrize(
    ("keys", "table", "words"),
    [
        (PROFILE, "time,speed\n0,1\n1,2\n", "has no column 'v'"),
        (PROFILE, "time,v\n0,1\n1,2\n1,3\n", "line 4, column 1 (time): it must be above the entry before it"),
        (PROFILE, "time,v\n0,1\n1,\n2,3\n", "line 3, column 2 (v): a table needs a finite number"),
        (PROFILE.replace('"v" }', '"v", unit = "parsnip" }'), "time,v\n0,1\n1,2\n", "not a known unit"),
        (FROM_MAP.replace("t.csv", "none.csv"), "", "Cannot read"),
        (FROM_MAP, MAP + "0,0,0.7\n", "a later row gives this node another value"),
        (FROM_MAP, "a,b\n0,1\n1,2\n", "a map's file has three"),
        (FROM_MAP, "speed,10,100\n500,0.8,0.9\n1500,0.85,0.93\n", "has an axis across its columns"),
        (FROM_MAP, "n/M,10 Nm,50 Nm,90 Nm\n500,1,2,3\n1500,4,5,6\n", "has an axis across its columns"),
        (FROM_MAP, "y,x,z\n0,0,1\n0,1,2\n1,0,3\n1,1,4\n", "column 1 (y) and column 2 are swapped"),
        (FROM_MAP, "a,b,c\n500.2,10.1,1\n499.7,99.8,2\n900.4,9.9,3\n899.1,100,4\n", "its points lie on no grid"),
        (FROM_MAP, "a,b,c\n" + "".join(f"{n},{n},1\n" for n in range(1001)), "limit is 1,000,000"),
        (FROM_MAP + "\nx_table = [0, 1]", MAP, "Leave it out"),
        ("x_table = [0, 1]\n" + FROM_MAP, MAP, "Leave x_table out"),
        ('x_table = [0, 1]\nvalues = { value = [0, 1], unit = "m" }', "", "Did you mean 'values'?"),
    ],
    ids=lambda text: text[-25:],
)
def test_a_bad_table_is_refused_once(tmp_path, keys, table, words):
    (fault,) = faults(lookup(tmp_path, keys, table))
    assert words in fault


def test_a_table_that_is_not_given_has_no_rule_on_its_length():
    keys = {"friction_model": "temperature", "temperature_table": [250, 280, 310, 340, 370, 400, 430]}
    gear = block("Planetary", sun="a", ring="ground", carrier="b", sun_efficiency_table=[0.9] * 7, **keys)
    run = Run(system_with({"gear": gear}, inputs={"a": "speed"}))
    assert 0 < run["gear.ring_efficiency_table[7]"] <= 1


def test_a_large_map_is_one_node_and_no_part_of_an_instance(tmp_path):
    """Bilinear interpolation is exact for x y."""
    rows = "".join(f"{x},{y},{x * y}\n" for x in range(150) for y in range(0, 200, 2))
    path = lookup(tmp_path, 'values = { file = "t.csv" }\nx = "10 * time"\ny = "7 * time"', f"x,y,z\n{rows}")
    assert len(assemble(load(path)).equations.graph.nodes) < 1000
    with gearfmu.Instance(path) as run:
        run.step(12.34)
        assert run["curve.output"] == pytest.approx(70 * 12.34**2)
        assert run.save_state().data.size < 8 * 150 * 100 / 4
