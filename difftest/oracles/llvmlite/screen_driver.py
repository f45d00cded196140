"""The driver of llvmlite's worker. It runs cases, and screens on the code that those were compiled to."""

import ctypes
import signal
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from itertools import accumulate
from typing import Any

from difftest.model.screens import Screen, value_bytes
from difftest.oracles.llvmlite import driver
from difftest.oracles.screening.loop import Entry, Span, digests_of, fault_handler

_FAULTS = (signal.SIGSEGV, signal.SIGBUS, signal.SIGFPE, signal.SIGILL)
_kept: list[object] = []  # by the copy that screens, which never frees them


def _entries(request: dict[str, Any], screens: Sequence[Screen]) -> Iterator[Entry | None]:
    cleanup = ExitStack()
    instance = driver.Instance(request, cleanup)
    _kept.extend((cleanup, instance))
    for number in _FAULTS:
        driver.set_handler(number, fault_handler(), driver.SA_NODEFER)
    next(instance.steps())
    for screen in screens:
        function, thunk, params, results = request["functions"][screen.function]
        sizes = [[lanes * size for lanes, _, size in layout] for layout in (params, results)]
        if sizes[0] != list(map(value_bytes, screen.params)):
            yield None
            continue
        _kept.append(buffer := ctypes.create_string_buffer(sum(sizes[0]) + sum(sizes[1])))
        places = list(accumulate(sizes[0] + sizes[1], initial=ctypes.addressof(buffer)))
        watched = [
            (request["globals"][it.name][0], it) for it in screen.watches if it.name in request["globals"]
        ]
        yield Entry(
            instance.symbols[thunk],
            (instance.symbols[function], places[0], places[len(params)]),
            places[: len(params)],
            list(map(Span, places[len(params) :], sizes[1])),
            [Span(instance.symbols[symbol] + it.offset, it.size) for symbol, it in watched],
        )


def run(request: dict[str, Any]) -> Iterator[Any]:
    if "screens" not in request:
        yield from driver.run(request)
        return
    screens, builds = request["screens"], request["builds"]
    # No reference has seen these calls, so they must not be able to reach the C library.
    if not any(build["own_process"] for build in builds):
        yield digests_of(screens, [partial(_entries, build, screens) for build in builds])
