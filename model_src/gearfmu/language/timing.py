"""Clocks and delays, made of memories that hold the time of their next event."""

from gearfmu.language.graph import Store
from gearfmu.language.record import Memory, Record, Resolution
from gearfmu.language.symbols import Scalar, Symbol, floor, minimum, node_of, where

NEVER = 1e30  # and "none", as a limit


def new_memory(record: Record, name: str, initial: Scalar, due: Symbol | None = None) -> Memory:
    memory = Memory(record.named("states", name, Store.MEMORY), name, initial, due)
    record.memories.append(memory)
    return memory


def sample_is_due(record: Record, resolution: Resolution, period: Scalar) -> Symbol:
    """1 at the start and at each multiple of the period after it. Multiples gather no round-off, as a sum would."""
    key = node_of(period, record.graph)
    if key not in record.clocks:
        period = Symbol(key)
        deadline = new_memory(record, f"clock {len(record.clocks) + 1}", 0.0)
        deadline.due = record.clocks[key] = (period > 0) & (resolution.reached >= deadline)
        deadline.is_clock = True
        count = floor(resolution.reached / period) + 1
        deadline.next = period * where(period * count > resolution.reached, count, count + 1)
        record.deadlines.append(where(period > 0, deadline, NEVER))
    return record.clocks[key]


def has_lasted(
    record: Record, resolution: Resolution, name: str, condition: Symbol, duration: Scalar, from_start: bool
) -> Symbol:
    since = new_memory(record, name, -NEVER if from_start else NEVER)
    since.is_timer = True
    since.next = began = where(condition, minimum(since, resolution.instant), NEVER)
    record.deadlines.append(since + duration)
    return condition & (resolution.reached >= began + duration)
