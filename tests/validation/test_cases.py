"""Every case under one native target, and every sixth under all three. With GEARFMU_FULL_TESTS=1, all under all."""

import numpy as np
import pytest

import gearfmu
from gearfmu.export import TARGETS
from support.hosts import FULL_SIZE
from validation.references.drivetrain_file import ROOT

CASE_FILES = sorted((ROOT / "validation").rglob("case.toml"))


@pytest.mark.parametrize("case", CASE_FILES, ids=lambda case: str(case.parent.relative_to(ROOT / "validation")))
def test_a_case_passes_and_the_targets_agree(case):
    number = CASE_FILES.index(case)
    targets = list(TARGETS) if FULL_SIZE or number % 6 == 0 else ["fmi2" if number % 2 else "fmi3"]
    first, *others = outcomes = gearfmu.validate(case, targets=targets, jobs=1).outcomes
    assert [(outcome.target, outcome.faults) for outcome in outcomes if not outcome.passed] == []
    assert len(outcomes) == len(targets)
    for other in others:
        for name, signal in first.comparison.signals.items():
            allowed = 1e-7 * np.abs(signal.reference).max() + 1e-12
            assert other.comparison.signals[name].result == pytest.approx(signal.result, abs=allowed), name
