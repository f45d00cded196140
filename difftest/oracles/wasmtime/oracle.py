"""What each release of wasmtime has, under which options."""

import platform
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from difftest.ir import wasm
from difftest.ir.wasm import ExternKind, Module
from difftest.model.cases import Case
from difftest.model.errors import UnsupportedError
from difftest.model.limits import Limits
from difftest.model.outcomes import COMPILE_STEP, Outcome, Status
from difftest.model.screens import Screen
from difftest.model.verdicts import Difference
from difftest.oracles.engine import Engine
from difftest.oracles.oracle import Build, Option, Options
from difftest.oracles.stock import Stock
from difftest.oracles.wasm_requests import REFERENCE, wasm_request
from difftest.oracles.wasmtime.fuel import fuel_of
from difftest.oracles.wasmtime.parts import part_of
from difftest.oracles.wasmtime.stock import stock_commands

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
    Option("fuel", "metering: each call's fuel is checked, and the last also runs out of it", ("off", "on")),
    Option("epoch", "interruption; `callback` enters the host at every check", ("off", "on", "callback")),
    Option("allocator", "of instances; a pool's slots are used again", ("on-demand", "pooling", "resident")),
    Option("images", "whether memories start as copy-on-write images", ("on", "off")),
    Option("gc", "`eager` collects before each call, and whenever the host is entered", ("lazy", "eager")),
)
_VALUE_SINCE = {
    "backend=winch": "45",
    "backend=pulley": "37",
    **dict.fromkeys(["cpu=avx2", "cpu=sse4", "cpu=sse2"], "13"),
    "bounds=no-signals": "39",
    "heap=small": "29",
    "regalloc=single-pass": "45",
    "relaxed=deterministic": "15",
    "epoch=callback": "10",
    **dict.fromkeys(["allocator=pooling", "allocator=resident"], "32"),
    "images=off": "15",
    "gc=eager": "27",
}
_VARIATIONS: tuple[Options, ...] = (
    {"opt": "none"},
    {"verify": "on", "opt": "size"},
    {"cpu": "sse4"},
    {"cpu": "sse2", "opt": "none"},
    {"bounds": "checked", "nan": "canonical"},
    {"heap": "small"},
    {"gc": "eager", "epoch": "callback", "images": "off"},
    {"fuel": "on"},
    {"epoch": "on", "allocator": "pooling"},
    {"regalloc": "single-pass", "bounds": "no-signals", "relaxed": "deterministic"},
    {"backend": "winch"},
    {"backend": "winch", "fuel": "on", "epoch": "callback", "gc": "eager", "allocator": "resident"},
    {"backend": "pulley"},
)

# The first release in which each is whole. memory64 includes 64-bit tables.
_FEATURE_SINCE = {
    **dict.fromkeys(["sign_extension", "saturating_float_to_int", "bulk_memory", "reference_types"], "6"),
    **dict.fromkeys(["mutable_globals", "multi_value", "simd", "threads", "multi_memory", "embedder"], "6"),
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
_WINCH_COLLECTS_SINCE = "49"
_BACKEND_FEATURE_SINCE = {
    "cranelift": {},
    "pulley": {"threads": _NEVER},
    "winch": {"exceptions": _WINCH_COLLECTS_SINCE, "tail_call": "51"}
    | dict.fromkeys(["relaxed_simd", "function_references", "gc"], _NEVER),
}
_TAG_IMPORTS_SINCE = "44"  # in the C API
_SMALL_HEAP_PAGES = 16
_POOLED_TABLE_ELEMENTS = 1 << 20  # as in the driver
_ELEMENTS_PER_STEP = 16  # the most by which one step of the interpreter grows a table


class Wasmtime(Engine):
    name = package = "wasmtime"
    ir = "wasm"
    summary = "the Bytecode Alliance's runtime"
    oldest_release = "6.0.0"
    driver = Path(__file__).with_name("driver.py")
    screen_driver: Path | None = driver.with_name("screen_driver.py")
    library = "linux-x86_64/_libwasmtime.so"

    @cached_property
    def options(self) -> Sequence[Option]:
        is_x86 = platform.machine() in ("x86_64", "AMD64")
        return [
            replace(option, values=tuple(it for it in option.values if self._has(option.name, it)))
            for option in _OPTIONS
            if option.name != "cpu" or is_x86
        ]

    def _has(self, option: str, value: str) -> bool:
        return self.is_at_least(_VALUE_SINCE.get(f"{option}={value}", self.oldest_release))

    def variations(self) -> Sequence[Options]:
        whole = (it for it in _VARIATIONS if self._has("backend", it.get("backend", "")))
        return [self.offered(variation) for variation in whole]

    def part_of(self, symbol: str, source_file: str) -> str:
        return part_of(symbol)

    def quickest_settings(self) -> Sequence[Options]:
        return [it for it in ({"backend": "winch"}, {"opt": "none"}) if self.offered(it)]

    def conflict(self, options: Options) -> str | None:
        if options["heap"] == "small" and options["bounds"] != "guard":
            return "heap=small needs bounds=guard"
        if options["allocator"] != "on-demand" and options["bounds"] != "guard":
            return f"allocator={options['allocator']} needs bounds=guard"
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

    def lacking_operators(self, options: Options) -> frozenset[str]:
        is_winch = options["backend"] == "winch"
        lacking = {
            "table of objects": is_winch,
            "thrown exnref": is_winch,
            "externref": is_winch and not self.is_at_least(_WINCH_COLLECTS_SINCE),
            "imported tag": not self.is_at_least(_TAG_IMPORTS_SINCE),
        }
        return frozenset(name for name, is_lacking in lacking.items() if is_lacking)

    def stricter_reference(self, case: Case[Module], options: Options, limits: Limits) -> Outcome | None:
        if options["relaxed"] == "deterministic" and "relaxed_simd" in wasm.features_of(case.program):
            return _deterministic_outcome(case, limits)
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

    def screen(self, builds: Sequence[Build], screens: Sequence[Screen], limits: Limits) -> list[list[bytes]]:
        may_differ = any("relaxed_simd" in wasm.features_of(it.case.program) for it in builds)
        return [] if may_differ else super().screen(builds, screens, limits)

    def stock(self, case: Case[Module], options: Options, difference: Difference) -> Sequence[Stock]:
        if difference.observed.status is Status.MISMATCHED:  # a check of the driver's own
            return []
        settings = dict(options.items() - self.with_defaults({}).items())
        return stock_commands(dict(sorted(settings.items())), wasm.features_of(case.program))

    def blame(
        self, case: Case[Module], options: Options, limits: Limits, is_wrong: Callable[[Outcome], bool]
    ) -> str:
        """Options are reduced first, so another back end is named only if the bug needs it."""
        return "" if options["backend"] == "cranelift" else f"the {options['backend'].title()} back end"

    def request(self, case: Case[Module], options: Options, *, readable: bool) -> dict[str, Any]:
        module = case.program
        if options["heap"] == "small":
            _check_fits_small_heap(module)
        if options["allocator"] != "on-demand":
            _check_fits_pool(case)
        if not self.is_at_least(_TAG_IMPORTS_SINCE) and any(tag.imported for tag in module.tags):
            raise UnsupportedError(f"an imported tag on wasmtime before {_TAG_IMPORTS_SINCE}")
        request = wasm_request(case, readable=readable)
        if options["backend"] == "winch" and self.is_at_least(_WINCH_COLLECTS_SINCE):
            request["features"] += ["externref"] * ("reference_types" in request["features"])
        if options["fuel"] == "on":
            request["fuel"] = list(map(tuple, fuel_of(case)))
        functions = module.exported(ExternKind.FUNC)
        if reexported := [name for name, index in functions.items() if module.functions[index].imported]:
            request["reexported"] = reexported  # nothing interrupts those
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


@lru_cache(maxsize=1)  # a case runs under several options in a row
def _deterministic_outcome(case: Case[Module], limits: Limits) -> Outcome:
    return wasm.interpret(case, limits, deterministic=True)


def _check_fits_pool(case: Case[Module]) -> None:
    module = case.program
    if any(memory.shared for memory in module.memories):
        raise UnsupportedError("a shared memory in wasmtime's pool")
    sizes = [it.minimum for it in module.tables if it.maximum is None or it.maximum > _POOLED_TABLE_ELEMENTS]
    may_grow = sizes and "table.grow" in wasm.count_operators(module)
    growth = _ELEMENTS_PER_STEP * wasm.interpret(case).fuel_used if may_grow else 0
    if max(sizes, default=0) + growth > _POOLED_TABLE_ELEMENTS:
        raise UnsupportedError("a table that may outgrow wasmtime's pool")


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
