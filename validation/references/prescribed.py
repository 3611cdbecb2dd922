"""A block whose speeds are all prescribed, so that only its own states are integrated."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from .ports import Port, energies
from .stepping import Inputs, Machine, Vector


class Response(NamedTuple):
    delivered: Sequence[float]  # the torque on each port
    loss: float
    rates: Sequence[float] = ()
    stored: float = 0
    supply: float = 0
    shown: Mapping[str, float] = {}


class Prescribed(Machine):
    """The state is the energies supplied and lost, and then the block's own, `x`."""

    ports: Sequence[Port]

    def initial(self, u: Inputs) -> Sequence[float]:
        return ()

    def respond(self, x: Sequence[float], speeds: Sequence[float], u: Inputs) -> Response:
        raise NotImplementedError

    def speeds(self, u: Inputs) -> list[float]:
        return [u[port.speed] for port in self.ports]

    def start(self, u: Inputs) -> list[float]:
        self.stored_at_start = self.respond(self.initial(u), self.speeds(u), u).stored
        return [0, 0, *self.initial(u)]

    def rates(self, y: Vector, u: Inputs) -> list[float]:
        response = self.respond(y[2:].tolist(), self.speeds(u), u)
        given_out = sum(torque * speed for torque, speed in zip(response.delivered, self.speeds(u), strict=True))
        return [response.supply - given_out, response.loss, *response.rates]

    def outputs(self, y: Vector, u: Inputs) -> Mapping[str, float]:
        response = self.respond(y[2:].tolist(), self.speeds(u), u)
        values = {port.torque: torque for port, torque in zip(self.ports, response.delivered, strict=True)}
        values |= {**response.shown, "power_loss": response.loss}
        return values | energies(y[0], response.stored - self.stored_at_start, y[1])
