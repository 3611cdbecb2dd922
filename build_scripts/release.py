"""Makes a release: the catalogue and the coupled examples for all platforms, the validation report, and checksums.

It writes dist/gearfmu-VERSION-fmus.zip, and nothing if a validation case fails. Needs only Python 3.11 or newer.
"""

import argparse
import hashlib
import sys
import tempfile
from pathlib import Path

import environment


def bundle(folder: Path, out: Path) -> Path:
    """Zip `folder` with the licence and a list that `sha256sum --check SHA256SUMS` reads."""
    from gearfmu import files
    from gearfmu.export.archive import zipped
    from gearfmu.export.identity import version

    members = {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    members["LICENSE"] = (environment.ROOT / "LICENSE").read_bytes()
    sums = (f"{hashlib.sha256(members[name]).hexdigest()}  {name}\n" for name in sorted(members))
    members["SHA256SUMS"] = "".join(sums).encode()
    return files.write_bytes(out / f"gearfmu-{version()}-fmus.zip", zipped(members))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=environment.ROOT / "dist", help="the folder to write to")
    out = parser.parse_args().out.resolve()
    if Path(sys.prefix).resolve() != environment.FOLDER.resolve():
        environment.prepare()
        return environment.python(str(Path(__file__).resolve()), "--out", str(out))
    with tempfile.TemporaryDirectory() as folder:
        systems = sorted(environment.ROOT.glob("examples/*/make_ssp.py"))
        steps = [
            ("-m", "gearfmu", "validate", "validation", "--report", str(Path(folder, "report"))),
            ("-m", "gearfmu", "build", "--out", folder, "--platform", "all"),
            *((str(script), str(Path(folder, "systems")), "all") for script in systems),
        ]
        for step in steps:
            if status := environment.python(*step):
                return status
        print(bundle(Path(folder), out))
    return 0


if __name__ == "__main__":
    sys.exit(main())
