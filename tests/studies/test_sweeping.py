import csv
import os
import signal
import subprocess
import sys
import threading
import time

import distributed
import numpy as np
import pytest

import gearfmu
from gearfmu.errors import InputError
from gearfmu.export import building
from gearfmu.running import workers
from support.archives import HOIST
from support.foreign_fmu import step_response

DUTY = HOIST.with_name("input.csv")


def test_a_bad_run_costs_only_its_row(lag, tmp_path):
    vary = {"tau": [0.5, -1, "=1+1"], "fault": ["none", "crash", "fail", "nan", "none"]}
    result = gearfmu.sweep(lag, vary, settings={"u": 1}, signals="y", output=tmp_path / "out.csv")
    assert not result.passed
    with open(tmp_path / "out.csv", newline="") as file:
        header, *rows = csv.reader(file)
    assert header == ["tau", "fault", "status", "y.final", "y.min", "y.max", "y.mean", "y.rms"]
    assert [row[0] for row in rows[::5]] == ["0.5", "-1", "'=1+1"]
    assert [row[2].partition(":")[0] for row in rows] == ["ok", *["failed"] * 3, "ok", *["refused"] * 10]
    assert "crashed" in rows[1][2]
    assert rows[1][3:] == [""] * 5
    assert [float(row[3]) for row in (rows[0], rows[4])] == pytest.approx([step_response(2, tau=0.5)] * 2)


def test_our_model_is_built_once_and_each_row_is_its_own_simulation(monkeypatch):
    built, build = [], building.cached_archive
    monkeypatch.setattr("gearfmu.running.models.recalled", lambda request, make: make())
    monkeypatch.setattr(building, "cached_archive", lambda *what: built.append(what) or build(*what))
    result = gearfmu.sweep(HOIST, {"gear.ratio": [-1, 30, 50], "load.inertia": np.array([0.3, 0.6])}, DUTY)
    assert len(built) == 1
    assert "gear.ratio" in result["status"][0]
    assert (result["status"] == "ok").tolist() == [False] * 2 + [True] * 4
    alone = gearfmu.simulate(HOIST, DUTY, settings={"gear.ratio": 50, "load.inertia": 0.3})
    assert result["motor.speed.max"][4] == alone.statistics["motor.speed"].max
    assert result["drum.angle.final"][4] == alone["drum.angle"][-1]


def test_a_row_is_refused_as_its_own_simulation_would_be():
    vary = {"friction_model": ["constant", "temperature", "none"], "initial_temperature": ["20 degC", 40]}
    settings = {"efficiency": 0.8, "base.speed": 1, "follower.torque": -8}
    result = gearfmu.sweep("SimpleGear", vary, settings=settings, stop_time=0.01)
    assert result["base.torque.final"][[0, 4]] == pytest.approx([-5, -4])
    assert "looks like Celsius" in result["status"][1]
    assert "efficiency would be ignored" in result["status"][2]


@pytest.mark.parametrize(
    ("model", "vary", "options", "message"),
    [
        ("SimpleGear", {"efficiency": [0.8, 0.9]}, {}, "friction_model"),
        (None, {"tao": [1]}, {}, "Did you mean 'tau'"),
        (None, {"tau": []}, {}, "list of values"),
        (None, {"tau": [1]}, {"settings": {"tau": 2}}, "both set and varied"),
        (None, {"u": [1]}, {"input": {"time": [0], "u": [1]}}, "in one place"),
        (None, {"tau": range(2000), "gain": range(2000)}, {}, "limit of 1,000,000 runs"),
        (None, {"tau": [1]}, {"jobs": 0}, "at least 1"),
    ],
)
def test_what_would_spoil_every_row_is_refused(lag, model, vary, options, message):
    with pytest.raises(InputError, match=message):
        gearfmu.sweep(model or lag, vary, **options)


def test_ctrl_c_keeps_the_finished_rows(lag, tmp_path, monkeypatch):
    def interrupted(*arguments):
        finished = workers.Workers.map(*arguments)
        yield from (next(finished) for _ in range(3))
        signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(workers.Processes, "map", interrupted)
    options = {"settings": {"u": 1, "busy": 0.003}, "output": tmp_path / "out.csv"}
    result = gearfmu.sweep(lag, {"gain": range(1, 1000)}, **options)
    assert result.interrupted
    assert result["y.final"] == pytest.approx(result["gain"] * step_response(2))
    assert len((tmp_path / "out.csv").read_text().splitlines()) == 1 + 3


def test_a_script_needs_no_main_guard(lag, tmp_path):
    (tmp_path / "script.py").write_text(f"import gearfmu\nprint(gearfmu.sweep({str(lag)!r}, {{'u': [1, 2]}}).passed)")
    done = subprocess.run([sys.executable, tmp_path / "script.py"], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("True\n", "")


@pytest.fixture(scope="module")
def client():
    place = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, silence_logs=50, **place) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


def test_dask_gives_the_same_rows_also_when_a_worker_is_killed(client, lag):
    def kill_a_busy_worker():
        while not (busy := [worker for worker, keys in client.processing().items() if "run_batch" in str(keys)]):
            time.sleep(0.01)
        os.kill(processes[busy[0]], signal.SIGTERM if os.name == "nt" else signal.SIGKILL)

    processes = client.run(os.getpid)
    vary, options = {"gain": range(30), "tau": [0.2, -1]}, {"settings": {"u": 1, "busy": 0.001}}
    killer = threading.Thread(target=kill_a_busy_worker, daemon=True)
    killer.start()
    remote = gearfmu.sweep(lag, vary, scheduler=client.scheduler.address, **options)
    assert not killer.is_alive()
    np.testing.assert_equal(dict(remote), dict(gearfmu.sweep(lag, vary, **options)))


def test_dask_runs_our_models_without_their_files(client):
    vary = {"gear.ratio": [30, 40, 50]}
    remote = gearfmu.sweep(HOIST, vary, DUTY, scheduler=client.scheduler.address)
    assert remote.passed
    np.testing.assert_equal(dict(remote), dict(gearfmu.sweep(HOIST, vary, DUTY, jobs=1)))


def test_a_sample_s_rows_are_the_same_on_one_core_on_two_and_on_dask(client):
    vary = {"gear.coulomb_friction": "normal(0.11,0.01)", "load.inertia": "uniform(0.3,0.7)"}
    places = ({"jobs": 1}, {"jobs": 2}, {"scheduler": client.scheduler.address})
    one, *others = (gearfmu.sweep(HOIST, vary, DUTY, samples=12, seed=7, stop_time=0.2, **place) for place in places)
    assert len(set(one["motor.speed.max"])) == 12
    for other in others:
        np.testing.assert_equal(dict(other), dict(one))
