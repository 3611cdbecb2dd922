"""A Dask cluster as the workers. They need gearfmu installed, and no disk in common."""

import contextlib
import logging
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from typing import Any

from gearfmu.errors import InputError, SimulationError
from gearfmu.running.workers import Batch, Item, Result, Work, Workers, run_batch

CONNECT_SECONDS = 10
WAIT_FOR_WORKERS_SECONDS = 60


class Cluster(Workers):
    isolated = False  # the threads of a Dask worker share its process

    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError:
            raise InputError("--scheduler needs Dask. Install gearfmu with its extra 'dask'.") from None
        with contextlib.ExitStack() as stack:
            stack.enter_context(_quiet())
            try:
                client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
            except (OSError, ValueError, RuntimeError) as error:
                raise InputError(f"Cannot reach a Dask scheduler at '{address}': {error}") from None
            self._client: Any = stack.enter_context(contextlib.closing(client))
            self._stack = stack.pop_all()
        self.crash = distributed.KilledWorker
        self._address = address
        self._executor = self._client.get_executor(pure=False)
        self._common: tuple[object, Any] | None = None
        self._threads, self._counted, self._seen = 0, 0.0, time.monotonic()

    def map(self, work: Work[Item, Result], common: Any, items: Sequence[Item]) -> Iterator[tuple[int, Result | None]]:
        try:
            yield from super().map(work, common, items)
        except SimulationError:
            raise
        except Exception as error:  # a lost scheduler shows as one of many kinds
            cause = "the connection was lost" if self._client.status != "running" else repr(error)
            raise SimulationError(f"The Dask cluster at {self._address} could not go on: {cause}.") from error

    def slots(self) -> int:
        now = time.monotonic()
        if now - self._counted > 1:  # workers come and go
            self._threads, self._counted = sum(self._client.nthreads().values()), now
            self._seen = now if self._threads else self._seen
        if now - self._seen > WAIT_FOR_WORKERS_SECONDS:
            raise SimulationError(f"The cluster at {self._address} has had no worker for {WAIT_FOR_WORKERS_SECONDS} s.")
        return max(1, self._threads)

    def submit(self, slot: int, work: Work[Item, Result], common: Any, items: list[Item]) -> Future[Batch[Result]]:
        if self._common is None or self._common[0] is not common:
            # Sent once. Unlike scattered data, a task's result is made again if its worker dies.
            self._common = common, self._client.submit(_same, common, pure=False)
        future: Future[Batch[Result]] = self._executor.submit(run_batch, work, self._common[1], items)
        return future

    def close(self) -> None:
        self._stack.close()


@contextlib.contextmanager
def _quiet() -> Iterator[None]:
    """Dask logs tracebacks for what we report in a line."""
    loggers = [logging.getLogger(name) for name in ("distributed", "distributed.client")]
    levels = [logger.level for logger in loggers]
    for logger in loggers:
        logger.setLevel(logging.CRITICAL)
    try:
        yield
    finally:
        for logger, level in zip(loggers, levels, strict=True):
            logger.setLevel(level)


def _same(value: Any) -> Any:
    return value
