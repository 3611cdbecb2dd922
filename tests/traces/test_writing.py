import numpy as np
import pyarrow.parquet
import pytest
import scipy.io
from hypothesis import given, settings
from hypothesis import strategies as st

from gearfmu.errors import InputError
from gearfmu.traces.trace import Trace, read_trace
from gearfmu.traces.writing import write_table, write_trace

NAMES = ["=a, b", "gear.ring", "gear.ring.torque", "x[1]", "x_1", "der(x)", "time.left", "gearfmu_columns", "n" * 70]


@pytest.mark.parametrize("suffix", ["csv", "parquet", "mat"])
@settings(max_examples=30)
@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1, max_size=8))
def test_what_is_written_reads_back_exactly(tmp_path_factory, suffix, values):
    path = tmp_path_factory.getbasetemp() / f"written.{suffix}"
    signals = {name: np.roll(values, place) for place, name in enumerate(NAMES)}
    write_trace(path, Trace(np.arange(len(values)) * 0.1, signals))
    trace = read_trace(path)
    assert {name: trace[name].tolist() for name in trace.signals} == {n: v.tolist() for n, v in signals.items()}
    assert trace.time.tolist() == [row / 10 for row in range(len(values))]


def test_other_programs_find_the_names_and_units(tmp_path):
    trace = Trace(np.arange(2.0), {"motor.speed": np.array([3.0, 4.0])}, {"motor.speed": "rad/s"})
    write_trace(tmp_path / "run.mat", trace)
    variables = scipy.io.loadmat(tmp_path / "run.mat", simplify_cells=True)
    assert (variables["time"].tolist(), variables["motor"]["speed"].tolist()) == ([0, 1], [3, 4])
    write_trace(tmp_path / "run.parquet", trace)
    table = pyarrow.parquet.read_table(tmp_path / "run.parquet")
    assert table.to_pydict() == {"time": [0, 1], "motor.speed": [3, 4]}
    assert table.schema.field("motor.speed").metadata == {b"unit": b"rad/s"}


def test_a_sweep_s_table_keeps_its_text_and_its_missing_values(tmp_path):
    rows = [["g.ratio", "status", "w.final"], [2, "ok", 1.5], [3, "It jams.", ""]]
    write_table(tmp_path / "sweep.mat", rows)
    write_table(tmp_path / "sweep.parquet", rows)
    variables = scipy.io.loadmat(tmp_path / "sweep.mat", simplify_cells=True)
    table = pyarrow.parquet.read_table(tmp_path / "sweep.parquet").to_pydict()
    assert list(variables["status"]) == table["status"] == ["ok", "It jams."]
    np.testing.assert_equal([variables["w"]["final"], table["w.final"]], [[1.5, np.nan]] * 2)


@pytest.mark.parametrize("name", ["run.mf4", "run.TDMS", "run.xlsx"])
def test_no_csv_is_written_under_the_name_of_another_kind(tmp_path, name):
    with pytest.raises(InputError, match="not written"):
        write_trace(tmp_path / name, Trace(np.zeros(1), {}))
    assert not list(tmp_path.iterdir())


def test_written_text_is_never_a_formula(tmp_path):
    write_table(tmp_path / "table.csv", [["=1+1", "+a", "-b", "@c", "\t=d", "e;=f", "g\n=h", -1.5]])
    assert (tmp_path / "table.csv").read_text() == "'=1+1,'+a,'-b,'@c,'=d,\"e,=f\",g =h,-1.5\n"
