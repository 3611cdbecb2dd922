"""The compiled loop of stepping.c, and its structures as Python sees them."""

import ctypes
import functools
from ctypes import c_bool, c_char, c_double, c_int, c_size_t, c_void_p
from pathlib import Path

from gearfmu.export.recalling import Built, recalled

OK, WARNING, DISCARD, FATAL, TERMINATED = 0, 1, 2, 4, -1
_KEPT_MESSAGES, _MESSAGE_BYTES = 20, 2048
_SHOWN_TROUBLES = 5


class Group(ctypes.Structure):
    _fields_ = (
        ("set", c_void_p),
        ("get", c_void_p),
        ("references", c_void_p),
        ("count", c_size_t),
        ("width", c_size_t),
        ("rows", c_void_p),
        ("row_bytes", c_size_t),
        ("slopes", c_void_p),
        ("scratch", c_void_p),
    )


class Cell(ctypes.Structure):
    _fields_ = (("address", c_void_p), ("kind", c_char), ("bytes", ctypes.c_byte))


class CompiledWire(ctypes.Structure):
    _fields_ = (("source", Cell), ("sink", Cell), ("factor", c_double), ("offset", c_double))


class Slave(ctypes.Structure):
    _fields_ = (
        ("version", c_int),
        ("instance", c_void_p),
        ("step", c_void_p),
        ("set_slopes", c_void_p),
        ("inputs", c_void_p),
        ("outputs", c_void_p),
        ("input_count", c_size_t),
        ("output_count", c_size_t),
        ("earliest", c_double),
        ("row", c_size_t),
        ("time", c_double),
        ("update_status", c_int),
        ("status", c_int),
        *((name, c_void_p) for name in ("next", "wires", "sources", "sinks")),
        *((name, c_size_t) for name in ("wire_count", "source_count", "sink_count")),
        ("period", c_double),
        ("start", c_double),
        ("periods", c_size_t),
        ("last_row", c_size_t),
        ("is_ahead", c_bool),
        ("is_ending", c_bool),
        ("message_counts", c_size_t * 3),
        ("messages", c_char * _MESSAGE_BYTES * _KEPT_MESSAGES * 3),
        ("latest_message", c_char * _MESSAGE_BYTES),
    )

    def notes(self) -> list[str]:
        """The first of what it logged with the status OK."""
        return self._first(OK, _KEPT_MESSAGES, "message")

    def warnings(self) -> list[str]:
        return self._first(WARNING, _SHOWN_TROUBLES, "warning")

    def errors(self) -> list[str]:
        """The latest of what it logged with a status worse than a warning, each once."""
        count = self.message_counts[DISCARD]
        numbers = range(max(0, count - _SHOWN_TROUBLES), count)
        return list(dict.fromkeys(self._text(self.messages[DISCARD][n % _KEPT_MESSAGES].value) for n in numbers))

    def last_words(self) -> str:
        return self._text(self.latest_message)

    def _first(self, status: int, most: int, what: str) -> list[str]:
        count = self.message_counts[status]
        kept = (self._text(message.value) for message in self.messages[status][: min(count, _KEPT_MESSAGES)])
        texts = list(dict.fromkeys(kept))[:most]
        more = count - len(texts)
        return texts + [f"... and {more:,} more {what}{'s' * (more > 1)}."] * (more > 0)

    def _text(self, message: bytes) -> str:
        text = message.decode(errors="replace").strip()
        return text.replace("##", "#") if self.version == 2 else text


@functools.cache
def stepping_library() -> Path:
    """The compiled loop. Whoever starts workers asks for it once and hands them the path."""
    return own_library("stepping")


def own_library(name: str) -> Path:
    """Compiled from a C file in this folder."""

    def make() -> Built:
        from gearfmu.export.compiler import library

        return Built(library(Path(__file__).with_name(f"{name}.c").read_text(encoding="utf-8"), name), {})

    return recalled(("library", name), make).path


@functools.cache
def loaded_loop(library: Path) -> ctypes.CDLL:
    loop = ctypes.CDLL(str(library))
    loop.access_row.argtypes = (ctypes.POINTER(Slave), c_bool, c_void_p, c_size_t, c_size_t)
    loop.run_steps.argtypes = (ctypes.POINTER(Slave), c_void_p, c_void_p, c_size_t, c_void_p)
    return loop
