"""A validation case, and the text of its three files."""

import json
import math
import posixpath
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import ROUND_DOWN, Context, Decimal
from itertools import accumulate
from typing import Any

import numpy as np

from .stepping import TOLERANCE, Machine, Trace, ramped, run

OF_PEAK = 1e-4
ROUND_OFF = 1e-9  # the tolerance of a signal that is zero throughout
DIGITS = 8

# Corners (time, value) of a signal that is linear between them. A repeated time is a jump.
Signal = Sequence[tuple[float, float]]


def stairs(names: Sequence[str], *phases: Sequence[float]) -> dict[str, Signal]:
    """Inputs that are constant in each phase. A phase is its duration, then a value for each name."""
    ends = [round(end, 9) for end in accumulate(phase[0] for phase in phases)]
    spans = list(zip([0, *ends], ends, strict=False))
    return {
        name: [(time, phase[column]) for span, phase in zip(spans, phases, strict=True) for time in span]
        for column, name in enumerate(names, start=1)
    }


def sample(signal: Signal, time: float, after_jump: bool = True) -> float:
    """To the twelve digits that the input file holds."""
    here = [value for corner, value in signal if corner == time]
    value = here[-after_jump] if here else np.interp(time, *np.transpose(signal))
    return float(f"{value:.12g}")


def csv_text(names: Sequence[str], rows: Sequence[Sequence[float]]) -> str:
    lines = [",".join(names), *(",".join(f"{value + 0:.12g}" for value in row) for row in rows)]
    return "\n".join(lines) + "\n"


@dataclass(frozen=True)
class Case:
    folder: str  # below validation/
    purpose: str
    model: str  # a block, or a drivetrain file by its path from the root of the repository
    machine: Machine
    inputs: Mapping[str, Signal]
    step: float
    settings: Mapping[str, Any] = field(default_factory=dict)
    ramped_speed: str = ""
    every: int = 1  # steps from one row of the reference to the next
    ports: Mapping[str, str] = field(default_factory=dict)  # where they differ from the block's own FMU

    @property
    def input_path(self) -> str:
        """An example keeps its inputs beside its drivetrain file."""
        folder = posixpath.dirname(self.model) or f"validation/{self.folder}"
        return f"{folder}/input.csv"

    def reference(self) -> Trace:
        stop = max(signal[-1][0] for signal in self.inputs.values())
        starts = np.round(self.step * np.arange(round(stop / self.step)), 9)
        held = {name: np.array([sample(signal, time) for time in starts]) for name, signal in self.inputs.items()}
        if self.ramped_speed:
            held = ramped(held, self.ramped_speed, self.step)
        # Radau's estimate is cautious: at 1e-8 its traces are within 1e-6 of peak of those at 1e-10.
        trace = run(self.machine, held, self.step, 1e-8 if self.machine.stiff else TOLERANCE)
        return {name: rounded(values[:: self.every]) for name, values in trace.items()}

    def files(self) -> dict[str, str]:
        """The text of each, by its path from the root of the repository."""
        reference = self.reference()
        return {
            self.input_path: self.input_text(),
            f"validation/{self.folder}/reference.csv": csv_text([*reference], [*zip(*reference.values(), strict=True)]),
            f"validation/{self.folder}/case.toml": self.case_text(reference),
        }

    def input_text(self) -> str:
        times = sorted({time for signal in self.inputs.values() for time, _ in signal})
        rows = [
            (time, *(sample(signal, time, after_jump) for signal in self.inputs.values()))
            for time in times
            for after_jump in (False, True)
        ]
        return csv_text(["time", *self.inputs], list(dict.fromkeys(rows)))

    def case_text(self, reference: Trace) -> str:
        def from_here(path: str) -> str:
            return posixpath.relpath(f"/{path}", f"/validation/{self.folder}")

        program = type(self.machine).__module__.rpartition(".")[2]
        head = {
            "model": from_here(self.model) if self.model.endswith(".toml") else self.model,
            "input": from_here(self.input_path),
            "reference": "reference.csv",
            "step": self.step,
            "source": f"{self.purpose}. Made by references/{program}.py",
        }
        lines = ["# Written by `python -m validation.references`.", *assignments(head)]
        if self.ports:
            lines += ["", "[ports]", *assignments(self.ports)]
        if self.settings:
            lines += ["", "[set]", *assignments(self.settings)]
        lines += ["", "[signals]  # 1e-4 of each one's peak"]
        lines += [
            f'"{name}" = {{ abs = {tolerance(values):g} }}' for name, values in reference.items() if name != "time"
        ]
        return "\n".join(lines) + "\n"


def assignments(values: Mapping[str, Any]) -> list[str]:
    return [f"{name} = {json.dumps(value)}" for name, value in values.items()]


def rounded(values: Any) -> Any:
    """Drops digits that are round-off beside the peak, which would differ from machine to machine."""
    peak = np.abs(values).max()
    return np.round(values, DIGITS - math.ceil(math.log10(peak))) if peak > ROUND_OFF else np.zeros_like(values)


def tolerance(values: Any) -> float:
    share = Decimal(f"{OF_PEAK * np.abs(values).max():.9g}")
    return float(Context(prec=3, rounding=ROUND_DOWN).plus(share)) or ROUND_OFF
