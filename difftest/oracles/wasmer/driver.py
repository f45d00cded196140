"""Drives the `wasmer` command, in a worker and in `repro.py`. `oracles.engine` describes drivers.

A case becomes a script for `wasmer wast`, in which the modules of `reporters` print all that can be observed.
"""

import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from difftest.oracles.children import end_like, share_time_limit, start_child

HOST_CALL, RESULTS, STATE = 1, 2, 3  # what each printed record starts with
CALLER = "difftest caller {}"  # an export that `callers` adds
WORD_BYTES, PAGE_BYTES, CHUNK_BYTES = 8, 65536, 1024
ONES = (1 << 64) - 1
PANIC = 101  # an exit status

TRAPS = {
    "out of bounds memory access": ["memory-out-of-bounds"],
    "out of bounds table access": ["table-out-of-bounds", "unshared-wait"],
    "uninitialized element": ["null-table-entry"],
    "uninitialized exnref": ["null-reference"],
    "indirect call type mismatch": ["signature-mismatch"],
    "integer overflow": ["integer-overflow"],
    "integer divide by zero": ["divide-by-zero"],
    "invalid conversion to integer": ["invalid-conversion"],
    "unreachable": ["unreachable"],
    "unaligned atomic access": ["unaligned-atomic"],
    "misaligned heap": ["unaligned-atomic"],
}
ENDINGS = {
    "call stack exhausted": ("exhausted", "stack"),
    "Cannot allocate memory|Insufficient resources": ("exhausted", "memory"),
    "exceeds (the )?limit|size is out of bounds|too many locals": ("unsupported", "a limit of Wasmer"),
}


class Ending(NamedTuple):
    status: int
    output: str
    errors: str

    @property
    def is_orderly(self) -> bool:
        return self.status in (0, 1)


def wasmer(flags: list[str], script: str) -> Ending:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "case.wast").write_text(script, encoding="utf-8")
        command = ["wasmer", "wast", *flags, "case.wast"]
        child = start_child(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        share_time_limit(child)
        output, errors = child.communicate()
    return Ending(child.returncode, output, errors)


def instance(program: str | bytes, name: str) -> str:
    if isinstance(program, bytes):
        program = '(module binary "\\' + program.hex("\\") + '")'
    return program.replace("(module", f"(module ${name}", 1).rstrip() + f' (register "{name}" ${name})'


def run_script(request: dict[str, Any], calls: list[Any]) -> tuple[Ending, list[str]]:
    """Also gives the first error of the start and of each call, or "" where there is none."""
    functions = list(request["functions"])
    modules = {"host": "hosts", "items": "provider", "case": "program", "viewer": "viewer"}
    steps = [
        "\n".join(instance(request[key], name) for name, key in modules.items() if key in request)
        + ' (invoke $viewer "state")'
    ]
    for name, args in calls:
        params, _ = request["functions"][name]
        words = [
            arg >> 64 * half & ONES
            for arg, param in zip(args, params, strict=True)
            for half in range(word_count(param))
        ]
        constants = "".join(f" (i64.const {word:#x})" for word in words)
        position = functions.index(name)
        steps.append(f'(invoke $case "{CALLER.format(position)}"{constants}) (invoke $viewer "{position}")')
    ending = wasmer(request["flags"], "\n".join(steps))
    found = re.findall(r"• (.*?) \((\d+):\d+\)(?= •|$)", " ".join(ending.errors.split()))
    if ending.status == 1 and not found:
        raise RuntimeError(f"wasmer cannot run the script: {ending.errors}")
    errors, first_lines = [""] * len(steps), steps[0].count("\n") + 1
    for message, line in reversed(found):
        errors[max(0, int(line) - first_lines)] = message
    return ending, errors


def word_count(type_name: str) -> int:
    return 2 if type_name == "v128" else 1


def failure(message: str) -> dict[str, Any]:
    reason = re.sub(r"^instantiation failed with: | \(at offset \w+\)| at \S+ \(.*", "", message)
    for text, traps in TRAPS.items():
        if re.match(f"RuntimeError: .*{text}", reason):
            return {"status": "trapped", "traps": traps}
    if "ncaught exception" in reason:
        return {"status": "threw"}
    for pattern, (status, cause) in ENDINGS.items():
        if re.search(pattern, reason):
            return {"status": status, "reason": cause, "detail": message}
    status = "crashed" if reason.startswith("RuntimeError") else "rejected"
    return {"status": status, "reason": reason, "detail": message}


def read_values(words: Iterator[int], types: list[str]) -> list[int]:
    return [sum([next(words) << 64 * half for half in range(word_count(name))]) for name in types]


def read_memory(words: Iterator[int]) -> tuple[int, dict[int, bytes]]:
    """Its pages, and then each word that differs from the one before it, after its address."""
    size, start, word = PAGE_BYTES * next(words), 0, 0
    chunks: dict[int, bytearray] = {}
    while True:
        stop = next(words)
        for address in range(start, stop, WORD_BYTES) if word else ():
            at = address % CHUNK_BYTES
            chunk = chunks.get(address - at) or chunks.setdefault(address - at, bytearray(CHUNK_BYTES))
            chunk[at : at + WORD_BYTES] = word.to_bytes(WORD_BYTES, "little")
        if stop == size:
            return size, {offset: bytes(chunk) for offset, chunk in chunks.items()}
        start, word = stop, next(words)


def read_steps(request: dict[str, Any], output: str) -> list[dict[str, Any]]:
    """What the start and each call have printed, as far as that is whole."""
    words = (int(number) & ONES for number in re.findall(r"(?m)^(-?\d+): i64$", output))
    steps: list[dict[str, Any]] = []
    step: dict[str, Any] = {"host_calls": []}
    try:
        while True:
            record = next(words)
            if record == HOST_CALL:
                name, (params, _) = request["imports"][next(words)]
                step["host_calls"].append((".".join(name), read_values(words, params)))
            elif record == RESULTS:
                _, results = request["functions"][request["calls"][len(steps) - 1][0]]
                step["values"] = read_values(words, results)
            else:
                values = read_values(words, list(request["globals"].values()))
                step["globals"] = dict(zip(request["globals"], values, strict=True))
                step["memories"] = {name: read_memory(words) for name in request["memories"]}
                steps.append(step)
                step = {"host_calls": []}
    except StopIteration:
        return steps


def death(ending: Ending) -> dict[str, Any]:
    if ending.status != PANIC:
        sys.stderr.write(ending.errors)
        end_like(ending.status)
    return {"status": "crashed", "reason": "panic", "detail": ending.errors.strip()}


def compile_alone(request: dict[str, Any]) -> dict[str, Any]:
    """A script can only instantiate, so it gets the module without its start function."""
    ending, (error,) = run_script(request | {"program": request.get("inert", request["program"])}, [])
    if not ending.is_orderly:
        return death(ending)
    return failure(error) if error and "RuntimeError" not in error else {"status": "returned"}


def run(request: dict[str, Any]) -> Iterator[dict[str, Any]]:
    if request["compile_only"]:
        yield compile_alone(request)
        return
    calls = request["calls"]
    ending, errors = run_script(request, calls)
    steps = read_steps(request, ending.output)
    if errors[0] or not steps:  # a script does not tell compiling from starting
        compiled = compile_alone(request)
        yield compiled
        if compiled["status"] == "returned":
            yield failure(errors[0]) if ending.is_orderly else death(ending)
        return
    yield {"status": "returned"}
    if not ending.is_orderly:  # errors are listed only at the end, so the calls before the last are run again
        del steps[len(calls) :]
        _, errors = run_script(request, calls[: max(0, len(steps) - 1)])
    for step, error in zip(steps, errors, strict=False):
        reply: dict[str, Any] = step | (failure(error) | {"values": []} if error else {"status": "returned"})
        yield reply
        if reply["status"] not in ("returned", "trapped", "threw"):
            return
    if not ending.is_orderly:
        yield death(ending)
