"""What a mesh declares on its gear, and how the laws read those values."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import pi
from typing import Any

from gearfmu.blocks.laws.options import BlockWithOptions, Option, alternative, is_built
from gearfmu.language import NEVER, Choice, Flag, Input, Integer, Map, Output, Parameter, Scalar, Symbol, Table, where
from gearfmu.language.declarations import Chosen, Declaration, Setting

Declared = dict[str, Declaration[Any]]

FRICTION_MODELS = ("none", "constant", "temperature", "rated", "map", "input")
REVERSE_MODELS = ("same", "given", "equal_loss", "lead_angle")

LOSSES = Option(
    (
        *("no_load_torque", "reverse_model", "reverse_efficiency", "lead_angle", "rated_torque", "rated_speed"),
        *("breakaway", "static_efficiency", "static_reverse_efficiency", "starting_torque"),
    ),
    models=("rated", "map", "input"),
)
LOSS_MAP = Option(("efficiency_map", "speed_table", "torque_table"), models=("map",))
EFFICIENCY_INPUT = Option(("efficiency_input",), models=("input",), on_request=True)
LOSS_FACTOR = Option(("loss_factor_table",))
CHOICE_OF_SPRING = Option(("compliant",), on_request=True)
SPRING = Option(("damping_time", "stiffness", "backlash", "wind_up"), needs=("compliant",), standard=True)
SPRING_TABLE = Option(("spring_table", "wind_up_table"), needs=("compliant",), on_request=True)
RIPPLE = Option(("error_amplitude", "stiffness_ripple", "teeth"), needs=("compliant",))
HYSTERESIS = Option(("hysteresis_torque", "hysteresis_stiffness"), needs=("compliant", "hysteresis_torque"))
SLIP = Option(("slip_torque",), needs=("compliant",), on_request=True)  # Even unused, it needs an inertia behind it
FAULT = Option(("fault_time", "fault_ramp", "fault_efficiency"), needs=("fault_time",))
FAULT_WINDOW = Option(("fault_width", "fault_angle", "fault_member"), needs=("fault_time", "fault_width"))
SOFTENING = Option(("fault_softening",), needs=("compliant", "fault_time"), standard=True)
OPTIONS = (
    *(LOSSES, LOSS_MAP, EFFICIENCY_INPUT, LOSS_FACTOR),
    *(CHOICE_OF_SPRING, SPRING, SPRING_TABLE, RIPPLE, HYSTERESIS, SLIP),
    *(FAULT, FAULT_WINDOW, SOFTENING),
)


def friction_models(default: str = "none") -> Choice:
    return Choice(FRICTION_MODELS, "Where the efficiency comes from", default=default)


@dataclass(frozen=True)
class Mesh:
    """Declares a mesh's parameters. A mesh with a name prefixes them with it: `sun_efficiency`."""

    name: str = ""
    viscous: bool = True
    compliant: bool | None = False  # the default of that flag. None: it always is, and has an `initial_angle`
    slides: bool = False  # whether member 2 is a slide
    in_set: bool = False  # whether member 2 is a planet with no given size, so that all is referred to member 1
    without: tuple[str, ...] = ()
    defaults: Mapping[str, object] = field(default_factory=dict, hash=False)
    follows: Mapping[str, str] = field(default_factory=dict, hash=False)
    required: tuple[str, ...] = ()

    def key(self, word: str) -> str:
        return f"{self.name}_{word}" if self.name else word

    def declarations(self) -> Declared:
        """By their words."""
        declared = _every_declaration(self)
        for word, setting in declared.items():
            if isinstance(setting, Setting):
                default = self.defaults.get(word, setting.default)
                setting.default = float(default) if type(default) is int else default
                setting.follows, setting.required = (
                    self.follows.get(word, ""),
                    setting.required or word in self.required,
                )
        absent = {*self.without, "compliant" if self.compliant is None else "initial_angle"}
        absent |= {"viscous_friction"} if not self.viscous else set()
        absent |= {"fault_member"} if self.slides or self.in_set else set()
        return {word: declaration for word, declaration in declared.items() if word not in absent}

    def options(self, declared: Declared) -> Iterator[tuple[Option, Declared]]:
        """Each, with its declarations by key. One whose defaults the mesh changes is standard, if they matter."""
        for option in OPTIONS:
            is_standard = option.standard or (option is CHOICE_OF_SPRING and bool(self.compliant))
            is_standard |= option is LOSSES and "efficiency" in self.defaults
            if members := {self.key(word): declared[word] for word in option.keys if word in declared}:
                yield replace(option.named(self.key, declared), standard=is_standard), members


def worm_mesh(defaults: Mapping[str, object], compliant: bool = False, required: tuple[str, ...] = ()) -> Mesh:
    """A mesh whose `reverse_model` follows what is given, with `equal_loss` as the last resort."""
    model = "2 if reverse_efficiency > -1e30 else 4 if lead_angle < pi else 3"
    defaults = {"reverse_efficiency": -NEVER, "reverse_model": "equal_loss", **defaults}
    return Mesh(compliant=compliant, defaults=defaults, follows={"reverse_model": model}, required=required)


def _every_declaration(mesh: Mesh) -> Declared:
    title = f"the {mesh.name.replace('_', ' ')} mesh" if mesh.name else "the mesh"
    return _plain_losses(mesh, title) | _sheet_losses(mesh) | _spring(mesh, title) | _fault()


def _units(mesh: Mesh) -> tuple[str, str, str, str]:
    """Of the effort, the travel and the stiffness, and the member that they are referred to."""
    units = ("N", "m", "N/m") if mesh.slides else ("N.m", "rad", "N.m/rad")
    return *units, "member 1" if mesh.in_set else "member 2"


def _plain_losses(mesh: Mesh, title: str) -> Declared:
    efficiency = Parameter(0.98, "1", f"Efficiency of {title}: constant, or at the rated point", above=0, at_most=1)
    efficiency.instead = {"temperature": mesh.key("efficiency_table"), "map": mesh.key("efficiency_map")}
    table = Table(
        (0.95, 0.90, 0.85),
        "1",
        f"Efficiency of {title} at each temperature of the table",
        above=0,
        at_most=1,
        over="temperature_table",
        instead=dict.fromkeys(("constant", "rated"), mesh.key("efficiency")),
    )
    return {
        "efficiency": alternative(efficiency, "friction_model", "constant", "rated"),
        "efficiency_table": alternative(table, "friction_model", "temperature"),
        "viscous_friction": Parameter(0, "N.m.s/rad", f"Viscous friction at the first member of {title}", at_least=0),
    }


def _sheet_losses(mesh: Mesh) -> Declared:
    (effort, _, _, member), key = _units(mesh), mesh.key
    of_rating = {
        "rated_torque": Parameter(100, effort, f"Load at {member} that `efficiency` is for", above=0, required=True),
        "rated_speed": Parameter(150, "rad/s", "Speed of member 1 that `efficiency` is for", at_least=0),
    }
    of_map: dict[str, Setting[Any]] = {
        "efficiency_map": Map(
            ((0.9, 0.95), (0.85, 0.93)),
            "1",
            "Efficiency with member 1 driving, by speed and load",
            over=key("speed_table"),
            across=key("torque_table"),
            above=0,
            at_most=1,
            required=True,
        ),
        "speed_table": Table(
            (10, 300), "rad/s", "The map's speeds of member 1", at_least=0, rising=True, required=True
        ),
        "torque_table": Table((10, 100), effort, f"The map's loads at {member}", above=0, rising=True, required=True),
    }
    of_map["torque_table"].advice = "Leave out the points at no load: no_load_torque gives the loss there."
    at_rest = {
        "static_efficiency": Parameter(NEVER, "1", "Efficiency from rest; 1e30 is as when running", above=0),
        "static_reverse_efficiency": Parameter(
            -NEVER, "1", "That with member 2 driving; -1e30 follows the reverse model", at_most=1
        ),
        "starting_torque": Parameter(NEVER, "N.m", "No-load torque from rest; 1e30 is as when running", at_least=0),
    }
    declared: Declared = {
        "no_load_torque": Parameter(0, "N.m", "Torque that keeps member 1 turning with no load", at_least=0),
        "reverse_model": Choice(REVERSE_MODELS, "Where the efficiency with member 2 driving comes from"),
        "reverse_efficiency": Parameter(0.98, "1", "That efficiency, if given; at 0 or less it locks", at_most=1),
        "lead_angle": Parameter(NEVER, "deg", "A worm's lead angle, from which it follows; 1e30 is none", above=0),
        "breakaway": Flag(False, "Whether it takes more to start than to keep running"),
        "efficiency_input": Input("1", "The efficiency", start=1, above=0, at_most=1),
        "loss_factor_table": Table((1, 1, 1), "1", "Multiplies the losses", at_least=0, over="temperature_table"),
    }
    declared |= {word: alternative(setting, "friction_model", "rated") for word, setting in of_rating.items()}
    declared |= {word: alternative(setting, "friction_model", "map") for word, setting in of_map.items()}
    of_rating["rated_speed"].required_with = key("viscous_friction")
    return declared | {word: alternative(setting, key("breakaway"), True) for word, setting in at_rest.items()}


def _spring(mesh: Mesh, title: str) -> Declared:
    effort, travel, stiffness, member = _units(mesh)
    curve = {"at_least": 0, "rising": True, "required": True}
    return {
        "compliant": Flag(bool(mesh.compliant), f"Whether {title} is a spring; fixed at build time", fixed=True),
        "stiffness": Parameter(1e5, stiffness, f"Stiffness at {member}", above=0),
        "damping_time": Parameter(1e-3, "s", "Damping over the first stiffness", at_least=0),
        "backlash": Parameter(0, travel, f"The whole gap, at {member}", at_least=0),
        "wind_up": Output(travel, f"How far a rigid mesh would be ahead, at {member}"),
        "initial_angle": Parameter(0, "rad", "Angle of member 1 at the start"),
        "wind_up_table": Table((1e-3, 2e-3), travel, "Wind-ups of the spring's table", **curve),  # type: ignore[arg-type]
        "spring_table": Table((1e2, 3e2), effort, "Load at each", over=mesh.key("wind_up_table"), **curve),  # type: ignore[arg-type]
        "teeth": Parameter(20, "1", "Cycles of the error and the ripple in a turn of member 1", above=0),
        "error_amplitude": Parameter(0, travel, f"Amplitude of the transmission error, at {member}", at_least=0),
        "stiffness_ripple": Parameter(
            0, "1", "Amplitude of the stiffness's ripple, over its mean", at_least=0, below=1
        ),
        "hysteresis_torque": Parameter(0, effort, "Half the height of the hysteresis loop", at_least=0),
        "hysteresis_stiffness": Parameter(1e5, stiffness, "What the loop adds to the stiffness after a turn", above=0),
        "slip_torque": Parameter(NEVER, effort, f"Load at {member} at which it slips; 1e30 is none", at_least=0),
    }


def _fault() -> Declared:
    return {
        "fault_time": Parameter(NEVER, "s", "When a fault sets in; 1e30 is never"),
        "fault_ramp": Parameter(0.01, "s", "Time in which it grows to its full size", above=0),
        "fault_efficiency": Parameter(1, "1", "Efficiency of the fault's own friction", above=0, at_most=1),
        "fault_softening": Parameter(0, "1", "Share of the stiffness that it takes away", at_least=0, below=1),
        "fault_width": Parameter(0, "rad", "Angle over which it acts; 0 is all round", at_least=0, at_most=2 * pi),
        "fault_angle": Parameter(0, "rad", "Angle at which it is worst"),
        "fault_member": Integer(1, "The member that these angles are of", at_least=1, at_most=2),
    }


_OPTIONAL_WORDS = {word for option in OPTIONS for word in option.keys}
_DEFAULTS: dict[str, Any] = {
    word: getattr(declared, "default", None) for word, declared in _every_declaration(Mesh()).items()
}


class Sheet:
    """One mesh's values in `equations`, by their words. Those that the build does not have are their defaults."""

    def __init__(self, gear: BlockWithOptions, mesh: Mesh) -> None:
        self.gear, self.mesh, self.key = gear, mesh, mesh.key
        self.travel_unit = _units(mesh)[1]
        self.friction_model: Chosen = gear.friction_model  # type: ignore[attr-defined]
        self.temperature_table: Any = gear.temperature_table  # type: ignore[attr-defined]

    def __getattr__(self, word: str) -> Any:
        if self._is_there(word):
            return getattr(self.gear, self.key(word))
        default = _DEFAULTS[word]
        if word == "reverse_model":
            return Chosen(self.constant(REVERSE_MODELS.index(default) + 1), REVERSE_MODELS)
        return self.constant(default)

    def _is_there(self, word: str) -> bool:
        if word in _OPTIONAL_WORDS:
            return is_built(self.gear, self.key(word))
        if word == "initial_angle":
            return self.mesh.compliant is None
        return self.mesh.viscous or word != "viscous_friction"

    def has(self, option: Option) -> bool:
        return self._is_there(option.keys[0])

    def uses(self, model: str) -> Symbol:
        return self.friction_model.is_(model) if model in self.friction_model.choices else self.constant(0)

    def is_default(self, word: str) -> Symbol:
        is_default: Symbol = getattr(self, word) == getattr(type(self.gear), self.key(word)).default
        return is_default

    def require(self, word: str, holds: Scalar, wording: str) -> None:
        if self._is_there(word):
            value = getattr(self, word)
            subject = value.number if isinstance(value, Chosen) else value[0] if isinstance(value, Sequence) else value
            self.gear.require(holds, subject, wording)

    @staticmethod
    def constant(value: Scalar) -> Symbol:
        """As a symbol, on which `~` and `&` are logic."""
        return where(1, value, 0)
