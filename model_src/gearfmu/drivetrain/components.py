"""Another tool's FMU as a block. The rest of the file becomes one FMU, the train, and the two are co-simulated.

A key with a formula becomes an output or a calculated parameter of the train, and each of the FMU's outputs that a
formula names becomes an input of the train. Both are called what the FMU's variable is: `control.voltage`.
"""

import math
from collections.abc import Mapping
from dataclasses import replace

from gearfmu.drivetrain.check_netlist import name_fault
from gearfmu.drivetrain.draft import Draft, DraftComponent
from gearfmu.drivetrain.formulas import Step, is_formula
from gearfmu.drivetrain.netlist import TRAIN, Coupling, Declared, End
from gearfmu.drivetrain.settings import ROOM_TEMPERATURE
from gearfmu.drivetrain.slots import Slot, declared_setting
from gearfmu.drivetrain.toml_file import flattened
from gearfmu.drivetrain.waves import wave_nodes
from gearfmu.errors import InputError, suggestion
from gearfmu.traces.units import is_si, is_unit, si_unit, to_si
from gearfmu.traces.values import unmistakable
from gearfmu.traces.variables import Variable, matching, resolved, settable


def names_fmu(block_type: object) -> bool:
    return isinstance(block_type, str) and block_type.lower().endswith(".fmu")


def read_component(draft: Draft, name: str, keys: Mapping[str, object]) -> None:
    from gearfmu.traces.descriptions import read_archived  # Late, as it imports FMPy

    place, path = draft.place(name), draft.folder / str(keys["type"])
    with draft.noting(place):
        if reason := name_fault(name):
            raise InputError(f"the name {reason}.")
        draft.components[name] = DraftComponent(path, read_archived(path))
    if name not in draft.components:
        draft.unread.add(name)
        return
    component, seen = draft.components[name], set[str]()
    given = [pair for key in keys if key != "type" for pair in flattened({key: keys[key]}).items()]
    with draft.noting(place):
        component.described = component.described.shaped({key: v for key, v in given if not is_formula(v)})
    for written, value in given:
        with draft.noting(place):
            key = matching(written, component.variables) or written
            if key in seen:
                raise InputError(f"{key} is connected twice. Give it once.")
            seen.add(key)
            _give(draft, name, key, value)


def _give(draft: Draft, name: str, key: str, value: object) -> None:
    component = draft.components[name]
    variable = component.variables.get(key)
    is_choice = variable and variable.choices and str(value).strip().casefold() in variable.words
    if not (variable and variable.is_signal and is_formula(value)) or is_choice:
        _set(component, {key: value})
    elif settable(key, component.variables).is_structural:
        raise InputError(f"{key} decides the FMU's structure, so it must be a number and not a formula.")
    else:
        declared = _declared(variable, "output" if variable.causality == "input" else "parameter")
        Slot(_alias(name, key), declared_setting(declared)).defer(draft, value, key, draft.place(name))
        draft.declared[_alias(name, key)] = declared


def _set(component: DraftComponent, settings: Mapping[str, object]) -> None:
    for key, value in resolved(settings, component.variables).items():
        component.values[key] = unmistakable(value, component.variables[key].unit)


def set_components(draft: Draft, settings: Mapping[str, object]) -> Mapping[str, object]:
    """Take those of `settings` that are for an FMU's variables which have no formula. Returns the others."""
    others = flattened(settings) if draft.components else settings
    for name, component in draft.components.items():
        own = {key.removeprefix(f"{name}."): value for key, value in others.items() if key.startswith(f"{name}.")}
        own = {key: value for key, value in own.items() if _alias(name, key) not in draft.declared}
        others = {key: value for key, value in others.items() if key not in {f"{name}.{each}" for each in own}}
        with draft.noting(f"set: {draft.place(name)}"):
            component.described = component.described.shaped(own)
            _set(component, own)
    return others


def _alias(component: str, key: str) -> str:
    """The train's name for an FMU's variable. Square brackets would make it an entry of a table."""
    return f"{component}.{key}".replace("[", "(").replace("]", ")")


def _declared(variable: Variable, causality: str) -> Declared:
    unit = _unit_in_train(variable)
    is_boolean = variable.type == "Boolean" and causality != "parameter"
    start = float(variable.start or 0) if variable.is_real and unit == variable.unit else 0.0
    start = start or (ROOM_TEMPERATURE if unit == "K" and not variable.relative else 0.0)
    description = " ".join(variable.description.split())
    return Declared(causality, description, unit, start, boolean=is_boolean)  # type: ignore[arg-type]


def _unit_in_train(variable: Variable) -> str:
    """The FMU's own unit, so that a master need convert nothing, unless the FMU means something else by that name."""
    unit = variable.unit if variable.is_real else ""
    if not unit or is_si(unit):
        return unit
    if not is_unit(unit):
        return si_unit(variable.units.bases[unit][0]) if unit in variable.units.bases else ""
    factor, offset = variable.units.conversion(unit, si_unit(unit))
    agrees = all(map(math.isclose, (factor, 0.0 if variable.relative else offset), to_si(unit)))
    return unit if agrees else si_unit(unit)


def _outputs(draft: Draft) -> dict[str, End]:
    """Of all the FMUs, by their names in the train."""
    return {
        _alias(name, key): End(name, key)
        for name, component in draft.components.items()
        for key, variable in component.variables.items()
        if variable.causality == "output" and variable.is_signal
    }


def _variable(draft: Draft, end: End) -> Variable:
    return draft.components[end.component].variables[end.variable]


def offer_outputs(draft: Draft) -> None:
    """Let formulas name the FMUs' outputs. `connect` takes back those that none does."""
    outputs, nodes = _outputs(draft), draft.joints() if draft.components else {}
    for name in draft.components:
        if name in nodes or name in draft.declared:
            draft.fault(draft.place(name), "a node or a variable has that name too. They share one name space.")
    draft.declared |= {alias: _declared(_variable(draft, end), "input") for alias, end in outputs.items()}
    for deferred in draft.deferred.values() if outputs else ():

        def aliased(step: Step, scope: str = deferred.scope) -> Step:
            alias = _alias(*(scope + step.name).split(".", 1)) if "." in step.name else ""
            return step._replace(name=alias.removeprefix(scope)) if alias in outputs else step

        deferred.formulas = {index: formula.rewritten(aliased) for index, formula in deferred.formulas.items()}


def connect(draft: Draft) -> None:
    """Once the formulas have been checked. A formula that is another FMU's output is a wire, and passes no train."""
    outputs, wires, feeds = _outputs(draft), dict[End, End](), dict[End, str]()
    direct = []
    for name, component in draft.components.items():
        for key, variable in component.variables.items():
            sink, alias = End(name, key), _alias(name, key)
            if alias not in draft.declared or alias in outputs:
                continue
            own = _declared(variable, draft.declared[alias].causality)
            draft.declared[alias] = replace(draft.declared[alias], unit=own.unit, boolean=own.boolean)
            source = draft.formulas[alias].sole_name if alias in draft.formulas else ""
            is_plain = source in draft.declared and _need_no_train(draft.declared[source], own)
            is_plain_wave = source in {f"{node}.outgoing" for node in wave_nodes(draft)}
            if variable.causality != "input":
                feeds[sink] = alias
            elif is_plain and source in outputs:
                wires[sink] = outputs[source]
                direct.append(alias)
            elif is_plain_wave:
                wires[sink] = End(TRAIN, source)
                direct.append(alias)
            else:
                wires[sink] = End(TRAIN, alias)
                if is_plain and draft.declared[source].causality == "input" and "." not in source:
                    feeds[sink] = source
    wires |= _incoming_waves(draft, outputs, wires)
    for unused in (direct, outputs):
        named = {name for formula in draft.formulas.values() for name in formula.names}
        for alias in set(unused) - named:
            del draft.declared[alias]
            draft.formulas.pop(alias, None)
    wires |= {End(TRAIN, alias): end for alias, end in outputs.items() if alias in draft.declared}
    if draft.components:
        fmus = {name: component.path for name, component in draft.components.items()}
        values = {End(name, key): v for name, each in draft.components.items() for key, v in each.values.items()}
        draft.coupling = Coupling(fmus, values, wires, feeds)


def _need_no_train(source: Declared, sink: Declared) -> bool:
    """Whether a wire gives what the formula would. That converts to SI where one side has no unit."""
    have_units = not {source.unit, sink.unit} & {"", "1"}
    return source.boolean == sink.boolean and (have_units or to_si(source.unit) == to_si(sink.unit) == (1, 0))


def _incoming_waves(draft: Draft, outputs: Mapping[str, End], wires: Mapping[End, End]) -> dict[End, End]:
    """A wave port of the train takes what [inputs] says, or else the outgoing wave of the port that it feeds."""
    found = {}
    for sink, source in wires.items():
        node, partner = source.variable.removesuffix(".outgoing"), sink.variable.removesuffix("incoming") + "outgoing"
        if source.component == TRAIN and node in wave_nodes(draft) and _alias(sink.component, partner) in outputs:
            found[End(TRAIN, f"{node}.incoming")] = End(sink.component, partner)
    for name, source_name in draft.wave_sources.items():
        if source_name in outputs:
            found[End(TRAIN, name)] = outputs[source_name]
        elif source_name.partition(".")[0] not in draft.unread:
            offer = suggestion(source_name, outputs)
            draft.fault("[inputs]", f'"{name}" = "{source_name}" must name an output of an FMU block. {offer}')
    return found
