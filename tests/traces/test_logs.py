"""Binary logs and workbooks."""

import datetime
import gzip
import io
import math
import sys
import zipfile
from pathlib import Path

import asammdf
import nptdms
import numpy as np
import pyarrow
import pyarrow.parquet
import pytest
import scipy.io

import gearfmu
from gearfmu.errors import InputError
from gearfmu.traces.formats import table
from support.logs import WRITERS, write_mdf, write_modelica, write_workbook

SHAFT = Path(__file__).with_name("files") / "shaft.toml"
BINARY = [suffix for suffix in WRITERS if suffix != "csv"]
TIME = np.array([0, 0.5, 1])
TORQUE = [(TIME, {"M": (np.array([1.234, 2, 3]), "kNm")})]


def written(folder, suffix, groups=TORQUE):
    WRITERS[suffix](folder / f"log.{suffix}", groups)
    return folder / f"log.{suffix}"


def as_lists(trace):
    return {name: pytest.approx(values.tolist()) for name, values in trace.items()}


def test_the_same_log_gives_the_same_fit_in_every_format(tmp_path):
    """1.5 N.m on a flywheel gives speed = 1.5 t / J and angle = 0.75 t^2 / J. The two have their own times."""
    fast, slow = np.arange(129) / 64, 0.125 + np.arange(4) / 2
    noise = np.random.default_rng(1).normal(0, 0.01, 133)
    speed, angle = 1.5 * fast / 0.25 + noise[:129], 0.75 * slow**2 / 0.25 + noise[129:]
    groups = [
        (fast, {"M": (np.full(129, 150.0), "Ncm"), "n": (speed * 30 / math.pi, "1/min")}),
        (slow, {"phi": (np.degrees(angle), "°"), "oil": (np.full(4, 20.0), "°C")}),
    ]
    fits = {}
    for suffix in WRITERS:
        log = written(tmp_path, suffix, groups).name
        (tmp_path / "case.toml").write_text(
            f"model = '{SHAFT}'\ninput = '{log}'\nreference = '{log}'\nstep = 0.015625\nignore_other_columns = true\n"
            "columns = { M = 'motor.torque', n = 'motor.speed', phi = 'motor.angle' }\n"
        )
        fits[suffix] = gearfmu.fit(tmp_path, {"rotor.inertia": (0.1, 2)})
    first = fits["csv"]
    assert first.values["rotor.inertia"] == pytest.approx(0.25, rel=1e-3)
    left = 0.75 * slow**2 / first.values["rotor.inertia"] - angle
    assert first.misfit(first.after)["motor.angle"] == pytest.approx(np.sqrt(np.mean(left**2)), rel=1e-3)
    for suffix, fit in fits.items():
        assert fit.values == pytest.approx(first.values, rel=1e-9), suffix
        assert fit.uncertainties == pytest.approx(first.uncertainties, rel=1e-5), suffix


@pytest.mark.parametrize("suffix", BINARY)
def test_a_log_is_known_by_its_content(read, tmp_path, suffix):
    path = written(tmp_path, suffix).rename(tmp_path / "log.dat")
    assert as_lists(read(path, "M=motor.torque")) == {"time": [0, 0.5, 1], "motor.torque": [1234, 2000, 3000]}


def test_mdf_3(read, tmp_path):
    write_mdf(tmp_path / "log.dat", TORQUE, version="3.30")
    assert as_lists(read(tmp_path / "log.dat", "M=motor.torque"))["motor.torque"] == [1234, 2000, 3000]


def test_an_mdf_that_its_logger_did_not_finalise_is_read_and_left_as_it_is(read, tmp_path):
    write_mdf(tmp_path / "log.mf4", TORQUE, compression=0)
    content = bytearray((tmp_path / "log.mf4").read_bytes())
    cycles = content.index(b"##CG") + 80
    content[:8], content[60], content[cycles : cycles + 8] = b"UnFinMF ", 1, bytes(8)  # 1: the rows are not counted
    (tmp_path / "log.mf4").write_bytes(content)
    assert as_lists(read(tmp_path / "log.mf4", "M=motor.torque"))["motor.torque"] == [1234, 2000, 3000]
    assert (tmp_path / "log.mf4").read_bytes() == content


def test_mdf_conversions_and_invalid_samples(read, tmp_path):
    gears = {"val_0": 1, "text_0": "First", "val_1": 2, "text_1": "Second"}
    signals = [
        asammdf.Signal(
            np.array([10, 99, 30], "u2"), TIME, "Nm", "M", {"a": 0.5, "b": -1}, invalidation_bits=TIME == 0.5
        ),
        asammdf.Signal(np.array([1, 2, 2], "u1"), TIME, "-", "gear", gears),
        asammdf.Signal(np.array([7.0, 8, 9]), TIME, "s", "Time"),
    ]
    with asammdf.MDF() as log:
        log.append(signals)
        log.save(tmp_path / "log.mf4")
    trace = read(tmp_path / "log.mf4", "M=motor.torque")
    assert as_lists(trace) == {"time": [0, 0.5, 1], "motor.torque": [4, 9, 14], "gear": [1, 2, 2]}


@pytest.mark.parametrize(
    ("scale", "expected"), [({}, [10, 20, 30]), ({"default_addr": {"a": 0.5, "b": 0}}, [5, 10, 15])]
)
def test_a_bus_s_code_for_not_available_is_no_sample(read, tmp_path, scale, expected):
    conversion = {"val_0": 255, "text_0": "Not available", **scale}
    with asammdf.MDF() as log:
        log.append([asammdf.Signal(np.array([10, 255, 30], "u1"), TIME, "Nm", "motor.torque", conversion)])
        log.save(tmp_path / "log.mf4")
    assert np.interp(TIME, *read(tmp_path / "log.mf4").samples("motor.torque")).tolist() == expected


def test_a_name_in_two_groups_is_refused_with_advice_that_works(read, tmp_path):
    path = written(tmp_path, "mf4", [*TORQUE, (TIME, {"M": (np.ones(3), "Nm")})])
    with pytest.raises(InputError, match="--column '2/M=motor.torque'"):
        read(path, "M=motor.torque")
    assert read(path, "M=motor.torque", "2/M=motor.torque")["motor.torque"].tolist() == [1, 1, 1]


def test_tdms_waveforms_that_start_apart_and_a_channel_of_stamps(read, tmp_path):
    start = np.datetime64("2024-01-01T08:00:00", "us")
    late = {"wf_increment": 1.0, "wf_start_time": start + 500_000}
    with nptdms.TdmsWriter(tmp_path / "log.tdms") as writer:
        writer.write_segment(
            [
                nptdms.ChannelObject("Fast", "motor.torque", np.array([1.0, math.nan, 3]), late),
                nptdms.ChannelObject("Slow", "oil", np.array([300.0, 310]), {"wf_increment": 1.0}),
                nptdms.ChannelObject("Slow", "Time", start + np.array([0, 4_000_000])),
            ]
        )
    trace = read(tmp_path / "log.tdms")
    assert (trace.samples("motor.torque")[0].tolist(), trace.samples("oil")[0].tolist()) == ([0.5, 2.5], [0, 4])


@pytest.mark.parametrize(
    ("variables", "mapped"),
    [
        ({"rate": 2, "who": "Rig 4", "t": TIME, "M": [1, 2, 3]}, ["t=time", "M=motor.torque"]),
        ({"time": TIME, "motor": {"torque": [1, 2, 3]}}, []),
        ({"motor": {"time": TIME, "torque": [1, 2, 3]}}, []),
        ({"a": {"time": TIME + 7, "M": [0, 0, 0]}, "b": {"time": TIME, "M": [1, 2, 3]}}, ["b.M=motor.torque"]),
        ({"out": {"time": TIME, "signals": {"values": [1, 2, 3], "label": "M", "dimensions": 1}}}, ["M=motor.torque"]),
        ({"data": np.array([TIME, [1, 2, 3]])}, ["1=time", "2=motor.torque"]),
        ({"tout": TIME, "yout": np.outer([1, 2, 3], [7, 1, 7, 7])}, ["tout=time", "yout[2]=motor.torque"]),
        ({"M": [1, 2, 3], "n": [5, 6], "t1": TIME, "t2": [0, 1]}, ["t1=time", "t2=time", "M=motor.torque"]),
    ],
)
def test_matlab_s_ways_to_hold_a_log(read, tmp_path, variables, mapped):
    scipy.io.savemat(tmp_path / "log.mat", variables)
    assert as_lists(read(tmp_path / "log.mat", *mapped, ignore=True)) == {
        "time": [0, 0.5, 1],
        "motor.torque": [1, 2, 3],
    }


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"time": TIME, "oil": [1, 2]}, "oil.*no time"),
        ({"time": TIME, "oil": TIME * 1j}, "real numbers"),
        ({"Time": TIME + 1, "time": TIME, "oil": TIME}, "several columns may be its time"),
    ],
)
def test_vectors_in_doubt_are_refused(read, tmp_path, variables, message):
    scipy.io.savemat(tmp_path / "log.mat", variables)
    with pytest.raises(InputError, match=message):
        read(tmp_path / "log.mat")


@pytest.mark.parametrize("transposed", [True, False])
def test_a_modelica_result_with_an_alias_a_constant_and_an_event(read, tmp_path, transposed):
    names = {"Time": "Time in [s]", "load.tau": "Torque [kN.m]", "motor.torque": "Its [kN.m|N.m]", "oil": "See [Smith]"}
    info = [[0, 1, 0, -1], [2, 2, 0, -1], [2, -2, 0, -1], [1, 2, 0, 0]]
    signals = [[0, 1], [0.1, 1], [0.1, 2], [0.7, 2]]
    write_modelica(tmp_path / "dsres.mat", names, info, [[0, 300], [0.7, 300]], signals, transposed)
    trace = read(tmp_path / "dsres.mat", ignore=True)
    assert trace.time.tolist() == [0, 0.1, 0.1, 0.7]
    assert (trace["motor.torque"].tolist(), set(trace["oil"])) == ([-1000, -1000, -2000, -2000], {300})


def test_dymola_s_names_are_those_of_an_fmu(tmp_path):
    names = {"Time": "", "J1.der(w)": "[rad/s2]", "R[1, 2]": "A matrix"}
    write_modelica(tmp_path / "dsres.mat", names, [[0, 1], [2, 2], [2, 3]], [[0], [1]], [[0, 5, 6], [1, 5, 6]])
    assert gearfmu.compare(tmp_path / "dsres.mat", {"time": [1], "der(J1.w)": [5], "R[1,2]": [6]}, abs=0)


def test_parquet_stamps_words_and_nulls(read, tmp_path):
    stamps = pyarrow.array([10_000, 10_500, 11_000], pyarrow.timestamp("ms", "Europe/Berlin"))
    columns = {"time": stamps, "gear": ["low", None, "High"], "on": [True, None, False], "count": [1, None, 3]}
    pyarrow.parquet.write_table(pyarrow.table(columns | {"frames": [[1], [], [2]]}), tmp_path / "log.parquet")
    expected = {"time": [0, 1], "gear": [1, 2], "on": [1, 0], "count": [1, 3]}
    assert as_lists(read(tmp_path / "log.parquet", ignore=True)) == expected


def test_a_workbook_with_notes_a_title_stamps_and_numbers_as_text(read, tmp_path):
    noon = datetime.datetime(2024, 1, 1, 23, 59, 59, 500_000)
    log = [
        ["Rig 4"],
        [],
        ["Time", "oil\n[°C]", "on"],
        [noon, 1.234, True],
        [datetime.datetime(2024, 1, 2), "2.5", False],
    ]
    path = write_workbook(tmp_path / "log.xlsx", {"Notes": [["Ratio", 40]], "Empty": [], "Log": log}, corner=(2, 1))
    assert as_lists(read(path)) == {"time": [0, 0.5], "oil": [274.384, 275.65], "on": [1, 0]}


def test_a_workbook_s_faults_have_their_place(read, tmp_path):
    sheets = {"A": [["time", "oil"], [0, 300]], "B": [["time", "oil"], [0, 310], [1, "hot"]]}
    path = write_workbook(tmp_path / "log.xlsx", sheets, corner=(2, 1))
    with pytest.raises(InputError, match="--column 'A/oil=oil'"):
        read(path)
    assert read(path, "A/oil=oil")["oil"].tolist() == [300]
    with pytest.raises(InputError, match=r"sheet 'B', row 5, column 3 \(oil\): 'hot' is not a number"):
        read(path, "B/oil=oil")


@pytest.mark.parametrize("suffix", ["mf4", "mat", "parquet", "xlsx"])
def test_the_limit_holds_for_what_a_compressed_log_unpacks_to(read, tmp_path, monkeypatch, suffix):
    flat = {f"n{count}": (np.zeros(500), "rpm") for count in range(40)}
    path = written(tmp_path, suffix, [(np.arange(500.0), flat)])
    monkeypatch.setattr(table, "MAX_BYTES", 100_000)
    assert path.stat().st_size < table.MAX_BYTES
    with pytest.raises(InputError, match="larger than the limit.*unpacked"):
        read(path, "n1=motor.speed", ignore=True)


@pytest.mark.parametrize("suffix", WRITERS)
def test_the_limit_on_columns(read, tmp_path, monkeypatch, suffix):
    monkeypatch.setattr(table, "MAX_COLUMNS", 1)
    with pytest.raises(InputError, match="has 2 columns; the limit is 1"):
        read(written(tmp_path, suffix))


@pytest.mark.parametrize("share", [0.3, 0.9])
@pytest.mark.parametrize("suffix", BINARY)
def test_a_log_that_is_cut_short_is_refused(read, tmp_path, suffix, share, capfd):
    path = written(tmp_path, suffix, [(np.arange(500.0), {"M": (np.sin(np.arange(500)), "Nm")})])
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    with pytest.raises(InputError, match="cut short"):
        read(path, "M=motor.torque")
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(("suffix", "module"), [("mf4", "asammdf"), ("parquet", "pyarrow.parquet")])
def test_a_missing_library_is_named_with_its_extra(read, tmp_path, monkeypatch, suffix, module):
    path = written(tmp_path, suffix)
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(InputError, match=r'pip install "gearfmu\[logs\]"'):
        read(path)


def zipped(name):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr(name, "time,oil\n0,1\n")
    return content.getvalue()


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (gzip.compress(b"time,oil\n0,1\n", mtime=0), "a gzip archive"),
        (zipped("log.csv"), "a zip archive"),
        (zipped("modelDescription.xml"), "an FMU"),
        (b"\x89HDF\r\n\x1a\n", "an HDF5 file"),
        (b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM", "a MAT file of version 7.3"),
        (b"%PDF-1.7\n", "a PDF file"),
        (b'[{"time": 0, "oil": 1}]', "a JSON file"),
        (b'<?xml version="1.0"?>', "an XML"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_kind_that_is_not_read_is_named(read, content, kind):
    with pytest.raises(InputError, match=f"is {kind}"):
        read(content)


@pytest.mark.parametrize(
    "units",
    [{"t_Data_unit": "ms", "M_Data_unit": "kNm"}, {"t_Header": {"Unit": "ms"}, "M_Header": {"Unit": "kNm"}}],
)
def test_a_mat_files_unit_may_stand_beside_its_vector(read, tmp_path, units):
    scipy.io.savemat(tmp_path / "log.mat", {"t_Data": [0.0, 500.0], "M_Data": [1.0, 2.0]} | units)
    trace = read(tmp_path / "log.mat", "t_Data=time", "M_Data=motor.torque")
    assert [*trace.time, *trace["motor.torque"]] == pytest.approx([0, 0.5, 1000, 2000])


START = np.datetime64("2024-01-01T08:00:00", "us")


def in_bursts(folder, *bursts):
    with nptdms.TdmsWriter(folder / "log.tdms") as writer:
        for properties in bursts:
            writer.write_segment([nptdms.ChannelObject("Rig", "motor.torque", np.array([1.0, 2]), properties)])
    return folder / "log.tdms"


@pytest.mark.parametrize(
    ("later", "times"),
    [
        ([{"wf_start_time": START + 10_000_000}, {}], [10, 10.5, 11, 11.5]),
        ([{"wf_start_time": START + 10_000_000, "wf_increment": 2.0}, {"wf_start_offset": 5.0}], [10, 12, 15, 17]),
        ([{"wf_start_time": START, "wf_increment": 0.5}, {}], [1, 1.5, 2, 2.5]),
    ],
)
def test_each_burst_of_a_tdms_waveform_has_its_own_times(read, tmp_path, later, times):
    first = {"wf_start_time": START, "wf_increment": 0.5}
    assert read(in_bursts(tmp_path, first, *later)).time.tolist() == [0, 0.5, *times]


@pytest.mark.parametrize("later", [{"wf_increment": 2.0}, {"wf_start_time": START + 1000}])
def test_a_burst_that_does_not_say_when_it_follows_is_refused(read, tmp_path, later):
    with pytest.raises(InputError, match="channel 'motor.torque', sample 3: .* time is unknown"):
        read(in_bursts(tmp_path, {"wf_start_time": START, "wf_increment": 0.5}, later))
