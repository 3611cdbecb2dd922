"""Where the energy of a run came from, and where it went."""

import functools
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from gearfmu.display import Part, Table, figure
from gearfmu.drivetrain.interface import DRIVING, REGENERATING, is_meter
from gearfmu.running.recording import Statistics

_SUPPLIED, _STORED = "energy.supplied", "energy.stored"
_NEGLIGIBLE = 1e-9  # of all that moved


@dataclass(frozen=True)
class Energy:
    """In J. A source is a block that supplies power, or a shaft or slide in [inputs]."""

    driving: dict[str, float]  # what each source put in
    regenerated: dict[str, float]  # what each took out: a load's work, or a motor's while it brakes
    lost: dict[str, float]  # by block
    supplied: float  # by all sources, net
    stored: float  # the change since the start

    def summary(self) -> list[Part]:
        put_in = sum(self.driving.values()) if self.driving else max(self.supplied, 0.0)
        total = put_in + max(-self.stored, 0.0)
        if not total > 0:
            return []
        shown = functools.partial(_figure, total=total)
        sources = [(name, given, self.regenerated[name]) for name, given in self.driving.items()]
        sources = sorted(sources, key=lambda source: source[2] - source[1])
        rows = [[name, shown(given), shown(taken), shown(given - taken)] for name, given, taken in sources]
        rows = rows or [["all sources", "", "", shown(self.supplied)]]
        rows += [["stored at the start", "", "", shown(-self.stored)]] * (self.stored < -_NEGLIGIBLE * total)
        taken_out = self.regenerated or {"the sources": -self.supplied}
        uses = {f"taken out by {name}": taken for name, taken in taken_out.items()} | {"stored": self.stored}
        uses = {use: energy for use, energy in uses.items() if energy > _NEGLIGIBLE * total}
        uses |= {f"lost in {block}": loss for block, loss in self.lost.items()}
        header = ["Energy from", "Driving [J]", "Regenerating [J]", "Net [J]"]
        return [Table(header, rows, "<>>>"), _shares(uses, total)]


def loss_summary(losses: Mapping[str, float]) -> list[Part]:
    """Of a model that shows its losses, but not what was supplied."""
    total = sum(losses.values())
    return [_shares({f"lost in {block}": loss for block, loss in losses.items()}, total)] if total > 0 else []


def _shares(uses: Mapping[str, float], total: float) -> Table:
    went = sorted(uses.items(), key=lambda use: -use[1])
    rows = [[use, _figure(energy, total), f"{energy / total:z.1%}"] for use, energy in went]
    return Table(["Went to", "Energy [J]", "Share"], rows, "<>>")


def _figure(energy: float, total: float) -> str:
    return figure(0.0 if abs(energy) < _NEGLIGIBLE * total else energy)


def energy_signals(outputs: Iterable[str]) -> list[str]:
    return [name for name in outputs if name in (_SUPPLIED, _STORED) or is_meter(name)]


def energy_of(statistics: Mapping[str, Statistics], losses: dict[str, float], duration: float) -> Energy | None:
    """None for a model that does not show its energy."""
    if _SUPPLIED not in statistics or _STORED not in statistics:
        return None

    def sums(prefix: str) -> dict[str, float]:
        names = (name for name in statistics if name.startswith(prefix))
        return {name.removeprefix(prefix): max(statistics[name].mean * duration, 0.0) for name in names}

    return Energy(sums(DRIVING), sums(REGENERATING), losses, statistics[_SUPPLIED].final, statistics[_STORED].final)
