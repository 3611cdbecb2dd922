"""The words that users try for a block, and what the catalogue has for each."""

import difflib
import re
from collections.abc import Iterable

from gearfmu.blocks import CATALOGUE
from gearfmu.errors import suggestion

# By block: the words, and for some how the block serves as that.
WORDS: dict[str, dict[str, str]] = {
    "Inertia": {"Flywheel Rotor Disk Disc Wheel": ""},
    "Mass": {"Body Payload": ""},
    "Pendulum": {"Gravity Arm Link Unbalance": ""},
    "SimpleGear": {"Gear Gearbox Reducer Spur Helical Bevel FinalDrive IdealGear LossyGear": ""},
    "Planetary": {"Epicyclic PlanetaryGear PowerSplit Gearbox": ""},
    "WormReducer": {"Worm WormDrive Reducer": "from a data sheet"},
    "WormGear": {"Worm WormDrive": "from its geometry"},
    "Leadscrew": {"Screw BallScrew ScrewJack Spindle": ""},
    "HarmonicDrive": {"Harmonic StrainWave": ""},
    "CycloidalDrive": {"Cycloid Cyclo": ""},
    "Differential": {"Diff Axle OpenDifferential": ""},
    "LimitedSlipDifferential": {"Diff LSD LimitedSlip Torsen DiffLock": ""},
    "SunPlanetWorm": {"Torsen": "as one of its meshes"},
    "VariableGear": {"CVT IVT Variator VariableRatio": ""},
    "UniversalJoint": {"Cardan Hooke UJoint": ""},
    "SliderCrank": {"Crank Crankshaft Piston ConnectingRod": ""},
    "Cam": {"Camshaft Follower": ""},
    "BeltDrive": {"Belt VBelt Pulley": "", "Chain ChainDrive Sprocket TimingBelt": "with toothed = true"},
    "RopeDrum": {"Rope Cable Drum Winch Hoist": ""},
    "RackPinion": {"Rack": "", "Wheel Tire": "if it does not slip"},
    "SpringDamper": {"Spring Damper Shaft Coupling Backlash ElastoBacklash Stiffness": ""},
    "FlexibleShaft": {"Shaft Driveshaft Propshaft Tube": ""},
    "TableCoupling": {
        "Coupling NonlinearSpring DualMassFlywheel DMF Hysteresis": "",
        "Load Pump Fan Propeller Cogging Stribeck Valve": 'with base = "ground"',
    },
    "Detent": {"Notch Indexer": ""},
    "EndStop": {"Stop HardStop Limit Bumper": ""},
    "TorqueConverter": {"Converter FluidCoupling Retarder": ""},
    "Clutch": {"Brake": 'with one side on "ground"', "TorqueLimiter SlipClutch": "with engagement = 1", "LockUp": ""},
    "FrictionClutch": {
        "Brake DiscBrake DiskBrake BandBrake Caliper": 'with follower = "ground"',
        "DiscClutch DiskClutch ConeClutch PlateClutch WetClutch": "",
    },
    "DogClutch": {"Dog Synchronizer Synchroniser Synchro JawClutch ParkingPawl": ""},
    "OneWayClutch": {"Freewheel Sprag Ratchet Backstop OverrunningClutch UnidirectionalClutch": ""},
    "BearingFriction": {"Bearing Friction Seal": ""},
    "Drag": {"Fan Windage": ""},
    "Vehicle": {"Car Truck Chassis VehicleBody RoadLoad": ""},
    "Tyre": {"Tire Wheel Pacejka MagicFormula": ""},
    "Engine": {"ICE CombustionEngine Diesel Petrol Gasoline": ""},
    "MappedMotor": {"Motor ElectricMotor Generator Servo PMSM BLDC Inverter": ""},
    "InductionMotor": {"Motor ElectricMotor ACMotor Asynchronous": "", "EddyCurrentBrake": "with frequency = 0"},
    "DCMotor": {"Motor ElectricMotor BLDC": ""},
    "ThermalMass": {"HeatCapacitor HeatCapacity Oil Sump": ""},
    "Cooling": {"Convection Ambient Cooler Radiator": ""},
    "TorqueSource": {"Torque Load": ""},
    "ForceSource": {"Force Weight Gravity": ""},
    "SpeedSource": {"Speed Dyno Dynamometer": ""},
    "PID": {"PI Controller Governor Driver": ""},
    "Lag": {"Filter LowPass FirstOrder RateLimiter Ramp": ""},
    "Lookup": {"Table Map Curve Profile DriveCycle": ""},
    "Relay": {"Switch Contactor Thermostat Timer": ""},
    "Sampler": {"Encoder Quantizer ZeroOrderHold": ""},
}
ALIKE = 0.8
SHORTEST_PART = 4  # letters of a word that is looked for inside a longer name


def blocks_for(word: str) -> dict[str, str]:
    """The blocks that serve as this, each with how."""
    wanted = _plain(word)
    return {
        block: how
        for block, groups in WORDS.items()
        for words, how in groups.items()
        if not {wanted, wanted.removesuffix("s")}.isdisjoint(map(_plain, words.split()))
    }


def offer(name: str, others: Iterable[str] = ()) -> str:
    """A sentence with what an unknown type may have meant. `others` are further names that it may have been."""
    names = [*CATALOGUE, *others]
    words = {_plain(word) for groups in WORDS.values() for words in groups for word in words.split()}
    wanted = _plain(name)
    is_typo = difflib.get_close_matches(wanted, map(_plain, names), n=1, cutoff=ALIKE)
    # In "ParkingBrake" it is the last word that says what the thing is.
    parts = [word for word in words if len(word) >= SHORTEST_PART and word in wanted]
    parts.sort(key=lambda word: (-wanted.rindex(word) - len(word), -len(word)))
    guesses = [] if is_typo else [*difflib.get_close_matches(wanted, words, n=1, cutoff=ALIKE), *parts]
    if found := next(filter(None, map(blocks_for, [name, *guesses])), None):
        return f"Use {' or '.join(f'{block} ({how})' if how else block for block, how in found.items())}."
    nearest = suggestion(name, names)
    return nearest if nearest.startswith("Did") else "`gearfmu list` shows the blocks."


def _plain(word: str) -> str:
    return re.sub(r"[\W_]", "", word).casefold()
