"""However a command is ended, it leaves no process and no folder behind."""

import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from support.archives import HOIST

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="They send signals, and read a process's memory maps")


def until(condition):
    deadline = time.monotonic() + 60
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return value


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.fixture
def start(tmp_path):
    (tmp_path / "temp").mkdir()
    started = []

    def starting(*arguments, **environment):
        line = [sys.executable, "-m", "gearfmu", *map(str, arguments)]
        environment = os.environ | {"TMPDIR": str(tmp_path / "temp")} | environment
        started.append(psutil.Popen(line, cwd=tmp_path, env=environment, stderr=subprocess.PIPE, text=True))
        return started[-1]

    yield starting
    for command in started:
        if command.poll() is None:
            command.kill()


def is_spinning(process, name="Lag"):
    """Whether it has been in the FMU for longer than its quick runs take."""

    def is_in_fmu():
        try:
            return any(name in region.path for region in process.memory_maps())
        except psutil.NoSuchProcess:  # A command also has brief children, such as a compiler
            return False

    if not is_in_fmu():
        return False
    begun = sum(process.cpu_times()[:2])
    return until(lambda: sum(process.cpu_times()[:2]) > begun + 0.7) and is_in_fmu()


def busy_sweep(start, lag):
    """A sweep whose first two rows are done at once, and whose third would take an hour. And its processes."""
    command = start("sweep", lag, "--vary", "busy=0,0.01,100", "--jobs", 1, "--output", "out.csv")
    until(lambda: any(map(is_spinning, command.children())))
    return command, command.children(recursive=True)


@pytest.mark.parametrize("name", ["SIGTERM", "SIGKILL"])
def test_a_sweep_that_is_ended(start, lag, tmp_path, name):
    command, children = busy_sweep(start, lag)
    command.send_signal(getattr(signal, name))
    complaint = command.communicate(timeout=60)[1]
    until(lambda: all(map(is_gone, children)))
    assert list((tmp_path / "temp").iterdir()) == []
    if name == "SIGTERM":
        assert (command.returncode, complaint) == (130, "Interrupted after 2 of 3 runs.\n")
        assert len((tmp_path / "out.csv").read_text().splitlines()) == 1 + 2


def test_an_fmu_that_hangs_does_not_keep_the_command_from_ending(start, lag):
    command = start("simulate", lag, "--set", "busy=100")
    until(lambda: is_spinning(command))
    command.terminate()
    command.communicate(timeout=30)
    assert command.returncode == 130


def test_an_interrupt_within_a_python_slave_is_no_failure(start, tmp_path):
    options = ["--target", "pythonfmu", "--set", "motor.torque=2", "--stop-time", 5000, "--every", 1000]
    command = start("simulate", HOIST, *options)
    until(lambda: is_spinning(command, "Hoist"))
    command.terminate()
    assert (command.communicate(timeout=30)[1], command.returncode) == ("Interrupted.\n", 130)
    assert list((tmp_path / "temp").iterdir()) == []


def test_a_build_that_is_ended(start, tmp_path):
    command = start("build", "Planetary", "WormGear", "--target", "fmi3", GEARFMU_CACHE=str(tmp_path / "cache"))
    compilers = until(lambda: len(children := command.children(recursive=True)) > 1 and children)
    command.terminate()
    assert command.communicate(timeout=60)[1].endswith("Interrupted.\n")
    assert command.returncode == 130
    until(lambda: all(map(is_gone, compilers)))
    assert [path for path in tmp_path.rglob("*") if path.is_file() or path.parent.name == "temp"] == []
