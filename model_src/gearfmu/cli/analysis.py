"""The commands `modes`, `response` and `loads`."""

from collections import defaultdict

import gearfmu
from gearfmu.cli.options import (
    DONE,
    Arguments,
    Commands,
    add_instant,
    add_output,
    add_plot,
    add_reading,
    instant_options,
    tell_written,
)
from gearfmu.cli.pairs import frequency_range, named, numbers, pair


def add_analysis(command: Commands) -> None:
    add = command("modes", _modes, "find natural frequencies, damping, mode shapes and critical speeds")
    add_instant(add)
    orders = "cycles per turn of a shaft, whose critical speeds are wanted; or SHAFT=N1,N2,...; may be repeated"
    add("--order", help=orders, **pair("SHAFT=N", numbers))
    add_output(add, "a row for each mode")
    add_plot(add, "the mode shapes, or with --order the Campbell diagram")

    add = command("response", _response, "find how an output follows a small sine at an input")
    add("--from", dest="source", required=True, metavar="INPUT")
    add("--to", dest="signal", required=True, metavar="OUTPUT")
    spacing = "in Hz, evenly spaced by their logarithms; or F1,F2,...; by default round the model's own"
    add("--frequencies", type=frequency_range, metavar="LOW:HIGH:COUNT", help=spacing)
    add_instant(add)
    add_output(add, "a row for each frequency")
    add_plot(add, "the Bode plot")

    add = command("loads", _loads, "count a trace's load spectrum, equivalent torque and rainflow cycles")
    add("trace", metavar="TRACE", help="a simulation's output or a log: CSV, MF4, TDMS, MAT, Parquet or a workbook")
    add("--torque", required=True, metavar="NAME")
    add("--speed", metavar="NAME", help="weight the torque by this shaft's revolutions; by default by time")
    add("--exponent", type=float, default=3.0, metavar="P", help="of the equivalent torque; default: 3")
    add_reading(add)
    add_output(add, "the levels and the cycles")
    add_plot(add, "the spectrum and the cycles")


def _modes(arguments: Arguments) -> int:
    orders: dict[str, list[float]] = defaultdict(list)
    for shaft, cycles in arguments.order:
        orders[shaft] += cycles
    return _shown(gearfmu.modes(arguments.model, orders=orders, **instant_options(arguments)), arguments)


def _response(arguments: Arguments) -> int:
    wanted = arguments.source, arguments.signal, arguments.frequencies
    return _shown(gearfmu.response(arguments.model, *wanted, **instant_options(arguments)), arguments)


def _loads(arguments: Arguments) -> int:
    options = {name: getattr(arguments, name) for name in ("speed", "exponent", "output", "plot", "encoding")}
    columns = named(arguments.column, "--column")
    return _shown(gearfmu.loads(arguments.trace, arguments.torque, columns=columns, **options), arguments)


def _shown(result: object, arguments: Arguments) -> int:
    print(result)
    tell_written(arguments.output, *arguments.plot)
    return DONE
