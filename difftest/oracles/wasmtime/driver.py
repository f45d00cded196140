"""Drives any wasmtime from 6.0.0, in a worker and in `repro.py`. `oracles.engine` describes drivers.

It goes through the C API: the Python one quiets signalling NaNs, aborts on v128, and trails in its settings.
"""

import ctypes
import re
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

import wasmtime
from wasmtime import _ffi

ffi: Any = _ffi
CALL_TAKES_COUNT = ffi.wasmtime_func_call_unchecked.__code__.co_argcount == 5
SLOT_BYTES = 16
CHUNK_BYTES = 1024
ZERO_CHUNK = bytes(CHUNK_BYTES)
TYPE_BYTES = {"i32": 4, "i64": 8, "f32": 4, "f64": 8, "v128": 16, "ref": 4}

AVX512 = ["avx512bitalg", "avx512dq", "avx512vl", "avx512vbmi", "avx512f"]
AVX = [*AVX512, "avx2", "fma", "avx", "bmi1", "bmi2", "lzcnt"]
CPU_LACKS = {"avx2": AVX512, "sse4": AVX, "sse2": [*AVX, "popcnt", "sse42", "sse41", "ssse3", "sse3"]}
OPT_LEVELS = {"none": 0, "speed": 1, "size": 2}
WINCH, SINGLE_PASS = 2, 1
SWITCHES = {
    "threads": ["wasm_threads"],
    "multi_memory": ["wasm_multi_memory"],
    "memory64": ["wasm_memory64"],
    "relaxed_simd": ["wasm_relaxed_simd"],
    "tail_call": ["wasm_tail_call"],
    "function_references": ["wasm_function_references"],
    "gc": ["wasm_function_references", "wasm_gc"],
    "exceptions": ["wasm_exceptions"],
    "wide_arithmetic": ["wasm_wide_arithmetic"],
}
# The text is safer than the code, which some releases cannot give for every trap.
TRAPS = {
    "out of bounds memory access": "memory-out-of-bounds",
    "out of bounds table access": "table-out-of-bounds",
    "out of bounds array access": "array-out-of-bounds",
    "uninitialized element": "null-table-entry",
    "indirect call type mismatch": "signature-mismatch",
    "integer overflow": "integer-overflow",
    "integer divide by zero": "divide-by-zero",
    "invalid conversion to integer": "invalid-conversion",
    "`unreachable` instruction executed": "unreachable",
    "misaligned memory access": "unaligned-atomic",
    "unaligned atomic": "unaligned-atomic",
    "atomic wait on non-shared memory": "unshared-wait",
    "null reference": "null-reference",
    "cast failure": "cast-failure",
}
OUT_OF_MEMORY = (
    r"out of memory|allocation size too large|Cannot allocate memory|exceeds? (the )?memory limits"
)
NOT_BUILT = (
    r"(?i)unimplemented|not (yet )?implemented|unsupported wasm type|implementation limit"
    r"|unsupported feature(?!: should be implemented in ISLE)"  # Cranelift cannot lower what it made itself
    r"|gc types are disallowed"  # Winch has no externref
    r"|shared memory can only be built from a static"  # in old releases, under bounds=checked
)


class LackingError(Exception):
    """This release does not have something that the request asks for."""


def pointer(wrapper: Any) -> Any:
    return wrapper.ptr() if hasattr(wrapper, "ptr") else wrapper._ptr


def make_engine(options: dict[str, str], features: list[str]) -> Any:
    config = wasmtime.Config()

    def has(name: str) -> bool:
        return hasattr(ffi, f"wasmtime_config_{name}_set")

    def put(name: str, *values: object) -> None:
        if not has(name):
            raise LackingError(name)
        getattr(ffi, f"wasmtime_config_{name}_set")(pointer(config), *values)

    put("parallel_compilation", False)
    for name, *values in settings(options, features):
        if name.startswith("?"):  # a setting that only some releases have, or need
            if has(name[1:]):
                put(name[1:], *values)
        else:
            put(name, *values)
    return wasmtime.Engine(config)


def settings(options: dict[str, str], features: list[str]) -> Iterator[tuple[Any, ...]]:
    yield "cranelift_opt_level", OPT_LEVELS[options.get("opt", "speed")]
    yield from ((name, True) for feature in features for name in SWITCHES.get(feature, ()))
    yield "?shared_memory", "threads" in features
    yield from [("?gc_support", True)] if {"gc", "exceptions"} & set(features) else []
    for extension in CPU_LACKS.get(options.get("cpu", "host"), ()):
        yield "cranelift_flag", f"has_{extension}".encode(), b"false"
    no_guards = [
        *[
            (f"?{name}", 0)
            for name in ("memory_reservation", "memory_guard_size", "static_memory_maximum_size")
        ],
        *[(f"?{kind}_memory_guard_size", 0) for kind in ("static", "dynamic")],
    ]
    by_option: dict[str, list[Any]] = {
        "backend=winch": [("strategy", WINCH)],
        "backend=pulley": [("target", b"pulley64")],
        "verify=on": [("cranelift_debug_verifier", True), ("?cranelift_flag", b"regalloc_checker", b"true")],
        "bounds=checked": no_guards,
        "bounds=no-signals": [*no_guards, ("signals_based_traps", False)],
        "heap=small": [
            ("memory_reservation", 1 << 20),
            ("memory_may_move", False),
            ("memory_reservation_for_growth", 0),
        ],
        "regalloc=single-pass": [("cranelift_regalloc_algorithm", SINGLE_PASS)],
        "nan=canonical": [("cranelift_nan_canonicalization", True)],
        "relaxed=deterministic": [("wasm_relaxed_simd_deterministic", True)],
    }
    for key, value in options.items():
        yield from by_option.get(f"{key}={value}", ())


def compile_module(engine: Any, program: str | bytes) -> Any:
    return wasmtime.Module(engine, bytes(wasmtime.wat2wasm(program)) if isinstance(program, str) else program)


def failure(error: Any, trap: Any) -> dict[str, Any]:
    message = str(wasmtime.WasmtimeError._from_ptr(error) if error else wasmtime.Trap._from_ptr(trap))
    for text, kind in TRAPS.items():
        if text in message and re.search(f"wasm trap: .*{text}", message):
            return {"status": "trapped", "trap": kind}
    if "thrown Wasm exception" in message:
        return {"status": "threw"}
    if "call stack exhausted" in message:
        return {"status": "exhausted", "reason": "stack"}
    if re.search(NOT_BUILT, message):
        return {"status": "unsupported", "reason": root_cause(message), "detail": message}
    if re.search(OUT_OF_MEMORY, message):
        return {"status": "exhausted", "reason": "memory", "detail": message}
    return {"status": "crashed", "reason": root_cause(message), "detail": message}


def root_cause(message: str) -> str:
    """The instruction that has no lowering, a verifier's own complaint, or else the last cause in a chain."""
    if unlowered := re.search(r"implemented in ISLE: inst = `(?:[v\d, ]+= )?(\w+)", message):
        return f"no lowering for {unlowered[1]}"
    complaints = re.findall(
        r"; error: inst\d+ \(.*?\): (.*)|- inst\d+ \(.*?\): (.*)|message: \"(.*?)\"", message
    )
    last = re.sub(r"^\s*(\d+: )?| \(at offset \w+\)", "", message.strip().splitlines()[-1])
    return "".join(complaints[0]) if complaints else last


def read_slots(slots: bytes | bytearray | memoryview, types: list[str]) -> list[int]:
    values = []
    for index, name in enumerate(types):
        start = SLOT_BYTES * index
        value = int.from_bytes(slots[start : start + TYPE_BYTES[name]], "little")
        values.append(min(value, 1) if name == "ref" else value)
    return values


def write_slots(slots: memoryview, values: list[int]) -> None:
    slots[: SLOT_BYTES * len(values)] = b"".join([value.to_bytes(SLOT_BYTES, "little") for value in values])


def bytes_at(address: int, size: int) -> memoryview:
    return (
        memoryview((ctypes.c_char * size).from_address(address)).cast("B")
        if size
        else memoryview(bytearray())
    )


class Memory:
    """Every byte is compared with a copy after each call, which is far quicker than cutting it up anew."""

    def __init__(self, context: Any, item: Any) -> None:
        is_shared = item.kind != ffi.WASMTIME_EXTERN_MEMORY.value
        prefix = "wasmtime_sharedmemory" if is_shared else "wasmtime_memory"
        handle = (item.of.sharedmemory,) if is_shared else (context, ctypes.pointer(item.of.memory))
        self.start = partial(getattr(ffi, f"{prefix}_data"), *handle)
        self.size = partial(getattr(ffi, f"{prefix}_data_size"), *handle)
        self.copy = bytearray()
        self.chunks: dict[int, bytes] = {}

    def snapshot(self) -> tuple[int, dict[int, bytes]]:
        size = self.size()
        if size != len(self.copy):
            self.copy, self.chunks = bytearray(size), {}
        data = bytes_at(ctypes.addressof(self.start().contents) if size else 0, size)
        for offsets in (self.chunks, range(0, size, CHUNK_BYTES)):  # most writes fall where earlier ones did
            if self.copy != data:
                self.refresh(data, offsets)
        return size, self.chunks

    def refresh(self, data: memoryview, offsets: Iterable[int]) -> None:
        self.chunks = dict(self.chunks)  # an earlier reply holds the old ones
        for offset in offsets:
            chunk = data[offset : offset + CHUNK_BYTES]
            if not self.copy.startswith(chunk, offset):
                self.copy[offset : offset + CHUNK_BYTES] = self.chunks[offset] = bytes(chunk)
                if self.chunks[offset] == ZERO_CHUNK:
                    del self.chunks[offset]


class Instance:
    def __init__(self, engine: Any, request: dict[str, Any]) -> None:
        self.engine = engine
        self.request = request
        self.store = wasmtime.Store(engine)
        self.context = ffi.wasmtime_store_context(pointer(self.store))
        self.raw = ffi.wasmtime_instance_t()
        self.exports: dict[str, Any] = {}
        self.callbacks: list[Any] = []  # ctypes does not keep them alive
        self.host_calls: list[tuple[str, list[int]]] = []
        self.host_values_used = 0
        self.memories: dict[str, Memory] = {}
        # One aligned buffer takes the arguments and the results of every call.
        count = max((len(types) for pair in request["functions"].values() for types in pair), default=0) + 1
        self.buffer = ctypes.create_string_buffer(SLOT_BYTES * (count + 1))
        address = ctypes.addressof(self.buffer) + -ctypes.addressof(self.buffer) % SLOT_BYTES
        self.slots = bytes_at(address, SLOT_BYTES * count)
        self.slots_pointer = ctypes.cast(address, ctypes.POINTER(ffi.wasmtime_val_raw_t))
        self.global_buffer = (ffi.wasmtime_val_t * 2)()  # some bindings declare it too small
        self.global_slot = bytes_at(
            ctypes.addressof(self.global_buffer) + ffi.wasmtime_val_t.of.offset, SLOT_BYTES
        )

    def start(self, module: Any) -> dict[str, Any]:
        provider = ffi.wasmtime_instance_t()
        if "provider" in self.request:
            problem = self.instantiate(compile_module(self.engine, self.request["provider"]), [], provider)
            if problem:
                return problem
        imports = [
            self.host_function(module, position, ".".join(name), *signature)
            if signature
            else self.export(provider, str(position))
            for position, (name, signature) in enumerate(self.request.get("imports", ()))
        ]
        problem = self.instantiate(module, imports, self.raw)
        if problem:
            return problem
        names = [*self.request["functions"], *self.request["globals"], *self.request["memories"]]
        self.exports = {name: self.export(self.raw, name) for name in names}
        self.memories = {name: Memory(self.context, self.exports[name]) for name in self.request["memories"]}
        return {"status": "returned", **self.state()}

    def instantiate(self, module: Any, imports: list[Any], instance: Any) -> dict[str, Any] | None:
        externs = (ffi.wasmtime_extern_t * len(imports))(*imports)
        trap = ctypes.POINTER(ffi.wasm_trap_t)()
        error = ffi.wasmtime_instance_new(
            self.context, pointer(module), externs, len(imports), instance, trap
        )
        return failure(error, trap) if error or trap else None

    def export(self, instance: Any, name: str) -> Any:
        item, text = ffi.wasmtime_extern_t(), name.encode()
        if not ffi.wasmtime_instance_export_get(self.context, instance, text, len(text), item):
            raise LookupError(f"no export {name!r}")
        return item

    def host_function(
        self, module: Any, position: int, name: str, params: list[str], results: list[str]
    ) -> Any:
        def answer(_environment: object, _caller: object, first: Any, _count: int) -> int:
            size = SLOT_BYTES * max(len(params), len(results))
            slots = bytes_at(ctypes.addressof(first.contents) if size else 0, size)
            self.host_calls.append((name, read_slots(slots, params)))
            write_slots(slots, [0 if result == "ref" else self.host_value(result) for result in results])
            return 0

        imports = ffi.wasm_importtype_vec_t()
        ffi.wasmtime_module_imports(pointer(module), imports)
        type_ = ffi.wasm_externtype_as_functype_const(ffi.wasm_importtype_type(imports.data[position]))
        item = ffi.wasmtime_extern_t()  # its kind is 0, a function
        self.callbacks.append(ffi.wasmtime_func_unchecked_callback_t(answer))
        no_finalizer = ctypes.CFUNCTYPE(None, ctypes.c_void_p)()
        ffi.wasmtime_func_new_unchecked(
            self.context, type_, self.callbacks[-1], None, no_finalizer, item.of.func
        )
        ffi.wasm_importtype_vec_delete(imports)
        return item

    def host_value(self, type_name: str) -> int:
        values: list[int] = self.request["host_values"]
        self.host_values_used += 1
        return values[(self.host_values_used - 1) % len(values)] & ((1 << 8 * TYPE_BYTES[type_name]) - 1)

    def call(self, name: str, args: list[int]) -> dict[str, Any]:
        params, results = self.request["functions"][name]
        if "ref" in params and any(arg for arg, param in zip(args, params, strict=True) if param == "ref"):
            return {"status": "unsupported", "reason": "a host reference as an argument"}
        write_slots(self.slots, args)
        count = [max(len(params), len(results))] * CALL_TAKES_COUNT
        trap = ctypes.POINTER(ffi.wasm_trap_t)()
        function = self.exports[name].of.func
        error = ffi.wasmtime_func_call_unchecked(self.context, function, self.slots_pointer, *count, trap)
        if error or trap:
            return failure(error, trap) | self.state()
        return {"status": "returned", "values": read_slots(self.slots, results), **self.state()}

    def state(self) -> dict[str, Any]:
        host_calls, self.host_calls = self.host_calls, []
        return {
            "globals": {
                name: self.global_value(name, type_) for name, type_ in self.request["globals"].items()
            },
            "memories": {name: memory.snapshot() for name, memory in self.memories.items()},
            "host_calls": host_calls,
        }

    def global_value(self, name: str, type_name: str) -> int:
        ffi.wasmtime_global_get(self.context, self.exports[name].of.global_, self.global_buffer)
        return read_slots(self.global_slot, [type_name])[0]

    def close(self) -> None:
        """Callbacks make cycles, which would keep the store's memories mapped until a collection."""
        for item in self.exports.values():
            ffi.wasmtime_extern_delete(item)
        self.callbacks.clear()
        del self.store


def run(request: dict[str, Any]) -> Iterator[dict[str, Any]]:
    try:
        engine = make_engine(request["options"], request["features"])
        module = compile_module(engine, request["program"])
    except LackingError as error:
        yield {"status": "unsupported", "reason": f"this release has no {error} setting"}
        return
    except wasmtime.WasmtimeError as error:
        status = "unsupported" if re.search(NOT_BUILT, str(error)) else "rejected"
        yield {"status": status, "reason": root_cause(str(error)), "detail": str(error)}
        return
    yield {"status": "returned"}
    if request["compile_only"]:
        return
    instance = Instance(engine, request)
    started = instance.start(module)
    yield started
    for name, args in request["calls"] if started["status"] == "returned" else ():
        reply = instance.call(name, args)
        yield reply
        if reply["status"] not in ("returned", "trapped", "threw"):
            break
    instance.close()
