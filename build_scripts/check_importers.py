"""The slow checks: our FMUs in other importers, under Wine and qemu, and before two checkers. Not part of CI.

It needs Debian 12 with qemu-user, and micromamba. The rest goes into .emulators, or $GEARFMU_EMULATORS, on the
first run. Any arguments go to pytest.
"""

import os
import sys
from pathlib import Path

import emulators
import environment

if __name__ == "__main__":
    folder = Path(os.environ.get("GEARFMU_EMULATORS") or environment.ROOT / ".emulators").resolve()
    os.environ["GEARFMU_EMULATORS"] = str(folder)
    os.environ.setdefault("GEARFMU_CFLAGS", "")  # The binaries as users get them, which the quick tests forgo
    environment.prepare("test", "importers")
    emulators.install(folder)
    sys.exit(environment.python("-m", "pytest", "tests/importers", "-o", "python_files=check_*.py", *sys.argv[1:]))
