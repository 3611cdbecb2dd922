"""Shows where a native FMU spends its time: rebuilds its source with symbols and runs it under Linux's perf."""

import argparse
import dataclasses
import subprocess
import zipfile

from benchmarks import master
from benchmarks.cases import CASES, FIXED_STEP, case_of
from benchmarks.floor import floors
from benchmarks.fmus import binary_of, scratch
from benchmarks.report import figure
from benchmarks.scenarios import scenarios
from gearfmu.export import compiler


def main() -> None:
    models = {scenario.label: scenario for scenario in scenarios()}
    parser = argparse.ArgumentParser(prog="python -m benchmarks.hotspots", description=__doc__)
    parser.add_argument("name", choices=list(CASES | models), metavar="NAME", help="%(choices)s")
    parser.add_argument("--fixed-step", action="store_true")
    parser.add_argument("--no-inline", action="store_true", help="slower, but tells every function apart")
    arguments = parser.parse_args()
    case = CASES[arguments.name]() if arguments.name in CASES else case_of(models[arguments.name])
    path = case.fmu("fmi2")

    with zipfile.ZipFile(path) as archive:
        [source] = [archive.read(name).decode() for name in archive.namelist() if name.endswith(".c")]
    flags = ["-g0" if flag == "-s" else flag for flag in compiler.LIBRARY_FLAGS] + ["-fno-inline"] * arguments.no_inline
    binary = dataclasses.replace(binary_of(path), library=compiler.program(source, flags))
    samples = scratch() / "perf.data"
    job = dataclasses.replace(case.job, settings=FIXED_STEP if arguments.fixed_step else {}, seconds=1)
    result = master.run(binary, job, ["perf", "record", "--quiet", "--no-buildid-cache", "-o", samples])
    print(f"{figure(floors(result.step_seconds))} floors a step, reading {job.outputs[0]}", flush=True)
    subprocess.run(
        ["perf", "report", "--stdio", "--quiet", "--sort=symbol", "--percent-limit=1", "-i", samples], check=True
    )


if __name__ == "__main__":
    main()
