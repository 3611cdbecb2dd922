"""modelDescription.xml, for FMI 2 and 3."""

import math
import re
from collections.abc import Iterable, Sequence
from xml.etree.ElementTree import Element

from gearfmu.drivetrain.interface import Interface, Variable
from gearfmu.export.identity import Identity, version
from gearfmu.export.markup import Attribute, document, element
from gearfmu.export.units import unit_definitions

LOG_CATEGORIES = {
    "logStatusWarning": "Calls that return a warning",
    "logStatusDiscard": "Trial states that Model Exchange discards",
    "logStatusError": "Calls that return an error",
}
DEFAULT_EXPERIMENT = {"startTime": 0.0, "stopTime": 1.0, "tolerance": 1e-6, "stepSize": 1e-3}
STATISTICS = "gearfmu statistics"  # The annotation of an FMU that keeps those of shell/c/statistics.c

_MOST_SPELLED_OUT = 200_000
_INITIAL = {"parameter": "exact"} | dict.fromkeys(("calculatedParameter", "output", "local"), "calculated")
_SEGMENT = r"[A-Za-z_]\w*(\[\d+(,\d+)*\])?"
_PATH = rf"{_SEGMENT}(\.{_SEGMENT})*"
_STRUCTURED = re.compile(rf"{_PATH}|der\({_PATH}\)", re.ASCII)

Enumerations = dict[tuple[str, ...], str]  # the name of the type that has these choices


def model_description(interface: Interface, identity: Identity) -> bytes:
    fmi3 = identity.fmi_version == 3
    variables = interface.variables if identity.native else interface.public
    exchanges = identity.native and not interface.has_waves
    structured = all(_STRUCTURED.fullmatch(variable.name) for variable in variables)
    root = element(
        None,
        "fmiModelDescription",
        fmiVersion="3.0" if fmi3 else "2.0",
        modelName=interface.name,
        **{"instantiationToken" if fmi3 else "guid": identity.guid},
        description=interface.description or None,
        generationTool=f"gearfmu {version()}",
        variableNamingConvention="structured" if structured else "flat",
        numberOfEventIndicators=len(interface.indicators) if exchanges and not fmi3 else None,
    )
    (_fmi3_capabilities if fmi3 else _fmi2_capabilities)(root, identity, interface.has_waves)
    unit_definitions(root, (variable.unit for variable in variables if variable.kind == "real" and variable.unit))
    enumerations = _type_definitions(root, variables, fmi3)
    categories = element(root, "LogCategories")
    for name, meaning in LOG_CATEGORIES.items():
        element(categories, "Category", name=name, description=meaning)
    # Importers hand this tolerance back, and it must not overrule a looser one that the model was built with.
    own = [variable.start or 0 for variable in variables if variable.name == "solver.tolerance"]
    experiment = DEFAULT_EXPERIMENT | {"tolerance": max([DEFAULT_EXPERIMENT["tolerance"], *own])}
    element(root, "DefaultExperiment", **experiment)
    if not fmi3:
        element(element(root, "VendorAnnotations"), "Tool", name=STATISTICS)
    listed = element(root, "ModelVariables")
    reinitialised = set(interface.states if exchanges else ())  # An impact changes speeds, travels and losses
    for reference, variable in enumerate(variables):
        typed = _variable(listed, reference, variable, enumerations, fmi3)
        if reference in reinitialised:
            typed.set("reinit", "true")
    _structure(element(root, "ModelStructure"), interface, identity)
    if fmi3:
        element(element(root, "Annotations"), "Annotation", type=STATISTICS)
    return document(root)


def _fmi2_capabilities(root: Element, identity: Identity, has_waves: bool) -> None:
    """A slave does not claim needsExecutionTool: to it Python is a library, and PyFMI refuses the flag."""
    shared: dict[str, Attribute] = {
        "modelIdentifier": identity.identifier,
        "canNotUseMemoryManagementFunctions": True,
        "canGetAndSetFMUstate": True,
        "canSerializeFMUstate": True,
    }
    if identity.native and not has_waves:
        element(root, "ModelExchange", **shared, providesDirectionalDerivative=True)
    stepping: dict[str, Attribute] = {
        "canHandleVariableCommunicationStepSize": not has_waves,
        "canInterpolateInputs": True,
        "maxOutputDerivativeOrder": 1,
        "providesDirectionalDerivative": identity.native,
    }
    element(root, "CoSimulation", **shared, **stepping)
    if identity.native and identity.has_sources:
        for kind in root:
            element(element(kind, "SourceFiles"), "File", name=f"{identity.identifier}.c")


def _fmi3_capabilities(root: Element, identity: Identity, has_waves: bool) -> None:
    shared: dict[str, Attribute] = {
        "modelIdentifier": identity.identifier,
        "canGetAndSetFMUState": True,
        "canSerializeFMUState": True,
    }
    if not has_waves:
        element(root, "ModelExchange", **shared, providesDirectionalDerivatives=True, needsCompletedIntegratorStep=True)
    stepping: dict[str, Attribute] = {
        "canHandleVariableCommunicationStepSize": not has_waves,
        "providesIntermediateUpdate": True,
        "maxOutputDerivativeOrder": 1,
        "providesDirectionalDerivatives": True,
        "hasEventMode": True,
        "mightReturnEarlyFromDoStep": not has_waves,
        "canReturnEarlyAfterIntermediateUpdate": not has_waves,
    }
    element(root, "CoSimulation", **shared, **stepping)


def _type_definitions(root: Element, variables: Sequence[Variable], fmi3: bool) -> Enumerations:
    enumerations: Enumerations = {}
    taken = {variable.name for variable in variables}  # A type may not have a variable's name
    for variable in variables:
        if variable.kind == "choice" and variable.choices not in enumerations:
            name = variable.name.rpartition(".")[2].title().replace("_", "")
            while name in taken:
                name += "_"
            taken.add(name)
            enumerations[variable.choices] = name
    if enumerations:
        definitions = element(root, "TypeDefinitions")
        for choices, name in enumerations.items():
            items = element(definitions, "EnumerationType" if fmi3 else "SimpleType", name=name)
            if not fmi3:
                items = element(items, "Enumeration")
            for value, choice in enumerate(choices, start=1):
                element(items, "Item", name=choice, value=value)
    return enumerations


def _variable(parent: Element, reference: int, variable: Variable, enumerations: Enumerations, fmi3: bool) -> Element:
    """Returns the element that has the type's attributes."""
    real = variable.kind == "real"
    is_updated = variable.causality == "output" or (variable.causality, variable.variability) == ("input", "continuous")
    rule = f" ({variable.rule})" if variable.rule and real else ""
    common: dict[str, Attribute] = {
        "name": variable.name,
        "valueReference": reference,
        "description": (variable.description + rule).strip() or None,
        "causality": variable.causality,
        "variability": variable.variability,
        "initial": _INITIAL.get(variable.causality),
        "intermediateUpdate": True if fmi3 and is_updated else None,
    }
    start = variable.start if variable.causality in ("input", "parameter") else None
    typed: dict[str, Attribute]
    if real:
        tag = "Float64" if fmi3 else "Real"
        state = variable.derivative_of
        typed = {
            "unit": variable.unit or None,
            "min": _finite(variable.minimum),
            "max": _finite(variable.maximum),
            "nominal": variable.nominal,
            "start": start,
            "derivative": None if state is None else _pointer(state, fmi3),
        }
    elif variable.kind == "boolean":
        tag, typed = "Boolean", {"start": None if start is None else bool(start)}
    elif variable.kind == "integer":
        numbers = {"min": variable.minimum, "max": variable.maximum, "start": start}
        tag, typed = "Int32" if fmi3 else "Integer", {key: int(n) for key, n in numbers.items() if n is not None}
    else:
        tag, typed = "Enumeration", {"declaredType": enumerations[variable.choices], "start": start}
    if fmi3:
        return element(parent, tag, **common, **typed)
    return element(element(parent, "ScalarVariable", **common), tag, **typed)


def _structure(structure: Element, interface: Interface, identity: Identity) -> None:
    fmi3 = identity.fmi_version == 3
    variables = interface.variables
    outputs = [reference for reference, variable in enumerate(variables) if variable.causality == "output"]
    calculated = [n for n, variable in enumerate(variables) if variable.causality == "calculatedParameter"]
    inputs = {reference for reference, variable in enumerate(variables) if variable.causality == "input"}
    states, derivatives = (interface.states, interface.derivatives) if identity.native else ((), ())
    knowns = inputs | set(states)  # A slave's states are hidden, so its outputs depend on inputs alone
    # No list means everything, but CasADi refuses that in FMI 3.
    given = [n for n, variable in enumerate(variables) if variable.causality in ("independent", "input", "parameter")]
    everything = tuple(given) if fmi3 and len(given) * (len(variables) - len(given)) <= _MOST_SPELLED_OUT else None

    def unknowns(fmi2_list: str, fmi3_tag: str, references: Iterable[int], initial: bool = False) -> None:
        parent = structure if fmi3 else element(structure, fmi2_list)
        for reference in references:
            needs = variables[reference].starts_from if initial else variables[reference].depends_on
            needs = everything if initial and needs is None else needs
            listed = None if needs is None else sorted(set(needs) if initial else knowns.intersection(needs))
            element(
                parent,
                fmi3_tag if fmi3 else "Unknown",
                **{"valueReference" if fmi3 else "index": _pointer(reference, fmi3)},
                dependencies=None if listed is None else " ".join(str(_pointer(known, fmi3)) for known in listed),
            )

    unknowns("Outputs", "Output", outputs)
    if derivatives:
        unknowns("Derivatives", "ContinuousStateDerivative", derivatives)
    unknowns("InitialUnknowns", "InitialUnknown", sorted({*calculated, *outputs, *states, *derivatives}), initial=True)
    if fmi3 and not interface.has_waves:
        unknowns("", "EventIndicator", interface.indicators)


def _pointer(reference: int, fmi3: bool) -> int:
    """FMI 3 points to a variable by its reference, FMI 2 by its place in the list, from 1."""
    return reference if fmi3 else reference + 1


def _finite(bound: float | None) -> float | None:
    return bound if bound is not None and math.isfinite(bound) else None


def terminals(interface: Interface) -> bytes:
    """terminalsAndIcons.xml. A torque acts on whoever receives it: an input flows in and an output flows out."""
    root = element(None, "fmiTerminalsAndIcons", fmiVersion="3.0")
    listed = element(root, "Terminals")
    for terminal in interface.terminals:
        kind = f"_gearfmu_{terminal.domain}"
        group = element(listed, "Terminal", name=terminal.name, matchingRule="plug", terminalKind=kind)
        for reference in (terminal.flow, *terminal.signals):
            variable = interface.variables[reference]
            flow = "inflow" if variable.causality == "input" else "outflow"
            element(
                group,
                "TerminalMemberVariable",
                variableName=variable.name,
                memberName=variable.name.rpartition(".")[2],
                variableKind=flow if reference == terminal.flow else "signal",
            )
    return document(root)


def build_description(identity: Identity) -> bytes:
    """buildDescription.xml, whose schema is FMI 3's in an FMI 2 archive too."""
    root = element(None, "fmiBuildDescription", fmiVersion="3.0")
    configuration = element(root, "BuildConfiguration", modelIdentifier=identity.identifier)
    element(element(configuration, "SourceFileSet", language="C99"), "SourceFile", name=f"{identity.identifier}.c")
    element(configuration, "Library", name="m", external=True, description="Part of the C runtime on Windows")
    return document(root)
