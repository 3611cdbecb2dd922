"""The command line: arguments only. Each command imports its work when it runs, so that --help is instant."""

import argparse
import atexit
import gc
import io
import os
import sys
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

import gearfmu
from gearfmu.cli.analysis import add_analysis
from gearfmu.cli.options import (
    BAD_INPUT,
    DONE,
    FAILED,
    MODEL,
    TARGETS,
    Adder,
    Arguments,
    add_columns,
    add_plot,
    add_port,
    add_run,
    add_settings,
    column_options,
    run_options,
    settings_of,
    tell_written,
)
from gearfmu.cli.pairs import bounds, named, pair, varied_values
from gearfmu.cli.signals import INTERRUPTED, ending_like_ctrl_c
from gearfmu.errors import InputError, SimulationError, suggestion


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    if argv is None:  # The process is ours. Looking for cycles among modules and syntax trees took a fifth of its time
        gc.set_threshold(200_000)
        atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a Windows console or pipe may lack a name's letters
            stream.reconfigure(errors="backslashreplace")
    try:
        arguments = _parser().parse_args(argv)
        with ending_like_ctrl_c():
            status: int = arguments.run(arguments)
        sys.stdout.flush()
        return status
    except InputError as error:
        return _complain(str(error), BAD_INPUT)
    except SimulationError as error:
        return _complain(str(error), FAILED)
    except KeyboardInterrupt:
        return _complain("Interrupted.", INTERRUPTED)
    except BrokenPipeError:  # `gearfmu list | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return FAILED
    except OSError as error:
        return _complain(f"{error.filename or 'A file or pipe'}: {error.strerror or error}.", FAILED)
    except Exception as error:
        if os.environ.get("GEARFMU_TRACEBACK"):
            raise
        return _complain(f"Unexpected {type(error).__name__}: {error}\nSet GEARFMU_TRACEBACK=1 to see where.", FAILED)


def _complain(message: str, status: int) -> int:
    print(message, file=sys.stderr)
    return status


def _list(arguments: Arguments) -> int:
    from gearfmu.cli.listing import listing

    print(listing(arguments.model, named(arguments.port, "--port"), arguments.plot))
    return DONE


def _build(arguments: Arguments) -> int:
    settings, ports = settings_of(arguments), named(arguments.port, "--port")
    where, sources = (arguments.out, arguments.target, arguments.platform), not arguments.no_sources
    for path in gearfmu.build(arguments.models, *where, settings, ports, sources=sources, step=arguments.step):
        print(path)
    return DONE


def _validate(arguments: Arguments) -> int:
    from gearfmu.studies import validating

    options = {
        "report": arguments.report,
        "junit": arguments.junit,
        "targets": arguments.target,
        "jobs": arguments.jobs,
    }
    try:
        validation = validating.validate(arguments.paths, **options)
    except validating.BadCases as error:
        if not all(outcome.bad_input for outcome in error.validation.outcomes):
            print(error.validation, flush=True)
        raise
    print(validation)
    tell_written(arguments.junit, arguments.report and os.path.join(arguments.report, "index.html"))
    return DONE if validation.passed else FAILED


def _compare(arguments: Arguments) -> int:
    options = {name: getattr(arguments, name) for name in ("abs", "rel", "time", "report")}
    comparison = gearfmu.compare(arguments.result, arguments.reference, **options, **column_options(arguments))
    print(comparison)
    tell_written(arguments.report and os.path.join(arguments.report, "index.html"))
    return DONE if comparison.passed else FAILED


def _simulate(arguments: Arguments) -> int:
    simulation = gearfmu.simulate(arguments.model, every=arguments.every, plot=arguments.plot, **run_options(arguments))
    print(simulation)
    _tell("Log", simulation.log)
    _tell("Warning", simulation.warnings)
    tell_written(arguments.output, *arguments.plot)
    return DONE


def _sweep(arguments: Arguments) -> int:
    options = {name: getattr(arguments, name) for name in ("jobs", "scheduler", "samples", "seed", "plot", "measure")}
    options |= run_options(arguments)
    sweep = gearfmu.sweep(arguments.model, named(arguments.vary, "--vary"), **options)
    print(sweep)
    if arguments.output is None:
        print("Choose the columns with --signal, or save the whole table with --output.")
    _tell("Warning", sweep.notices)
    tell_written(arguments.output if len(sweep["status"]) else None, *(arguments.plot if sweep.groups() else ()))
    if sweep.interrupted:
        return _complain(f"Interrupted after {len(sweep['status']):,} of {sweep.planned:,} runs.", INTERRUPTED)
    return DONE if sweep.passed else FAILED


def _fit(arguments: Arguments) -> int:
    options = {name: getattr(arguments, name) for name in ("output", "plot", "jobs")}
    fit = gearfmu.fit(arguments.case, named(arguments.free, "--free"), **options)
    print(fit)
    tell_written(arguments.output, arguments.plot)
    return DONE if fit.converged else FAILED


def _tell(kind: str, lines: Sequence[str]) -> None:
    sys.stdout.flush()
    for line in lines:
        print(f"{kind}: {line}", file=sys.stderr)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{self.prog}: {message}. See '{self.prog} --help'.")

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        known, unknown = super().parse_known_args(args, namespace)
        for word in unknown:
            if word.startswith("--"):
                option = word.partition("=")[0]
                raise InputError(
                    f"{self.prog}: unknown option {option}. {suggestion(option, self._option_string_actions)}"
                )
        return known, unknown


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object) -> None:
        import importlib.metadata

        print("gearfmu", importlib.metadata.version("gearfmu"))
        parser.exit()


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="gearfmu",
        description=gearfmu.__doc__,
        epilog="Exit status: 0 done, 1 a validation or simulation failed, 2 bad input.",
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def command(name: str, run: Callable[[Arguments], int], text: str) -> Adder:
        subparser = commands.add_parser(
            name, help=text, description=f"{text[0].upper()}{text[1:]}.", allow_abbrev=False
        )
        subparser.set_defaults(run=run)
        return subparser.add_argument

    add = command("list", _list, "show the catalogue, or a model's ports and parameters")
    add("model", nargs="?", metavar="MODEL", help=f"{MODEL}, or an FMU or SSP")
    add("--plot", metavar="FILE", help="draw its blocks, shafts and signals: .svg, .png or .html")
    add_port(add)

    add = command("build", _build, "export models as FMUs, to DIR/<target>/<Name>.fmu")
    add("models", nargs="*", metavar="MODEL", help=f"{MODEL}; by default the whole catalogue")
    add("--out", default="fmus", metavar="DIR", help="default: fmus")
    add("--target", action="append", metavar="T", help=f"{TARGETS}; repeat for several; by default all")
    platforms = "x86_64-linux, aarch64-linux, x86_64-windows, x86_64-darwin, aarch64-darwin or all"
    add("--platform", action="append", metavar="P", help=f"{platforms}; repeat for several; by default this machine")
    add("--no-sources", action="store_true", help="leave out the source, the diagram and the cases; no pythonfmu")
    add("--step", type=float, metavar="S", help="for a system of FMUs, in DIR/ssp/<Name>.ssp: its master's step")
    add_settings(add)

    add = command("validate", _validate, "run cases, and check them against their references")
    add("paths", nargs="*", metavar="PATH", help="folders to search for case.toml; default: validation")
    add("--report", metavar="DIR", help="write DIR/index.html, with a plot of every signal")
    add("--junit", metavar="FILE", help="write the results as JUnit XML")
    add("--target", action="append", metavar="T", help=f"{TARGETS}; repeat for several; by default all")
    add("--jobs", type=int, metavar="N", help="processes; by default one a core")

    add = command("compare", _compare, "check a result against a reference trace")
    add("result", metavar="RESULT")
    add("reference", metavar="REFERENCE", help="each of its columns is compared")
    add("--abs", type=float, metavar="A", help="absolute tolerance, in SI; without --abs and --rel, 1e-3 of the peak")
    add("--rel", type=float, metavar="R", help="tolerance relative to the reference's value")
    add("--time", type=float, default=0.0, metavar="S", help="how far apart in time they may agree")
    add("--report", metavar="DIR", help="write DIR/index.html, with a plot of every signal")
    add_columns(add)

    add = command("simulate", _simulate, "run a model, and sum up, save and plot its signals")
    add_run(add, "the signals")
    add("--every", type=int, default=1, metavar="N", help="keep every Nth row; peaks still come from all")
    add_plot(add, "the signals")

    add = command("sweep", _sweep, "run a model for every combination of values, or for random samples")
    others = "or NAME=LOW:HIGH:COUNT, 'NAME=normal(MEAN,SD)' or 'NAME=uniform(LOW,HIGH)'; may be repeated"
    add("--vary", required=True, help=others, **pair("NAME=V1,V2,...", varied_values))
    add("--samples", type=int, metavar="N", help="how often to draw the random names")
    add("--seed", type=int, default=0, metavar="K", help="of those draws; default: 0")
    add_run(add, "a row for each run")
    add_plot(add, "curves over one name, maps over two, or histograms of samples")
    add("--measure", metavar="M", help="what to show and plot of each signal: final, min, max, mean or rms")
    add("--jobs", type=int, metavar="N", help="processes; by default one a core")
    add("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")

    add = command("fit", _fit, "fit parameters to a case whose reference is a measurement")
    add("case", metavar="CASE", help="a case's folder or file")
    add("--free", required=True, help="a parameter and its range; may be repeated", **pair("NAME=LOW:HIGH", bounds))
    add("--output", metavar="FILE.toml", help="write the fitted values as a [set] table")
    add("--plot", metavar="FILE", help="plot before and after: a .png, .svg or interactive .html")
    add("--jobs", type=int, metavar="N", help="processes; by default one a core")

    add_analysis(command)
    return parser
