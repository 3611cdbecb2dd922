"""How results show themselves: as plain text on a terminal, and as tables with a plot in a notebook."""

import base64
import html
import math
import tempfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

_ROUND_OFF = 1e-13  # of a signal's peak; shown as 0


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    alignments: str  # "<" or ">" for each column

    def __str__(self) -> str:
        """Plain columns that are never wrapped or cut, so that a log can be searched."""
        widths = [max(map(len, column)) for column in zip(self.header, *self.rows, strict=True)]
        forms = [f"{side}{width}" for side, width in zip(self.alignments, widths, strict=True)]
        return "\n".join("  ".join(map(format, row, forms)).rstrip() for row in (self.header, *self.rows))

    def as_html(self) -> str:
        def line(tag: str, row: Sequence[str]) -> str:
            sides = (f"text-align:{'left' if side == '<' else 'right'};padding:0.1em 0.5em" for side in self.alignments)
            cells = zip(map(html.escape, row), sides, strict=True)
            return "".join(f'<{tag} style="{side}">{cell}</{tag}>' for cell, side in cells)

        body = "".join(f"<tr>{line('td', row)}</tr>" for row in self.rows)
        return f"<table><thead><tr>{line('th', self.header)}</tr></thead><tbody>{body}</tbody></table>"


Part = str | Table


class Shown:
    """A result that `print` shows as its command does, and a notebook with its plot too."""

    def summary(self) -> list[Part]:
        raise NotImplementedError

    def _illustration(self) -> Callable[[Path], None] | None:
        """What saves the plot that goes with the summary."""
        return None

    def __str__(self) -> str:
        return as_text(self.summary())

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        """For IPython on a terminal, and for a notebook's copy in plain text."""
        return {"text/plain": str(self)}

    def _repr_html_(self) -> str:
        parts = [part.as_html() if isinstance(part, Table) else _paragraph(part) for part in self.summary() if part]
        if save := self._illustration():
            with tempfile.TemporaryDirectory(prefix="gearfmu-") as folder:
                save(Path(folder, "plot.png"))
                picture = base64.b64encode(Path(folder, "plot.png").read_bytes()).decode()
            parts.append(f'<img alt="Plot" src="data:image/png;base64,{picture}">')
        # Notebooks would set what stands between two dollar signs as mathematics.
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _paragraph(text: str) -> str:
    return f"<p>{'<br>'.join(map(html.escape, text.splitlines()))}</p>"


def as_text(parts: Iterable[Part]) -> str:
    return "\n\n".join(filter(None, map(str, parts)))


def figure(value: object, scale: float = 0) -> str:
    if not isinstance(value, float):
        return str(value)
    return "" if math.isnan(value) else "0" if abs(value) <= _ROUND_OFF * abs(scale) else f"{value:.6g}"


def error_figure(value: float) -> str:
    return f"{value:.1e}" if 0 < value < math.inf else "0" if value == 0 else ""


def unit_label(unit: str) -> str:
    return "" if unit == "1" else unit


def verdict(passed: bool) -> str:
    return "pass" if passed else "FAIL"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
