"""What each release of wasmtime has, under which options."""

import platform
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from difftest.ir import wasm
from difftest.ir.wasm import ExternKind, Module
from difftest.model.cases import Case
from difftest.model.errors import UnsupportedError
from difftest.model.limits import Limits
from difftest.model.outcomes import COMPILE_STEP, Outcome, Status
from difftest.oracles.engine import Engine
from difftest.oracles.oracle import Option, Options
from difftest.oracles.wasm_requests import REFERENCE, wasm_request

_OPTIONS = (
    Option("backend", "the compiler", ("cranelift", "winch", "pulley")),
    Option("opt", "Cranelift's optimisation level", ("speed", "none", "size")),
    Option("cpu", "the newest x86-64 extensions to use", ("host", "avx2", "sse4", "sse2")),
    Option("verify", "Cranelift's verifier and its register allocation checker", ("off", "on")),
    Option("bounds", "how memory accesses are checked", ("guard", "checked", "no-signals")),
    Option("heap", "`small` keeps the GC heap, and each memory, to 1 MiB", ("large", "small")),
    Option("regalloc", "Cranelift's register allocator", ("backtracking", "single-pass")),
    Option("nan", "whether NaN results are canonicalised", ("native", "canonical")),
    Option("relaxed", "relaxed SIMD; `deterministic` is compared exactly", ("native", "deterministic")),
)
_VALUE_SINCE = {
    "winch": "45",
    "pulley": "37",
    "avx2": "13",
    "sse4": "13",
    "sse2": "13",
    "no-signals": "39",
    "small": "29",
    "single-pass": "45",
    "deterministic": "15",
}
_VARIATIONS: tuple[Options, ...] = (
    {"opt": "none"},
    {"verify": "on", "opt": "size"},
    {"cpu": "sse4"},
    {"cpu": "sse2", "opt": "none"},
    {"bounds": "checked", "nan": "canonical"},
    {"heap": "small"},
    {"regalloc": "single-pass", "bounds": "no-signals", "relaxed": "deterministic"},
    {"backend": "winch"},
    {"backend": "pulley"},
)

# The first release in which each is whole. memory64 includes 64-bit tables.
_FEATURE_SINCE = {
    **dict.fromkeys(["sign_extension", "saturating_float_to_int", "bulk_memory", "reference_types"], "6"),
    **dict.fromkeys(["mutable_globals", "multi_value", "simd", "threads", "multi_memory"], "6"),
    "relaxed_simd": "15",
    "tail_call": "18",
    "function_references": "20",
    "extended_const": "25",
    "memory64": "27",
    "gc": "27",
    "wide_arithmetic": "27",
    "exceptions": "39",
}
_NEVER = "9999"
_BACKEND_FEATURE_SINCE = {
    "cranelift": {},
    "pulley": {"threads": _NEVER},
    "winch": {"exceptions": "49", "tail_call": "51"}
    | dict.fromkeys(["relaxed_simd", "function_references", "gc"], _NEVER),
}
_SMALL_HEAP_PAGES = 16


class Wasmtime(Engine):
    name = package = "wasmtime"
    ir = "wasm"
    summary = "the Bytecode Alliance's runtime"
    oldest_release = "6.0.0"
    driver = Path(__file__).with_name("driver.py")

    @cached_property
    def options(self) -> Sequence[Option]:
        is_x86 = platform.machine() in ("x86_64", "AMD64")
        return [
            replace(option, values=tuple(filter(self._has, option.values)))
            for option in _OPTIONS
            if option.name != "cpu" or is_x86
        ]

    def _has(self, value: str) -> bool:
        return self.is_at_least(_VALUE_SINCE.get(value, self.oldest_release))

    def variations(self) -> Sequence[Options]:
        return [self.offered(variation) for variation in _VARIATIONS]

    def conflict(self, options: Options) -> str | None:
        if options["heap"] == "small" and options["bounds"] != "guard":
            return "heap=small needs bounds=guard"
        if options["backend"] == "winch" and options["bounds"] == "no-signals":
            return "Winch needs signals"
        if options["backend"] == "pulley" and options.get("cpu", "host") != "host":
            return "Pulley uses no CPU extensions"
        return None

    def features(self, options: Options) -> frozenset[str]:
        since = _FEATURE_SINCE | _BACKEND_FEATURE_SINCE[options["backend"]]
        features = frozenset(feature for feature, release in since.items() if self.is_at_least(release))
        if options["backend"] == "winch" and options.get("cpu") in ("sse4", "sse2"):
            return features - {"simd"}
        return features

    def stricter_reference(self, case: Case[Module], options: Options, limits: Limits) -> Outcome | None:
        if options["relaxed"] == "deterministic" and "relaxed_simd" in wasm.features_of(case.program):
            return wasm.interpret(case, limits, deterministic=True)
        return None

    def run(self, case: Case[Module], options: Options, limits: Limits, *, compile_only: bool) -> Outcome:
        outcome = super().run(case, options, limits, compile_only=compile_only)
        if outcome.results[COMPILE_STEP].status is Status.CRASHED:
            # wasmtime refuses a configuration by crashing, and then it crashes on an empty module too.
            empty = self.request(case, options, readable=False) | {
                "program": "(module)",
                "compile_only": True,
            }
            if self.ask(empty, limits).death:
                raise UnsupportedError("a configuration that wasmtime refuses")
        return outcome

    def blame(
        self, case: Case[Module], options: Options, limits: Limits, is_wrong: Callable[[Outcome], bool]
    ) -> str:
        """Options are reduced first, so another back end is named only if the bug needs it."""
        return "" if options["backend"] == "cranelift" else f"the {options['backend'].title()} back end"

    def request(self, case: Case[Module], options: Options, *, readable: bool) -> dict[str, Any]:
        module = case.program
        if options["heap"] == "small":
            _check_fits_small_heap(module)
        request = wasm_request(case, readable=readable)
        defaults = self.with_defaults({})
        request["options"] = {key: value for key, value in options.items() if value != defaults[key]}
        # The C API aborts on some kinds of reference, and before release 20 on a shared memory.
        unobserved = [name for name, type_ in request["globals"].items() if type_ == REFERENCE]
        if not self.is_at_least("20"):
            exported = module.exported(ExternKind.MEMORY)
            unobserved += [name for name, index in exported.items() if module.memories[index].shared]
            if any(memory.shared and memory.imported for memory in module.memories):
                raise UnsupportedError("an imported shared memory on wasmtime before 20")
        request["globals"] = {
            name: type_ for name, type_ in request["globals"].items() if name not in unobserved
        }
        request["memories"] = [name for name in request["memories"] if name not in unobserved]
        return request | ({"unobserved": unobserved} if unobserved else {})


def _check_fits_small_heap(module: Module) -> None:
    """A failed `memory.grow` is only told from a bug where the memory is exported."""
    exported = set(module.exported(ExternKind.MEMORY).values())
    grown = {
        node.args[0]
        for function in module.functions
        for node in wasm.walk(function.body)
        if node.op.name == "memory.grow"
    }
    for index, memory in enumerate(module.memories):
        can_outgrow = index in grown - exported and (
            memory.maximum is None or memory.maximum > _SMALL_HEAP_PAGES
        )
        if memory.minimum > _SMALL_HEAP_PAGES or can_outgrow:
            raise UnsupportedError("a large memory under heap=small")
