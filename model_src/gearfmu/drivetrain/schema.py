"""The JSON Schema of drivetrain files, with which editors complete and check them."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any

from gearfmu.blocks import CATALOGUE
from gearfmu.drivetrain.check_netlist import LONGEST_NAME, NOT_IN_NAMES, RESERVED, kinds
from gearfmu.drivetrain.check_values import MOST_POINTS
from gearfmu.drivetrain.draft import always_required, demands_its_choice, ports_of, settings_of
from gearfmu.drivetrain.formulas import LONGEST_FORMULA
from gearfmu.drivetrain.netlist import GROUND
from gearfmu.drivetrain.read_declared import KEYS
from gearfmu.drivetrain.reading import EXPOSURES, MOST_BLOCKS, summary
from gearfmu.drivetrain.slots import solver_settings
from gearfmu.language import Block, Choice, Flag, Input, Map, Output, Table
from gearfmu.language.declarations import Setting
from gearfmu.language.ports import HEAT, ROTATION, TRANSLATION

SHIPPED = Path(__file__).with_name("drivetrain.schema.json")

Schema = dict[str, Any]

_TEXT: Schema = {"type": "string"}
_BOUNDS = {"above": "exclusiveMinimum", "at_least": "minimum", "below": "exclusiveMaximum", "at_most": "maximum"}


def schema_text() -> str:
    """What the shipped file must hold."""
    return json.dumps(_schema(), indent=1) + "\n"


def _schema() -> Schema:
    forbidden = "".join(f"\\{mark}" if mark in "[]\\" else mark for mark in NOT_IN_NAMES)
    own_block = {
        "description": "Another drivetrain file, an FMU, or your own block. Naming that runs its Python file",
        "type": "object",
        "properties": {"type": {"type": "string", "pattern": r"\.([pP][yY]:.+|[tT][oO][mM][lL]|[fF][mM][uU])$"}},
        "required": ["type"],
    }
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "gearfmu drivetrain",
        **_table(
            name={"description": "The FMU's name. The default is the file's", "type": "string"},
            description={"description": "What importers show for the FMU", "type": "string"},
            expose={"description": "Whether the FMU shows all variables, or the declared ones", "enum": EXPOSURES},
            parameters=_declared("parameter", "Values that formulas share", {"type": ["number", "string", "boolean"]}),
            outputs=_declared("output", "Formulas that the importer can read", {"type": "string"}),
            inputs=_declared(
                "input",
                "What the importer gives at each shaft, slide or thermal node that it drives, and its signals",
                {"enum": list(dict.fromkeys([*kinds(ROTATION), *kinds(TRANSLATION), *kinds(HEAT)]))},
            ),
            solver=_table(**{key: _setting(setting) for key, setting in solver_settings().items()}),
            blocks={
                "description": "The blocks, by name. Ports that are given the same name are joined",
                "type": "object",
                "minProperties": 1,
                "maxProperties": MOST_BLOCKS,
                "propertyNames": _to("name"),
                "additionalProperties": {"oneOf": [*map(_to, CATALOGUE), own_block]},
            },
        ),
        "required": ["blocks"],
        "definitions": {
            "name": {
                "type": "string",
                "pattern": f"^[^{forbidden}]+$",
                "maxLength": LONGEST_NAME,
                "not": {"enum": list(RESERVED)},
            },
            "quantity": {"type": ["number", "string"], "minLength": 1, "maxLength": LONGEST_FORMULA},
            "table": _table(values={"type": "array"}, unit=_TEXT, file=_TEXT, column=_TEXT, units={"type": "array"}),
            "nameOrGround": {"anyOf": [_to("name"), {"const": GROUND}]},
            **_with_keys_shared({name: _block(block) for name, block in CATALOGUE.items()}),
        },
    }


def _with_keys_shared(blocks: dict[str, Schema]) -> dict[str, Schema]:
    """A key that many blocks have alike, as the gears have those of a mesh, is defined once."""
    uses = defaultdict(list)
    for name, block in blocks.items():
        for key, schema in block["properties"].items():
            uses[json.dumps(schema)].append((name, key))
    shared = {}
    for places in (places for places in uses.values() if len(places) > 3):
        name, key = places[0]
        shared[f"{name}.{key}"] = blocks[name]["properties"][key]
        for user, its_key in places:
            blocks[user]["properties"][its_key] = _to(f"{name}.{key}")
    return blocks | shared


def _to(definition: str) -> Schema:
    return {"$ref": f"#/definitions/{definition}"}


def _declared(causality: str, description: str, short: Schema) -> Schema:
    """`short` is the form that is no table."""
    types = {"value": short, "start": {"type": ["number", "string", "boolean"]}, "unit": _TEXT, "description": _TEXT}
    types |= dict.fromkeys(("tunable", "discrete"), {"type": "boolean"})
    long = _table(**{key: types.get(key, _to("quantity")) for key in KEYS[causality]})
    entry = {"anyOf": [short, long | ({} if causality == "input" else {"required": ["value"]})]}
    table = {"description": description, "type": "object", "propertyNames": _to("name"), "additionalProperties": entry}
    if causality == "output":
        return table
    of_wave = rf"\.{'incoming' if causality == 'input' else 'impedance'}$"
    names = {"anyOf": [_to("name"), {"pattern": of_wave}]}
    return table | {"propertyNames": names, "patternProperties": {of_wave: _to("quantity")}}


def _table(**properties: Schema) -> Schema:
    return {"type": "object", "properties": properties, "additionalProperties": False}


def _block(block: type[Block]) -> Schema:
    ports, settings = ports_of(block), settings_of(block)
    keys: dict[str, Schema] = {"type": {"description": summary(block), "const": block.__name__}}
    for name, port in ports.items():
        node = _to("name" if port.domain is HEAT else "nameOrGround")
        keys[name] = {"description": f"{port.description} ({port.domain.name} port)", "allOf": [node]}
    for name, signal in block.declared(Input).items():
        keys[name] = {
            "description": f"{signal.description} (a formula, or the input's start value)",
            "allOf": [_to("quantity")],
        }
        if signal.boolean:
            keys[name]["allOf"] = [{"type": ["boolean", "string"]}]
    keys |= {name: _setting(setting) for name, setting in settings.items()}
    if any(not output.unit for output in block.declared(Output).values()):
        keys["unit"] = {"description": "The SI unit that labels the output"} | _TEXT
    required = [name for name, port in ports.items() if not port.optional]
    required += always_required(block)
    free_axes = {table.over for table in block.declared(Table).values() if not table.needs}
    needs = {name: [s.needs] for name, s in settings.items() if demands_its_choice(block, s) and name not in free_axes}
    return _table(**keys) | {"required": ["type", *required]} | ({"dependencies": needs} if needs else {})


def _setting(setting: Setting[Any]) -> Schema:
    unit = "" if setting.unit in ("", "1") else f" ({setting.unit})"
    default = {} if setting.required or setting.optional else {"default": setting.default}
    shared = {"description": setting.description + unit} | default
    if isinstance(setting, Flag):
        return shared | {"type": "boolean"}
    if isinstance(setting, Choice):
        return shared | {"enum": setting.choices}
    number = {"allOf": [_to("quantity")]} | {
        _BOUNDS[word]: at for word, at in vars(setting.bounds).items() if at is not None
    }
    if isinstance(setting, Table):
        return shared | {
            "anyOf": [{"type": "array", "items": number, "minItems": 1, "maxItems": MOST_POINTS}, _to("table")]
        }
    if isinstance(setting, Map):
        row = {"type": "array", "items": number, "minItems": 1, "maxItems": MOST_POINTS}
        return shared | {"anyOf": [{"type": "array", "items": {"anyOf": [number, row]}, "minItems": 1}, _to("table")]}
    return shared | number
