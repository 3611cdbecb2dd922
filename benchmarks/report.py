"""Tables in Markdown, for the terminal and for docs/performance.md."""

import platform
import re
import subprocess
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from benchmarks import ROOT
from benchmarks.floor import floor_seconds
from gearfmu import files

PAGE, README = ROOT / "docs" / "performance.md", ROOT / "README.md"
MISSED, FAILED = "**no**", "**failed**"
Row = Sequence[str]


@dataclass(frozen=True)
class Selection:
    """What the command line narrowed the run to."""

    names: Sequence[str] = ()
    targets: Sequence[str] = ()

    def has(self, name: str) -> bool:
        return not self.names or any(fnmatch(name.casefold(), wanted.casefold()) for wanted in self.names)

    def among(self, targets: Iterable[str]) -> list[str]:
        return [target for target in targets if not self.targets or target in self.targets]


EVERYTHING = Selection()


@dataclass(frozen=True)
class Section:
    """A table whose rows are measured as they are asked for."""

    heading: Row
    widths: Sequence[int]  # On the terminal, which shows each row before the next is known. The last repeats
    rows: Callable[[Selection], Iterable[Row]]

    def lines(self, rows: Iterable[Row]) -> Iterator[str]:
        yield self._line(self.heading)
        yield self._line([""] * len(self.heading), "-")
        yield from map(self._line, rows)

    def _line(self, row: Row, fill: str = " ") -> str:
        widths = [*self.widths, *[self.widths[-1]] * len(row)]
        sizes = [max(width, len(title)) for width, title in zip(widths, self.heading, strict=False)]
        return "| " + " | ".join(cell.ljust(size, fill) for cell, size in zip(row, sizes, strict=True)) + " |"


def figure(value: float) -> str:
    """Three significant digits, and never an exponent."""
    return f"{float(f'{value:.3g}'):,.12g}"


def error_figure(error: float) -> str:
    return f"{error:.1e}".replace("e-0", "e-") if error else "0"


def worst_error(errors: Mapping[str, float]) -> str:
    name = max(errors, key=errors.__getitem__)
    return f"{error_figure(errors[name])} in `{name}`" if errors[name] else "0"


def verdict(*met: bool) -> str:
    return "yes" if all(met) else MISSED


def machine() -> str:
    facts = dict(re.findall(r"(?m)^([^:\n]+): +(.*)$", subprocess.check_output(["lscpu"], env={}, text=True)))
    return (
        f"Measured on {facts['CPU(s)']} cores of {facts.get('Model name', 'a processor')} ({platform.machine()} Linux) "
        f"with Python {platform.python_version()}. One floor was {figure(1e9 * floor_seconds())} ns."
    )


def write_section(name: str, text: str, page: Path = PAGE) -> None:
    """Replace what stands between the page's two marks for `name`."""
    opening, closing = f"<!-- {name} -->\n", f"<!-- /{name} -->"
    before, rest = page.read_text(encoding="utf-8").split(opening)
    compact = re.sub(r"-{4,}", "---", re.sub(r" {2,}", " ", text))
    files.write_text(page, f"{before}{opening}{compact}\n{closing}{rest.split(closing)[1]}")
