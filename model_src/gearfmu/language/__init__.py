"""The language that blocks are written in, ours and users' alike."""

from gearfmu.language.block import Block, LossyBlock
from gearfmu.language.declarations import Choice, Count, Flag, Input, Integer, Map, Output, Parameter, Table
from gearfmu.language.lookups import extrapolate, interpolate, interpolate_map, table_integral
from gearfmu.language.ports import Port, Shaft, Slide, Thermal
from gearfmu.language.record import Friction, Memory, State
from gearfmu.language.splines import PeriodicSpline
from gearfmu.language.symbols import (
    Motion,
    Scalar,
    Symbol,
    atan,
    clip,
    cos,
    exp,
    floor,
    log,
    maximum,
    minimum,
    radians,
    sign,
    sin,
    sqrt,
    tan,
    tanh,
    where,
)
from gearfmu.language.timing import NEVER

__all__ = [
    "NEVER",
    "Block",
    "Choice",
    "Count",
    "Flag",
    "Friction",
    "Input",
    "Integer",
    "LossyBlock",
    "Map",
    "Memory",
    "Motion",
    "Output",
    "Parameter",
    "PeriodicSpline",
    "Port",
    "Scalar",
    "Shaft",
    "Slide",
    "State",
    "Symbol",
    "Table",
    "Thermal",
    "atan",
    "clip",
    "cos",
    "exp",
    "extrapolate",
    "floor",
    "interpolate",
    "interpolate_map",
    "log",
    "maximum",
    "minimum",
    "radians",
    "sign",
    "sin",
    "sqrt",
    "table_integral",
    "tan",
    "tanh",
    "where",
]
