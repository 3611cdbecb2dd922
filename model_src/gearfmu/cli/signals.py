"""A request to end, from `kill`, a CI runner or a closed terminal, is treated as Ctrl-C is."""

import contextlib
import math
import os
import signal
import socket
import threading
import time
from collections.abc import Callable, Collection, Iterator

from gearfmu.errors import SimulationError

INTERRUPTED = 130
_PATIENCE_SECONDS = 5


@contextlib.contextmanager
def ending_like_ctrl_c() -> Iterator[None]:
    """A signal that is ignored, as under `nohup`, or that the caller handles, is left alone."""
    heard = -math.inf

    def interrupt(number: int, _frame: object) -> None:
        nonlocal heard
        # `timeout` sends two, and the second would cut the tidying short.
        if number == signal.SIGINT or time.monotonic() > heard + _PATIENCE_SECONDS:
            heard = time.monotonic()
            raise KeyboardInterrupt

    names = ("SIGINT", "SIGTERM", "SIGHUP") if threading.current_thread() is threading.main_thread() else ()
    numbers = [getattr(signal, name) for name in names if hasattr(signal, name)]
    numbers = [number for number in numbers if signal.getsignal(number) in (signal.SIG_DFL, signal.default_int_handler)]
    with contextlib.ExitStack() as stack:
        for number in numbers:
            stack.callback(signal.signal, number, signal.signal(number, interrupt))
        if numbers:
            arrivals, bell = socket.socketpair()
            stack.enter_context(bell).setblocking(False)
            stack.callback(signal.set_wakeup_fd, signal.set_wakeup_fd(bell.fileno()))
            threading.Thread(target=_watch, args=(arrivals, numbers, lambda: heard > -math.inf), daemon=True).start()
        try:
            yield
        except SimulationError:
            if heard > -math.inf:  # It reached the Python inside an FMU, which returned an Error
                raise KeyboardInterrupt from None
            raise


def _watch(arrivals: socket.socket, numbers: Collection[int], was_heard: Callable[[], bool]) -> None:
    """Python runs no handler while an FMU hangs in a call, but the process must still end."""
    with arrivals:
        while arrived := arrivals.recv(1):
            if arrived[0] in numbers:
                time.sleep(_PATIENCE_SECONDS)
                if not was_heard():
                    os._exit(INTERRUPTED)
