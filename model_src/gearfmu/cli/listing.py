"""`gearfmu list`: the catalogue, a model of ours, or any exporter's FMU."""

from collections.abc import Mapping
from pathlib import Path

from gearfmu.display import Part, Table, as_text, unit_label
from gearfmu.errors import InputError


def listing(model: str | None, ports: Mapping[str, str], plot: str | None = None) -> str:
    if plot and (model is None or model.lower().endswith((".fmu", ".ssp"))):
        raise InputError("--plot draws a drivetrain file or a block. Name one.")
    if model is not None and model.lower().endswith((".fmu", ".ssp")):
        return _of_fmu(model, ports)
    from gearfmu.assembly.checking import check_signals, load_wired
    from gearfmu.drivetrain.listing import catalogue_text, found_text, model_text

    if model is None:
        return catalogue_text()
    if not (plot or ports) and (found := found_text(model)) and not Path(model).is_file():
        return found
    drivetrain = load_wired(model, ports=ports)
    check_signals(drivetrain)
    if plot:
        from gearfmu.plots.diagrams import write_diagram

        write_diagram(drivetrain, Path(plot))
    return model_text(drivetrain)


def _of_fmu(path: str, ports: Mapping[str, str]) -> str:
    from gearfmu.running.archive import unpack
    from gearfmu.running.models import Model, scratch_folder

    with scratch_folder() as folder:
        fmu = unpack(Model(path, ports=ports).archive("fmu"), folder, path, to_run=False)
    tool = fmu.description.generationTool or "an unnamed tool"
    parts: list[Part] = [f"{fmu.name}: FMI {fmu.description.fmiVersion}, from {tool}"]
    for causality in ("input", "structuralParameter", "parameter", "calculatedParameter", "output"):
        variables = [each for each in fmu.variables.values() if each.causality == causality and not each.entries]
        title = causality.replace("P", " p").capitalize()
        rows = [[each.name, each.start or "", unit_label(each.unit), each.description] for each in variables]
        parts += [Table([title, "Start", "Unit", "Meaning"], rows, "<><<")] if rows else []
    return as_text(parts)
