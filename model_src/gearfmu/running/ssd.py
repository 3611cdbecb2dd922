"""Reading an SSP's SystemStructure.ssd, with its subsystems flattened. What gearfmu does not run is refused."""

import math
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from gearfmu.errors import InputError, suggestion
from gearfmu.traces.declared_units import Conversion, DeclaredUnits
from gearfmu.traces.descriptions import MAX_DESCRIPTION_BYTES

FILE_NAME = "SystemStructure.ssd"
MOST_COMPONENTS = 200
DEEPEST_SYSTEMS = 16

_NUMBERS = {"Real", "Float32", "Float64", "Integer", *(f"{u}Int{bits}" for u in ("", "U") for bits in (8, 16, 32, 64))}
_TYPES = {*_NUMBERS, "Boolean", "Enumeration", "String"}
# These say nothing about the result.
_REMARKS = {"Annotations", "MetaData", "Signature", "GraphicalElements"}
_REMARKS |= {f"{owner}Geometry" for owner in ("Element", "Connector", "Connection", "System")}
_CHILDREN = {
    "SystemStructureDescription": {"System", "Enumerations", "Units", "DefaultExperiment"},
    "System": {"Connectors", "ParameterBindings", "Elements", "Connections"},
    "Elements": {"Component", "System"},
    "Component": {"Connectors", "ParameterBindings"},
    "Connection": {"LinearTransformation"},
    "ParameterBinding": {"ParameterValues"},
    "Parameter": {*_TYPES, "Dimension"},
}
_FMU, _PARAMETER_SET = "application/x-fmu-sharedlibrary", "application/x-ssp-parameter-set"


class Place(NamedTuple):
    """A connector of the component or subsystem at this dotted path, which is "" for the system itself."""

    owner: str
    name: str

    def __str__(self) -> str:
        return f"{self.owner}.{self.name}" if self.owner else self.name


class Connector(NamedTuple):
    kind: str
    type: str = ""
    unit: str = ""


class Connection(NamedTuple):
    source: Place
    gain: Conversion = (1.0, 0.0)  # after the conversion of units
    converts: bool = True


class Value(NamedTuple):
    text: str
    unit: str
    units: DeclaredUnits


@dataclass
class Ssd:
    name: str
    units: DeclaredUnits
    times: dict[str, float]  # of the default experiment, by FMI's names for them
    fmus: dict[str, Path] = field(default_factory=dict)
    connectors: dict[Place, Connector] = field(default_factory=dict)
    connections: dict[Place, Connection] = field(default_factory=dict)  # by their ends
    values: dict[str, Value] = field(default_factory=dict)  # by dotted name
    train: str | None = None  # the component whose variables need no prefix
    feeds: dict[Place, str] = field(default_factory=dict)  # what the train's variables give, with no delay


def read_ssd(folder: Path) -> Ssd:
    root = _parsed(folder / FILE_NAME)
    system, experiment = root.find("System"), root.find("DefaultExperiment")
    if root.tag != "SystemStructureDescription" or system is None:
        raise InputError(f"{FILE_NAME} describes no system.")
    if root.get("version", "").partition(".")[0] not in ("1", "2"):
        raise InputError(f"it is for SSP '{root.get('version', '')}', and gearfmu runs 1 and 2.")
    _check_children(root, FILE_NAME)
    keys = () if experiment is None else ("startTime", "stopTime")
    times = {key: _number(experiment, key, 0) for key in keys if experiment is not None and key in experiment.attrib}
    for path, key in (("FixedStepMaster", "stepSize"), ("FixedStepAlgorithm", "baseStepSize")):  # OMSimulator, OSP
        for master in root.iterfind(f"*/Annotations//{path}[@{key}]"):
            times |= {"stepSize": step} if (step := _number(master, key, 0)) > 0 else {}
    ssd = Ssd(root.get("name") or system.get("name") or "System", _units(root), times)
    _Reader(ssd, folder).system(system, "", 1)
    for train in system.iterfind("Annotations/Annotation[@type='gearfmu']/Train"):
        ssd.train = train.get("component")
        ssd.feeds = {Place(f.get("component", ""), f.get("variable", "")): f.get("source", "") for f in train}
    if not ssd.fmus:
        raise InputError("its system has no components.")
    return ssd


def _parsed(path: Path) -> Element:
    """With no namespaces in its tags."""
    if path.stat().st_size > MAX_DESCRIPTION_BYTES:
        raise InputError(f"{path.name} is beyond the limit of {MAX_DESCRIPTION_BYTES >> 20} MiB.")
    try:
        root = ElementTree.parse(path).getroot()
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise InputError(f"{path.name} is not well-formed XML ({error}).") from None
    for each in root.iter():
        each.tag = each.tag.rpartition("}")[2]
    return root


def _units(root: Element) -> DeclaredUnits:
    try:
        return DeclaredUnits.of(root.iterfind("Units/Unit"))
    except ValueError as error:
        raise InputError(f"the definition of a unit holds what is not a number ({error}).") from None


def _number(element: Element, key: str, default: float) -> float:
    try:
        number = float(element.get(key, default))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise InputError(f"{key}='{element.get(key)}' of a {element.tag} must be a finite number.")
    return number


def _refusal(where: str, feature: str) -> InputError:
    return InputError(f"{where} has {feature}, which gearfmu does not run.")


def _check_children(element: Element, where: str) -> None:
    for child in element:
        if child.tag not in _CHILDREN[element.tag] | _REMARKS:
            raise _refusal(where, f"a {child.tag}")


@dataclass
class _Reader:
    ssd: Ssd
    folder: Path

    def system(self, system: Element, path: str, depth: int) -> None:
        where = f"the system '{path or self.ssd.name}'"
        if depth > DEEPEST_SYSTEMS:
            raise InputError(f"{where} lies deeper than the limit of {DEEPEST_SYSTEMS} systems within systems.")
        _check_children(system, where)
        self.connectors(system, path)
        inner: dict[str | None, str] = {None: path, "": path}
        for elements in system.iterfind("Elements"):
            _check_children(elements, where)
            for element in elements:
                name = element.get("name", "")
                if name in inner or str(Place(path, name)) in self.ssd.fmus:
                    raise InputError(f"{where} has an element with no name, or two that are called '{name}'.")
                inner[name] = str(Place(path, name))
                if element.tag == "System":
                    self.system(element, inner[name], depth + 1)
                else:
                    self.component(element, inner[name])
        for connection in system.iterfind("Connections/Connection"):
            self.connection(connection, inner, path)
        self.bindings(system, path, where)  # Last, as those of a system come before those of its elements

    def component(self, component: Element, path: str) -> None:
        where = f"the component '{path}'"
        _check_children(component, where)
        if component.get("type", _FMU) != _FMU:
            raise _refusal(where, f"the type '{component.get('type')}'")
        if component.get("implementation", "any") not in ("any", "CoSimulation"):
            raise _refusal(where, f"implementation='{component.get('implementation')}'")
        if len(self.ssd.fmus) == MOST_COMPONENTS:
            raise InputError(f"it has more components than the limit of {MOST_COMPONENTS}.")
        self.ssd.fmus[path] = self.file(component.get("source", ""), where)
        self.connectors(component, path)
        self.bindings(component, path, where)

    def file(self, source: str, where: str) -> Path:
        relative = PureWindowsPath(unquote(source))  # knows both kinds of slash, and drives
        if relative.anchor or ".." in relative.parts or ":" in source or "\0" in str(relative):
            raise InputError(f"{where} has the source '{source}', which lies outside the SSP. Pack it into resources/.")
        if not (path := self.folder / relative.as_posix()).is_file():
            raise InputError(f"{where} has the source '{source}', which the SSP does not hold.")
        return path

    def connectors(self, owner: Element, path: str) -> None:
        for connector in owner.iterfind("Connectors/Connector"):
            typed = next((child for child in connector if child.tag not in _REMARKS), Element(""))
            kind = connector.get("kind", "")
            self.ssd.connectors[Place(path, connector.get("name", ""))] = Connector(
                kind, "array" if connector.find("Dimension") is not None else typed.tag, typed.get("unit", "")
            )

    def connection(self, connection: Element, inner: dict[str | None, str], path: str) -> None:
        ends = []
        for side in ("start", "end"):
            element, name = connection.get(f"{side}Element"), connection.get(f"{side}Connector", "")
            if element not in inner:
                offer = suggestion(str(element), filter(None, inner))
                raise InputError(f"a connection names '{element}', which is no element of its system. {offer}")
            ends.append(Place(inner[element], name))
        where = f"the connection of {ends[0]} and {ends[1]}"
        _check_children(connection, where)
        if "startIndices" in connection.attrib or "endIndices" in connection.attrib:
            raise _refusal(where, "indices")
        gives = [self.gives(end, path, where) for end in ends]
        if gives[0] == gives[1]:
            raise InputError(f"{where} joins two {'outputs' if gives[0] else 'inputs'}.")
        source, sink = ends if gives[0] else ends[::-1]  # The standard lets either come first
        if sink in self.ssd.connections:
            raise InputError(f"{sink} is connected twice: to {self.ssd.connections[sink].source} and to {source}.")
        linear = connection.find("LinearTransformation")
        gain = (1.0, 0.0) if linear is None else (_number(linear, "factor", 1), _number(linear, "offset", 0))
        converts = connection.get("suppressUnitConversion") not in ("true", "1")
        self.ssd.connections[sink] = Connection(source, gain, converts)

    def gives(self, end: Place, system: str, where: str) -> bool:
        """Whether values flow from it, as seen from within `system`."""
        if end not in self.ssd.connectors:
            offer = suggestion(end.name, (place.name for place in self.ssd.connectors if place.owner == end.owner))
            raise InputError(f"{where}: '{end.owner or self.ssd.name}' declares no connector '{end.name}'. {offer}")
        connector = self.ssd.connectors[end]
        if connector.type not in {*_TYPES, ""} - {"String"}:
            raise _refusal(where, f"a connector of the type {connector.type}")
        if connector.kind not in ("input", "parameter", "output", "calculatedParameter", "local", "constant"):
            raise _refusal(where, f"a connector of the kind '{connector.kind}'")
        return (connector.kind in ("input", "parameter")) == (end.owner == system)

    def bindings(self, owner: Element, path: str, where: str) -> None:
        for binding in owner.iterfind("ParameterBindings/ParameterBinding"):
            _check_children(binding, where)
            for key, usual in (("type", _PARAMETER_SET), ("sourceBase", "SSD")):
                if binding.get(key, usual) != usual:
                    raise _refusal(where, f"a ParameterBinding with {key}='{binding.get(key)}'")
            source = binding.get("source")
            values = _parsed(self.file(source, where)) if source else binding.find("ParameterValues/ParameterSet")
            if values is None or values.tag != "ParameterSet":
                raise InputError(f"{where} has a ParameterBinding with no ParameterSet.")
            units = DeclaredUnits(self.ssd.units.bases | _units(values).bases)
            for parameter in values.iterfind("Parameters/Parameter"):
                name = str(Place(path, binding.get("prefix", "") + parameter.get("name", "")))
                _check_children(parameter, f"the parameter {name}")
                typed = next((child for child in parameter if child.tag in _TYPES), None)
                if typed is None or "value" not in typed.attrib:
                    raise _refusal(f"the parameter {name}", "no single value")
                self.ssd.values[name] = Value(typed.attrib["value"], typed.get("unit", ""), units)
