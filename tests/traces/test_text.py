import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gearfmu.errors import InputError
from gearfmu.traces import sheet
from gearfmu.traces.trace import Columns, Trace, read_trace
from gearfmu.traces.variables import Variable
from gearfmu.traces.writing import write_table, write_trace

VARIABLES = {
    variable.name: variable
    for variable in [
        Variable("motor.torque", 0, "Real", "input", "continuous", "N.m"),
        Variable("motor.speed", 1, "Real", "output", "continuous", "rad/s"),
        Variable("motor.angle", 2, "Real", "output", "continuous", "rad"),
        Variable("oil", 3, "Real", "output", "continuous", "K"),
        Variable("on", 4, "Boolean", "input", "discrete"),
        Variable("gear", 5, "Integer", "input", "discrete", choices={"low": 1, "high": 2}),
        Variable("ratio", 6, "Real", "parameter", "fixed", "1"),
        Variable("x[1]", 7, "Real", "output", "continuous"),
        Variable("count", 9, "Int8", "input", "discrete"),
        Variable("inertia", 8, "Real", "output", "continuous", "kg.m2"),
    ]
}
CLEAN = "time,motor.torque\n0,1.5\n0.25,-1234.5\n1,2.125\n"
FORMS = {
    "clean": CLEAN.encode(),
    "semicolons and decimal commas": b"time;motor.torque\n0;1,5\n0,25;-1234,5\n1;2,125\n",
    "semicolons and decimal points": CLEAN.replace(",", ";").encode(),
    "quoted decimal commas": b'time,motor.torque\n0,"1,5"\n"0,25","-1234,5"\n1,"2,125"\n',
    "grouped digits": b"time;motor.torque\n0;1,5\n0,25;-1.234,5\n1;2,125\n",
    "tabs": CLEAN.replace(",", "\t").encode(),
    "aligned by spaces": b"time   motor.torque\n0      1.5\n0.25  -1234.5\n1      2.125\n",
    "BOM and CRLF": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "Windows code page": f"Prüfstand für Getriebe, Öl bei 20 °C\n{CLEAN}".encode("cp1252"),
    "title": f"Rig 4\nTime,12:30\nRate,1000\n\n{CLEAN}".encode(),
    "empty rows and comments": b"time,motor.torque\n\n0,1.5\n,\n# pause\n0.25,-1234.5\n  \n1,2.125\n\n\n",
    "NumPy's header": f"# {CLEAN}".encode(),
    "letter case and spaces": CLEAN.replace("time,motor.torque", " TIME , Motor.Torque ").encode(),
    "trailing separators": CLEAN.replace("\n", ",\n").encode(),
    "time last": b"motor.torque,time\n1.5,0\n-1234.5,0.25\n2.125,1\n",
    "units": b"time [ms],motor.torque (Nm)\n0,1.5\n250,-1234.5\n1000,2.125\n",
    "row of units": b"time,motor.torque\n[ms],[Nm]\n0,1.5\n250,-1234.5\n1000,2.125\n",
    "typographic minus": CLEAN.replace("-", "\N{MINUS SIGN}").encode(),
}


@pytest.fixture
def read(tmp_path):
    def reading(content, columns=None, **options):
        (tmp_path / "trace.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_trace(tmp_path / "trace.csv", VARIABLES, columns or Columns(), **options)

    return reading


@pytest.mark.parametrize("form", FORMS)
def test_each_form_reads_as_the_clean_one(read, form):
    trace = read(FORMS[form])
    assert {name: values.tolist() for name, values in trace.items()} == {
        "time": [0, 0.25, 1],
        "motor.torque": [1.5, -1234.5, 2.125],
    }


@pytest.mark.parametrize(
    ("heading", "value", "expected"),
    [
        ("motor.speed [1/min]", 3000, 100 * math.pi),
        ("motor.angle [°]", 90, math.pi / 2),
        ("motor.torque [kNm]", 2, 2000),
        ("oil [degC]", 20, 293.15),
        ("oil (°C)", -273.15, 0),
        ("oil [degF]", 32, 273.15),
        ("ratio [%]", 50, 0.5),
        ("inertia [kg.cm2]", 1, 1e-4),
        ("x[1]", 3, 3),
    ],
)
def test_units_are_converted(read, heading, value, expected):
    (values,) = read(f"time,{heading}\n0,{value}\n").signals.values()
    assert values[0] == pytest.approx(expected, rel=1e-12, abs=1e-12)


def test_booleans_and_choices_by_name(read):
    trace = read("time,on,gear\n0,TRUE,low\n1,false,High\n2,1,1\n")
    assert (trace["on"].tolist(), trace["gear"].tolist()) == ([1, 0, 1], [1, 2, 1])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("time,motor.torqe\n0,1\n", r"line 1, column 2 .*Did you mean 'motor.torque'"),
        ("Title\n\ntime,oil\n0,1\n\n2,1\n1,1\n", r"line 7, column 1 .*runs backwards, from 2 s to 1 s"),
        ("time,motor.speed [Nm]\n0,1\n", r"line 1, column 2 .*wrong kind.*rad/s"),
        ("time,motor.speed [Hz]\n0,1\n", r"wrong kind.*rev/s"),
        ("time,motor.angle [%]\n0,1\n", r"wrong kind"),
        ("time [m],oil\n0,1\n", r"column 1 .*wrong kind"),
        ("time,oil [blips]\n0,1\n", r"not a known unit"),
        ("time,oil [9**9**9**9]\n0,1\n", r"not a known unit"),
        ("time,x[1] [rpm]\n0,1\n", r"gives this variable no unit"),
        ("time,oil\n0,1\n1,\n", r"line 3, column 2 .*empty"),
        ("time,oil\n0,1\n1\n", r"line 3, column 2 .*empty"),
        ("time,oil\n0,1\n#N/A,1\n", r"line 3, column 1 .*'#N/A' is not a number"),
        ("time,oil\n0,nan\n", r"line 2, column 2 .*must be a finite number"),
        ("time;oil\n0;1,234\n", r"line 2, column 2 .*ambiguous"),
        ("time\toil\n0\t750\n1\t1.500\n", r"line 3, column 2 .*ambiguous"),
        ("time;oil\n0,5;1.234\n", r"line 2, column 2 .*ambiguous"),
        ("time,oil\n0,5,1,5\n", r"line 2, column 3.*decimal commas"),
        ("time,oil,OIL\n0,1,2\n", r"column 3 .*earlier column"),
        ("time,,oil\n0,1,2\n", r"column 2: .*no name"),
        ("time,on\n0,0.5\n", r"line 2, column 2 .*true or false"),
        ("time,count\n0,128\n", r"whole number from -128 to 127"),
        ("time,count\n0,1.5\n", r"whole number"),
        ("time,gear\n0,3\n", r"one of low, high"),
        ("t,oil\n0,1\n", r"no header with a 'time' column.*--column"),
        ("time,oil\n", r"no rows"),
        ("", r"is empty"),
        (b"PK\x03\x04\x00\xff\xfe\x00" * 50, r"not a text file"),
    ],
)
def test_bad_traces_are_refused_with_their_place(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_a_trace_beyond_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(sheet, "MAX_BYTES", 10)
    with pytest.raises(InputError, match="larger than the limit"):
        read(CLEAN)


def test_a_logger_s_columns_are_mapped_and_the_rest_ignored_on_request(read):
    log = "Stamp [ms];n1;Remark\n0;60;cold\n500;120;\n"
    names = {"stamp": "time", "n1": "motor.speed [rpm]"}
    trace = read(log, Columns(names, ignore_others=True))
    assert trace.time.tolist() == [0, 0.5]
    assert trace["motor.speed"] == pytest.approx([2 * math.pi, 4 * math.pi])
    with pytest.raises(InputError, match="Remark.*--ignore-other-columns"):
        read(log, Columns(names))
    with pytest.raises(InputError, match="Did you mean 'motor.speed'"):
        read(log, Columns(names | {"n1": "motor.sped"}, ignore_others=True))


def test_only_inputs_can_drive(read):
    with pytest.raises(InputError, match="(?s)'ratio' is a parameter.*'oil' is not an input"):
        read("time,ratio,oil\n0,1,2\n", wanted=lambda variable: variable.is_drivable)


def test_arrays_obey_the_same_rules():
    structured = np.array([(0, 60.0), (1, 0.0)], dtype=[("time", float), ("motor.speed [rpm]", float)])
    assert read_trace(structured, VARIABLES)["motor.speed"] == pytest.approx([2 * math.pi, 0])
    with pytest.raises(InputError, match="index 1: time runs backwards"):
        read_trace({"time": [1, 0], "oil": [1, 2]}, VARIABLES)
    with pytest.raises(InputError, match="one value for each time"):
        read_trace({"time": [0, 1], "oil": [1]}, VARIABLES)


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1, max_size=8))
def test_what_is_written_reads_back_exactly(tmp_path_factory, values):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    write_trace(path, Trace(np.arange(len(values)) * 0.1, {"=a, b": np.array(values)}))
    trace = read_trace(path)
    assert trace["=a, b"].tolist() == values
    assert trace.time.tolist() == [row / 10 for row in range(len(values))]


def test_written_text_is_never_a_formula(tmp_path):
    write_table(tmp_path / "table.csv", [["=1+1", "+a", "-b", "@c", "\t=d", "e;=f", "g\n=h", -1.5]])
    assert (tmp_path / "table.csv").read_text() == "'=1+1,'+a,'-b,'@c,'=d,\"e,=f\",g =h,-1.5\n"
