import pytest

from support.foreign_fmu import lag_fmu


@pytest.fixture(scope="session")
def lags(tmp_path_factory):
    """Another exporter's FMU, by FMI version."""
    folder = tmp_path_factory.mktemp("foreign")
    return {version: lag_fmu(folder / f"Lag{version}.fmu", version) for version in (2, 3)}


@pytest.fixture(scope="session")
def lag(lags):
    return lags[2]
