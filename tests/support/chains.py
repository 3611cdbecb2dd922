"""Trains of inertias and springs, whose vibration is known without gearfmu."""

import os

import numpy as np
import pytest
import scipy.linalg

import gearfmu

# Each new train takes half a second to print as Python.
thorough = pytest.mark.skipif(not os.environ.get("GEARFMU_FULL_TESTS"), reason="runs with GEARFMU_FULL_TESTS=1")


def chain(inertias, stiffnesses, dampings=None, inputs=None, **tables):
    """Shafts s0, s1, ... with inertias j0, j1, ... and springs k0, k1, ... An inertia of 0 is left out."""
    train = gearfmu.Drivetrain("Chain", inputs={"s0": "torque"} if inputs is None else inputs, **tables)
    for n, inertia in enumerate(inertias):
        if inertia:
            train.add(f"j{n}", "Inertia", shaft=f"s{n}", inertia=inertia)
    for n, stiffness in enumerate(stiffnesses):
        damping = dampings[n] if dampings else 0
        train.add(f"k{n}", "SpringDamper", base=f"s{n}", follower=f"s{n + 1}", stiffness=stiffness, damping=damping)
    return train


def hertz(stiffness, *inertias):
    """Of a spring between two inertias, or between one and the housing."""
    return np.sqrt(stiffness * sum(1 / inertia for inertia in inertias)) / (2 * np.pi)


def chain_frequencies(inertias, stiffnesses):
    """Free at both ends. They are the singular values of a bidiagonal matrix, which keep their digits at any size."""
    twists = np.diff(np.eye(len(inertias)), axis=0)
    scaled = np.sqrt(stiffnesses)[:, None] * twists / np.sqrt(inertias)
    square = np.vstack([scaled, np.zeros(len(inertias))])
    return scipy.linalg.svd(square, compute_uv=False, lapack_driver="gesvd")[-2::-1] / (2 * np.pi)
