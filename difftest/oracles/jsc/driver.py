"""Drives JavaScriptCore's shell, in a worker and in `repro.py`. `oracles.engine` describes drivers."""

import subprocess
from collections.abc import Iterator
from typing import Any

from difftest.oracles.children import end_like, share_time_limit, start_child
from difftest.oracles.javascript.harness import SCRIPT, Wording, run_in

WORDING = Wording(
    traps={
        "Unreachable code": ["unreachable"],
        "Division by zero": ["divide-by-zero"],
        "Integer overflow": ["integer-overflow"],
        "Out of bounds Trunc": ["invalid-conversion", "integer-overflow"],
        "Out of bounds memory access": ["memory-out-of-bounds", "unshared-wait", "unaligned-atomic"],
        "data segment|array.new_data": ["memory-out-of-bounds"],
        "bounds (table|call_indirect)|element segment|array.new_elem": ["table-out-of-bounds"],
        "Out of bounds array.init_data": ["array-out-of-bounds", "memory-out-of-bounds"],
        "Out of bounds array.init_elem": ["array-out-of-bounds", "table-out-of-bounds"],
        "Out of bounds array": ["array-out-of-bounds"],
        "null table entry": ["null-table-entry"],
        "signature that does not match": ["signature-mismatch"],
        "null reference": ["null-reference"],
        "ref.cast failed": ["cast-failure"],
        "Unaligned memory access": ["unaligned-atomic"],
    },
    endings={
        "Maximum call stack size exceeded|Stack overflow": ("exhausted", "stack"),
        "Out of memory|Failed to allocate new": ("exhausted", "memory"),
        "both legacy exceptions and try_table": (
            "unsupported",
            "both kinds of exceptions in one module on jsc",
        ),
        "^(?!Invalid data segment).*too (big|large)": ("unsupported", "a limit of JavaScriptCore"),
    },
    particulars=r"^WebAssembly\.Module |at byte \d+|, in function at index \d+| \(evaluating .*",
)
SERVER = "for (let line; (line = readline()); ) print((0, eval)(line));"
REQUESTS_PER_SHELL = 100  # its CPU time is counted only when it ends


class Shell:
    """It evaluates each line that it reads, and ends with its input."""

    def __init__(self, flags: tuple[str, ...]) -> None:
        command = ["jsc", *flags, "-e", SCRIPT + SERVER]
        self.process = start_child(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.requests = 0

    def evaluate(self, code: str) -> str:
        assert self.process.stdin
        assert self.process.stdout
        print(code, file=self.process.stdin, flush=True)
        answer: str = self.process.stdout.readline()
        if not answer.endswith("\n"):
            end_like(self.process.wait())
        if answer.startswith("Exception: "):
            raise RuntimeError(f"jsc cannot run the harness: {answer}")
        return answer


shells: dict[tuple[str, ...], Shell] = {}


def run(request: dict[str, Any]) -> Iterator[dict[str, Any]]:
    flags = tuple(request["flags"])
    shell = shells[flags] = shells.get(flags) or Shell(flags)
    share_time_limit(shell.process)
    yield from run_in(shell.evaluate, WORDING, request)
    shell.requests += 1
    if shell.requests == REQUESTS_PER_SHELL:
        shells.pop(flags).process.communicate()
