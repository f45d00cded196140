"""The end of every standalone `repro.py`. It is copied there, so it needs only the standard library.

So it has its own copy of the rules in `routes/compare.py`. tests/routes/test_compare.py holds it to them.
"""

import signal
import subprocess
import sys
from collections.abc import Callable, Iterable
from typing import Any

RIGHT, CANNOT_TELL, BUG = 0, 2, 10
HANG_SECONDS = 120
MEMORY_WORD_BYTES = 8
FAILED_GROW = {(1 << 32) - 1, (1 << 64) - 1}
SHOWN = ("status", "values", "trap", "traps", "reason", "detail")


def allows(expected: Any, value: int) -> bool:
    bits, open_bits, alternatives = expected
    return not (value ^ bits) & ~open_bits and all(
        any(not (value ^ option) & fixed for option, fixed in group) for group in alternatives
    )


def allows_all(expected: Any, values: Any) -> bool:
    return len(expected) == len(values) and all(map(allows, expected, values))


def word_at(memory: Any, address: int) -> int:
    words = (chunk[address - offset :] for offset, chunk in memory[1].items() if offset <= address)
    return int.from_bytes(b"".join(words)[:MEMORY_WORD_BYTES], "little")


def state_is_right(expected: dict[str, Any], reply: dict[str, Any]) -> bool:
    readers: dict[str, Callable[[str, int], int]] = {
        "global": lambda name, _: reply["globals"][name],
        "memory": lambda name, address: word_at(reply["memories"][name], address),
        "memory size": lambda name, _: reply["memories"][name][0],
    }
    for part in readers.keys() & expected.keys():
        name, address, value = expected[part]
        found = readers[part](name, address)
        print(f"{part} {name!r} at {address}: expected {value[0]:#x}, observed {found:#x}")
        return allows(value, found)
    if "host_calls" in expected:
        print("host calls:", reply["host_calls"])
        return len(expected["host_calls"]) == len(reply["host_calls"]) and all(
            name == seen and allows_all(args, values)
            for (name, args), (seen, values) in zip(expected["host_calls"], reply["host_calls"], strict=True)
        )
    return "output" not in expected or bool(expected["output"] == reply["output"])


def a_grow_failed(expected: dict[str, Any], reply: dict[str, Any]) -> bool:
    """Any may. It shows in an exported memory's size, or else as a result of -1."""
    sizes = {name: memory[0] for name, memory in reply.get("memories", {}).items()}
    return any(
        sizes[name] < size if name in sizes else not FAILED_GROW.isdisjoint(reply.get("values", []))
        for name, size in expected.get("grown", {}).items()
    )


def judge(replies: Iterable[dict[str, Any]], expected: dict[str, Any]) -> int:
    for step, reply in enumerate(replies):
        shown = {key: reply[key] for key in SHOWN if key in reply}
        print(f"step {step}: {shown}", flush=True)
        if reply["status"] in ("unsupported", "exhausted"):
            return CANNOT_TELL
        if reply["status"] in ("rejected", "crashed"):
            return BUG
        if step == expected["step"]:
            print("expected:", expected["status"], [value[0] for value in expected.get("values", [])])
            is_right = (
                reply["status"] == expected["status"]
                and {*reply.get("traps", [reply.get("trap")])} & {*expected.get("traps", [None])}
                and allows_all(expected.get("values", []), reply.get("values", []))
                and state_is_right(expected, reply)
            )
            return RIGHT if is_right else CANNOT_TELL if a_grow_failed(expected, reply) else BUG
    return BUG  # the run ended before the step


def main(run: Callable[[Any], Iterable[dict[str, Any]]], request: Any, expected: dict[str, Any]) -> int:
    if sys.argv[1:] == ["--child"]:
        return judge(run(request), expected)
    try:  # in a child, so that a crash can be reported
        status = subprocess.run([sys.executable, __file__, "--child"], timeout=HANG_SECONDS).returncode
    except subprocess.TimeoutExpired:
        print("the engine hangs")
        return BUG
    if status < 0:
        print(f"the engine was ended by signal {-status}")
        status = CANNOT_TELL if -status in (signal.SIGKILL, signal.SIGTERM) else BUG
    print({RIGHT: "the engine is right", BUG: "the bug shows"}.get(status, "could not tell"))
    return status
