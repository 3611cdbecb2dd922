"""Systems of FMUs: the examples with their FMUs built, and SSP archives as another tool would write them."""

import shutil
import zipfile

import gearfmu
from gearfmu.drivetrain import load
from gearfmu.export import cached_fmu
from gearfmu.export.ssp import write_ssp
from support.archives import EXAMPLES, HOIST

PARTS = {"controlled_conveyor": ["controller"], "coupled_hoist": ["wave_drive", "wave_load"]}
NAMESPACES = " ".join(
    f'xmlns:{short}="http://ssp-standard.org/SSP1/SystemStructure{name}"'
    for short, name in {"ssd": "Description", "ssc": "Common", "ssv": "ParameterValues"}.items()
)


def example_system(example, folder, platform=None):
    """The file of an example's system, in a copy of its folder in which its FMUs are built."""
    folder = shutil.copytree(EXAMPLES / example, folder / example, ignore=shutil.ignore_patterns("fmus"))
    (folder / "fmus" / "fmi2").mkdir(parents=True)
    for part in (folder / f"{part}.toml" for part in PARTS[example]):
        shutil.copy(_built(part, folder, platform), folder / "fmus" / "fmi2" / f"{load(part).name}.fmu")
    (system,) = folder.glob("*system.toml")
    return system


def wave_hoist_ssp(folder, platform=None):
    """The example's halves with the hoist's duty built in, for masters that take no input."""
    drive = gearfmu.Drivetrain.read(EXAMPLES / "coupled_hoist" / "wave_drive.toml")
    del drive.document["inputs"]["motor"]
    drive.add("duty", "TorqueSource", shaft="motor", torque="1.5 if time < 0.3 else -0.5 if 1 <= time < 1.1 else 0")
    parts = {"drive": drive, "load": EXAMPLES / "coupled_hoist" / "wave_load.toml"}
    fmus = {name: _built(part, folder, platform) for name, part in parts.items()}
    sources = {"drive.drum.incoming": "load.drum.outgoing", "load.drum.incoming": "drive.drum.outgoing"}
    return write_ssp(folder / "WaveHoist.ssp", fmus, sources, ["drive.motor.speed"], stop_time=1.2, step=1e-3)


def whole_hoist():
    """The motor's speed under that duty, after each of 1,200 ms."""
    given = EXAMPLES / "hoist" / "input.csv"
    return gearfmu.simulate(HOIST, given, stop_time=1.2, step=1e-3)["motor.speed"][1:]


def _built(model, folder, platform):
    return gearfmu.build(model, folder / "built", "fmi2", platform)[0] if platform else cached_fmu(load(model))


def connectors(**kinds):
    """Each is "input", or with a unit "input rpm". A double underscore in a name is a dot."""
    items = ""
    for name, text in kinds.items():
        kind, *unit = text.split()
        typed = f'<ssc:Real unit="{unit[0]}"/>' if unit else "<ssc:Real/>"
        items += f'<ssd:Connector name="{name.replace("__", ".")}" kind="{kind}">{typed}</ssd:Connector>'
    return f"<ssd:Connectors>{items}</ssd:Connectors>"


def parameter_set(values, units=""):
    """Each value is a number, or the text of its element."""
    typed = {name: v if isinstance(v, str) else f'<ssv:Real value="{v}"/>' for name, v in values.items()}
    items = "".join(f'<ssv:Parameter name="{name}">{text}</ssv:Parameter>' for name, text in typed.items())
    parameters = f"<ssv:Parameters>{items}</ssv:Parameters>{units}"
    return f'<ssv:ParameterSet {NAMESPACES} version="1.0" name="set">{parameters}</ssv:ParameterSet>'


def bindings(values, attributes=""):
    inline = f"<ssd:ParameterValues>{parameter_set(values)}</ssd:ParameterValues>" if values else ""
    binding = f"<ssd:ParameterBinding {attributes}>{inline}</ssd:ParameterBinding>"
    return f"<ssd:ParameterBindings>{binding}</ssd:ParameterBindings>"


def component(name, *inner, source="resources/Lag.fmu", attributes=""):
    return f'<ssd:Component name="{name}" source="{source}" {attributes}>{"".join(inner)}</ssd:Component>'


def connection(start, end, inner="", attributes=""):
    """An end is "element:connector", or a connector of the system."""
    for side, (element, _, connector) in (("start", start.rpartition(":")), ("end", end.rpartition(":"))):
        attributes += f' {side}Connector="{connector}"' + f' {side}Element="{element}"' * bool(element)
    return f"<ssd:Connection {attributes}>{inner}</ssd:Connection>"


def system(name, elements, connections=(), *first):
    wires = f"<ssd:Connections>{''.join(connections)}</ssd:Connections>" if connections else ""
    parts = f"{''.join(first)}<ssd:Elements>{''.join(elements)}</ssd:Elements>{wires}"
    return f'<ssd:System name="{name}">{parts}</ssd:System>'


def write_foreign_ssp(path, root, files, after=""):
    """`files` are the other entries: paths, or their texts."""
    opening = f'<ssd:SystemStructureDescription {NAMESPACES} version="1.0" name="Rig">'
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("SystemStructure.ssd", f"{opening}{root}{after}</ssd:SystemStructureDescription>")
        for name, content in files.items():
            archive.writestr(name, content if isinstance(content, str) else content.read_bytes())
    return path
