"""How much a run may use, and how large an input may be."""

from dataclasses import dataclass

MEBIBYTE = 1 << 20
MAX_FILE_BYTES = 64 * MEBIBYTE


@dataclass(frozen=True, slots=True)
class Limits:
    fuel: int = 100_000_000  # interpreter steps, for all of a case's calls together
    call_depth: int = 2_000
    memory_bytes: int = 256 * MEBIBYTE  # the program's own memories, tables and heap
    engine_seconds: float = 60.0  # CPU time of an engine or a transform, per case


RUN_LIMITS = Limits()
FUZZ_LIMITS = Limits(fuel=300_000, call_depth=200, memory_bytes=64 * MEBIBYTE, engine_seconds=10.0)
