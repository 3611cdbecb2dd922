import re

import junitparser
import numpy as np
import pytest

import gearfmu
from gearfmu.errors import InputError
from gearfmu.studies.cases import read_case
from gearfmu.studies.validating import BadCases
from gearfmu.traces.tolerances import Tolerance
from support.foreign_fmu import step_response, write_case, write_csv

TIME = np.arange(101) * 0.01
REFERENCE = {"time": TIME, "y": step_response(TIME)}
# What is added to a sound case, and what must then be said.
FAILING = {
    "gain error": ("gain = 1.005", "rows miss"),
    "nan": ("fault = 'nan'\nfault_time = 0.99", "gave nan for y at 1 s"),
    "early end": ("fault = 'quit'\nfault_time = 0.98", "ended the run"),
    "error": ("fault = 'fail'", "broke at 0"),
    "crash": ("fault = 'crash'", "crashed"),
}
BAD = {
    "refused value": ("tau = -1", "tau must be above 0"),
    "unknown parameter": ("tao = 1", "Did you mean 'tau'"),
    "unknown signal": ("[signals.z]\nabs = 1", "no column of reference.csv"),
    "not toml": ("= 1", "not valid TOML"),
    "missing column": ("", r"line 1, column 3 \(z\): the model has no variable 'z'"),
}


@pytest.fixture(scope="module")
def validated(lags, tmp_path_factory):
    folder = tmp_path_factory.mktemp("cases")
    for version, lag in lags.items():
        write_case(folder / "sound" / f"fmi{version}", lag, REFERENCE)
    for name, (more, _) in (FAILING | BAD).items():
        write_case(folder / name, lags[3], REFERENCE | ({"z": TIME} if name == "missing column" else {}), more)
    write_case(folder / "tolerant", lags[2], REFERENCE, "gain = 1.005\n[signals.y]\nrel = 0.0051")
    marked = write_case(folder / "markup", lags[2], REFERENCE) / "case.toml"
    marked.write_text('source = "<script>alert(1)</script>"\n' + marked.read_text())
    with pytest.raises(BadCases) as raised:
        gearfmu.validate(folder, report=folder / "report", junit=folder / "junit.xml")
    return folder, {outcome.case.rpartition("/")[2]: outcome for outcome in raised.value.validation.outcomes}


def test_sound_cases_pass_beside_the_others(validated):
    _, outcomes = validated
    assert {name for name, outcome in outcomes.items() if outcome.passed} == {"fmi2", "fmi3", "tolerant", "markup"}


@pytest.mark.parametrize("name", FAILING | BAD)
def test_each_fault_is_named(validated, name):
    outcome = validated[1][name]
    assert re.search((FAILING | BAD)[name][1], outcome.faults[0])
    assert bool(outcome.bad_input) == (name in BAD)


def test_junit_counts_failures_and_errors(validated):
    (suite,) = junitparser.JUnitXml.fromfile(str(validated[0] / "junit.xml"))
    assert (suite.tests, suite.failures, suite.errors) == (4 + len(FAILING) + len(BAD), len(FAILING), len(BAD))


def test_the_report_is_self_contained_and_draws_each_signal(validated):
    page = (validated[0] / "report" / "index.html").read_text(encoding="utf-8")
    assert "10 of 14 failed" in page
    assert not re.search(r'<script|src=|href="[^#]|url\(|points="[^"]*(nan|inf)', page)
    assert "&lt;script&gt;alert(1)" in page
    drawn = sum(bool(outcome.comparison.signals) for outcome in validated[1].values())
    assert page.count("<figcaption>Result and reference [rad/s]") == page.count("<figcaption>Error") == drawn == 8


def test_finding_no_case_is_never_a_pass(lag, tmp_path):
    (tmp_path / "empty").mkdir()
    sound = write_case(tmp_path / "sound", lag, REFERENCE)
    with pytest.raises(InputError, match="No case was found"):
        gearfmu.validate([sound, tmp_path / "empty"])
    with pytest.raises(InputError, match="no folder or file"):
        gearfmu.validate(tmp_path / "absent")


def test_our_models_run_under_every_target_from_one_build_each(tmp_path):
    for inertia in (1, 2, 4):
        (folder := tmp_path / str(inertia)).mkdir()
        write_csv(folder / "reference.csv", {"time": TIME, "shaft.speed": 3 * TIME / inertia})
        text = (
            f"model = 'Inertia'\nreference = 'reference.csv'\nstep = 0.1\n[set]\ninertia = {inertia}\nshaft.torque = 3"
        )
        (folder / "case.toml").write_text(text)
    assert len({read_case(path).load_model().key for path in tmp_path.glob("*/case.toml")}) == 1
    validation = gearfmu.validate(tmp_path)
    assert validation.passed
    assert [outcome.target for outcome in validation.outcomes] == ["pythonfmu", "fmi2", "fmi3"] * 3
    with pytest.raises(InputError, match="Unknown target 'fmi4'"):
        gearfmu.validate(tmp_path, targets="fmi4")


def test_a_case_as_people_type_it(tmp_path):
    text = "Model = 'A'\r\nreference = 'data\\r.csv'\r\nSTEP = 1\r\n"
    text += "[set]\r\ngear.ratio = 2\r\n[signals.gear.speed]\r\nabs = 1\r\n"
    (tmp_path / "case.toml").write_bytes(text.encode("utf-8-sig"))
    case = read_case(tmp_path / "case.toml")
    assert (case.model, case.reference, case.step) == ("A", tmp_path / "data" / "r.csv", 1)
    assert (case.settings, case.tolerances) == ({"gear.ratio": 2}, {"gear.speed": Tolerance(abs=1)})


def test_all_faults_of_a_case_come_at_once(tmp_path):
    (tmp_path / "case.toml").write_text("modle = 'A'\nreference = 1\nstep = 0\n[signals.y]\nabs = -1\nrell = 1")
    with pytest.raises(InputError) as raised:
        read_case(tmp_path / "case.toml")
    expected = [
        "Did you mean 'model'",
        "text in quotes",
        "'model' is missing",
        "above 0",
        "Did you mean 'rel'",
        "least 0",
    ]
    assert len(raised.value.faults) == len(expected)
    assert all(part in fault for part, fault in zip(expected, raised.value.faults, strict=True))
