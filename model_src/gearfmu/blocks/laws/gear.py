"""What all gears that are made of meshes have in common: their losses' models, their heat, and their sticking."""

from collections.abc import Mapping

from gearfmu.blocks.laws.mesh_fault import Fault
from gearfmu.blocks.laws.mesh_keys import (
    EFFICIENCY_INPUT,
    FRICTION_MODELS,
    LOSS_MAP,
    LOSSES,
    Mesh,
    Sheet,
    friction_models,
)
from gearfmu.blocks.laws.mesh_losses import Load, Losses
from gearfmu.blocks.laws.mesh_spring import PLAIN_SPRING, CompliantMesh, Lever, Spring
from gearfmu.blocks.laws.options import BlockWithOptions, offer
from gearfmu.language import Friction, Motion, Output, Parameter, Scalar, Symbol, Table, Thermal, where
from gearfmu.language.record import Resolution


class Gear(BlockWithOptions):
    """It lists its `meshes`, each of which declares its parameters."""

    meshes: tuple[Mesh, ...] = ()

    thermal = Thermal("The gear's own thermal mass, heated by its power loss", given="heat_flow", optional=True)

    friction_model = friction_models()
    temperature_table = Table(
        (280, 300, 320), "K", "Temperatures of the efficiency table", above=0, rising=True, needs="friction_model"
    )
    power_threshold = Parameter(0, "W", "Power below which the loss fades out; 0 sticks exactly", at_least=0)
    thermal_mass = Parameter(50, "J/K", "Heat that warms the gear by 1 K", above=0)
    initial_temperature = Parameter(300, "K", "Temperature at the start", above=0)

    temperature = Output("K", "Temperature of the gear")
    stuck = Output("1", "Whether friction holds every lossy mesh at rest", boolean=True)

    def __init_subclass__(cls) -> None:
        for mesh in vars(cls).get("meshes", ()):
            declared = mesh.declarations()
            options = dict(mesh.options(declared))
            for word, declaration in declared.items():
                key = mesh.key(word)
                if key not in vars(cls) and not any(key in option.keys for option in options):
                    declaration.name = key
                    setattr(cls, key, declaration)
            for option, members in options.items():
                offer(cls, option, members)
        super().__init_subclass__()

    @classmethod
    def left_out(cls, given: Mapping[str, object]) -> Mapping[str, str]:
        reasons, model = dict(super().left_out(given)), given.get("friction_model")
        offered = {key for option in cls._offered for key in option.keys} - reasons.keys()
        for key in (mesh.key for mesh in cls.meshes):
            if key("spring_table") in offered:
                reasons[key("stiffness")] = f"{key('spring_table')} takes its place"
            if key("efficiency_input") in offered and key("efficiency") in given:
                reasons[key("efficiency")] = f"{key('efficiency_input')} takes its place"
            if model == "map":
                reverse = map(key, ("reverse_model", "reverse_efficiency", "lead_angle"))
                reasons |= dict.fromkeys(offered & given.keys() & {*reverse}, "a map's loss serves both ways")
        return reasons

    def __init__(self, quantities: Mapping[str, object], resolution: Resolution) -> None:
        super().__init__(quantities, resolution)
        self.hold_heat(self.thermal, self.thermal_mass, self.initial_temperature)
        self.temperature = self.thermal.temperature
        self.power_loss = 0.0
        self._any_stuck: Scalar = False
        self._any_sliding: Scalar = False

    def _sheet(self, mesh: Mesh) -> Sheet:
        sheet = Sheet(self, mesh)
        options = {"rated": LOSSES, "map": LOSS_MAP, "input": EFFICIENCY_INPUT}
        lacking = [model for model, option in options.items() if not sheet.has(option)]
        if lacking and self.friction_model.choices == FRICTION_MODELS:
            is_lacking = sum(map(sheet.uses, lacking), sheet.constant(0))
            wording = f"other than {' or '.join(lacking)}, unless the FMU is built with that choice"
            self.require(is_lacking == 0, self.friction_model.number, wording)
        return sheet

    def _count(
        self, speed: Motion, friction: Friction, sticks: Symbol, damping: Scalar, factor: Scalar = 1.0
    ) -> Symbol:
        """Add a mesh's viscous friction, and count its losses. Returns that viscous torque."""
        viscous = speed * (damping * factor)
        self.resist(speed, viscous, firm=damping > 0)
        self.power_loss += (friction.effort + viscous) * speed
        self._any_stuck = friction.stuck | self._any_stuck
        self._any_sliding = (sticks & ~friction.stuck) | self._any_sliding
        self.stuck = self._any_stuck & ~self._any_sliding
        return viscous

    def _refuse_fading(self, has_options: Scalar) -> None:
        wording = "0 in a gear that has a data sheet's losses, a compliant mesh or a fault"
        self.require(where(has_options, self.power_threshold == 0, 1), self.power_threshold, wording)

    def _rub(self, sheet: Sheet, first: Motion, losses: Losses, load: Load, fault: Fault) -> Symbol:
        """The losses of a data sheet. Returns the whole torque into the gear at member 1."""
        self._refuse_fading(True)
        running, static = losses.limits(first, load, fault.share)
        name = sheet.key("mesh_friction")
        friction = self.friction(name, first, *running, static_limits=static, sticks=losses.acts, last_resort=True)
        return (
            load.torque
            + friction.effort
            + self._count(first, friction, losses.acts, sheet.viscous_friction, losses.factor)
        )

    def _wind(
        self, sheet: Sheet, first: Motion, second: Motion, lever: Lever, spring: Spring, rated_lever: Scalar
    ) -> tuple[Symbol, Symbol]:
        """A compliant mesh. Returns the torques into the gear at both members."""
        mesh = CompliantMesh(self, sheet, first, second, lever, spring)
        losses = Losses(sheet, rated_lever, self.temperature)
        setattr(self, sheet.key("wind_up"), mesh.wind_up)
        self.power_loss += mesh.power_loss
        # With none, a mesh that locks or whose lever passes through 0 would leave member 1's speed undetermined.
        self.need_inertia(first * where(mesh.is_moving | losses.may_lock, 1, 0))
        return self._rub(sheet, first, losses, mesh.load, mesh.fault), -mesh.effort


class Linkage(Gear):
    """A gear of one mesh that is always compliant, so that its ratio may move, and even pass through zero."""

    def link(
        self, first: Motion, second: Motion, lever: Lever, spring: Spring = PLAIN_SPRING, rated_lever: Scalar = 1.0
    ) -> tuple[Symbol, Symbol]:
        """Join two members that a rigid mesh would hold at second = lever first.

        `lever` may be a function of member 1's angle. `rated_lever` stands for it at the rated point.
        Returns the efforts into the gear at both.
        """
        return self._wind(self._sheet(self.meshes[0]), first, second, lever, spring, rated_lever)
