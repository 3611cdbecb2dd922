"""Systems of FMUs, as SSP archives: 1.0 if all are for FMI 2, and else 2.0."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree.ElementTree import Element

from gearfmu import files
from gearfmu.drivetrain.netlist import End
from gearfmu.errors import InputError, suggestion
from gearfmu.export.archive import zipped
from gearfmu.export.cache import digest
from gearfmu.export.identity import c_name, version
from gearfmu.export.markup import document, element, number
from gearfmu.export.units import base_unit
from gearfmu.traces.declared_units import powers_of
from gearfmu.traces.descriptions import Described, read_archived
from gearfmu.traces.units import are_of_one_kind
from gearfmu.traces.variables import Variable

DEFAULT_STEP = 1e-3
_NAMESPACES = {
    "xmlns:ssd": "http://ssp-standard.org/SSP1/SystemStructureDescription",
    "xmlns:ssc": "http://ssp-standard.org/SSP1/SystemStructureCommon",
    "xmlns:ssv": "http://ssp-standard.org/SSP1/SystemStructureParameterValues",
    "xmlns:oms": "https://raw.githubusercontent.com/OpenModelica/OMSimulator/master/schema/oms.xsd",
    "xmlns:gearfmu": "urn:gearfmu",
}


@dataclass(frozen=True)
class Member:
    content: bytes
    described: Described

    @classmethod
    def of(cls, path: Path) -> "Member":
        described = read_archived(path)
        return cls(path.read_bytes(), described)


@dataclass(frozen=True)
class Structure:
    """What an SSP says. Ends name members."""

    name: str
    members: Mapping[str, Member]
    connectors: Sequence[End]  # besides the ends of the wires
    wires: Mapping[End, End]  # to each input from its output
    values: Mapping[End, object] = field(default_factory=dict)  # each in its variable's own unit
    stop_time: float = 1.0
    step: float | None = None
    # Only gearfmu reads these two: the member whose variables need no prefix, and those of them that give others'.
    train: str | None = None
    feeds: Mapping[End, str] = field(default_factory=dict)

    def variable(self, end: End) -> Variable:
        return self.members[end.component].described.variables[end.variable]

    @property
    def key(self) -> str:
        return digest(document(_description(self)), *(member.content for member in self.members.values()))

    def archive(self) -> bytes:
        fmus = {_resource(name): member.content for name, member in self.members.items()}
        if len({name.casefold() for name in fmus}) < len(fmus):
            raise InputError(f"Two components of {self.name} differ in letter case alone. Give one another name.")
        return zipped(fmus | {"SystemStructure.ssd": document(_description(self))})


def write_ssp(
    path: str | Path,
    components: Mapping[str, str | Path],
    sources: Mapping[str, str],
    watched: Iterable[str] = (),
    stop_time: float = 1.0,
    step: float | None = None,
) -> Path:
    """Pack the FMUs in `components`, by their names in the system, and wire them.

    `sources` gives for each input the output that feeds it, both as `component.variable`. Other inputs keep their
    start values. `watched` names more outputs for the master to record. `step` is for the masters that read one.
    """
    members = {name: Member.of(Path(fmu)) for name, fmu in components.items()}
    known = {End(name, key): v for name, member in members.items() for key, v in member.described.variables.items()}

    def find(name: str, causality: str) -> End:
        choices = {str(end): end for end, v in known.items() if v.causality == causality and v.is_signal}
        if name not in choices:
            raise InputError(f"The system has no {causality} '{name}'. {suggestion(name, choices)}")
        return choices[name]

    wires = {end: start for start, end in ((find(a, "output"), find(b, "input")) for b, a in sources.items())}
    for end, start in wires.items():
        first, second = known[start], known[end]
        if _kind(first) != _kind(second) or not are_of_one_kind(first.unit, second.unit):
            raise InputError(
                f"{start} ({first.unit or first.type}) cannot feed {end} ({second.unit or second.type}). "
                "They must have one type, and units of one kind."
            )
    connectors = [find(name, "output") for name in watched]
    structure = Structure(Path(path).stem, members, connectors, wires, stop_time=stop_time, step=step)
    return files.write_bytes(path, structure.archive())


def _resource(component: str) -> str:
    return f"resources/{c_name(component)}.fmu"


def _kind(variable: Variable) -> str:
    """Its type as SSP 1.0 has it."""
    return "Real" if variable.is_real else variable.type if variable.type in ("Boolean", "String") else "Integer"


def _description(structure: Structure) -> Element:
    is_fmi2 = all(member.described.version == 2 for member in structure.members.values())
    about = {"version": "1.0" if is_fmi2 else "2.0", "name": c_name(structure.name)}  # OMSimulator takes no other name
    root = element(
        None, "ssd:SystemStructureDescription", **_NAMESPACES, **about, generationTool=f"gearfmu {version()}"
    )
    system = element(root, "ssd:System", name=c_name(structure.name))
    elements = element(system, "ssd:Elements")
    ends = {*structure.connectors, *structure.wires, *structure.wires.values()}
    for name, member in structure.members.items():
        part = element(elements, "ssd:Component", name=name, source=_resource(name), implementation="CoSimulation")
        variables = member.described.variables
        _connectors(part, [variable for key, variable in variables.items() if End(name, key) in ends])
        _values(part, [(variables[end.variable], v) for end, v in structure.values.items() if end.component == name])
    connections = element(system if structure.wires else None, "ssd:Connections")  # The schema forbids empty lists
    for end, start in structure.wires.items():
        first = {"startElement": start.component, "startConnector": start.variable}
        element(connections, "ssd:Connection", **first, endElement=end.component, endConnector=end.variable)
    _annotations(element(system, "ssd:Annotations"), structure)
    _units(root, map(structure.variable, sorted(ends)))
    experiment = element(root, "ssd:DefaultExperiment", startTime=0, stopTime=structure.stop_time)
    _for_omsimulator(element(experiment, "ssd:Annotations"))  # Without it, that tool calls the file deprecated
    return root


def _connectors(component: Element, variables: list[Variable]) -> None:
    listed = element(component if variables else None, "ssd:Connectors")
    for variable in variables:
        connector = element(listed, "ssd:Connector", name=variable.name, kind=variable.causality)
        element(connector, f"ssc:{variable.type}", unit=variable.unit if variable.is_real and variable.unit else None)


def _values(component: Element, values: list[tuple[Variable, object]]) -> None:
    binding = element(element(component if values else None, "ssd:ParameterBindings"), "ssd:ParameterBinding")
    parameter_set = element(element(binding, "ssd:ParameterValues"), "ssv:ParameterSet", version="1.0", name="values")
    listed = element(parameter_set, "ssv:Parameters")
    for variable, value in values:
        kind, text = _kind(variable), str(value)
        if variable.choices:
            kind, text = "Enumeration", next((name for name, n in variable.choices.items() if n == value), text)
        elif kind == "Boolean" and variable.scalar:
            text = "true" if value else "false"
        elif isinstance(value, float):
            text = number(value)
        element(element(listed, "ssv:Parameter", name=variable.name), f"ssv:{kind}", value=text)


def _for_omsimulator(annotations: Element) -> Element:
    return element(element(annotations, "ssc:Annotation", type="org.openmodelica"), "oms:Annotations")


def _annotations(parent: Element, structure: Structure) -> None:
    """SSP has no place for a step. OMSimulator reads only the first annotation, and aborts if it names no master."""
    declared = (member.described.default("stepSize") for member in structure.members.values())
    step = structure.step or min(filter(None, declared), default=DEFAULT_STEP)
    tolerances = {"absoluteTolerance": 1e-4, "relativeTolerance": 1e-4}
    master = element(_for_omsimulator(parent), "oms:SimulationInformation")
    element(master, "oms:FixedStepMaster", description="oms-ma", stepSize=step, **tolerances)
    if structure.train:
        ours = element(parent, "ssc:Annotation", type="gearfmu")
        train = element(ours, "gearfmu:Train", component=structure.train)
        for end, source in structure.feeds.items():
            element(train, "gearfmu:Feed", source=source, component=end.component, variable=end.variable)


def _units(root: Element, variables: Iterable[Variable]) -> None:
    """As an FMU defines each, or else as its name says."""
    units: dict[str, dict[str, float]] = {}
    for variable in (variable for variable in variables if variable.is_real and variable.unit):
        if variable.unit in variable.units.bases:
            si, (factor, offset) = variable.units.bases[variable.unit]
            units[variable.unit] = powers_of(si) | ({"factor": factor} if factor != 1 else {})
            units[variable.unit] |= {"offset": offset} if offset else {}
        units.setdefault(variable.unit, base_unit(variable.unit) or {})
    defined = element(root if units else None, "ssd:Units")
    for name in sorted(units):
        element(element(defined, "ssc:Unit", name=name), "ssc:BaseUnit", **units[name])
