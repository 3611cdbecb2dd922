"""The options that commands share, and what they become in a call."""

import argparse
from collections.abc import Callable
from typing import Any

from gearfmu.cli.pairs import named, pair

Arguments = argparse.Namespace
Adder = Callable[..., object]
Commands = Callable[[str, Callable[[Arguments], int], str], Adder]

DONE, FAILED, BAD_INPUT = 0, 1, 2
MODEL = "a block (WormGear), a drivetrain file (hoist.toml) or your own block (mine.py:HarmonicDrive)"
TARGETS = "pythonfmu, fmi2 or fmi3"


def tell_written(*paths: str | None) -> None:
    for path in filter(None, paths):
        print(f"Wrote {path}")


def settings_of(arguments: Arguments) -> dict[str, object]:
    settings: dict[str, object] = {}
    if arguments.set_file:
        from gearfmu.running.models import read_settings

        settings = read_settings(arguments.set_file)
    return settings | named(arguments.set, "--set")


def column_options(arguments: Arguments) -> dict[str, Any]:
    options = {name: getattr(arguments, name) for name in ("ignore_other_columns", "encoding")}
    return options | {"columns": named(arguments.column, "--column")}


def run_options(arguments: Arguments) -> dict[str, Any]:
    return _model_options(arguments, "stop_time", "step", "signals", "target")


def instant_options(arguments: Arguments) -> dict[str, Any]:
    return _model_options(arguments, "at", "as_is", "plot")


def _model_options(arguments: Arguments, *more: str) -> dict[str, Any]:
    names = ("input", "start_time", "output", *more)
    options = {name: getattr(arguments, name) for name in names} | column_options(arguments)
    return options | {"settings": settings_of(arguments), "ports": named(arguments.port, "--port")}


def add_plot(add: Adder, what: str) -> None:
    kinds = "a .png, .svg or interactive .html; may be repeated"
    add("--plot", action="append", default=[], metavar="FILE", help=f"draw {what}: {kinds}")


def add_port(add: Adder) -> None:
    add("--port", help="what the importer gives at a port of a block's own FMU, as outer=speed", **pair("NAME=KIND"))


def add_settings(add: Adder) -> None:
    add("--set", help="a parameter, or an input to hold constant; may be repeated", **pair("NAME=VALUE"))
    add("--set-file", metavar="FILE.toml", help="take values from a [set] table, as fit writes it; --set wins")
    add_port(add)


def add_reading(add: Adder) -> None:
    examples = "as 'n1=motor.speed [rpm]' or 1=time"
    add("--column", help=f"read a column, by heading or number, as a variable, {examples}", **pair("HEADING=NAME"))
    add("--encoding", metavar="NAME", help="of a text file that is not UTF-8, UTF-16 or Windows-1252, as cp1251")


def add_columns(add: Adder) -> None:
    add_reading(add)
    add("--ignore-other-columns", action="store_true", help="skip the columns that mean nothing here")


def add_output(add: Adder, what: str) -> None:
    add("--output", metavar="FILE", help=f"write {what}: a .csv, .parquet or .mat")


def _add_start(add: Adder) -> None:
    add("model", metavar="MODEL", help=f"{MODEL}, or any exporter's FMU or SSP")
    add("--input", metavar="FILE", help="the inputs over time: CSV, MF4, TDMS, MAT, Parquet or a workbook")
    add_columns(add)
    add_settings(add)
    add("--start-time", type=float, metavar="S", help="default: where the input starts, or else the FMU's")


def add_instant(add: Adder) -> None:
    _add_start(add)
    add("--at", type=float, metavar="S", help="run to this time first; by default it is linearised at its start")
    add("--as-is", action="store_true", help="leave gaps open and friction stuck, where the run has them so")


def add_run(add: Adder, what: str) -> None:
    _add_start(add)
    add("--stop-time", type=float, metavar="S", help="default: where the input ends, or else the FMU's")
    add("--step", type=float, metavar="S", help="sample and hold the inputs; by default every row is followed")
    chosen = "a variable, or a pattern such as '*.speed'; may be repeated; by default every output"
    add("--signal", dest="signals", action="append", metavar="NAME", help=chosen)
    add_output(add, what)
    add("--target", default="fmi2", metavar="T", help=f"how to build a model of ours: {TARGETS}; default: fmi2")
