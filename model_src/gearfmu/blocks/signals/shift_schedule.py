from gearfmu.blocks.laws.signals import ANY
from gearfmu.language import Block, Input, Integer, Map, Output, Parameter, Table, interpolate_map, where


class ShiftSchedule(Block):
    """Chooses a gear from the speed and the demand, as an automatic gearbox does."""

    speed = Input(ANY, "Speed of the vehicle or of a shaft")
    demand = Input(ANY, "Pedal or load")

    demand_table = Table((0,), ANY, "The points of demand", rising=True)
    upshift_map = Map(
        ((20,),), ANY, "Row n: speeds above which gear n gives way to n + 1", across="demand_table", required=True
    )
    downshift_map = Map(
        ((10,),),
        ANY,
        "Row n: speeds below which gear n + 1 gives way to n",
        over="upshift_map",
        across="demand_table",
        required=True,
    )
    dwell = Parameter(1, "s", "Least time from one shift to the next", at_least=0)
    initial_gear = Integer(1, "The gear at the start", at_least=1)

    output = Output("1", "The gear's number, from 1")

    ALIKE = (("speed", "upshift_map", "downshift_map"), ("demand", "demand_table"))

    def equations(self) -> None:
        shifts = range(1, len(self.upshift_map) + 1)
        top = len(shifts) + 1
        self.require(self.initial_gear <= top, self.initial_gear, f"at most {top}, the number of gears")
        for ups, downs in zip(self.upshift_map, self.downshift_map, strict=True):
            for up, down in zip(ups, downs, strict=True):
                self.require(down <= up, down, "at most the same entry of upshift_map")

        self.output = gear = self.memory("gear", initial=self.initial_gear)
        last_gear = self.memory("last_gear", initial=self.initial_gear)
        last_gear.next = gear
        may_shift = self.lasted("in_gear", gear == last_gear, self.dwell, from_start=True)
        up = interpolate_map(gear, self.demand, shifts, self.demand_table, self.upshift_map)
        down = interpolate_map(gear - 1, self.demand, shifts, self.demand_table, self.downshift_map)
        shift = where((gear < top) & (self.speed > up), 1, where((gear > 1) & (self.speed < down), -1, 0))
        gear.next = gear + where(may_shift, shift, 0)
