import math

import numpy as np
import pytest

from gearfmu.errors import InputError
from gearfmu.traces.formats import table
from gearfmu.traces.trace import read_trace
from support.logs import VARIABLES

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
    "units in a comment": b"# time  motor.torque\n# (ms)  (N m)\n0 1.5\n250 -1234.5\n1000 2.125\n",
    "labelled units": b"time,motor.torque\n# Units: ms, Nm\n0,1.5\n250,-1234.5\n1000,2.125\n",
    "units above the header": b"ms,Nm\ntime,motor.torque\n0,1.5\n250,-1234.5\n1000,2.125\n",
    "units below descriptions": b"time,motor.torque\nClock,At the motor\nms,Nm\n0,1.5\n250,-1234.5\n1000,2.125\n",
    "no unit for the time": b"time,motor.torque\n,Ncm\n0,150\n0.25,-123450\n1,212.5\n",
    "units in the cells": b"time,motor.torque\n0 sec,1.5 Nm\n250 ms,-1234.5 Nm\n1 sec,2.125Nm\n",
    "units on a heading's second line": b'"time\n[ms]","motor.torque\n[Nm]"\n0,1.5\n250,-1234.5\n1000,2.125\n',
    "spaces before units": b"time [ms] motor.torque (N m)\n0 1.5\n250 -1234.5\n1000 2.125\n",
    "tabs and spaces mixed": b"time motor.torque\n0\t1.5\n0.25 \t -1234.5\n1\t\t2.125\n",
    "a title that says time": b"Time series\ntime motor.torque\n0 1.5\n0.25 -1234.5\n1 2.125\n",
    "a comment that says time": CLEAN.replace("\n", "\n# time in seconds\n", 1).encode(),
    "a comment that begins like units": b"time motor.torque\n# s is seconds\n0 1.5\n0.25 -1234.5\n1 2.125\n",
    "a title with a unit's letter": b"Operator,A,\nmotor.torque,time,\n1.5,0,\n-1234.5,0.25,\n2.125,1,\n",
    "numbers in the title": f"Time,08:00:00\nSamples,3,3\n4,5\n{CLEAN}".encode(),
    "a quotation mark in the title": f'A 3" shaft\n{CLEAN}# a 4" one\n'.encode(),
    "MATLAB's comments": f"% Rig 4\n% {CLEAN}% end\n".encode(),
    "a rule under the header": CLEAN.replace("\n", "\n----,----\n", 1).encode(),
    "a footer that counts": f"{CLEAN.replace(',', ' ')}\n3 rows were written\n".encode(),
    "footer": f"{CLEAN}Stopped by the operator\nRows: 3\n".encode(),
    "totals": f"{CLEAN}Mean,-410.3\n\nPeak,1234.5\n".encode(),
    "the header again": CLEAN.replace("1,2", "time,motor.torque\n1,2").encode(),
    "typographic minus": CLEAN.replace("-", "\N{MINUS SIGN}").encode(),
}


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
        ("time,oil\n0,\n1,\n", r"line 1, column 2 .*empty"),
        ("time,oil\n0,1\n,2\n", r"line 3, column 1 .*time is empty"),
        ("time,oil\n0,1\n1\n", r"line 3, column 2 .*short"),
        ("time,oil\n0,1\nl,2\n", r"line 3, column 1 .*'l' is not a number"),
        ("time,oil\nO,1\n1,2\n", r"line 2, column 1 .*'O' is not a number"),
        ("time,oil\n0,1\nRun 2\n1,2\n", r"line 3, column 1 .*'Run 2' is no row.*line 4"),
        ("time,oil [degF]\ns,degC\n0,1\n", r"column 2 .*two units, 'degF' and 'degC'"),
        ("time oil motor.torque\n(s) (kNm)\n0 1 2\n", r"line 2, column 3 .*row of units has 2 cells"),
        ("time,oil\n0 ms,1\n1,1\n", r"line 3, column 1 .*with a unit"),
        ("time,oil\nNaT,NaN\n08:00:00,1\n", r"line 2, column 1 "),
        ("time\toil\tmotor.torque\tComment\n\t1\t2\n", r"line 2, column 1 .*time is empty"),
        ("time,oil\n45352.33333,1\n45352.33335,2\n", r"looks like a date.*--column 'time=time \[s\]'"),
        ("time,Time,oil\n0,5,1\n", r"several columns may be its time.*--column 'time=time'"),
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
        ("Time,0.5\nt,oil\n0,1\n", r"line 2.*no header with a 'time' column.*--column 't=time'"),
        ("time,oil\n", r"no rows"),
        ("", r"is empty"),
        (b"\x01\x81\x00\xff\xfe\x00\x8d" * 50, r"not a text file"),
    ],
)
def test_bad_traces_are_refused_with_their_place(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_a_trace_beyond_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(table, "MAX_BYTES", 10)
    with pytest.raises(InputError, match="larger than the limit"):
        read(CLEAN)


def test_a_logger_s_columns_are_mapped_and_the_rest_ignored_on_request(read):
    log = "Stamp [ms];n1;Remark\n0;60;cold\n500;120;\n"
    trace = read(log, "stamp=time", "n1=motor.speed [rpm]", ignore=True)
    assert trace.time.tolist() == [0, 0.5]
    assert trace["motor.speed"] == pytest.approx([2 * math.pi, 4 * math.pi])
    with pytest.raises(InputError, match="Remark.*--ignore-other-columns"):
        read(log, "stamp=time", "n1=motor.speed [rpm]")
    with pytest.raises(InputError, match="Did you mean 'motor.speed'"):
        read(log, "stamp=time", "n1=motor.sped", ignore=True)


def test_a_mapping_from_a_heading_that_is_not_there_is_never_ignored(read):
    with pytest.raises(InputError, match="'Torqe' is mapped to 'motor.torque'.*Did you mean 'Torque'"):
        read("time,oil,Torque\n0,1,2\n", "Torqe=motor.torque", ignore=True)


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


@pytest.mark.parametrize(
    "log",
    [
        "time,Torque, motor,tau,phi\n0,7,1.5,100\n",
        "time Motor current tau phi\n0 7 1.5 100\n",
        "time,i,tau,phi\n0,7,1.5,100\n1,1.5,100\n",
        "time i tau phi state\n0 7 1.5 100 ok\n1 1.5 100 ok\n",
        "time,Torque, motor,tau,phi,Comment\n0,7,1.5,100,ok\n",
        "time,i,tau,phi,\n0,7,1.5,100,\n1,1.5,100,\n",
        "time,i,tau,phi\n0,7,1.5,100,\n1,1.5,100,\n",
        "time,Torque, motor,tau,phi\n0,7,1.5,100,\n",
        "time i time tau\n0 7 0 1.5\n1 1.5\n",
    ],
)
def test_a_short_row_is_never_shifted(read, log):
    with pytest.raises(InputError, match=r"line \d, column \d .* row is short"):
        read(log, "tau=motor.torque", ignore=True)


@pytest.mark.parametrize(
    ("log", "mapped"),
    [
        ("time,a[1,2],tau,phi\n0,7,1.5,100\n", ["tau=motor.torque"]),
        ('time,"Torque, motor",tau\n0,7,1.5\n', ["tau=motor.torque"]),
        ("time  Motor current  Motor torque\n0 7 1.5\n", ["Motor torque=motor.torque"]),
        ("time (s) Motor current (A) Motor torque (Ncm)\n0 7 150\n", ["Motor torque=motor.torque"]),
        ("time,tau,who\n0,1.5\n0,1.5,Rig 4\n", ["tau=motor.torque"]),
        ("time,motor.torque,tau\n0,7,1.5\n", ["tau=motor.torque"]),
        ("time,tau,tau\n0,7,1.5\n", ["tau=motor.torque", "3=motor.torque"]),
        ("Time,tau,elapsed\n7,1.5,0\n", ["tau=motor.torque", "3=time"]),
        ("t,n,t,tau\n-1,7,0,1.5\n", ["1=time", "4=motor.torque"]),
        ("time,der(x) (Ncm)\n0,150\n", ["der(x)=motor.torque"]),
        ("t,T,tau\n0,7,1.5\n", ["t=time", "tau=motor.torque"]),
        ("time,tau [rpm]\n0,1500\n", ["tau=motor.torque [mNm]"]),
        ("time,tau (front)\ns,Ncm\n0,150\n", ["tau (front)=motor.torque"]),
        *(
            (f"time;{name}\n0;150\n", [f"{name}=motor.torque"])
            for name in ["M_Ncm", "M/Ncm", "M in Ncm", "M {Ncm}", "M [Ncm] filtered"]
        ),
        *((f"0{mark}7{mark}1.5\n", ["1=time", "3=motor.torque"]) for mark in [",", ", ", ";", "\t", "  "]),
        ("Rig 4\n\n0,0;1,5\n", ["1=time", "2=motor.torque"]),
        ("Zeit;Moment\nms;Ncm\n0;150\n", ["1=time", "2=motor.torque"]),
        ("Zeit;Moment\nTakt;Ncm\n0;150\n", ["1=time [s]", "2=motor.torque"]),
        ("time,tau\n# hh:mm:ss, Ncm\n08:00:00,150\n", ["tau=motor.torque"]),
        ("rig,time,tau\nUnit 1,0,1.5\n", ["tau=motor.torque"]),
        ("PAR1,time,tau\n!,0,1.5\n", ["tau=motor.torque"]),
        ("# t  M [Ncm]\n0 150\n", ["1=time", "2=motor.torque"]),
        ("x-axis,1,2\nsecond,Volt,Volt\n0,1.5,7\n", ["x-axis=time", "1=motor.torque [Nm]"]),
        (
            "Time\t09:47:02\nY_Unit_Label\tNcm\t\nX_Dimension\tTime\t\nX0\t0\t\nX_Value\ttau\tComment\n0\t150\n",
            ["1=time", "tau=motor.torque"],
        ),
    ],
)
def test_the_column_that_is_meant_is_the_one_that_is_read(read, log, mapped):
    trace = read(log, *mapped, ignore=True)
    assert (trace.time[0], trace["motor.torque"][0]) == (0, pytest.approx(1.5))


def test_numbers_that_count_no_column(read):
    with pytest.raises(InputError, match="counted from 1"):
        read("0 7 1.5\n1 7 1.5\n", "0=time", "2=motor.torque", ignore=True)
    with pytest.raises(InputError, match="no such column. It has 3"):
        read("0 7 1.5\n1 7 1.5\n", "1=time", "4=motor.torque", ignore=True)


def test_a_number_that_is_also_a_heading_is_not_guessed_at(read):
    with pytest.raises(InputError, match="--column 'x-axis=time'"):
        read("x-axis,1,2\nsecond,Volt,Volt\n0,1.5,7\n", "1=time", "2=motor.torque [Nm]", ignore=True)


@pytest.mark.parametrize("rows", [1, 20, 3000, 40_000])
@pytest.mark.parametrize("encoding", ["cp1252", "utf-8"])
def test_likely_encodings_are_read_at_any_length(read, rows, encoding):
    numbers = "".join(f"{row},20.5\r\n" for row in range(1, rows + 1))
    trace = read(f"time [µs],oil [°C]\r\n{numbers}".encode(encoding))
    assert (trace.time[0], trace["oil"][-1]) == pytest.approx((1e-6, 293.65))
    assert len(read(f"time,oil\r\n{numbers}# at 20 °C\r\n".encode(encoding)).time) == rows


def test_any_other_encoding_can_be_named(read):
    log = "時間,油温 [℃]\n0,20\n".encode("shift_jis")
    assert read(log, "時間=time", "油温=oil", encoding="shift_jis")["oil"] == pytest.approx([293.15])
    with pytest.raises(InputError, match="--encoding"):
        read(log, "時間=time", "油温=oil")
    with pytest.raises(InputError, match="'klingon' is not a known encoding"):
        read(log, encoding="klingon")


@pytest.mark.parametrize("mark", ["\t", ", ", "; "])
@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Time ms|tau|n|note", "0|1.5|900|all well"),
        ("Time ms|tau|n|Comment", "0|1.5|900"),
        ("Date Time|tau|n", "2024-01-01 08:00:00|1.5|900"),
        ("Elapsed time|tau|n", "0|1.5|900"),
        ("Time 1 - default rate|tau|Speed CH 2", "0|1.5|900"),
    ],
)
def test_spaces_part_no_cells_where_another_delimiter_does(read, mark, header, row):
    log = f"{header}\n{row}\n".replace("|", mark)
    for torque in ("2", "tau"):
        assert read(log, "1=time", f"{torque}=motor.torque", ignore=True)["motor.torque"].tolist() == [1.5]
    with pytest.raises(InputError, match=f"--column '{header.partition('|')[0]}=time'"):
        read(log, "tau=motor.torque", ignore=True)


def test_a_space_in_a_text_does_not_make_up_for_one_in_a_name(read):
    log = "time  State  No  tau  {0}Motor speed{0}\n0  {0}run 2{0}  70  1.5  900\n"
    with pytest.raises(InputError, match="line 2, column 2 .*double quotes"):
        read(log.format(""), "tau=motor.torque", ignore=True)
    assert read(log.format('"'), "tau=motor.torque", ignore=True)["motor.torque"].tolist() == [1.5]


def test_a_titles_value_is_no_first_row_of_a_numbered_time(read):
    trace = read("Start time,08:00:00\nRate,100\ntau,elapsed\nNcm,ms\n150,500\n", "2=time", "tau=motor.torque")
    assert [*trace.time, *trace["motor.torque"]] == pytest.approx([0.5, 1.5])
