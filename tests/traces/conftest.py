import pytest

from gearfmu.traces.trace import Columns, read_trace
from support.logs import VARIABLES


@pytest.fixture
def read(tmp_path):
    """Read text, bytes or a file for the model of VARIABLES, with "HEADING=NAME" for each --column."""

    def reading(content, *mapped, ignore=False, encoding=None, **options):
        path = content
        if isinstance(content, str | bytes):
            path = tmp_path / "trace.csv"
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        columns = Columns(dict(pair.split("=") for pair in mapped), ignore, encoding)
        return read_trace(path, VARIABLES, columns, **options)

    return reading
