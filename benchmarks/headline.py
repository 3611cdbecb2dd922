"""The README's figures, from the rows of the targets."""

import textwrap
from collections.abc import Sequence

from benchmarks.master import RunFailed
from benchmarks.report import Row
from benchmarks.targets import HEADING


def headline(rows: Sequence[Row]) -> str:
    table = {row[0]: dict(zip(HEADING, row, strict=True)) for row in rows}

    def lead(*names: str) -> str:
        ratios = [table[name]["Peer / gearfmu"] for name in names]
        if not all(ratios):
            raise RunFailed(f"The README's figures need the rows {', '.join(names)}")
        return " to ".join(dict.fromkeys(f"{extreme(map(float, ratios)):.2g}" for extreme in (min, max)))

    met = sum(row["Met"] == "yes" for row in table.values())
    text = (
        f"Against hand-written C on CVODE at its best settings, a 1 ms step of a self-locking hoist is "
        f"{lead('steady', 'duty', 'ripple')} times as fast under smooth loads, "
        f"{lead('noisy-lift', 'noisy-hold', 'pwm')} times under noise or PWM, and {lead('jitter')} times when the step "
        f"jitters. An electric car is {lead('electric_car')} times as fast, and an automatic {lead('automatic_car')} "
        f"times. {met} of our {len(table)} targets for speed and size are met ([performance](docs/performance.md))."
    )
    return textwrap.fill(text, 140, break_on_hyphens=False)
