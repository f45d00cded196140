"""Drives SpiderMonkey, in a worker and in `repro.py`. `oracles.engine` describes drivers.

PythonMonkey has no way to choose a compiler, so that goes through SpiderMonkey's own C++ interface.
"""

import ctypes
import functools
import importlib.machinery
import importlib.util
from collections.abc import Iterator
from typing import Any

from difftest.oracles.javascript.harness import SCRIPT, Wording, run_in

OUT_OF_BOUNDS = ["memory-out-of-bounds", "table-out-of-bounds", "array-out-of-bounds"]
WORDING = Wording(
    traps={
        "unreachable executed": ["unreachable"],
        "divide by zero": ["divide-by-zero"],
        "integer overflow": ["integer-overflow"],
        "invalid conversion": ["invalid-conversion"],
        "table index out of bounds": ["table-out-of-bounds"],
        "index out of bounds": OUT_OF_BOUNDS,
        "indirect call to null": ["null-table-entry"],
        "signature mismatch": ["signature-mismatch"],
        "dereferencing null pointer": ["null-reference"],
        "bad cast": ["cast-failure"],
        "unaligned memory access": ["unaligned-atomic"],
        "wait on non-shared memory": ["unshared-wait"],
    },
    endings={
        "too much recursion": ("exhausted", "stack"),
        "out of memory|too many (memory pages|(array|table) elements)$": ("exhausted", "memory"),
        "too many|too big|frame is too large|too deep": ("unsupported", "a limit of SpiderMonkey"),
    },
    particulars=r"^wasm validation error: |at offset \d+: ",
)
TESTING_FUNCTIONS = "_ZN2js19GetTestingFunctionsEP9JSContext"
CURRENT_GLOBAL = "_ZN2JS19CurrentGlobalOrNullEP9JSContext"
DEFINE_PROPERTY = "_Z17JS_DefinePropertyP9JSContextN2JS6HandleIP8JSObjectEEPKcS5_j"
CONTEXT_OPTIONS = "_ZN2JS17ContextOptionsRefEP9JSContext"


def load_extension() -> Any:
    """Without the package around it, which takes a second to load Node's modules and needs an HTTP client."""
    package = importlib.util.find_spec("pythonmonkey")
    if package is None:
        raise ModuleNotFoundError("No module named 'pythonmonkey'")
    spec = importlib.machinery.PathFinder.find_spec("pythonmonkey", package.submodule_search_locations)
    assert spec
    return importlib.util.module_from_spec(spec)


class Monkey:
    def __init__(self) -> None:
        extension = load_extension()  # only now: it starts threads
        self.evaluate = extension.eval
        library = ctypes.PyDLL(extension.__file__)
        context = ctypes.c_void_p.in_dll(library, "GLOBAL_CX")

        def call(name: str, *args: object) -> ctypes.c_void_p:
            function = library[name]
            function.restype = ctypes.c_void_p
            return ctypes.c_void_p(function(context, *args))

        testing, global_ = call(TESTING_FUNCTIONS), call(CURRENT_GLOBAL)
        call(DEFINE_PROPERTY, ctypes.byref(global_), b"testing", ctypes.byref(testing), 0)
        self.options = ctypes.cast(call(CONTEXT_OPTIONS), ctypes.POINTER(ctypes.c_uint8)).contents
        self.options_for = dict(self.single_compilers(self.options.value))
        self.evaluate(SCRIPT)

    def single_compilers(self, both: int) -> Iterator[tuple[str, int]]:
        """Each compiler has a bit in the options, which moves between releases. The engine says which."""
        for bit in range(8):
            self.options.value = both & ~(1 << bit)
            yield str(self.evaluate("testing.wasmCompileMode()")), self.options.value


engine = functools.cache(Monkey)


def run(request: dict[str, Any]) -> Iterator[dict[str, Any]]:
    monkey = engine()
    monkey.options.value = monkey.options_for[request["compiler"]]
    return run_in(lambda code: str(monkey.evaluate(code)), WORDING, request)
