"""The one mesh that every rigid gear is made of, and what those gears have in common."""

from collections.abc import Mapping
from dataclasses import dataclass

from gearfmu.language import (
    Choice,
    LossyBlock,
    Motion,
    Output,
    Parameter,
    Scalar,
    Symbol,
    Table,
    Thermal,
    interpolate,
    tanh,
    where,
)
from gearfmu.language.record import Resolution

# Below this efficiency the tanh law has several solutions, so the exact law is used.
LOWEST_SMOOTH_EFFICIENCY = 0.11
# Under a large torque the tanh would turn within the round-off of the slip. It gets at least this width (rad/s).
NARROWEST_SLIP = 1e-9
SATURATED = 8.0  # tanh is within 3e-7 of 1 from here on. It is stretched to reach 1 there, where the law turns linear


@dataclass(frozen=True)
class Mesh:
    """Declares a mesh's loss parameters. A mesh with a name prefixes them with it: `sun_efficiency`."""

    name: str = ""
    viscous: bool = True

    def key(self, word: str) -> str:
        return f"{self.name}_{word}" if self.name else word

    def declarations(self) -> dict[str, Parameter | Table]:
        mesh = f"the {self.name.replace('_', ' ')} mesh" if self.name else "the mesh"
        declared: dict[str, Parameter | Table] = {
            self.key("efficiency"): Parameter(
                0.98,
                "1",
                f"Efficiency of {mesh} in the constant model",
                above=0,
                at_most=1,
                needs="friction_model",
                instead={"temperature": self.key("efficiency_table")},
            ),
            self.key("efficiency_table"): Table(
                (0.95, 0.90, 0.85),
                "1",
                f"Efficiency of {mesh} at each temperature of the table",
                above=0,
                at_most=1,
                over="temperature_table",
                needs="friction_model",
                instead={"constant": self.key("efficiency")},
            ),
        }
        if self.viscous:
            declared[self.key("viscous_friction")] = Parameter(
                0, "N.m.s/rad", f"Viscous friction at the first member of {mesh}", at_least=0
            )
        return declared


class RigidGear(LossyBlock):
    """A gear with no inertia or compliance. It lists its `meshes`, and calls `mesh` once for each."""

    meshes: tuple[Mesh, ...] = ()

    thermal = Thermal("The gear's own thermal mass, heated by its power loss", given="heat_flow", optional=True)

    friction_model = Choice(("none", "constant", "temperature"), "Where the efficiency comes from")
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
            for name, declaration in mesh.declarations().items():
                if name not in vars(cls):
                    declaration.name = name
                    setattr(cls, name, declaration)

    def __init__(self, quantities: Mapping[str, object], resolution: Resolution) -> None:
        super().__init__(quantities, resolution)
        self.hold_heat(self.thermal, self.thermal_mass, self.initial_temperature)
        self.temperature = self.thermal.temperature
        self.power_loss = 0.0
        self._any_stuck: Scalar = False
        self._any_sliding: Scalar = False

    def mesh(self, first: Motion, second: Motion, ratio: Scalar, name: str = "") -> tuple[Symbol, Symbol]:
        """Join two members whose speeds, relative to their carrier, obey first = ratio second.

        Returns the torques into the gear at both: T1 = t + b first, and T2 = -ratio t eta^tanh(4 t first / p_th).
        """
        mesh = {mesh.name: mesh for mesh in self.meshes}[name]
        efficiency = self._efficiency(mesh)
        torque = self.constrain(mesh.key("mesh_torque"), first - second * ratio)

        # What the second member does not get, t (1 - eta^+-1), is a friction torque whose limits follow the load.
        fades = (self.power_threshold > 0) & ~self.friction_model.is_("none") & ~self.resolution.real_time
        sticks = (efficiency < 1) & ~(fades & (efficiency >= LOWEST_SMOOTH_EFFICIENCY))
        loaded_forward = torque > 0
        driving, driven = 1 - efficiency, 1 - 1 / efficiency
        power = 4 * torque * first / (self.power_threshold + 4 * NARROWEST_SLIP * abs(torque))  # in thresholds
        fading = 1 - efficiency ** (tanh(power) / tanh(SATURATED))
        faded = where(power > SATURATED, driving, where(power < -SATURATED, driven, fading))
        friction = self.friction(
            mesh.key("mesh_friction"),
            second * ratio,
            lower=torque * where(loaded_forward, driven, driving),
            upper=torque * where(loaded_forward, driving, driven),
            sticks=sticks,
            otherwise=where(fades, torque * faded, 0),
            last_resort=True,
        )

        damping = getattr(self, mesh.key("viscous_friction")) if mesh.viscous else 0.0
        viscous = first * damping
        self.resist(first, viscous, firm=damping > 0)

        self.power_loss += (friction.effort + viscous) * first
        self._any_stuck = friction.stuck | self._any_stuck
        self._any_sliding = (sticks & ~friction.stuck) | self._any_sliding
        self.stuck = self._any_stuck & ~self._any_sliding
        return torque + viscous, (friction.effort - torque) * ratio

    def _efficiency(self, mesh: Mesh) -> Symbol:
        tabled = interpolate(self.temperature, self.temperature_table, getattr(self, mesh.key("efficiency_table")))
        constant = where(self.friction_model.is_("constant"), getattr(self, mesh.key("efficiency")), 1)
        return where(self.friction_model.is_("temperature"), tabled, constant)
