"""The driver of a fuzzing process. Its requests are batches."""

import signal
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

from difftest.campaign.guided import probes

if TYPE_CHECKING:
    from difftest.campaign.guided.batches import Batch
    from difftest.campaign.guided.search import Search

OUR_PACKAGES = (
    "lowerings",
    "ir.numerics",
    "ir.machine",
    "ir.wasm.interpreter",
    "ir.wasm.meanings",
    "ir.llvm.interpreter",
    "ir.dialect.interpreter",
    "ir.dialect.dialects",
)
# Before anything imports them, as the first request will.
for package in OUR_PACKAGES:
    probes.instrument(f"difftest.{package}", "difftest")

_search: "Search | None" = None


def run(batch: "Batch") -> Iterator[object]:
    global _search
    _search = _search or _start(batch)
    yield from _search.run(batch)


def _start(batch: "Batch") -> "Search":
    from difftest.campaign.guided.search import Search
    from difftest.campaign.guided.workers import instrument_everywhere

    # Unwinding, unlike the default action, stops the commands that a case has started.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    instrument_everywhere(batch.packages)
    return Search(batch)
