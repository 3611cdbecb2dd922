"""Which unknowns a drivetrain has, and the slot of each."""

from dataclasses import dataclass

from gearfmu.assembly.ordering import elimination_order
from gearfmu.assembly.system import Role
from gearfmu.assembly.trace import Key, Trace, trace
from gearfmu.drivetrain.netlist import GROUND, Drivetrain, Part
from gearfmu.drivetrain.settings import node_domains, table_values
from gearfmu.drivetrain.unused import keeps_its_temperature
from gearfmu.errors import InputError
from gearfmu.language import Port, Table
from gearfmu.language.declarations import HEAT, ROTATION, Domain

Place = str | tuple[str, Key]  # a node's name, or a part's name and one of its own unknowns


@dataclass(frozen=True)
class Use:
    """A part with its block's equations, and the place of each unknown in them. A port that leads nowhere has none."""

    part: Part
    trace: Trace
    places: dict[Key, Place]


class Layout:
    def __init__(self, drivetrain: Drivetrain) -> None:
        self.drivetrain = drivetrain
        self.nodes = node_domains(drivetrain)
        self.domains: dict[Place, Domain] = {**self.nodes}  # type: ignore[dict-item]
        self.uses = [self._use(part) for part in drivetrain.parts]
        self.weighty = {use.places.get(("port", port)) for use in self.uses for port, _, _ in use.trace.storages}
        places = dict.fromkeys(place for use in self.uses for place in use.places.values())
        self.roles = {place: role for place in places if (role := self._role(place)) is not None}
        self.ramps = any(self.domains[place] is not HEAT for place in self.weighty if place is not None)
        order, self.hub_count = self._order()
        self.slots = {place: slot for slot, place in enumerate(order)}
        self._check_heat_paths()

    def _use(self, part: Part) -> Use:
        lengths = tuple((name, len(table_values(part, table))) for name, table in part.block.declared(Table).items())
        traced = trace(part.block, lengths, frozenset(part.nodes))  # type: ignore[arg-type]
        places: dict[Key, Place] = {key: (part.name, key) for key in traced.rates if key[0] != "port"}
        self.domains |= {place: ROTATION for key, place in places.items() if key[0] == "inner"}
        for name, port in part.block.declared(Port).items():
            key = ("port", name)
            if part.nodes.get(name, GROUND) != GROUND:
                places[key] = part.nodes[name]
            elif name == "thermal" and keeps_its_temperature(self.drivetrain, part):
                continue
            elif name not in part.nodes and any(name == stored for stored, _, _ in traced.storages):
                places[key] = (part.name, key)
                self.domains[places[key]] = port.domain
        return Use(part, traced, places)

    def given(self, place: Place) -> str | None:
        return self.drivetrain.inputs.get(place) if isinstance(place, str) else None

    def _role(self, place: Place) -> Role | None:
        if place not in self.domains:
            return Role.STATE if place[1][0] == "state" else Role.EFFORT
        domain, weighty = self.domains[place], place in self.weighty
        if self.given(place) == domain.across:
            return None if domain is HEAT else Role.DRIVEN
        if domain is HEAT:
            return Role.TEMPERATURE if weighty else Role.MASSLESS_TEMPERATURE
        return Role.HEAVY if weighty else Role.MASSLESS

    def _order(self) -> tuple[list[Place], int]:
        neighbours: dict[Place, dict[Place, None]] = {place: {} for place in self.roles}
        for use in self.uses:
            for row, column in use.trace.slopes:
                a, b = use.places.get(row), use.places.get(column)
                if a in neighbours and b in neighbours and a != b:
                    neighbours[a][b] = neighbours[b][a] = None
        # A spring's state goes before its shafts, so that a massless one has the spring on its diagonal by then.
        early = {place for place, role in self.roles.items() if role is Role.STATE}
        return elimination_order({place: list(others) for place, others in neighbours.items()}, early)

    def _check_heat_paths(self) -> None:
        """Every thermal node needs a path to something that can take its heat."""
        adrift = {place for place, role in self.roles.items() if role is Role.MASSLESS_TEMPERATURE}
        paths: dict[Place | None, list[Place]] = {}
        for use in self.uses:
            ends = [key for key, place in use.places.items() if self.domains.get(place) is HEAT]
            for end in ends:
                others: list[Place | None] = [use.places[other] for other in ends if other != end]
                if len(use.trace.rates) == 1 and (end, end) in use.trace.slopes:
                    others = [None]  # the surroundings
                for other in others:
                    paths.setdefault(other, []).append(use.places[end])
        reached = [place for place in paths if place not in adrift]
        while reached:
            new = adrift.intersection(paths.get(reached.pop(), ()))
            adrift -= new
            reached += new
        if adrift:
            raise InputError(
                *(
                    f"{self.drivetrain.origin or self.drivetrain.name}: nothing fixes the temperature of '{place}'. "
                    "Join a ThermalMass or a Cooling to it, or make its temperature an input"
                    for place in self.roles
                    if place in adrift
                )
            )
