"""The runs of a sweep share one instance, and each must give what a run by itself does."""

import pytest

import gearfmu
from gearfmu.studies import sweeping
from support.importer import ROOT

HOIST = ROOT / "examples" / "hoist" / "hoist.toml"
DUTY = HOIST.with_name("input.csv")


@pytest.mark.parametrize("step", [None, 0.01])
def test_each_row_is_that_of_a_run_by_itself_even_after_a_refusal(step, monkeypatch):
    ratios, alone = [30, -1, 60.5, 30], []
    monkeypatch.setattr(sweeping, "_row", lambda *given, row=sweeping._row: alone.append(given[2]) or row(*given))
    options = {"step": step, "stop_time": 0.5}
    table = gearfmu.sweep(HOIST, {"gear.ratio": ratios}, DUTY, settings={"load.inertia": 0.3}, jobs=1, **options)
    assert alone == [{"gear.ratio": -1}]
    assert table["status"][1].startswith("refused")
    for row in (0, 2, 3):
        settings = {"load.inertia": 0.3, "gear.ratio": ratios[row]}
        run = gearfmu.simulate(HOIST, DUTY, settings=settings, energy=False, **options)  # The same build
        for name, statistics in run.statistics.items():
            expected = vars(statistics)
            found = {measure: table[f"{name}.{measure}"][row] for measure in expected}
            assert found == pytest.approx(expected, rel=1e-12, abs=1e-12), name
