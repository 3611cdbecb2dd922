"""Work spread over processes, so that an item which crashes its process costs only itself."""

import contextlib
import faulthandler
import itertools
import multiprocessing
import os
import shutil
import signal
import tempfile
import threading
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from multiprocessing.connection import Connection
from numbers import Integral
from typing import Any, TypeVar

import loky

from gearfmu.errors import InputError
from gearfmu.export.tools import stop_tools
from gearfmu.running.instance import SPOILT

Item = TypeVar("Item")
Result = TypeVar("Result")
# A module-level generator, which takes what all items have in common and some items, and yields a result for each.
Work = Callable[[Any, Sequence[Item]], Generator[Result, None, None]]
Batch = tuple[list[Result], bool]  # the results, and whether an FMU has spoilt the process

CRASHED = "The process that ran it crashed or was killed."
_BATCH_ITEMS = 128
_BATCH_SECONDS = 0.25  # then a worker hands back what it has, so that little is lost to Ctrl-C


class Workers(ABC):
    """Some slots, each of which takes one batch at a time."""

    crash: type[BaseException]
    isolated: bool  # whether a crash in one slot leaves the others alone
    scratch: str | None = None  # a folder that goes with the workers, even if this process is killed

    @abstractmethod
    def slots(self) -> int: ...

    @abstractmethod
    def submit(self, slot: int, work: Work[Item, Result], common: Any, items: list[Item]) -> Future[Batch[Result]]: ...

    @abstractmethod
    def close(self) -> None: ...

    def replace(self, slot: int) -> None:  # noqa: B027 (optional)
        """Make a slot ready again after a crash, or after an FMU returned Fatal in it."""

    def warm_up(self, work: Work[Item, Result], items: int) -> None:  # noqa: B027 (optional)
        """Get ready for this much `work`, while the caller prepares it."""

    def map(self, work: Work[Item, Result], common: Any, items: Sequence[Item]) -> Iterator[tuple[int, Result | None]]:
        """Yield each item's index and result as it is finished. The result is None if it crashed its process."""
        waiting, suspects, lone = deque(range(len(items))), deque[int](), deque[int]()
        running: dict[Future[Batch[Result]], tuple[int, list[int], bool]] = {}
        while waiting or suspects or lone or running:
            slots = self.slots()
            busy = {slot for slot, _, _ in running.values()}
            for slot in itertools.filterfalse(busy.__contains__, range(slots)):
                blamable = self.isolated
                if suspects:
                    batch = [suspects.popleft()]
                elif waiting:
                    share = -(-len(waiting) // (2 * slots - 1))  # Ever smaller, so that the slots finish together
                    batch = [waiting.popleft() for _ in range(min(_BATCH_ITEMS, share))]
                elif lone and not running:
                    batch, blamable = [lone.popleft()], True
                else:
                    break
                running[self.submit(slot, work, common, [items[index] for index in batch])] = slot, batch, blamable
            for future in wait(running, timeout=1, return_when=FIRST_COMPLETED).done:
                slot, batch, blamable = running.pop(future)
                try:
                    results, spoilt = future.result()
                except self.crash:
                    self.replace(slot)
                    if len(batch) == 1 and blamable:
                        yield batch[0], None
                    else:  # find the guilty one by running each by itself
                        (suspects if len(batch) > 1 else lone).extend(batch)
                    continue
                if spoilt:
                    self.replace(slot)
                waiting.extendleft(reversed(batch[len(results) :]))
                yield from zip(batch, results, strict=False)


def run_batch(work: Work[Item, Result], common: Any, items: Sequence[Item]) -> Batch[Result]:
    """In a worker: the results of the first items, as many as there is time for."""
    results, deadline, spoilt = [], time.monotonic() + _BATCH_SECONDS, len(SPOILT)
    with contextlib.closing(work(common, items)) as running:
        for result in running:
            results.append(result)
            if time.monotonic() > deadline or len(SPOILT) > spoilt:
                break
    return results, len(SPOILT) > spoilt


class ThisProcess(Workers):
    """For work that cannot crash, on one core. Starting a process would take as long as hundreds of runs."""

    crash = loky.BrokenProcessPool  # Never raised
    isolated = True

    def slots(self) -> int:
        return 1

    def submit(self, slot: int, work: Work[Item, Result], common: Any, items: list[Item]) -> Future[Batch[Result]]:
        future: Future[Batch[Result]] = Future()
        future.set_result(run_batch(work, common, items))
        return future

    def close(self) -> None:
        pass


class Processes(Workers):
    """This machine's cores. Each slot is a pool of one, as a pool gives up all its work when any process dies.

    Unlike multiprocessing, loky does not run the caller's script again, which would need a `__main__` guard.
    """

    crash = loky.BrokenProcessPool
    isolated = True

    def __init__(self, jobs: int | None) -> None:
        if jobs is not None and not (isinstance(jobs, Integral) and jobs >= 1):
            raise InputError(f"The number of jobs is {jobs!r}, but must be a whole number of at least 1.")
        self._count: int = jobs or loky.cpu_count()
        self._pools: dict[int, Any] = {}
        # A worker that crashes or is ended cannot tidy up, so its temporary files go here.
        self._scratch = tempfile.TemporaryDirectory(prefix="gearfmu-", ignore_cleanup_errors=True)
        self.scratch = self._scratch.name
        self._lifeline, self._held_end = multiprocessing.Pipe(duplex=False)  # which closes however this process ends

    def slots(self) -> int:
        return self._count

    def submit(self, slot: int, work: Work[Item, Result], common: Any, items: list[Item]) -> Future[Batch[Result]]:
        if slot not in self._pools:
            self._pools[slot] = loky.ProcessPoolExecutor(
                1, initializer=_prepare, initargs=(self.scratch, self._lifeline), env={"OPENBLAS_NUM_THREADS": "1"}
            )
        try:
            future: Future[Batch[Result]] = self._pools[slot].submit(run_batch, work, common, items)
        except self.crash:  # it was killed while idle
            self.replace(slot)
            return self.submit(slot, work, common, items)
        return future

    def warm_up(self, work: Work[Item, Result], items: int) -> None:
        for slot in range(min(items, self._count)):
            self.submit(slot, work, None, [])  # starts the process, which imports the work's module

    def replace(self, slot: int) -> None:
        self._pools.pop(slot).shutdown(kill_workers=True)

    def close(self) -> None:
        for slot in list(self._pools):
            self.replace(slot)
        self._lifeline.close()
        self._held_end.close()
        self._scratch.cleanup()


def _prepare(scratch: str, lifeline: Connection) -> None:
    tempfile.tempdir = scratch
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent sees Ctrl-C too, and ends the workers
    faulthandler.disable()
    threading.Thread(target=_end_with_parent, args=(scratch, lifeline), daemon=True).start()


def _end_with_parent(scratch: str, lifeline: Connection) -> None:
    with contextlib.suppress(EOFError, OSError):
        lifeline.recv_bytes()
    stop_tools()
    shutil.rmtree(scratch, ignore_errors=True)
    os._exit(1)
