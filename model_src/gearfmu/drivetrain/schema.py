"""The JSON Schema of drivetrain files, with which editors complete and check them."""

import json
from pathlib import Path
from typing import Any

from gearfmu.blocks import CATALOGUE
from gearfmu.drivetrain.check_netlist import LONGEST_NAME, NOT_IN_NAMES, RESERVED, kinds
from gearfmu.drivetrain.check_values import MOST_POINTS
from gearfmu.drivetrain.draft import ports_of, settings_of
from gearfmu.drivetrain.netlist import GROUND
from gearfmu.drivetrain.reading import MOST_BLOCKS, summary
from gearfmu.drivetrain.slots import solver_settings
from gearfmu.language import Block, Choice, Flag, Input, Map, Table
from gearfmu.language.declarations import HEAT, ROTATION, TRANSLATION, Setting
from gearfmu.traces.values import NUMBER

SHIPPED = Path(__file__).with_name("drivetrain.schema.json")

Schema = dict[str, Any]

_BOUNDS = {"above": "exclusiveMinimum", "at_least": "minimum", "below": "exclusiveMaximum", "at_most": "maximum"}


def schema_text() -> str:
    """What the shipped file must hold."""
    return json.dumps(_schema(), indent=1) + "\n"


def _schema() -> Schema:
    forbidden = "".join(f"\\{mark}" if mark in "[]\\" else mark for mark in NOT_IN_NAMES)
    own_block = {
        "description": "Your own block. Naming it runs its Python file",
        "type": "object",
        "properties": {"type": {"type": "string", "pattern": r"\.[pP][yY]:.+$"}},
        "required": ["type"],
    }
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "gearfmu drivetrain",
        **_table(
            name={"description": "The FMU's name. The default is the file's", "type": "string"},
            description={"description": "What importers show for the FMU", "type": "string"},
            inputs={
                "description": "What the importer gives at each shaft, slide or thermal node that it drives",
                "type": "object",
                "propertyNames": _to("name"),
                "additionalProperties": {"enum": [*kinds(ROTATION), *kinds(TRANSLATION), *kinds(HEAT)]},
            },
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
            "quantity": {"type": ["number", "string"], "pattern": rf"^\s*{NUMBER}(\s.*)?$"},
            "nameOrGround": {"anyOf": [_to("name"), {"const": GROUND}]},
            **{name: _block(block) for name, block in CATALOGUE.items()},
        },
    }


def _to(definition: str) -> Schema:
    return {"$ref": f"#/definitions/{definition}"}


def _table(**properties: Schema) -> Schema:
    return {"type": "object", "properties": properties, "additionalProperties": False}


def _block(block: type[Block]) -> Schema:
    ports, settings = ports_of(block), settings_of(block)
    keys: dict[str, Schema] = {"type": {"description": summary(block), "const": block.__name__}}
    for name, port in ports.items():
        node = _to("name" if port.domain is HEAT else "nameOrGround")
        keys[name] = {"description": f"{port.description} ({port.domain.name} port)", "allOf": [node]}
    for name, signal in block.declared(Input).items():
        keys[name] = {"description": f"{signal.description} (the input's start value)", "allOf": [_to("quantity")]}
        if signal.boolean:
            keys[name]["allOf"] = [{"type": ["boolean", "string"]}]
    keys |= {name: _setting(setting) for name, setting in settings.items()}
    required = [name for name, port in ports.items() if not port.optional]
    required += [name for name, setting in settings.items() if setting.required]
    needs = {name: [setting.needs] for name, setting in settings.items() if setting.needs}
    return _table(**keys) | {"required": ["type", *required]} | ({"dependencies": needs} if needs else {})


def _setting(setting: Setting[Any]) -> Schema:
    unit = "" if setting.unit in ("", "1") else f" ({setting.unit})"
    shared = {"description": setting.description + unit} | ({} if setting.required else {"default": setting.default})
    if isinstance(setting, Flag):
        return shared | {"type": "boolean"}
    if isinstance(setting, Choice):
        return shared | {"enum": setting.choices}
    number = {"allOf": [_to("quantity")]} | {
        _BOUNDS[word]: at for word, at in vars(setting.bounds).items() if at is not None
    }
    if isinstance(setting, Table):
        return shared | {"type": "array", "items": number, "minItems": 1, "maxItems": MOST_POINTS}
    if isinstance(setting, Map):
        row = {"type": "array", "items": number, "minItems": 1, "maxItems": MOST_POINTS}
        return shared | {"type": "array", "items": {"anyOf": [number, row]}, "minItems": 1}
    return shared | number
