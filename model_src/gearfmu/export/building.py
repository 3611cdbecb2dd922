"""Building models into FMUs: for users to keep, or into the cache for a run."""

import contextlib
import itertools
import math
import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import replace
from pathlib import Path

from gearfmu import files
from gearfmu.assembly.assemble import assemble
from gearfmu.assembly.checking import load_wired
from gearfmu.assembly.system import System
from gearfmu.blocks import CATALOGUE
from gearfmu.codegen import check_start
from gearfmu.drivetrain import AnyModel
from gearfmu.drivetrain.netlist import Drivetrain
from gearfmu.errors import InputError
from gearfmu.export import cache
from gearfmu.export.concealing import concealed
from gearfmu.export.identity import TARGETS, file_stem
from gearfmu.export.markup import legible
from gearfmu.export.package import Package
from gearfmu.export.platforms import PLATFORMS, Layout, default_layout, host_platform, local_layout, standard_layout
from gearfmu.export.systems import CoupledSystem, has_train
from gearfmu.export.tools import stop_tools
from gearfmu.export.traces import CaseFinder
from gearfmu.traces.values import seconds


def to_stderr(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


def build(
    models: AnyModel | Iterable[AnyModel] = (),
    out: str | Path = "fmus",
    targets: str | Iterable[str] | None = None,
    platforms: str | Iterable[str] | None = None,
    settings: Mapping[str, object] | None = None,
    ports: Mapping[str, str] | None = None,
    progress: Callable[[str], object] = to_stderr,
    sources: bool = True,
    step: float | None = None,
) -> list[Path]:
    """Write `out/<target>/<Name>.fmu` for each model and target, on all cores, and return the paths.

    With no models it builds the catalogue, with no targets all three, and with no platforms for this machine.
    `settings` changes start values and `ports` what the importer gives at a port. Every model is checked before
    anything is compiled, and an FMU replaces an earlier one only when it is whole. `progress` gets lines to show.
    Without `sources` an FMU has no source, diagram or validation cases, and none is built for pythonfmu.
    A drivetrain with FMUs among its blocks becomes `out/ssp/<Name>.ssp`, which tells its master to take this `step`.
    """
    chosen = _chosen("target", targets, TARGETS)
    if "pythonfmu" in chosen and not sources:
        raise InputError(
            "A pythonfmu FMU is its Python source, so it cannot be built with no sources. Take fmi2 or fmi3."
        )
    layouts = _layouts(chosen or [target for target in TARGETS if sources or target != "pythonfmu"], platforms)
    named = [models] if isinstance(models, AnyModel) else list(dict.fromkeys(models))
    systems = _checked_systems(named or sorted(CATALOGUE), settings or {}, ports or {})
    if not sources:  # Only now, so that the author's own faults have their names
        systems = {model: assemble(concealed(system.drivetrain)) for model, system in systems.items()}
    step = seconds("step", step)
    coupled = _checked_couplings(systems, step, runs_here=not platforms)
    finder = CaseFinder()
    has_cases = sources and not (settings or ports)  # They assume the defaults
    cases = {model: finder.cases(model) if has_cases and isinstance(model, str | Path) else [] for model in systems}
    for line in (*_notices(layouts), *(notice for each in coupled.values() for notice in each.notices(step))):
        progress(line)
    total, counter = (len(systems) - len(coupled)) * len(layouts) + len(coupled), itertools.count(1)

    def write_ssp(coupling: CoupledSystem, train: Package | None, path: Path) -> Path:
        files.write_bytes(path, coupling.structure(train.archive(compilers) if train else None, step).archive())
        progress(f"[{next(counter)}/{total}] Built {path.stem} as an SSP")
        return path

    def write(package: Package, path: Path) -> Path:
        files.write_bytes(path, package.archive(compilers))
        progress(f"[{next(counter)}/{total}] Built {path.stem} for {package.identity.target}")
        return path

    with _pools(2) as (packers, compilers):
        jobs = [
            packers.submit(
                write, Package.of(system, target, layout, cases[model], sources), Path(out, target, _file(system))
            )
            for model, system in systems.items()
            for target, layout in layouts.items()
            if model not in coupled
        ]
        target = min(layouts)  # fmi2 before fmi3 before pythonfmu, as more masters take it
        for model, coupling in coupled.items():
            system, path = systems[model], Path(out, "ssp", _file(systems[model])).with_suffix(".ssp")
            train = Package.of(system, target, layouts[target], (), sources) if has_train(system.drivetrain) else None
            jobs.append(packers.submit(write_ssp, coupling, train, path))
        for job in as_completed(jobs):
            job.result()
    return [job.result() for job in jobs]


def cached_archive(drivetrain: Drivetrain, target: str = "fmi2") -> Path:
    """As `cached_fmu`, or the SSP of a drivetrain that has FMUs among its blocks."""
    if not drivetrain.coupling:
        return cached_fmu(drivetrain, target)
    system = _assembled(drivetrain)
    structure = CoupledSystem(system).structure(_cached(system, target).read_bytes() if has_train(drivetrain) else None)
    return cache.cached(structure.key, ".ssp", structure.archive)


def cached_fmu(drivetrain: Drivetrain, target: str = "fmi2") -> Path:
    """An FMU of `drivetrain` for this machine alone, built only if the cache lacks it. Do not change the file."""
    drivetrain.check_is_one_fmu()
    return _cached(_assembled(drivetrain), target)


def _cached(system: System, target: str) -> Path:
    _chosen("target", target, TARGETS)
    package = Package.of(system, target, local_layout(TARGETS[target], host_platform()))

    def make() -> bytes:
        check_start(system)
        with _pools(1) as (compilers,):
            return package.archive(compilers)

    return cache.cached(package.key, ".fmu", make)


@contextlib.contextmanager
def _pools(count: int) -> Iterator[list[ThreadPoolExecutor]]:
    """After a failure they start nothing more. After Ctrl-C they do not wait for a compiler either."""
    pools = [ThreadPoolExecutor(os.cpu_count()) for _ in range(count)]
    try:
        yield pools
    except KeyboardInterrupt:
        for pool in pools:
            pool.shutdown(wait=False, cancel_futures=True)
        for pool in pools:
            closing = threading.Thread(target=pool.shutdown)
            closing.start()
            while closing.is_alive():  # A thread may be about to start one
                stop_tools()
                closing.join(0.02)
        raise
    finally:
        for wait, pool in itertools.product((False, True), pools):
            pool.shutdown(wait, cancel_futures=True)


def _assembled(drivetrain: Drivetrain) -> System:
    """Cleaned here as well as in our XML, because FmuBuilder writes XML of its own."""
    return assemble(replace(drivetrain, name=legible(drivetrain.name), description=legible(drivetrain.description)))


def _chosen(what: str, given: str | Iterable[str] | None, choices: Iterable[str]) -> list[str]:
    names = [given] if isinstance(given, str) else list(given or ())
    if faults := [name for name in names if name not in choices]:
        raise InputError(*(f"Unknown {what} '{name}'. Choose from: {', '.join(choices)}." for name in faults))
    return [name for name in choices if name in names]


def _layouts(targets: Sequence[str], platforms: str | Iterable[str] | None) -> dict[str, Layout]:
    chosen = _chosen("platform", platforms, [*PLATFORMS, "all"])
    if not chosen:
        return {target: default_layout(TARGETS[target], host_platform()) for target in targets}
    return {
        target: standard_layout(TARGETS[target], list(PLATFORMS) if "all" in chosen else chosen) for target in targets
    }


def _checked_systems(
    models: Sequence[AnyModel], settings: Mapping[str, object], ports: Mapping[str, str]
) -> dict[AnyModel, System]:
    """Raises the faults of all the models at once."""
    systems: dict[AnyModel, System] = {}
    claims: dict[str, AnyModel] = {}
    faults: list[str] = []
    for model in models:
        if (kind := str(model)[-4:].upper()) in (".FMU", ".SSP"):
            takes = "Build takes a block's name, a drivetrain file or file.py:Block."
            faults.append(f"{model} is an {kind[1:]} already. {takes}")
            continue
        try:
            system = systems[model] = _assembled(load_wired(model, settings, ports))
            check_start(system)
        except InputError as error:
            faults += error.faults
            continue
        first = claims.setdefault(_file(system).casefold(), model)  # Windows and macOS ignore case in file names
        if first != model:
            faults.append(f"{first} and {model} would both be written to {_file(system)}. Give one another name.")
    if faults:
        raise InputError(*faults)
    return systems


def _checked_couplings(
    systems: Mapping[AnyModel, System], step: float | None, runs_here: bool
) -> dict[AnyModel, CoupledSystem]:
    coupled = {model: CoupledSystem(system) for model, system in systems.items() if system.drivetrain.coupling}
    for each in coupled.values():
        each.check_complete(runs_here)
    if step is not None and not coupled:
        raise InputError("--step is for the SSP of a drivetrain that has FMUs among its blocks. Leave it out.")
    if step is not None and not 0 < step < math.inf:
        raise InputError(f"The step is {step:g} s, but must be finite and above 0.")
    return coupled


def _file(system: System) -> str:
    return f"{file_stem(system.interface.name)}.fmu"


def _notices(layouts: Mapping[str, Layout]) -> Iterable[str]:
    if any(layout.get("linux64") == ("aarch64-linux",) for layout in layouts.values()):
        yield "These FMI 2 FMUs hold an ARM binary in linux64 and are not for x86 machines: to share, use --platform."
    if any(("x86_64-windows",) in layout.values() for layout in layouts.values()):
        yield "The first build for Windows on a machine takes a minute longer, to compile the C runtime."
