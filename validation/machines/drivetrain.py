"""A network, and the drivetrain file that says the same."""

import re
from collections.abc import Callable
from typing import Any

from validation.machines.expressions import Expression, Op, Value, lifted
from validation.machines.formulas import formula
from validation.machines.network import Element, Kind, Network, Node, Output, Terms, Weights

Keys = dict[str, Any]
PORTS = ["shaft", "slide", "base", "follower", "sun", "ring", "carrier", "pinion", "rack", "worm", "wheel", "screw"]
PORTS += ["nut", "drive", "left", "right", "support", "housing", "generator", "flexspline", "circular_spline"]
PORTS += ["eccentric", "disc", "planet", "crank", "slider", "cam", "drum", "rope", "impeller", "turbine", "body"]
GRAVITY = 9.80665
THERMAL_BLOCKS = ("ThermalMass", "Conductor", "Cooling")
SOURCES = ("TorqueSource", "ForceSource", "SpeedSource", "VelocitySource")
CARRIERS = {
    "SimpleGear": "housing",
    "HarmonicDrive": "circular_spline",
    "CycloidalDrive": "ring",
    **dict.fromkeys(SOURCES, "support"),
}
LOSSLESS_BLOCKS = ("OneWayClutch", "Pendulum", "Ripple", "Characteristic", *SOURCES)


class Drivetrain(Network):
    def __init__(self, power: float, duration: float = 1) -> None:
        super().__init__(power, duration)
        self.blocks: dict[str, Keys] = {}
        self.given: dict[str, str | Keys] = {}
        self.shared: dict[str, float] = {}  # the file's own parameters
        self.reported: dict[str, str] = {}  # and its own outputs
        self.sizes: dict[str, float] = {}  # the nominal output of each signal block
        self.temperatures: dict[str, int] = {}

    def node(self, name: str, speed: float, start: float = 0, slide: bool = False) -> None:
        self.nodes[name] = Node(speed, start, slide)
        rate, travel = ("velocity", "position") if slide else ("speed", "angle")
        self.outputs[f"{name}.{rate}"] = Output({("speed", name): 1}, abs(speed))
        self.outputs[f"{name}.{travel}"] = Output({("angle", name): 1}, abs(speed), integral=True)

    def torque(self, node: str) -> float:
        """The nominal torque or force, in the direction of the nominal speed."""
        return self.power / self.nodes[node].speed

    def effort_input(self, node: str) -> None:
        self.given[node] = "force" if self.nodes[node].slide else "torque"
        name = f"{node}.{self.given[node]}"
        effort = self.importers(name, self.torque(node))
        self.supplied += effort * self.speed({node: 1})
        self.element(Element(Kind.LAW, {node: 1}, input=-effort))

    def speed_input(self, node: str) -> None:
        name, shaft = f"{node}.speed", self.nodes[node]
        self.given[node], slope = "speed", self.importers(name, ramps=True)
        state = self.state(shaft.start, abs(shaft.speed))
        number = self.element(Element(Kind.SPEED_INPUT, {node: 1}, input=slope, state=state))
        del self.outputs[name]
        self.outputs[f"{node}.torque"] = Output({("effort", number): 1}, abs(self.torque(node)))

    def signal_input(self, name: str, nominal: float = 1) -> None:
        self.given[name] = {"start": 0}
        self.importers(name, nominal)

    def importers(self, name: str, nominal: float = 1, ramps: bool = False) -> Expression:
        self.inputs[name] = ramps
        found = Expression(Op.INPUT, key=name, nominal=abs(nominal))
        return found if ramps else self.signals.setdefault(name, found)

    def parameters(self, **values: float) -> None:
        self.shared |= values
        self.signals |= {name: lifted(value) for name, value in values.items()}

    def report(self, **formulas: str) -> None:
        self.reported |= formulas
        for name, text in formulas.items():
            self.publish(name, self.formula(text))

    def publish(self, name: str, value: Value, nominal: float = 0) -> None:
        self.outputs[name] = Output({}, abs(nominal), value=value)

    def formula(self, text: str) -> Expression:
        for node in re.findall(r"(\w+)\.(?:angle|position)", text):
            self.angle({node: 1})
        return formula(text)

    def block_input(self, name: str, keys: Keys, key: str, default: float | None = None) -> Expression:
        """What the file wires to it, or gives it. Failing that its default, or with none the importer's."""
        given = keys.get(key, default)
        if given is None:
            return self.importers(f"{name}.{key}")
        if not isinstance(given, str):
            return lifted(given)
        self.publish(f"{name}.{key}", found := self.formula(given))
        return found

    def temperature(self, node: str) -> int:
        if node not in self.temperatures:
            self.temperatures[node] = self.state(0, 10, grows=False)
            self.outputs[f"{node}.temperature"] = Output({("state", self.temperatures[node]): 1}, 300)
        return self.temperatures[node]

    def kelvin(self, node: str) -> Expression:
        return Expression(Op.STATE, key=self.temperature(node), nominal=300)

    def include(self, name: str, kind: str, law: "Law", keys: Keys) -> None:
        self.blocks[name] = {"type": kind, **keys}
        keys = {CARRIERS[kind]: "ground"} | keys if kind in CARRIERS else keys
        elements = law(self, name, keys)
        numbers = [self.element(element) for element in elements]
        if not numbers or kind in THERMAL_BLOCKS:
            return
        for element in elements:
            element.heat = self.temperature(keys["thermal"]) if "thermal" in keys else element.heat
        self._port_efforts(name, keys, numbers)
        if kind.rpartition(":")[2] not in LOSSLESS_BLOCKS:
            self.outputs[f"{name}.power_loss"] = Output({("loss", n): 1 for n in numbers}, self.power)
            self.outputs[f"{name}.energy_lost"] = Output({("energy", n): 1 for n in numbers}, self.power, integral=True)
        grips = [n for n in numbers if self.elements[n].kind in (Kind.FRICTION, Kind.MESH)]
        if grips and kind not in ("DogClutch", "Engine"):
            self.outputs.setdefault(f"{name}.stuck", Output({("motion", n): 1 for n in grips}, 1))
            self.signals[f"{name}.stuck"] = Expression(Op.STUCK, key=grips[0], nominal=1)

    def _port_efforts(self, name: str, keys: Keys, numbers: list[int]) -> None:
        ports = {port: keys[port] for port in PORTS if port in keys}
        for port, node in ports.items():
            terms: Terms = {}
            for number in numbers:
                terms["effort", number] = -self.elements[number].u.get(node, 0)
                terms["second effort", number] = -self.elements[number].v.get(node, 0)
            like = [self.nodes[other] for other in (node, *ports.values()) if other != "ground"]
            effort = "force" if like[0].slide else "torque"
            output = self.outputs.setdefault(f"{name}.{port}.{effort}", Output({}, self.power / abs(like[0].speed)))
            output.terms |= terms

    def carry(self, port: str, node: str, mass: float) -> None:
        """An inertia or a mass that a block brings to one of its ports."""
        self.nodes[node].mass += mass
        effort = "force" if self.nodes[node].slide else "torque"
        self.outputs[f"{port}.{effort}"] = Output({("acceleration", node): -mass}, abs(self.torque(node)))

    def own_output(self, name: str, figure: str, nominal: float, factor: float = 1) -> None:
        """An output of the element that is added next."""
        self.outputs[name] = Output({(figure, len(self.elements)): factor}, abs(nominal))


Law = Callable[[Drivetrain, str, Keys], list[Element]]


def slip(keys: Keys) -> Weights:
    """The motion that a block works on."""
    if "base" in keys:
        return {keys["follower"]: 1, keys["base"]: -1}
    return {keys.get("shaft") or keys["slide"]: 1, keys.get("support", "ground"): -1}
