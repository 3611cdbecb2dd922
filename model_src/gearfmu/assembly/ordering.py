"""An order of the unknowns in which elimination makes little fill, so that work grows in step with the train."""

from collections import deque
from collections.abc import Hashable, Mapping, Set
from typing import TypeVar

Name = TypeVar("Name", bound=Hashable)

HUB_DEGREE = 24  # a node with more neighbours, such as a shared oil sump, would tie the whole order together


def elimination_order(neighbours: Mapping[Name, list[Name]], early: Set[Name]) -> list[Name]:
    """Reverse Cuthill-McKee, with each `early` unknown just ahead of its first neighbour, and the hubs last."""
    hubs = [name for name, others in neighbours.items() if len(others) > HUB_DEGREE]
    placed = set(hubs)
    by_degree = sorted(neighbours, key=lambda name: len(neighbours[name]))
    swept: list[Name] = []
    for seed in by_degree:
        if seed not in placed:
            # The last node that a first sweep reaches lies at one end of the train.
            component = _sweep(_sweep(seed, neighbours, set(hubs))[-1], neighbours, placed)
            swept += reversed(component)
    order: dict[Name, None] = {}
    for name in swept:
        order |= dict.fromkeys(other for other in neighbours[name] if other in early and name not in early)
        order[name] = None
    return [name for name in order if name not in hubs] + hubs


def _sweep(seed: Name, neighbours: Mapping[Name, list[Name]], placed: set[Name]) -> list[Name]:
    placed.add(seed)
    order, waiting = [], deque([seed])
    while waiting:
        order.append(waiting.popleft())
        new = sorted((n for n in neighbours[order[-1]] if n not in placed), key=lambda n: len(neighbours[n]))
        placed.update(new)
        waiting.extend(new)
    return order
