"""Compiles the C beside this file, and runs a network through it. In Python, 500 machines would take too long."""

import ctypes
import functools
import itertools
import os
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.polynomial import Legendre, Polynomial

from validation.machines.cache import cache_folder
from validation.machines.engine.program import AFTER, AT_EVENTS, BEFORE, INSTRUCTION, UPDATE, Program
from validation.machines.network import FLAGS, Network, Vector

NODES, ELEMENTS, STATES, VALUES, STAGES, GRID = 12, 36, 32, 40, 5, 32
REGISTERS, DATA, UPDATES, SWITCH_GUARDS = 1500, 2000, 100, 150
FAILURES = {1: "no modes fit", 2: "the step shrinks without end", 3: "it takes too many steps"}

ELEMENT = np.dtype(
    [(name, "i4") for name in ("kind", "state", "heat", "other_heat", "input", "loss")]
    + [("limit", "i4", 16), ("speed", "f8"), ("u", "f8", NODES), ("v", "f8", NODES), ("p", "f8", VALUES)],
    align=True,
)
TRAIN = np.dtype(
    [("nodes", "i4"), ("elements", "i4"), ("states", "i4"), ("floating", "i4", NODES), ("power", "f8")]
    + [(name, "f8", NODES) for name in ("mass", "speed")]
    + [(name, "f8", STATES) for name in ("capacity", "start", "least_scale")]
    + [("grows", "i4", STATES), ("element", ELEMENT, ELEMENTS), ("clock", "i4"), ("first", "i4", 4), ("updates", "i4")]
    + [("supplied", "i4"), ("stored", "i4"), ("state_rate", "i4", STATES)]
    + [("value", "f8", REGISTERS), ("data", "f8", DATA), ("instruction", INSTRUCTION, REGISTERS)]
    + [("update", UPDATE, UPDATES)],
    align=True,
)
TASK = np.dtype(
    [(name, "i4") for name in ("rows", "inputs", "outputs", "steps", "events", "row", "seed")]
    + [(name, "f8") for name in ("tolerance", "noise", "longest_step")]
    + [(name, "uintp") for name in ("times", "input", "weights", "registers")]
    + [(name, "uintp") for name in ("output", "peak", "event_distance", "jacobians")],
    align=True,
)


@dataclass
class Motion:
    outputs: Vector  # a row for each time, a column for each of the network's outputs
    peaks: Vector  # over the whole motion, between the rows too
    event_distance: Vector  # s from each row to the nearest change of mode
    jacobians: Vector
    events: int


@functools.cache
def library() -> ctypes.CDLL:
    binary = cache_folder() / "engine.so"
    if not binary.exists():
        unfinished = binary.with_name(f"engine{os.getpid()}.so")
        sources = sorted(Path(__file__).parent.glob("*.c"))
        flags = ["-O2", "-shared", "-fPIC", "-fcx-limited-range", "-o", str(unfinished)]
        subprocess.run([sys.executable, "-m", "ziglang", "cc", *flags, *map(str, sources), "-lm"], check=True)
        unfinished.replace(binary)
    return ctypes.CDLL(str(binary))


@functools.cache
def radau() -> Vector:
    """The method's coefficients from its definition, laid out as radau.h's Method."""
    nodes = (np.sort((Legendre.basis(STAGES) - Legendre.basis(STAGES - 1)).roots().real) + 1) / 2

    def lagrange(points: Vector) -> list[Polynomial]:
        products = [Polynomial.fromroots(np.delete(points, k)) for k in range(len(points))]
        return [product / product(point) for product, point in zip(products, points, strict=True)]

    butcher = np.column_stack([basis.integ()(nodes) for basis in lagrange(nodes)])
    grid = np.column_stack([basis(np.arange(1, GRID + 1) / GRID) for basis in lagrange(np.append(0, nodes))])
    inverse = np.linalg.inv(butcher)
    roots, vectors = np.linalg.eig(inverse)
    kept = roots.imag >= 0
    right = (vectors * np.where(roots.imag > 0, 2, 1)).T[kept]
    pairs = np.concatenate([roots[kept], np.linalg.inv(vectors)[kept].ravel(), right.ravel()])
    return np.concatenate([nodes, butcher[-1], inverse.ravel(), grid.ravel(), pairs.view(np.float64)])


def packed(network: Network, bias: float) -> tuple[np.ndarray, np.ndarray]:
    """The train, and the register of each output."""
    train, program = np.zeros((), TRAIN), Program(network, bias)
    program.register(0)
    nodes, first = list(network.nodes.values()), len(network.nodes)
    train["nodes"], train["elements"], train["states"] = first, len(network.elements), first + len(network.states)
    train["power"], train["clock"] = network.power, first
    train["supplied"], train["stored"] = program.register(network.supplied), program.register(network.stored)
    columns: dict[str, Sequence[float]] = {
        "floating": [node.floating for node in nodes],
        "mass": [node.mass for node in nodes],
        "speed": [abs(node.speed) for node in nodes],
        "capacity": [0.0] * first + [state.capacity for state in network.states],
        "start": [node.start for node in nodes] + [state.start for state in network.states],
        "least_scale": [1e-3 * abs(node.speed) for node in nodes] + [state.least_scale for state in network.states],
        "grows": [True] * first + [state.grows for state in network.states],
        "state_rate": [0] * first + [program.register(state.rate) for state in network.states],
    }
    for name, values in columns.items():
        train[name][: len(values)] = values
    for number, element in enumerate(network.elements):
        row = train["element"][number]
        row["kind"], row["speed"] = element.kind, network.nominal(element.u) or 1
        row["input"], row["loss"] = program.early(element.input), program.register(element.loss)
        cases = itertools.product((False, True), (-1, 1), (-1, 1))
        row["limit"] = [program.early(value) for case in cases for value in element.limit(*case)]
        for name in ("state", "heat", "other_heat"):
            row[name] = -1 if getattr(element, name) is None else first + getattr(element, name)
        row["u"][:first] = [element.u.get(name, 0) for name in network.nodes]
        row["v"][:first] = [element.v.get(name, 0) for name in network.nodes]
        row["p"][: len(element.values)] = element.values
    for name, output in network.outputs.items():
        if not name.endswith(FLAGS):  # a flag needs no guard, since it says itself where it is unclear
            program.register(output.value)
    updates = program.updates()
    outputs = np.array([program.register(output.value) for output in network.outputs.values()], "i4")
    load_program(train, program, updates)
    return train, outputs


def load_program(train: np.ndarray, program: Program, updates: np.ndarray) -> None:
    stages = [program.instructions(stage) for stage in (BEFORE, AFTER, AT_EVENTS)]
    assert sum(program.guards(stage) for stage in (BEFORE, AFTER)) <= SWITCH_GUARDS - 2
    train["first"], train["updates"] = np.cumsum([0, *map(len, stages)]), len(updates)
    starts = np.array([register.start for register in program.registers])
    tables = {"value": starts, "data": np.array(program.data), "instruction": np.concatenate(stages), "update": updates}
    for name, values in tables.items():
        train[name][: len(values)] = values


def simulate(
    network: Network,
    times: Vector,
    inputs: Vector,
    tolerance: float,
    noise: float = 0,
    seed: int = 0,
    longest_step: float = np.inf,
) -> Motion:
    """Each row of `inputs` holds from the time before to its own. For a speed input it is the acceleration."""
    train, registers = packed(network, 10 * noise * (-1) ** seed)
    count, states = len(network.outputs), len(network.nodes) + len(network.states)
    arrays = {
        "times": np.ascontiguousarray(times, dtype=float),
        "input": np.ascontiguousarray(inputs, dtype=float),
        "weights": network.output_weights(),
        "registers": registers,
        "output": np.zeros((len(times), count)),
        "peak": np.zeros(count),
        "event_distance": np.zeros(len(times)),
        "jacobians": np.zeros((len(times), states, states)),
    }
    sizes = (len(times), len(network.inputs), count, 0, 0, 0, seed)
    task = np.array((*sizes, tolerance, noise, longest_step, *(array.ctypes.data for array in arrays.values())), TASK)
    status = library().simulate(*(ctypes.c_void_p(array.ctypes.data) for array in (train, radau(), task)))
    if status:
        raise ArithmeticError(f"Before {times[int(task['row'])]:g} s, {FAILURES[status]}.")
    return Motion(arrays["output"], arrays["peak"], arrays["event_distance"], arrays["jacobians"], int(task["events"]))
