from collections.abc import Mapping, Sequence

from gearfmu.blocks.laws.drives import lagged, limiter, require_reach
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
    extrapolate,
    interpolate,
    interpolate_map,
    maximum,
    where,
)

LOSS_TERMS = ("copper_loss", "iron_loss", "eddy_loss", "standby_loss")


class MappedMotor(LossyBlock):
    """A motor or generator with its inverter: the torque asked for, within an envelope. It has no inertia."""

    shaft = Shaft("The rotor's shaft")

    torque_demand = Input("N.m", "The torque asked for")

    time_constant = Parameter(0.01, "s", "Lag of the torque; may be 0", at_least=0)
    max_torque = Parameter(300, "N.m", "Largest torque", above=0, required=True)
    max_power = Parameter(1e5, "W", "Largest power at the shaft", above=0, required=True)
    max_speed = Parameter(1200, "rad/s", "Speed at which it can no longer drive", above=0)
    regeneration_ratio = Parameter(1, "1", "Share of the envelope that it has as a generator", at_least=0, at_most=1)
    copper_loss = Parameter(0.05, "W/(N2.m2)", "Loss per torque squared", at_least=0, required=True)
    iron_loss = Parameter(0, "W.s/rad", "Loss per speed", at_least=0)
    eddy_loss = Parameter(0, "W.s2/rad2", "Loss per speed squared", at_least=0)
    standby_loss = Parameter(0, "W", "Loss that is always there", at_least=0)
    speed_table = Table((0,), "rad/s", "The points of speed, either way", at_least=0, rising=True, required=True)
    torque_table = Table((0,), "N.m", "The points of torque, either way", at_least=0, rising=True, required=True)
    envelope_table = Table(
        (300,),
        "N.m",
        "Largest torque, in place of max_torque and max_power",
        at_least=0,
        over="speed_table",
        optional=True,
    )
    loss_map = Map(
        ((0,),),
        "W",
        "Loss, in place of the four terms",
        over="speed_table",
        across="torque_table",
        at_least=0,
        optional=True,
    )
    efficiency_map = Map(
        ((1,),),
        "1",
        "Efficiency as a motor, in place of the four terms",
        over="speed_table",
        across="torque_table",
        at_least=0,
        at_most=1,
        optional=True,
    )

    electrical_power = Output("W", "Power drawn; negative while it generates more than it loses")

    @classmethod
    def left_out(cls, given: Mapping[str, object]) -> Mapping[str, str]:
        maps = [key for key in ("loss_map", "efficiency_map") if key in given]
        if maps:
            unused = dict.fromkeys([*LOSS_TERMS, *maps[1:]], f"{maps[0]} has the losses")
        else:
            unused = {"torque_table": "no map is given"}
        if "envelope_table" in given:
            return unused | dict.fromkeys(("max_torque", "max_power"), "envelope_table has the limits")
        return unused if maps else unused | {"speed_table": "no map or envelope_table is given"}

    def equations(self) -> None:
        speed = self.shaft.speed
        require_reach(self, self.speed_table[-1], self.max_speed)
        if self.envelope_table:
            envelope = interpolate(abs(speed), self.speed_table, self.envelope_table)
        else:
            corner = self.max_power / self.max_torque
            require_reach(self, corner, self.max_speed, "the speed at which it reaches max_power")
            envelope = self.max_power / maximum(abs(speed), corner)
        motoring, generating = envelope * limiter(abs(speed), self.max_speed), envelope * self.regeneration_ratio
        demand = lagged(self, "lagged_demand", "N.m", self.torque_demand, self.time_constant)
        torque = clip(demand, -where(speed > 0, generating, motoring), where(speed < 0, generating, motoring))

        if losses := self.loss_map or self._losses_from_efficiency():
            self.power_loss = interpolate_map(abs(speed), abs(torque), self.speed_table, self.torque_table, losses)
        else:
            turning = self.iron_loss * abs(speed) + self.eddy_loss * speed**2
            self.power_loss = self.copper_loss * torque**2 + turning + self.standby_loss
        self.resist(speed, -torque)
        self.electrical_power = torque * speed + self.power_loss
        self.supply(self.electrical_power)

    def _losses_from_efficiency(self) -> Sequence[Sequence[Symbol]]:
        rows = []
        for speed, efficiencies in zip(self.speed_table, self.efficiency_map, strict=False):
            row = []
            for torque, efficiency in zip(self.torque_table, efficiencies, strict=True):
                power = speed * torque
                self.require((efficiency > 0) | (power == 0), efficiency, "above 0 where speed and torque are")
                row.append(where(power > 0, power * (1 / efficiency - 1), 0))
            rows.append(_filled_at_zero(self.torque_table, row))
        columns = [_filled_at_zero(self.speed_table, column) for column in zip(*rows, strict=True)]
        return list(zip(*columns, strict=True))


def _filled_at_zero(axis: Sequence[Symbol], losses: Sequence[Symbol]) -> Sequence[Symbol]:
    """With no power an efficiency says nothing, so the loss there is on the line through the next two."""
    if len(axis) < 3:
        return losses
    return [where(axis[0] > 0, losses[0], maximum(extrapolate(0, axis[1:3], losses[1:3]), 0)), *losses[1:]]
