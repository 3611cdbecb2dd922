"""Measures gearfmu beside its peers. With no SECTION it runs those of docs/performance.md."""

import argparse
import itertools
import sys
import tempfile
from pathlib import Path

from benchmarks.headline import headline
from benchmarks.importers import IMPORTERS
from benchmarks.master import RunFailed
from benchmarks.realtime import MEMORY, SIDE_EFFECTS
from benchmarks.report import README, Selection, machine, write_section
from benchmarks.startup import COMMANDS, INSTANTIATION
from benchmarks.targets import PEERS, ROWS, TARGETS
from benchmarks.wide import MODELS, WORST_MODELS
from gearfmu import export

TABLES = {
    "targets": TARGETS,
    "worst-models": WORST_MODELS,
    "peers": PEERS,
    "models": MODELS,
    "importers": IMPORTERS,
    "instantiation": INSTANTIATION,
    "commands": COMMANDS,
    "side-effects": SIDE_EFFECTS,
    "memory": MEMORY,
}
SECTIONS = [*TABLES, "plot"]
ON_THE_PAGE = ["targets", "plot", "worst-models"]


def run_table(name: str, selection: Selection, write: bool) -> None:
    lines = []
    shown, kept = itertools.tee(TABLES[name].rows(selection))
    for line in TABLES[name].lines(shown):
        print(line, flush=True)
        lines.append(line)
    if write:
        write_section(name, "\n".join(lines))
    if write and name == "targets":
        write_section("speed", headline(list(kept)), README)


def run_plot(write: bool) -> None:
    from benchmarks.tradeoff import PLOT, draw  # Late, as Matplotlib is slow to load

    path = PLOT if write else Path(tempfile.mkdtemp(prefix="gearfmu-"), PLOT.name)
    draw(path)
    print(f"Wrote {path}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(SECTIONS))
    parser.add_argument(
        "--only",
        action="append",
        default=[],
        metavar="NAME",
        help=f"only this row or model; * stands for any text. The rows of targets: {', '.join(ROWS)}",
    )
    parser.add_argument("--target", action="append", default=[], choices=export.TARGETS, help="only this target")
    parser.add_argument("--write", action="store_true", help="put the results into docs/performance.md and the README")
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - set(SECTIONS):
        parser.error(f"there is no section {', '.join(sorted(unknown))}. Choose from: {', '.join(SECTIONS)}")
    if arguments.write and (arguments.only or arguments.target):
        parser.error("--write needs whole sections: leave out --only and --target")
    if arguments.write and not set(arguments.sections) <= set(ON_THE_PAGE):
        parser.error(f"--write is for the sections on the page: {', '.join(ON_THE_PAGE)}")
    print(machine())
    failed = []
    for name in arguments.sections or ON_THE_PAGE:
        print(f"\n{name}\n")
        try:
            if name in TABLES:
                run_table(name, Selection(arguments.only, arguments.target), arguments.write)
            else:
                run_plot(arguments.write)
        except RunFailed as fault:  # The other sections are still worth their time
            print(fault, file=sys.stderr)
            failed.append(name)
    if arguments.write:
        write_section("machine", machine())
    if failed:
        sys.exit(f"Not finished, and not written: {', '.join(failed)}")


if __name__ == "__main__":
    main()
