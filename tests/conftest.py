"""Settings for the whole suite."""

import os
from pathlib import Path

import pytest
from hypothesis import settings

from support.foreign_fmu import lag_fmu

# Tests share built FMUs with each other and with later runs, but not with the user's own cache.
os.environ.setdefault("GEARFMU_CACHE", str(Path(__file__).parents[1] / ".pytest_cache" / "built"))
# The suite runs a process on each core.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# Unoptimised C compiles seven times as fast and rounds alike. A test that runs long, or must see what users get,
# takes the fixture `optimised`.
if not os.environ.get("GEARFMU_FULL_TESTS"):
    os.environ.setdefault("GEARFMU_CFLAGS", "-O0 -fno-sanitize=undefined")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="module")
def optimised():
    """For a whole module, so that its other fixtures build so too: `pytestmark = pytest.mark.usefixtures(...)`."""
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("GEARFMU_CFLAGS", raising=False)
        yield


@pytest.fixture(scope="session")
def lags(tmp_path_factory):
    """Another exporter's FMU, by FMI version."""
    folder = tmp_path_factory.mktemp("foreign")
    return {version: lag_fmu(folder / f"Lag{version}.fmu", version) for version in (2, 3)}


@pytest.fixture(scope="session")
def lag(lags):
    return lags[2]
