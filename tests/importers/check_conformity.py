"""The whole catalogue and every example, under every target, before FMPy's and the toolbox's checkers."""

import logging

import fmpy
import pytest
from fmpy.validation import validate_fmu
from fmu_manipulation_toolbox.checker import get_checkers
from fmu_manipulation_toolbox.operations import FMU

import gearfmu
from gearfmu.blocks import CATALOGUE
from gearfmu.export import build
from support.archives import example_models


@pytest.fixture(scope="module")
def fmus(tmp_path_factory):
    groups = [list(CATALOGUE), example_models()]  # Apart, as an example's own block may have a catalogue block's name
    paths = [path for models in groups for path in build(models, tmp_path_factory.mktemp("all"))]
    assert len(paths) == 3 * sum(map(len, groups))
    return paths


def test_fmpy_validate_finds_nothing(fmus):
    assert {path: problems for path in fmus if (problems := validate_fmu(str(path)))} == {}


def test_the_toolbox_finds_nothing(fmus, caplog):
    caplog.set_level(logging.INFO, "fmu_manipulation_toolbox")
    for path in fmus:
        caplog.clear()
        fmu = FMU(str(path))
        for checker in get_checkers():
            fmu.apply_operation(checker())
        assert "seems to be compliant" in caplog.text, path
        assert [record.message for record in caplog.records if record.levelno > logging.INFO] == [], path


def test_each_passes_the_cases_that_it_carries(fmus):
    unpacked = [fmpy.extract(path, path.with_suffix("")) for path in fmus]
    carriers = [folder for folder in unpacked if (folder / "extra").exists()]
    # The cycloidal drive's one case has other ports, and so is another FMU's.
    assert {folder.name for folder in carriers} >= {*CATALOGUE, "Hoist"} - {"CycloidalDrive"}
    assert [(one.case, one.faults) for one in gearfmu.validate(carriers).outcomes if not one.passed] == []
