"""The base class of every block, and the verbs that its equations are written with."""

from collections.abc import Mapping
from functools import cached_property, lru_cache
from typing import Any, TypeVar

from gearfmu.language.declarations import Declaration, Output
from gearfmu.language.graph import Store
from gearfmu.language.ports import Port, Thermal, ThermalEnd
from gearfmu.language.record import (
    Constraint,
    DrivenShaft,
    Friction,
    Memory,
    Notice,
    Record,
    Resolution,
    Rule,
    State,
    Storage,
    Switch,
)
from gearfmu.language.symbols import Motion, Scalar, Symbol, where
from gearfmu.language.timing import has_lasted, new_memory, sample_is_due

Declared = TypeVar("Declared", bound=Declaration[Any])

OWN_FMU = "own FMU"  # counts as given in a block's own FMU. No declaration can have this name


def _motion(value: Motion, verb: str) -> Motion:
    if not isinstance(value, Motion):
        raise TypeError(
            f"`{verb}` takes a weighted sum of port speeds, such as self.base.speed - 2 * self.follower.speed"
        )
    return value


@lru_cache(maxsize=256)
def _declarations(block: type) -> dict[str, Declaration[Any]]:
    names = dict.fromkeys(name for owner in block.__mro__ for name in vars(owner))
    return {name: found for name in names if isinstance(found := getattr(block, name, None), Declaration)}


class Block:
    """A part of a drivetrain: declarations as class attributes, and physics in `equations`.

    An *effort* is a torque or a force. A block never writes a port's torque. It says that an effort acts against a
    motion, and each port gets the effort times its weight in that motion, so power balances by construction.
    """

    def __init__(self, quantities: Mapping[str, object], resolution: Resolution) -> None:
        vars(self).update(quantities)
        self.resolution = resolution
        self.record = Record(resolution.real_time.node.graph)

    @classmethod
    def declared(cls, kind: type[Declared]) -> dict[str, Declared]:
        """The declarations of one kind by name: the block's own first, then those that it inherits."""
        block: type = cls
        return {name: found for name, found in _declarations(block).items() if isinstance(found, kind)}

    @classmethod
    def left_out(cls, given: Mapping[str, object]) -> Mapping[str, str]:
        """The parameters, inputs and outputs that a build with these values and joined ports has no use for.

        Each has a reason, which follows "it would be ignored, as". It is refused if given, and is no FMU variable.
        """
        return {}

    def is_given(self, key: str) -> bool:
        """Whether this build was given the parameter. It is for those that `left_out` goes by."""
        return key in self.record.given

    @cached_property
    def time(self) -> Symbol:
        """The importer's clock."""
        return self.resolution.time()

    def equations(self) -> None:
        raise NotImplementedError("a block needs the method `equations`")

    def require(self, holds: Scalar, parameter: Symbol, wording: str) -> None:
        """A rule that bounds cannot state. The error reads "<parameter> = <value> must be <wording>"."""
        self.record.rules.append(Rule(holds, parameter, wording))

    def expect(self, holds: Symbol, quantity: str, value: Symbol, wording: str) -> None:
        """The first step warns if this fails at its end: "the <quantity> of <block> = <value> must be <wording>"."""
        self.record.notices.append(Notice(holds, quantity, value, wording))

    def resist(self, motion: Motion, effort: Scalar, *, firm: Scalar = False) -> None:
        """`effort` acts against `motion`. It is `firm` if, like a spring or damper, it can hold a massless shaft."""
        self.record.efforts.append((_motion(motion, "resist"), effort))
        if firm is not False:
            self.record.firm.append((motion, firm))

    def constrain(self, name: str, motion: Motion) -> Symbol:
        """Hold `motion` at zero. Returns the effort against it that this takes."""
        effort = self.record.named("locks", name)
        self.record.constraints.append(Constraint(name, _motion(motion, "constrain"), effort))
        self.resist(motion, effort)
        return effort

    def friction(
        self,
        name: str,
        slip: Motion,
        lower: Scalar | None,
        upper: Scalar,
        *,
        static_ratio: Scalar = 1.0,
        static_limits: tuple[Scalar, Scalar] | None = None,
        sticks: Scalar = True,
        otherwise: Scalar = 0.0,
        last_resort: bool = False,
    ) -> Friction:
        """Dry friction against `slip`: `upper` sliding forward, `lower` backward, and between them at rest.

        At rest the limits are `static_limits`, if given, and `static_ratio` times as large. With `lower` None it never
        slides backward. While `sticks` is 0 the effort is `otherwise`. Of redundant locks, one that is a `last_resort`
        takes load last.
        """
        effort, mode = self.record.named("locks", name), self.record.named("modes", name, Store.FRICTION_MODE)
        element = Friction(name, slip, effort, mode, lower, upper, static_ratio, sticks, otherwise, last_resort)
        element.static_limits = static_limits
        self.record.frictions.append(element)
        self.resist(_motion(slip, "friction"), effort, firm=lower is None)
        return element

    def state(self, name: str, unit: str, *, small: Scalar = 0.0, initial: Scalar = 0.0) -> State:
        """A quantity to integrate. Its error is held to a fraction of its peak, or of `small` if that is more."""
        state = State(self.record.named("states", name), name, unit, initial, small)
        self.record.states.append(state)
        return state

    def sampled(self, name: str, period: Scalar, *, initial: Scalar = 0.0) -> Memory:
        """A quantity that takes its `next` value at the start and once a period. With a period of 0 it never does.

        In `next`, the block's own memories have the values from before that instant, and other blocks' those after it.
        """
        memory = new_memory(self.record, name, initial, sample_is_due(self.record, self.resolution, period))
        memory.period = period
        return memory

    def memory(self, name: str, *, initial: Scalar = 0.0) -> Memory:
        """A quantity that takes its `next` value whenever that differs. Only comparisons may make it differ."""
        return new_memory(self.record, name, initial)

    def lasted(self, name: str, condition: Symbol, duration: Scalar, *, from_start: bool = False) -> Symbol:
        """1 once `condition` has held for `duration`. With `from_start`, one that holds at the start always has."""
        return has_lasted(self.record, self.resolution, name, condition, duration, from_start)

    def latch(self, name: str, value: Symbol, resolution: Scalar = 0.0) -> Symbol:
        """1 while `value` is positive, once it has passed `resolution`."""
        is_on = self.record.named("latches or switches", name, Store.FLAG)
        self.record.switches.append(Switch(name, is_on, where(is_on, value, resolution - value), has_memory=False))
        return is_on

    def switch(self, name: str, *, turn_on: Symbol, turn_off: Symbol) -> Symbol:
        """A mode with memory, which starts at 0. It changes when the argument for that change rises past 1."""
        is_on = self.record.named("latches or switches", name, Store.FLAG)
        self.record.switches.append(Switch(name, is_on, 1 - where(is_on, turn_off, turn_on), has_memory=True))
        return is_on

    def need_inertia(self, speed: Motion) -> None:
        """Refuse a drivetrain in which neither an inertia nor a speed input carries this port."""
        self.record.needs_inertia.append(_motion(speed, "need_inertia"))

    def inner_shaft(self, name: str) -> Motion:
        """The speed of a member that has no port, such as a set's planet."""
        if isinstance(getattr(type(self), name, None), Port):
            raise ValueError(f"the inner shaft '{name}' has the name of a port")
        speed = self.record.inner_shafts[name] = self.record.named("inner shafts", name)
        return Motion(speed.node, {name: 1.0})

    def driven_shaft(self, name: str, *, initial: Scalar = 0.0) -> DrivenShaft:
        """An inner shaft whose speed follows its `rate` under any load."""
        shaft = DrivenShaft(self.inner_shaft(name), name, initial)
        self.record.driven.append(shaft)
        return shaft

    def accelerate(self, speed: Motion, inertia: Scalar, initial: Symbol, *, above_zero: bool = False) -> None:
        """Put an inertia or mass on a motion. `initial` is the parameter that holds its start speed.

        `above_zero` promises that of a formula, which spares the solver the case of a shaft with no inertia.
        """
        (port, weight), *others = _motion(speed, "accelerate").weights.items()
        if others or isinstance(weight, Symbol) or weight != 1:
            port = f"body_{len(self.record.storages) + 1}"
            self.constrain(f"{port}_effort", speed - self.inner_shaft(port))
        self.record.storages.append(Storage(port, inertia, initial, above_zero))
        self.store(0.5 * inertia * speed * speed)

    def hold_heat(self, port: ThermalEnd, thermal_mass: Symbol, initial: Symbol) -> None:
        """Put a thermal mass on a port. `initial` is the parameter that holds its start temperature."""
        self.record.storages.append(Storage(port.name, thermal_mass, initial))

    def heat(self, port: ThermalEnd, flow: Scalar) -> None:
        """`flow` goes from the block into the node at `port`."""
        self.record.heat_flows.append((port.name, flow))

    def store(self, energy: Scalar) -> None:
        """Count mechanical or electrical energy that the block holds."""
        self.record.stored.append(energy)

    def supply(self, power: Scalar) -> None:
        """Count power that enters by no port, such as a motor's electrical power."""
        self.record.supplied.append(power)


class LossyBlock(Block):
    """A block that turns power into heat. `equations` assigns `power_loss`; the rest follows from that."""

    thermal = Thermal("Receives the power loss", given=None, optional=True)
    power_loss = Output("W", "Power turned into heat")
    energy_lost = Output("J", "Energy turned into heat since the start")
