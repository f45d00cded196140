"""Runs screens in a copy of this process, so that no wild store or endless loop does any harm.

The loop is `loop.ll`. llvmlite compiles it, whichever engine made the code that it calls.
"""

import ctypes
import functools
import mmap
import os
import signal
import struct
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from difftest.model.screens import DIGEST_BYTES, STOPPED, Screen, value_bytes

_MOST_FAULTS, _MOST_TRAPS = 0.25, 0.03  # of the rows. Each takes as long as ten calls, or a hundred
_CPU_SECONDS = 0.05  # for all the screens on one build: several times what they are sized for
_BLOCK_BYTES = 4 * DIGEST_BYTES  # that the digest takes at a time
# Above the first, a word is likelier an integer near -1 or near the greatest than a NaN.
_MOST_USUAL_NAN, _MOST_NAN = 0x7FFE_FFFF, 0x7FFF_FFFF
_WORDS = {
    "float_infinity": 0x7F80_0000,
    "float_nan": 0x7FC0_0000,
    "double_infinity": 0x7FF0_0000,
    "magnitude": 0x7FFF_FFFF,
    "multiplier": 0x61C8_8647,
    "turn": 13,
    "top_byte": 24,
    "one": 1,
}
_Loop = ctypes.CFUNCTYPE(None, *[ctypes.c_size_t] * 16)


class Span(NamedTuple):
    address: int
    size: int


class Entry(NamedTuple):
    """How to call one function of one build."""

    callee: int
    words: Sequence[int]  # up to five, which it takes in every call
    arguments: Sequence[int]  # where it reads each
    results: Sequence[Span]
    watches: Sequence[Span]
    trap: int = 0  # where it may leave a trap. If it has such a place, it also returns errors


def digests_of(
    screens: Sequence[Screen], builds: Sequence[Callable[[], Iterable[Entry | None]]]
) -> list[list[bytes]]:
    """By build, and then by screen. A build is made in the copy, and gives an entry for each screen."""
    _compiled()
    sizes = [screen.rows * DIGEST_BYTES for screen in screens]
    with mmap.mmap(-1, len(builds) * sum(sizes)) as shared:
        if not (child := os.fork()):
            try:
                _run_all(screens, builds, ctypes.addressof(ctypes.c_char.from_buffer(shared)))
            finally:
                os._exit(0)
        os.waitpid(child, 0)
        return [[shared.read(size) for size in sizes] for _ in builds]


def fault_handler() -> int:
    """For code that has no traps: with this handler, a fault ends only the call."""
    return int(_compiled().get_function_address("on_fault"))


def _run_all(
    screens: Sequence[Screen], builds: Sequence[Callable[[], Iterable[Entry | None]]], at: int
) -> None:
    for build in builds:
        signal.setitimer(signal.ITIMER_PROF, 20 * _CPU_SECONDS)
        entries = list(build())
        signal.setitimer(signal.ITIMER_PROF, _CPU_SECONDS)
        starts = {span: ctypes.string_at(*span) for it in entries if it for span in it.watches}
        for screen, entry in zip(screens, entries, strict=True):
            if entry:
                _run(screen, entry, starts, at)
            at += screen.rows * DIGEST_BYTES


def _run(screen: Screen, entry: Entry, starts: dict[Span, bytes], digests: int) -> None:
    sizes = map(value_bytes, screen.params)
    before = [
        *(
            (to, address_of(it), size, size)
            for to, it, size in zip(entry.arguments, screen.columns, sizes, strict=True)
        ),
        *((span.address, address_of(starts[span]), span.size, 0) for span in entry.watches),
    ]
    shown, offsets = [*entry.results, *entry.watches], [0]
    for span in shown:
        offsets.append(offsets[-1] + span.size + -span.size % 8)  # so that a double's halves stay a pair
    output, no_trap = ctypes.create_string_buffer(offsets[-1] + _BLOCK_BYTES), ctypes.c_size_t()
    after = [
        (ctypes.addressof(output) + offset, *span, 0) for offset, span in zip(offsets, shown, strict=False)
    ]
    lists = [b"".join(struct.pack("4Q", *copy) for copy in (*it, (0,) * 4)) for it in (before, after)]
    _Loop(_compiled().get_function_address("screen"))(
        entry.callee,
        *[*entry.words, 0, 0, 0, 0, 0][:5],
        *((-1, entry.trap) if entry.trap else (0, ctypes.addressof(no_trap))),
        *map(address_of, lists),
        *(ctypes.addressof(output), offsets[-1], _MOST_NAN if screen.is_open else _MOST_USUAL_NAN),
        *(digests, screen.rows, 2 + int(screen.rows * (_MOST_TRAPS if entry.trap else _MOST_FAULTS))),
    )


def address_of(pointer: Any) -> int:
    """Of what a ctypes pointer points to, or of the contents of `bytes`."""
    return ctypes.cast(pointer, ctypes.c_void_p).value or 0


@functools.cache
def _compiled() -> Any:
    from difftest.oracles.llvmlite.jit import compiled  # only now: most workers never screen

    def vector(type_: str, numbers: Iterable[int]) -> str:
        return "<" + ", ".join(f"{type_} {number}" for number in numbers) + ">"

    return compiled(
        Path(__file__).with_suffix(".ll"),
        **{name: vector("i32", [word] * DIGEST_BYTES) for name, word in _WORDS.items()},
        upper_halves=vector("i32", (16 if at % 2 else at + 1 for at in range(16))),
        stopped=vector("i8", [STOPPED] * DIGEST_BYTES),
    )
