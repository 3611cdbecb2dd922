"""Many instances of one FMU, each call to which goes to all of them through the loop of copies.c."""

import ctypes
import functools
import os
import time
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from ctypes import c_char, c_char_p, c_double, c_int, c_size_t, c_uint32, c_void_p
from enum import IntEnum
from itertools import pairwise

import loky
import numpy as np

from gearfmu.errors import InputError, SimulationError
from gearfmu.running.archive import Fmu, binary, fmpy
from gearfmu.running.stepping import WARNING, own_library

Action = IntEnum("Action", "MAKE PREPARE ENTER START STEP SET GET MEASURE SAVE RESTORE FREE EXCHANGE", start=0)

# Their names in FMI 2 and in FMI 3, which has no call to set up
_FUNCTIONS = (
    ("Instantiate", "InstantiateCoSimulation"),
    *((name, name) for name in ("EnterInitializationMode", "DoStep", "Reset")),
    ("SetupExperiment", "Reset"),
    ("ExitInitializationMode", "ExitInitializationMode"),
    *((f"{verb}FMUstate", f"{verb}FMUState") for verb in ("Get", "Set", "Free")),
    ("SerializedFMUstateSize", "SerializedFMUStateSize"),
    ("SerializeFMUstate", "SerializeFMUState"),
    ("DeSerializeFMUstate", "DeserializeFMUState"),
    ("FreeInstance", "FreeInstance"),
)
_TYPES = ("Float64", "Float32", "Int8", "UInt8", "Int16", "UInt16", "Int32", "UInt32", "Int64", "UInt64", "Boolean")
_FMI2_TYPES = {"Real": "Float64", "Integer": "Int32", "Boolean": "Int32"}
MOST_BATCHED = 32
_WORTH_THREADS = 3e-4  # s of work in one call


class _Copy(ctypes.Structure):
    _fields_ = (("instance", c_void_p), ("callbacks", c_void_p * 5), ("message", c_char * 1024))


class _Fleet(ctypes.Structure):
    _fields_ = (
        ("functions", c_void_p * len(_FUNCTIONS)),
        ("allocate", c_void_p),
        ("release", c_void_p),
        ("guid", c_char_p),
        ("resources", c_char_p),
        ("copies", c_void_p),
        ("statuses", c_void_p),
        ("values", c_void_p),
        ("states", c_void_p),
        ("state_bytes", c_size_t),
        ("time", c_double),
        ("length", c_double),
        ("set", c_void_p),
        ("get", c_void_p),
        ("reference", c_uint32),
        ("type", c_int),
        ("version", c_int),
        *((name, c_void_p) for name in ("set_reals", "get_reals")),
        *((name, c_size_t) for name in ("count", "given_count", "wanted_count")),
        *((name, c_uint32 * MOST_BATCHED) for name in ("given_references", "wanted_references")),
        *((name, c_void_p) for name in ("given", "wanted")),
    )


@functools.cache
def _loop() -> ctypes.CDLL:
    loop = ctypes.CDLL(str(own_library("copies")))
    loop.for_copies.argtypes = (ctypes.POINTER(_Fleet), c_int, c_size_t, c_size_t)
    return loop


class Copies:
    """`call` holds the arguments of the next action, and `values` a number for each copy.

    A STEP or an EXCHANGE first sets the entries of `given` that are not NaN, and in the end fills `wanted`.
    """

    def __init__(self, fmu: Fmu, count: int) -> None:
        self._name, self._count, self._for_copies = fmu.name, count, _loop().for_copies
        self._library = ctypes.CDLL(str(binary(fmu)))
        self._copies, self._statuses = (_Copy * count)(), np.zeros(count, np.int32)
        self._threads = min(count, loky.cpu_count())
        self._pool = ThreadPoolExecutor(self._threads)
        self._work = dict.fromkeys(Action, 0.0) | {Action.START: _WORTH_THREADS, Action.STEP: _WORTH_THREADS}
        self.values = np.zeros(count)
        self._version, self._accessors = fmu.version, dict[str, tuple[c_void_p, c_void_p, int]]()
        functions, resources = (
            (self._function(names[fmu.version - 2]) for names in _FUNCTIONS),
            fmu.folder / "resources",
        )
        self.call = _Fleet(
            tuple(functions),
            *(ctypes.cast(function, c_void_p) for function in (fmpy.calloc, fmpy.free)),
            fmu.description.guid.encode(),
            resources.as_uri().encode() if fmu.version == 2 else os.fsencode(f"{resources}{os.sep}"),
            ctypes.addressof(self._copies),
            self._statuses.ctypes.data,
            self.values.ctypes.data,
            version=fmu.version,
            count=count,
        )
        self.given, self.wanted = np.empty((2, MOST_BATCHED, count))
        self.call.given, self.call.wanted = self.given.ctypes.data, self.wanted.ctypes.data
        real = "Real" if fmu.version == 2 else "Float64"
        self.call.set_reals, self.call.get_reals = self._function(f"Set{real}"), self._function(f"Get{real}")
        self.step: Callable[[], int] = functools.partial(self._do_all, Action.STEP)  # Its status is for `report`
        if count == 1:
            self.step = functools.partial(_loop().step_alone, ctypes.byref(self.call))

    def add_given(self, reference: int) -> int:
        """Returns its row."""
        row = int(self.call.given_count)
        self.call.given_references[row], self.call.given_count, self.given[row] = reference, row + 1, np.nan
        return row

    def add_wanted(self, reference: int) -> int:
        row = int(self.call.wanted_count)
        self.call.wanted_references[row], self.call.wanted_count = reference, row + 1
        return row

    def _function(self, name: str) -> c_void_p:
        return ctypes.cast(getattr(self._library, f"fmi{self._version}{name}"), c_void_p)

    def aim_at(self, reference: int, kind: str) -> None:
        """Choose the variable that is set or got next. Its `kind` is as in the name of its getter."""
        if kind not in self._accessors:
            number = _TYPES.index(_FMI2_TYPES[kind] if self._version == 2 else kind)
            self._accessors[kind] = self._function(f"Set{kind}"), self._function(f"Get{kind}"), number
        self.call.reference, (self.call.set, self.call.get, self.call.type) = reference, self._accessors[kind]

    def do(self, action: Action, blame: type[InputError | SimulationError] = SimulationError) -> None:
        status = self._for_copies(self.call, action, 0, 1) if self._count == 1 else self._do_all(action)
        if status:
            self.report(status, blame)

    def report(self, status: int, blame: type[InputError | SimulationError] = SimulationError) -> None:
        """Raise or warn, for the worst status of the last action."""
        (worst, *others) = np.flatnonzero(self._statuses == status).tolist()
        which = f", copy {worst}" * (self._count > 1) + f" and {len(others)} more" * bool(others)
        message = self._copies[worst].message.decode(errors="replace")
        message = message.replace("##", "#") if self._version == 2 else message
        if status > WARNING:
            raise blame(f"{self._name}{which}: {message}")
        warnings.warn(f"{self._name}{which}: {message}", RuntimeWarning, stacklevel=3)

    def _do_all(self, action: Action) -> int:
        """On all cores, if this action took long enough the last time."""

        def timed(span: tuple[int, int]) -> tuple[int, float]:
            begun = time.perf_counter()
            return self._for_copies(self.call, action, *span), time.perf_counter() - begun

        parts = self._threads if self._work[action] >= _WORTH_THREADS else 1
        own, *spans = pairwise(self._count * part // parts for part in range(parts + 1))
        pending = [self._pool.submit(timed, span) for span in spans]
        try:
            first = timed(own)
        finally:  # Even after Ctrl-C, no thread may go on working on the copies
            others = [future.result() for future in pending]
        statuses, seconds = zip(first, *others, strict=True)
        self._work[action] = sum(seconds)
        return int(max(statuses))

    def close(self) -> None:
        self._pool.shutdown()
        self._for_copies(self.call, Action.FREE, 0, self._count)
