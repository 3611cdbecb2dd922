"""Shows where a native FMU spends its time: rebuilds its source with symbols and runs it under a profiler."""

import argparse
import dataclasses
import subprocess
import zipfile

from benchmarks import master
from benchmarks.cases import CASES, FIXED_STEP
from benchmarks.floor import floors
from benchmarks.fmus import binary_of, scratch
from benchmarks.report import figure
from benchmarks.scenarios import scenarios
from benchmarks.wide import LOADS, loaded
from gearfmu.export import compiler


def main() -> None:
    models = {scenario.label: scenario for scenario in scenarios()}
    parser = argparse.ArgumentParser(prog="python -m benchmarks.hotspots", description=__doc__)
    parser.add_argument("name", choices=list(CASES | models), metavar="NAME", help="%(choices)s")
    parser.add_argument("--load", choices=LOADS, default="one", help="of a block or an example")
    parser.add_argument("--fixed-step", action="store_true")
    parser.add_argument("--no-inline", action="store_true", help="slower, but tells every function apart")
    parser.add_argument("--callgrind", action="store_true", help="count instructions in one run, in place of perf")
    arguments = parser.parse_args()
    case = CASES[arguments.name]() if arguments.name in CASES else loaded(models[arguments.name], arguments.load)
    path = case.fmu("fmi2")

    with zipfile.ZipFile(path) as archive:
        [source] = [archive.read(name).decode() for name in archive.namelist() if name.endswith(".c")]
    flags = ["-g0" if flag == "-s" else flag for flag in compiler.LIBRARY_FLAGS] + ["-fno-inline"] * arguments.no_inline
    binary = dataclasses.replace(binary_of(path), library=compiler.program(source, flags))
    samples = scratch() / "samples"
    job = dataclasses.replace(case.job, settings=FIXED_STEP if arguments.fixed_step else {})
    seconds = master.run(binary, dataclasses.replace(job, seconds=0.1)).step_seconds
    print(f"{figure(floors(seconds))} floors a step, over {job.steps:,} steps", flush=True)
    if arguments.callgrind:
        master.run(binary, job, ["valgrind", "--tool=callgrind", f"--callgrind-out-file={samples}"])
        report = ["callgrind_annotate", "--threshold=95", str(samples)]
    else:
        recorder = ["perf", "record", "--quiet", "--no-buildid-cache", "-o", str(samples)]
        master.run(binary, dataclasses.replace(job, seconds=1), recorder)
        report = ["perf", "report", "--stdio", "--quiet", "--sort=symbol", "--percent-limit=1", "-i", str(samples)]
    subprocess.run(report, check=True)


if __name__ == "__main__":
    main()
