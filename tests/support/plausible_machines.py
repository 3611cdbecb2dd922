"""Runs gearfmu's native FMUs against the plausible machines of validation/machines.

export PYTHONPATH=tests
python -m support.plausible_machines                      all:     a line for each failure, and a summary
python -m support.plausible_machines 0:72 311 --family worm_hoist --set solver.tolerance=1e-10 --substeps 10
python -m support.plausible_machines 311 --errors         each output's worst error
python -m support.plausible_machines 311 --show drum.speed --write FOLDER
"""

import argparse
import collections
import ctypes
import functools
import os
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import tomli_w
from fmpy.fmi1 import FMICallException

from support.importer import Importer
from validation.machines.cache import cache_folder
from validation.machines.families import FAMILIES, FAMILY_BY_SEED
from validation.machines.machine import Machine, draw, family_of
from validation.machines.reference import Reference, reference
from validation.machines.sketch import USERS_BLOCKS

COUNT = len(FAMILY_BY_SEED)
ALLOWED = 1e-4
BALANCE = "the energy balance"


def write_model(machine, folder):
    """The drivetrain file, with the users' blocks beside it. Another process may be reading both."""
    folder.mkdir(parents=True, exist_ok=True)
    model = folder / f"{machine.family}.toml"
    texts = {
        folder / USERS_BLOCKS: Path(__file__).with_name(USERS_BLOCKS).read_text("utf-8"),
        model: tomli_w.dumps(machine.document()),
    }
    for file, text in texts.items():
        unfinished = file.with_suffix(f".{os.getpid()}")
        unfinished.write_text(text, "utf-8")
        unfinished.replace(file)
    return model


@functools.cache
def family_model(family):
    """The file of the family's first machine. The others are settings of its FMU."""
    return write_model(draw(FAMILY_BY_SEED.index(family)), cache_folder() / "models")


def outputs_of(fmu, machine, settings, substeps):
    """Yields the outputs at each of the machine's rows."""
    names, inputs = list(machine.sketch.outputs), list(machine.sketch.inputs)
    declared = {name for name, variable in fmu.variables.items() if variable.causality == "output"}
    assert declared == set(names), f"the reference and the FMU differ in these outputs: {declared ^ set(names)}"
    kinds = np.array([fmu.variables[name].type for name in names])
    references = np.array([fmu.reference(name) for name in names])
    readers = [(kinds == kind, fmu.accessor("get", kind), references[kinds == kind].tolist()) for kind in set(kinds)]
    given = (ctypes.c_uint * len(inputs))(*map(fmu.reference, inputs))
    ramps = np.array(list(machine.sketch.inputs.values()), dtype=bool)

    fmu.start(machine.settings() | dict(zip(inputs, machine.inputs[0], strict=True)) | settings)
    calls, times, rows, held = fmu.calls, machine.times.tolist(), set(machine.rows.tolist()), machine.inputs[0].tolist()
    for number, wanted in enumerate(machine.inputs.tolist()):
        for part in range(substeps if number else 0):
            values = wanted
            if part + 1 < substeps:
                before = machine.inputs[number - 1]
                values = np.where(ramps, before + (wanted - before) * (part + 1) / substeps, wanted).tolist()
            if values != held:
                calls.fmi2SetReal(calls.component, given, len(given), (ctypes.c_double * len(given))(*values))
                held = values
            step = (times[number] - times[number - 1]) / substeps
            calls.doStep(times[number - 1] + part * step, step)
        if number in rows:
            row = np.empty(len(names))
            for columns, read, numbers in readers:
                row[columns] = read(numbers)
            yield row


@dataclass
class Outcome:
    machine: Machine
    reference: Reference
    values: np.ndarray  # the rows that the FMU reached
    message: str  # why it stopped early
    seconds: float

    def worst(self):
        """For each output and the energy balance: its largest error over its peak, and the time of that."""
        names, count, exact = list(self.machine.sketch.outputs), len(self.values), self.reference
        errors = np.abs(self.values - exact.values[:count]) / exact.scales
        errors[(exact.sensitive | exact.on_edge)[:count]] = 0
        energies = [names.index(f"energy.{name}") for name in ("supplied", "stored", "lost")]
        imbalance = np.abs(self.values[:, energies] @ [1, -1, -1]) / exact.scales[energies].max()
        errors = np.column_stack([errors, imbalance])
        errors[np.isnan(errors)] = np.inf
        times = self.machine.times[self.machine.rows[errors.argmax(axis=0)]]
        return dict(zip([*names, BALANCE], zip(errors.max(axis=0), times, strict=True), strict=True))

    def failure(self):
        """One line, or nothing if the machine passes."""
        machine = self.machine
        title = f"{machine.seed:3} {machine.family} (step {machine.step:.2g} s, jitter {machine.jitter:.1g})"
        if self.message:
            return f"{title}: {self.message}"
        wrong = {name: found for name, found in self.worst().items() if found[0] > ALLOWED}
        if not wrong:
            return ""
        name = max(wrong, key=lambda name: (not name.endswith(".stuck"), wrong[name]))
        error, when = wrong[name]
        return f"{title}: {name} errs by {error:.2g} at {when:.6g} s of {machine.times[-1]:.3g}; {len(wrong)} wrong"


def run(seed, settings=None, substeps=1):
    machine = draw(seed)
    exact, rows, message = reference(machine), [], ""
    with Importer(family_model(machine.family), "fmi2") as fmu:
        started = time.process_time()
        try:
            rows.extend(outputs_of(fmu, machine, settings or {}, substeps))
        except FMICallException as error:
            message = fmu.log[-1][1] if fmu.log else str(error)
        seconds = time.process_time() - started
    return Outcome(machine, exact, np.reshape(rows, (len(rows), len(exact.scales))), message, seconds)


def write(outcome, folder):
    """The machine's own file, what is set for the step that begins at each time, and both results."""
    machine = outcome.machine
    write_model(machine, folder)
    (folder / "settings.toml").write_text(tomli_w.dumps({"set": machine.settings()}), "utf-8")
    times = machine.times[machine.rows]
    tables = {
        "input": (machine.sketch.inputs, np.append(0, machine.times), np.vstack([machine.inputs, machine.inputs[-1]])),
        "reference": (machine.sketch.outputs, times, outcome.reference.values),
        "result": (machine.sketch.outputs, times[: len(outcome.values)], outcome.values),
    }
    for title, (names, instants, table) in tables.items():
        header = ",".join(["time", *names])
        np.savetxt(
            folder / f"{title}.csv", np.column_stack([instants, table]), "%.17g", ",", header=header, comments=""
        )


def show(outcome, name):
    column, exact = list(outcome.machine.sketch.outputs).index(name), outcome.reference
    print(f"{'time':>14} {'reference':>17} {'gearfmu':>17} {'error/peak':>10}")
    for row, value in enumerate(outcome.values[:, column]):
        when, right = outcome.machine.times[outcome.machine.rows[row]], exact.values[row, column]
        error = (value - right) / exact.scales[column]
        note = "sensitive" if exact.sensitive[row, column] else "edge" if exact.on_edge[row, column] else ""
        print(f"{when:14.8g} {right:17.10g} {value:17.10g} {error:10.1e} {note or '*' * int(abs(error) > ALLOWED)}")


def seeds(text):
    first, _, end = text.partition(":")
    return range(int(first), int(end or int(first) + 1))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("seeds", nargs="*", type=seeds, default=[range(COUNT)], help="N, or FIRST:END without END")
    parser.add_argument("--family", action="append", choices=FAMILIES, metavar="NAME", help=", ".join(FAMILIES))
    parser.add_argument("--set", action="append", default=[], metavar="NAME=VALUE", help="such as solver.tolerance")
    parser.add_argument("--substeps", type=int, default=1, help="cut each step into so many")
    parser.add_argument("--errors", action="store_true", help="print each output's worst error")
    parser.add_argument("--show", metavar="OUTPUT", help="print one output over time")
    parser.add_argument("--write", type=Path, metavar="FOLDER", help="write each machine to FOLDER/SEED")
    options = parser.parse_args()
    os.environ.setdefault("GEARFMU_CACHE", str(Path(__file__).parents[2] / ".pytest_cache" / "built"))
    settings = {name: float(value) for name, value in (text.split("=") for text in options.set)}
    chosen = [seed for span in options.seeds for seed in span if family_of(seed) in (options.family or FAMILIES)]

    failed, seconds, counts, sensitive = collections.Counter(), {}, np.zeros(3), []
    for seed in chosen:
        outcome = run(seed, settings, options.substeps)
        exact, seconds[seed] = outcome.reference, outcome.seconds
        counts += exact.values.size, exact.sensitive.sum(), exact.on_edge.sum()
        sensitive += [seed] * bool(exact.sensitive.any())
        if line := outcome.failure():
            failed[outcome.machine.family] += 1
            print(line, flush=True)
        if options.errors and len(outcome.values):
            for name, (error, when) in sorted(outcome.worst().items(), key=lambda item: item[1], reverse=True):
                print(f"    {name:32} {error:8.1e} at {when:.6g} s")
        if options.show:
            show(outcome, options.show)
        if options.write:
            write(outcome, options.write / str(seed))
    slowest = ", ".join(f"{seed} ({seconds[seed]:.1f} s)" for seed in sorted(seconds, key=seconds.get)[:-4:-1])
    print(f"{failed.total()} of {len(chosen)} failed", dict(failed.most_common()) or "")
    print(f"Of {counts[0]:,.0f} values, {counts[2]:,.0f} are on an edge and {counts[1]:,.0f} sensitive, in {sensitive}")
    print(f"Stepping took {sum(seconds.values()):.1f} s. The slowest: {slowest}")
    return int(bool(failed))


if __name__ == "__main__":
    sys.exit(main())
