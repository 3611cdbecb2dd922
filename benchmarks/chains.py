"""Chains of any number of shafts, to see how cost grows with size."""

from pathlib import Path

import numpy as np
import tomli_w

from benchmarks.fmus import scratch
from benchmarks.master import STEP, Vector

CHAIN_OUTPUT = "shaft1.speed"


def chain_file(shafts: int) -> Path:
    """Unlike inertias joined by damped springs. Every fourth link is a lossy gear instead."""
    blocks: dict[str, dict[str, object]] = {}
    for index in range(1, shafts + 1):
        blocks[f"wheel{index}"] = {"type": "Inertia", "shaft": f"shaft{index}", "inertia": 0.01 * (1 + index % 3)}
    for index in range(1, shafts):
        link: dict[str, object] = {"type": "SpringDamper", "stiffness": 1000 + 100 * (index % 7), "damping": 0.5}
        if index % 4 == 0:
            link = {"type": "SimpleGear", "ratio": 2 if index % 8 else 0.5, "friction_model": "constant"}
        blocks[f"link{index}"] = link | {"base": f"shaft{index}", "follower": f"shaft{index + 1}"}
    name = f"GearedChain{shafts}"
    path = scratch() / f"{name}.toml"
    inputs = {"shaft1": "torque", f"shaft{shafts}": "torque"}
    path.write_text(tomli_w.dumps({"name": name, "inputs": inputs, "blocks": blocks}), encoding="utf-8")
    return path


def chain_inputs(shafts: int) -> dict[str, Vector]:
    time = STEP * np.arange(2000)
    return {"shaft1.torque": 10 + 3 * np.sin(20 * time), f"shaft{shafts}.torque": -5 + np.sin(7 * time)}
