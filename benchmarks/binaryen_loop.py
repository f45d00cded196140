"""The fuzzing loop that one would script with Binaryen: python binaryen_loop.py WASM_OPT FOLDER SECONDS SEED

One `wasm-opt` process generates each module and another interprets it. wasmtime runs in this process, which
is quicker than a third would be. It leaves the modules in FOLDER, and prints which agreed.
"""

import functools
import itertools
import json
import random
import re
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import wasmtime

INPUT_BYTES = 8192
RESET = "hangLimitInitializer"  # older releases want it called before each export
_EVENT = re.compile(
    r"^\[(?:Logging\w+ logging (.+)\]|fuzz-exec\] note result: \S+ => (\S+)|trap|exception)", re.M
)

Event = float | int | str


class ThrownError(Exception):
    """What the host throws when it is asked to call something that is not an exported function."""


class Host:
    """Binaryen's `fuzzing-support` imports, and its way of running a module."""

    def __init__(self) -> None:
        self.exports: dict[str, Callable[[], object] | None] = {}  # each function, on arguments of zero
        self.events: list[Event] = []

    def imported(self, name: str) -> Callable[..., int | None]:
        return {"call-export": self._call, "call-export-catch": self._catch}.get(name, self._log)

    def _log(self, value: Event) -> None:
        self.events.append(value)

    def _call(self, index: int, *flags: int) -> None:
        function = dict(enumerate(self.exports.values())).get(index)
        if function is None:
            raise ThrownError
        function()

    def _catch(self, index: int) -> int:
        try:
            self._call(index)
        except ThrownError:
            return 1
        return 0

    def run(self, *traps: type[Exception]) -> list[Event]:
        for function in filter(None, self.exports.values()):
            try:
                (self.exports.get(RESET) or int)()
                self.events += [result for result in [function()] if isinstance(result, int | float)]
            except (ThrownError, *traps):
                self.events.append("stopped")
        return self.events


def on_wasmtime(engine: wasmtime.Engine, binary: bytes) -> list[Event]:
    module, store, host = wasmtime.Module(engine, binary), wasmtime.Store(engine), Host()
    imports = [wasmtime.Func(store, it.type, host.imported(it.name)) for it in module.imports]
    exports = wasmtime.Instance(store, module, imports).exports(store)
    for export in module.exports:
        host.exports[export.name] = None
        if isinstance(export.type, wasmtime.FuncType):
            zeros = [0.0 if str(param).startswith("f") else 0 for param in export.type.params]
            host.exports[export.name] = functools.partial(exports[export.name], store, *zeros)
    return host.run(wasmtime.Trap, wasmtime.WasmtimeError)


def is_same(printed: str, event: Event) -> bool:
    if not printed or isinstance(event, str):
        return not printed and event == "stopped"
    if " " in printed:  # an i64 is logged as two halves
        low, high = map(int, printed.split())
        return event == (high << 32) + low % (1 << 32)
    if "nan" in printed:
        return event != event
    return printed == str(event) if isinstance(event, int) else float(printed) == event


def main(wasm_opt: str, folder: str, seconds: str, seed: str) -> None:
    config = wasmtime.Config()
    config.parallel_compilation = False  # as in difftest: threads only add CPU time
    engine, draw, agreed = wasmtime.Engine(config), random.Random(seed), {}
    source, deadline = Path(folder, "input"), time.monotonic() + float(seconds)
    for number in itertools.takewhile(lambda _: time.monotonic() < deadline, itertools.count()):
        module = Path(folder, f"{number}.wasm")
        source.write_bytes(draw.randbytes(INPUT_BYTES))
        subprocess.run([wasm_opt, "-ttf", "--denan", source, "-o", module], capture_output=True, check=True)
        interpreting = [wasm_opt, module, "--fuzz-exec-before"]  # in the same run, it would precede --denan
        output = subprocess.run(interpreting, capture_output=True, text=True, check=True).stdout
        expected = ["".join(groups) for groups in _EVENT.findall(output)]
        observed = on_wasmtime(engine, module.read_bytes())
        agreed[module.name] = len(expected) == len(observed) and all(map(is_same, expected, observed))
    print(json.dumps(agreed))


if __name__ == "__main__":
    main(*sys.argv[1:])
