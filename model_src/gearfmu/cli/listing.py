"""`gearfmu list`: the catalogue, a model of ours, or any exporter's FMU."""

from collections.abc import Mapping


def listing(model: str | None, ports: Mapping[str, str]) -> str:
    if model is not None and model.lower().endswith(".fmu"):
        return _of_fmu(model, ports)
    from gearfmu.drivetrain import load
    from gearfmu.drivetrain.listing import catalogue_text, model_text

    return catalogue_text() if model is None else model_text(load(model, ports=ports))


def _of_fmu(path: str, ports: Mapping[str, str]) -> str:
    from gearfmu.cli.summaries import of_fmu
    from gearfmu.running.archive import unpack
    from gearfmu.running.models import Model, scratch_folder

    with scratch_folder() as folder:
        return of_fmu(unpack(Model(path, ports=ports).archive("fmu"), folder, path, to_run=False))
