"""Drives V8, in a worker and in `repro.py`. `oracles.engine` describes drivers."""

import atexit
import functools
from collections.abc import Iterator
from typing import Any

from py_mini_racer import MiniRacer, init_mini_racer

from difftest.oracles.javascript.harness import SCRIPT, Wording, run_in

WORDING = Wording(
    traps={
        "unreachable": ["unreachable"],
        "(divide|remainder) by zero": ["divide-by-zero"],
        "divide result unrepresentable": ["integer-overflow"],
        "float unrepresentable in integer range": ["invalid-conversion", "integer-overflow"],
        "(memory access|data segment.*) out of bounds": ["memory-out-of-bounds"],
        "(table index is|element segment) out of bounds": ["table-out-of-bounds"],
        "array element access out of bounds": ["array-out-of-bounds"],
        "signature mismatch": ["null-table-entry", "signature-mismatch"],
        "null function": ["null-table-entry"],
        "dereferencing a null pointer|rethrowing null value": ["null-reference"],
        "illegal cast": ["cast-failure"],
        "unaligned accesses": ["unaligned-atomic"],
        "cannot be called in this context": ["unshared-wait"],
    },
    endings={
        "Maximum call stack size exceeded": ("exhausted", "stack"),
        "Out of memory|new array is too large|[Cc]ould not allocate": ("exhausted", "memory"),
        "mix of legacy and new exception": ("unsupported", "both kinds of exceptions in one module on v8"),
        "(internal|implementation) limit|(local count|array.new_fixed) too large|[Ee]xceed\\w+ maximum"
        "|> maximum function size|max br_table size|depth is greater than": ("unsupported", "a limit of V8"),
    },
    particulars=r"^WebAssembly\.\w+\(\): (Compiling function .*? failed: )?| @\+\d+$",
)


@functools.cache
def engine(*flags: str) -> Any:
    init_mini_racer(flags=["--single-threaded", *flags])  # refuses a second set of flags
    racer = MiniRacer()
    atexit.register(racer.close)
    racer.eval(SCRIPT)
    return racer


def run(request: dict[str, Any]) -> Iterator[dict[str, Any]]:
    return run_in(engine(*request["flags"]).eval, WORDING, request)
