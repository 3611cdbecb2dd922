"""Where the compiled engine and the references are kept."""

import functools
import hashlib
import os
from pathlib import Path

HERE = Path(__file__).parent


@functools.cache
def cache_folder() -> Path:
    """A folder named by this package's sources, so that no change to them finds an old result."""
    digest = hashlib.sha256()
    for file in sorted(HERE.rglob("*")):
        if file.suffix in (".py", ".c", ".h"):
            digest.update(file.read_bytes())
    root = Path(os.environ.get("GEARFMU_MACHINES_CACHE", HERE.parents[1] / ".pytest_cache" / "machines"))
    folder = root / digest.hexdigest()[:16]
    folder.mkdir(parents=True, exist_ok=True)
    return folder
