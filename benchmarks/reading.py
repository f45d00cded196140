"""What it costs to read a large Wasm module, and one ten times its size: python benchmarks/reading.py FILE"""

import sys
import time
from dataclasses import replace
from pathlib import Path

from difftest.ir import wasm


def measure(data: bytes) -> wasm.Module:
    started = time.process_time()
    module = wasm.decode(data)
    decoded = time.process_time()
    wasm.validate(module)
    validated = time.process_time()
    wasm.encode(module)
    times = decoded - started, validated - decoded, time.process_time() - validated
    print(
        "{:,} bytes: decode {:.1f}s, validate {:.1f}s, encode {:.1f}s".format(len(data), *times), flush=True
    )
    return module


def main(path: str) -> None:
    module = measure(Path(path).read_bytes())
    defined = tuple(function for function in module.functions if not function.imported)
    larger = wasm.encode(replace(module, functions=module.functions + 9 * defined, datas=10 * module.datas))
    del module, defined
    measure(larger)


if __name__ == "__main__":
    main(*sys.argv[1:])
