"""A request to end, from `kill`, a CI runner or a closed terminal, is treated as Ctrl-C is."""

import contextlib
import signal
import threading
from collections.abc import Iterator


@contextlib.contextmanager
def ending_like_ctrl_c() -> Iterator[None]:
    """A signal that is ignored, as under `nohup`, or that the caller handles, is left alone."""
    interrupted = False

    def interrupt(*_: object) -> None:
        nonlocal interrupted
        if not interrupted:  # `timeout` sends two, and the second would cut the tidying short
            interrupted = True
            raise KeyboardInterrupt

    names = ("SIGTERM", "SIGHUP") if threading.current_thread() is threading.main_thread() else ()
    numbers = [getattr(signal, name) for name in names if hasattr(signal, name)]
    with contextlib.ExitStack() as stack:
        for number in numbers:
            if signal.getsignal(number) is signal.SIG_DFL:
                stack.callback(signal.signal, number, signal.signal(number, interrupt))
        yield
