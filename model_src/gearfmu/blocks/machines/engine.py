from collections.abc import Mapping

from gearfmu.blocks.laws.drives import lagged, limiter, require_reach
from gearfmu.blocks.laws.friction import dry
from gearfmu.language import (
    Input,
    LossyBlock,
    Map,
    Output,
    Parameter,
    Shaft,
    Symbol,
    Table,
    clip,
    interpolate,
    interpolate_map,
    maximum,
    where,
)

STALL_BAND = 0.1  # of stall_speed
FUEL_CUT = 1e-3  # of the drag. A lag never quite reaches 0
MAPS = (("torque_map", "throttle_table", "full_load_table"), ("fuel_map", "torque_table", "indicated_efficiency"))


class Engine(LossyBlock):
    """A combustion engine from its full-load curve, which idles, stalls and burns fuel. It has no inertia."""

    shaft = Shaft("The crankshaft")

    throttle = Input("1", "The demand, clipped to 0..1")

    speed_table = Table((100, 300, 600), "rad/s", "The points of speed", at_least=0, rising=True, required=True)
    full_load_table = Table(
        (140, 200, 170), "N.m", "Torque at full throttle", at_least=0, over="speed_table", required=True
    )
    drag_table = Table(
        (12, 20, 35), "N.m", "Torque that turns it with no fuel", at_least=0, over="speed_table", required=True
    )
    idle_speed = Parameter(80, "rad/s", "Speed below which it opens its own throttle; 0 is never", at_least=0)
    idle_band = Parameter(10, "rad/s", "Fall from there that opens it fully", above=0)
    stall_speed = Parameter(40, "rad/s", "Speed below which it does not fire", above=0)
    max_speed = Parameter(650, "rad/s", "Speed at which the limiter has cut all fuel", above=0)
    time_constant = Parameter(0.1, "s", "Lag of the torque; may be 0", at_least=0)
    indicated_efficiency = Parameter(0.38, "1", "Work on the pistons over the fuel's heat", above=0, at_most=1)
    heating_value = Parameter(43e6, "J/kg", "Heat in the fuel", above=0)
    throttle_table = Table((0, 1), "1", "The points of throttle", at_least=0, at_most=1, rising=True, required=True)
    torque_map = Map(
        ((-12, 140), (-20, 200), (-35, 170)),
        "N.m",
        "Torque at the shaft, in place of full_load_table",
        over="speed_table",
        across="throttle_table",
        optional=True,
    )
    torque_table = Table((0,), "N.m", "The points of torque at the shaft", rising=True, required=True)
    fuel_map = Map(
        ((0,),) * 3,
        "kg/s",
        "Fuel burnt, in place of indicated_efficiency",
        over="speed_table",
        across="torque_table",
        at_least=0,
        optional=True,
    )

    fuel_flow = Output("kg/s", "Fuel burnt")

    @classmethod
    def left_out(cls, given: Mapping[str, object]) -> Mapping[str, str]:
        unused: dict[str, str] = {}
        for key, axis, replaced in MAPS:
            unused |= {replaced: f"{key} takes its place"} if key in given else {axis: f"no {key} is given"}
        return unused

    def equations(self) -> None:
        self._check_data()
        speed = self.shaft.speed
        demand = clip(maximum(self.throttle, (self.idle_speed - speed) / self.idle_band), 0, 1)
        opening = lagged(self, "opening", "1", demand, self.time_constant)
        running = clip((speed - self.stall_speed) / (STALL_BAND * self.stall_speed), 0, 1)
        drag = interpolate(speed, self.speed_table, self.drag_table)
        if self.torque_map:
            fired = interpolate_map(speed, opening, self.speed_table, self.throttle_table, self.torque_map) + drag
        else:
            peaks = [full + lost for full, lost in zip(self.full_load_table, self.drag_table, strict=True)]
            fired = opening * interpolate(speed, self.speed_table, peaks)
        combustion = running * limiter(speed, self.max_speed) * fired

        self.need_inertia(speed)
        remedy = "Give its Inertia an initial_speed, or crank it"
        self.expect(speed > self.stall_speed, "speed", speed, f"above stall_speed for it to fire. {remedy}")
        self.resist(speed, -combustion)
        self.supply(combustion * speed)
        self.power_loss = dry(self, speed, drag).effort * speed
        self.fuel_flow = self._fuel_flow(speed, combustion, drag)

    def _fuel_flow(self, speed: Symbol, combustion: Symbol, drag: Symbol) -> Symbol:
        if not self.fuel_map:
            return combustion * speed / (self.indicated_efficiency * self.heating_value)
        mapped = interpolate_map(speed, combustion - drag, self.speed_table, self.torque_table, self.fuel_map)
        return where(combustion > FUEL_CUT * drag, mapped, 0)

    def _check_data(self) -> None:
        idle, stall = self.idle_speed, self.stall_speed
        self.require((idle == 0) | (idle > stall), idle, "above stall_speed, or 0 for no idle control")
        if not self.is_given("idle_speed"):
            is_apt = (idle != Engine.idle_speed.default) | (idle <= self.speed_table[0])
            self.require(is_apt, idle, "given, as its default would open the throttle within speed_table")
        self.require(self.max_speed > maximum(idle, stall), self.max_speed, "above idle_speed and stall_speed")
        require_reach(self, self.speed_table[-1], self.max_speed)
        for row, drag in zip(self.torque_map, self.drag_table, strict=False):
            for torque in row:
                self.require(torque >= -drag, torque, "at least minus drag_table at that speed, as fuel cannot brake")
        full_loads = [row[-1] for row in self.torque_map] or self.full_load_table
        for speed, full_load, flows in zip(self.speed_table, full_loads, self.fuel_map, strict=False):
            for torque, flow in zip(self.torque_table, flows, strict=True):
                is_passive = (torque > full_load) | (flow * self.heating_value >= torque * speed)
                self.require(is_passive, flow, "at least speed x torque / heating_value, or the map would make power")
