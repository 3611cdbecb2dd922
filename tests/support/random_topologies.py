"""Trains that grow at random, with no regard to what an engineer would build."""

import math

from support.runs import block


class Sketch:
    """A train that grows by one random element at a time."""

    def __init__(self, chance):
        self.chance = chance
        self.blocks, self.shafts, self.heavy = {}, [], []
        self.new_shaft(heavy=True)
        for element in chance.choices(self.elements(), k=chance.randint(2, 6)):
            element()
        self.inputs = dict.fromkeys(chance.sample(self.heavy, min(len(self.heavy), chance.randint(1, 3))), "torque")
        if chance.random() < 0.3:
            self.inputs[chance.choice(self.shafts)] = "speed"

    def elements(self):
        locks = [self.clutch, self.brake, self.tie_up]
        return [self.gear, self.gear, self.set, *locks, self.worm, self.spring, self.loss]

    def spread(self, low, high):
        return math.exp(self.chance.uniform(math.log(low), math.log(high)))

    def add(self, kind, **keys):
        self.blocks[f"{kind.lower()}{len(self.blocks)}"] = block(kind, **keys)

    def new_shaft(self, heavy=False):
        shaft = f"s{len(self.shafts)}"
        self.shafts.append(shaft)
        if heavy or self.chance.random() < 0.7:
            self.heavy.append(shaft)
            self.add("Inertia", shaft=shaft, inertia=self.spread(0.01, 2))
        return shaft

    def ends(self, count, loops=0.2):
        """An existing shaft, then mostly new ones, in any order."""
        ends = [self.chance.choice(self.shafts)]
        while len(ends) < count:
            others = [shaft for shaft in [*self.shafts, "ground"] if shaft not in ends]
            ends.append(self.chance.choice(others) if others and self.chance.random() < loops else self.new_shaft())
        return self.chance.sample(ends, count)

    def losses(self, *meshes):
        keys = {f"{mesh}efficiency": self.chance.uniform(0.6, 0.99) for mesh in meshes}
        if self.chance.random() < 0.15:
            keys["power_threshold"] = self.spread(1e-3, 1)
        if self.chance.random() < 0.3:
            keys[f"{meshes[0]}viscous_friction"] = self.spread(1e-3, 0.1)
        return {"friction_model": "constant", **keys} if self.chance.random() < 0.85 else {}

    def gear(self):
        base, follower = self.ends(2, loops=0.05)
        ratio = self.spread(0.3, 6) * self.chance.choice((1, -1))
        self.add("SimpleGear", base=base, follower=follower, ratio=ratio, **self.losses(""))

    def set(self):
        kind, ports, meshes = self.chance.choice(
            [
                ("Planetary", ("sun", "ring", "carrier"), ("sun_", "ring_")),
                ("PlanetPlanet", ("inner", "outer", "carrier"), ("",)),
                ("DoublePinionPlanetary", ("sun", "ring", "carrier"), ("sun_", "planet_", "ring_")),
                ("Differential", ("drive", "left", "right"), ("crown_", "side_")),
            ]
        )
        ends = dict(zip(ports, self.ends(3), strict=True))
        self.add(kind, **ends, ratio=self.spread(1.5, 5), **self.losses(*meshes))

    def join(self, base, follower):
        static_ratio = self.chance.choice((1, self.chance.uniform(1, 1.5)))
        self.add("Clutch", base=base, follower=follower, max_torque=self.spread(2, 30), static_ratio=static_ratio)

    def clutch(self):
        base, follower = self.ends(2, loops=0.4)
        if self.chance.random() < 0.25:
            self.add("OneWayClutch", base=base, follower=follower)
        else:
            self.join(base, follower)

    def brake(self):
        self.join(self.chance.choice(self.shafts), "ground")

    def tie_up(self):
        ends = self.ends(2, loops=0.7)
        self.join(*ends)
        self.join(*self.chance.sample(ends, 2))

    def worm(self):
        worm = self.chance.choice(self.heavy)
        friction, stiffness = self.spread(0.02, 0.15), self.spread(1e6, 1e8)
        self.add(
            "WormGear",
            worm=worm,
            wheel=self.new_shaft(),
            ratio=self.spread(5, 40),
            worm_diameter=0.04,
            wheel_diameter=0.16,
            pressure_angle=20,
            right_handed=self.chance.random() < 0.5,
            contact_stiffness=stiffness,
            contact_damping=10 * math.sqrt(stiffness),
            coulomb_friction=friction,
            static_friction=friction * self.chance.uniform(1, 1.4),
            stick_distance=1e-5,
            stick_damping=1e4,
            stribeck=self.chance.random() < 0.3,
        )

    def spring(self):
        base, follower = self.ends(2)
        stiffness = self.spread(100, 1e5)
        backlash = self.chance.choice((0, self.spread(1e-3, 0.1)))
        damping = self.spread(0.02, 0.5) * math.sqrt(stiffness)
        self.add("SpringDamper", base=base, follower=follower, stiffness=stiffness, damping=damping, backlash=backlash)

    def loss(self):
        shaft = self.chance.choice(self.shafts)
        self.chance.choice(
            [
                lambda: self.add("BearingFriction", shaft=shaft, friction_torque=self.spread(0.2, 5), static_ratio=1.2),
                lambda: self.add("Drag", shaft=shaft, coefficient=self.spread(1e-3, 0.1)),
                lambda: self.add("EndStop", shaft=shaft, lower=-0.5, upper=0.5, stiffness=1e4, damping=50),
            ]
        )()


class SheetSketch(Sketch):
    """Also has the blocks from data sheets, and loops of signals."""

    def elements(self):
        sheets = [self.sheet_gear, self.reducer, self.limited_slip, self.link, self.coupling, self.load, self.motor]
        return [self.gear, self.set, self.clutch, self.brake, self.spring, *sheets, self.loop, self.loop]

    def springy(self):
        keys = {"stiffness": self.spread(100, 1e4), "damping_time": self.spread(1e-3, 0.02)}
        return keys | {"backlash": self.chance.choice((0, self.spread(1e-3, 0.1)))}

    def sheet_gear(self):
        base, follower = self.ends(2, loops=0.05)
        efficiency, idling = self.chance.uniform(0.7, 0.99), self.chance.choice((0, self.spread(0.05, 2)))
        keys = {"efficiency": efficiency, "no_load_torque": idling, "reverse_model": "equal_loss"}
        if self.chance.random() < 0.5:
            keys |= {"breakaway": True, "static_efficiency": 0.9 * efficiency, "starting_torque": 1.3 * idling}
        if self.chance.random() < 0.5:
            keys |= {"compliant": True, **self.springy()}
        ratio = self.spread(0.3, 6) * self.chance.choice((1, -1))
        self.add("SimpleGear", base=base, follower=follower, ratio=ratio, friction_model="constant", **keys)

    def reducer(self):
        worm, efficiency = self.chance.choice(self.heavy), self.chance.uniform(0.4, 0.85)
        keys = {"ratio": self.spread(5, 40), "efficiency": efficiency, "static_efficiency": 0.7 * efficiency}
        self.add("WormReducer", worm=worm, wheel=self.new_shaft(), **keys, **self.springy())

    def limited_slip(self):
        ends = dict(zip(("drive", "left", "right"), self.ends(3), strict=True))
        keys = {
            "bias_ratio": self.spread(1, 4),
            "preload": self.chance.choice((0, self.spread(0.5, 5))),
            "max_torque": 10,
        }
        self.add("LimitedSlipDifferential", **ends, ratio=self.spread(1.5, 5), **keys)

    def link(self):
        ends = {"base": self.chance.choice(self.heavy), "follower": self.new_shaft()}
        belt = {"base_radius": 0.05, "follower_radius": self.spread(0.03, 0.2), "pretension": self.spread(30, 500)}
        kind, keys = self.chance.choice(
            [
                ("BeltDrive", {**belt, "damping_time": 0.01}),
                ("UniversalJoint", {"bend_angle": self.spread(5, 40), **self.springy()}),
                ("VariableGear", {"speed_ratio": "0.5 + sin(5 * time)", **self.springy()}),
            ]
        )
        self.add(kind, **ends, **keys)

    def coupling(self):
        base, follower = self.ends(2)
        converter = {"speed_ratio_table": [0, 0.8], "k_factor_table": [2, 3], "torque_ratio_table": [2, 1.1]}
        table = {
            "position_table": [-0.2, -0.1, 0.1, 0.2],
            "spring_table": [-30, -3, 3, 30],
            "damping": self.spread(0.1, 3),
        }
        table |= {"hysteresis_torque": self.chance.choice((0, self.spread(0.2, 3))), "hysteresis_stiffness": 300}
        dog = {"synchronizer_torque": self.spread(2, 30), "max_slip": 0.5, "stiffness": 1e4, "damping": 30}
        kind, keys = self.chance.choice([("TorqueConverter", converter), ("TableCoupling", table), ("DogClutch", dog)])
        ports = ("impeller", "turbine") if kind == "TorqueConverter" else ("base", "follower")
        self.add(kind, **dict(zip(ports, (base, follower), strict=True)), **keys)

    def load(self):
        shaft, rubbing = self.chance.choice(self.shafts), self.spread(0.2, 5)
        held = {"base": "ground", "follower": shaft}
        self.chance.choice(
            [
                lambda: self.add("Pendulum", shaft=shaft, mass=rubbing, arm=0.3, initial_angle=1),
                lambda: self.add("Detent", **held, peak_torque=rubbing, width=0.5, damping=0.3),
                lambda: self.add("TableCoupling", **held, speed_table=[0, 5], drag_table=[rubbing, 3 * rubbing]),
                lambda: self.add(
                    "TableCoupling", **held, position_table=[-1, 2], friction_table=[rubbing, 3 * rubbing]
                ),
            ]
        )()

    def motor(self):
        shaft, torque = self.chance.choice(self.heavy), self.spread(2, 20)
        if self.chance.random() < 0.5:
            self.add(
                "InductionMotor", shaft=shaft, pole_pairs=2, rated_frequency=5, rated_speed=14, rated_torque=torque
            )
        else:
            demand = f"{torque} * (1 if time % 0.7 < 0.33 else -1)"
            self.add("MappedMotor", shaft=shaft, max_torque=15, max_power=60, copper_loss=0.05, torque_demand=demand)

    def loop(self):
        shaft, push, name = self.chance.choice(self.heavy), self.spread(2, 20), f"signal{len(self.blocks)}"
        if self.chance.random() < 0.35:
            self.blocks[name] = block("Relay", input=f"{shaft}.speed", on_above=2, off_below=-1, on_delay=0.013)
            push *= -1
        else:
            keys = {"gain": self.spread(0.02, 0.3), "integral_time": 0.3, "sample_time": self.chance.choice((0, 0.007))}
            self.blocks[name] = block("PID", target=5, measured=f"{shaft}.speed", lower=0, upper=1, **keys)
        self.add("TorqueSource", shaft=shaft, torque=f"{push} * ({name}.output - 0.3)")
