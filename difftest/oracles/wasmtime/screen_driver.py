"""The driver of wasmtime's worker. It runs cases, and screens on the code that those were compiled to."""

import ctypes
from collections import deque
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from difftest.model.screens import Screen
from difftest.oracles.screening.loop import Entry, Span, address_of, digests_of
from difftest.oracles.wasmtime import driver
from difftest.oracles.wasmtime.driver import SLOT_BYTES, TYPE_BYTES, ffi

# Only screens use these again: a case's own run must owe nothing to an earlier one.
_latest: deque[tuple[object, tuple[Any, Any]]] = deque(maxlen=3)
_kept: list[object] = []  # by the copy that screens, which never frees them


def _key(request: dict[str, Any]) -> object:
    return request["program"], request["options"]


def _build_and_keep(request: dict[str, Any]) -> tuple[Any, Any]:
    _latest.append((_key(request), driver.build(request)))
    return _latest[-1][1]


def _entries(request: dict[str, Any], screens: Sequence[Screen]) -> Iterator[Entry | None]:
    engine, module = next((it for key, it in _latest if key == _key(request)), None) or driver.build(request)
    instance, trap = driver.Instance(engine, request), ctypes.c_size_t()
    _kept.extend((instance, trap))
    has_started = instance.start(module)["status"] == "returned"
    first = address_of(instance.slots_pointer)
    for screen in screens:
        if not has_started or any(it.name not in instance.memories for it in screen.watches):
            yield None
            continue
        params, results = request["functions"][screen.function]
        function = ctypes.addressof(instance.exports[screen.function].of.func)
        count = [max(len(params), len(results))] * driver.CALL_TAKES_COUNT
        yield Entry(
            address_of(ffi.dll.wasmtime_func_call_unchecked),
            (address_of(instance.context), function, first, *count, ctypes.addressof(trap)),
            range(first, first + SLOT_BYTES * len(params), SLOT_BYTES),
            [Span(first + SLOT_BYTES * at, TYPE_BYTES[name]) for at, name in enumerate(results)],
            [
                Span(address_of(instance.memories[it.name].start()) + it.offset, it.size)
                for it in screen.watches
            ],
            ctypes.addressof(trap),
        )


def run(request: dict[str, Any]) -> Iterator[Any]:
    if "screens" not in request:
        yield from driver.run(request, _build_and_keep)
        return
    screens = request["screens"]
    yield digests_of(screens, [partial(_entries, build, screens) for build in request["builds"]])
