"""Drives any wasmtime from 6.0.0, in a worker and in `repro.py`. `oracles.engine` describes drivers.

It goes through the C API: the Python one quiets signalling NaNs, aborts on v128, and trails in its settings.
"""

import ctypes
import re
from collections.abc import Callable, Iterable, Iterator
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
HOST_ERROR, OUT_OF_FUEL, INTERRUPT = "the host function failed", "all fuel consumed", "interrupt"
HOST_ACTS = ("difftest.fail", "difftest.call", "difftest.try_call")
STACK_FULL = "call stack exhausted"
AMPLE = 1 << 50  # fuel, or epochs
MOST_EPOCH_CALLBACKS = 400  # in one call
POOL = {
    "total_core_instances": 4,
    "total_memories": 16,
    "total_tables": 16,
    "total_gc_heaps": 2,
    "total_stacks": 1,
    "max_memories_per_module": 8,
    "max_tables_per_module": 8,
    "table_elements": 1 << 20,
    "max_core_instance_size": 1 << 30,
    "max_unused_warm_slots": 0,  # so that a slot is used again at once
}
KEPT_RESIDENT = {"linear_memory_keep_resident": 3 << 15, "table_keep_resident": 1 << 12}
# What has the pool's slots before the program. It leaves them larger than most, and full.
EARLIER_TENANT = """(module (memory 3) (table 600 funcref) (elem declare func $fill) (start $fill)
  (data (i32.const 0) "\\ff\\fe\\fd\\fc") (data (i32.const 65530) "\\fb\\fa\\f9\\f8\\f7\\f6\\f5\\f4")
  (func $fill
    (drop (memory.grow (i32.const 2)))
    (memory.fill (i32.const 2) (i32.const 0xaa) (i32.const 327678))
    (drop (table.grow (ref.func $fill) (i32.const 8)))
    (table.fill (i32.const 0) (ref.func $fill) (i32.const 600))))"""
NOTHING_TO_CALL: dict[str, Any] = {"functions": {}, "globals": {}, "memories": []}
OUT_OF_MEMORY = (
    r"out of memory|allocation size too large|Cannot allocate memory|exceeds? (the )?memory limits"
    r"|failed to allocate \w+ bytes"
)
NOT_BUILT = (
    r"(?i)unimplemented|not (yet )?implemented|unsupported wasm type|implementation limit"
    r"|unsupported feature(?!: should be implemented in ISLE)"  # Cranelift cannot lower what it made itself
    r"|size is out of bounds|too many locals|exceeds (the )?limit of"  # wasmparser's limits
    r"|gc types are disallowed"  # Winch has no externref
    r"|shared memory can only be built from a static"  # in old releases, under bounds=checked
    r"|pooling allocator requirements|maximum concurrent .* reached"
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
    if "allocator" in options:
        use_pool(config, options)
    return wasmtime.Engine(config)


def use_pool(config: Any, options: dict[str, str]) -> None:
    limits = POOL | (KEPT_RESIDENT if options["allocator"] == "resident" else {})
    limits |= {"max_memory_size": 1 << 20} if "heap" in options else {}
    pool = ffi.wasmtime_pooling_allocation_config_new()
    for name, value in limits.items():
        getattr(ffi, f"wasmtime_pooling_allocation_config_{name}_set")(pool, value)
    ffi.wasmtime_pooling_allocation_strategy_set(pointer(config), pool)
    ffi.wasmtime_pooling_allocation_config_delete(pool)


def settings(options: dict[str, str], features: list[str]) -> Iterator[tuple[Any, ...]]:
    yield "cranelift_opt_level", OPT_LEVELS[options.get("opt", "speed")]
    yield from ((name, True) for feature in features for name in SWITCHES.get(feature, ()))
    yield "?shared_memory", "threads" in features
    yield from [("?gc_support", True)] if {"gc", "exceptions", "externref"} & set(features) else []
    for extension in CPU_LACKS.get(options.get("cpu", "host"), ()):
        yield "cranelift_flag", f"has_{extension}".encode(), b"false"
    no_guards = [
        *[
            (f"?{name}", 0)
            for name in ("memory_reservation", "memory_guard_size", "static_memory_maximum_size")
        ],
        *[(f"?{kind}_memory_guard_size", 0) for kind in ("static", "dynamic")],
        # So a memory moves whenever it grows. A shared one cannot.
        *[("?memory_reservation_for_growth", 0)] * ("threads" not in features),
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
        "fuel=on": [("consume_fuel", True)],
        "epoch=on": [("epoch_interruption", True)],
        "epoch=callback": [("epoch_interruption", True)],
        "images=off": [("memory_init_cow", False)],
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
    if HOST_ERROR in message:
        return {"status": "trapped", "trap": "host-error"}
    for text in (OUT_OF_FUEL, f"wasm trap: {INTERRUPT}"):
        if text in message:
            return mismatch(text.removeprefix("wasm trap: "), message)
    if "thrown Wasm exception" in message:
        return {"status": "threw"}
    if STACK_FULL in message:
        return {"status": "exhausted", "reason": "stack"}
    if re.search(NOT_BUILT, message):
        return {"status": "unsupported", "reason": root_cause(message), "detail": message}
    if re.search(OUT_OF_MEMORY, message):
        return {"status": "exhausted", "reason": "memory", "detail": message}
    return {"status": "crashed", "reason": root_cause(message), "detail": message}


def mismatch(reason: str, detail: str) -> dict[str, Any]:
    return {"status": "mismatched", "reason": reason, "detail": detail}


def new_trap(message: str) -> Any:
    return ffi.wasmtime_trap_new(message.encode(), len(message))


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
    def __init__(self, engine: Any, request: dict[str, Any], fuel: int = AMPLE) -> None:
        self.engine = engine
        self.request = request
        self.options = request["options"]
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
        self.fuel = fuel
        self.epoch_callbacks = 0
        if "fuel" in self.options:
            (getattr(ffi, "wasmtime_context_set_fuel", None) or ffi.wasmtime_context_add_fuel)(
                self.context, fuel
            )
        if self.options.get("epoch") == "callback":
            self.renew_each_deadline()
        elif "epoch" in self.options:
            ffi.wasmtime_context_set_epoch_deadline(self.context, AMPLE)

    def fuel_used(self) -> int:
        amount = ctypes.c_uint64()
        if hasattr(ffi, "wasmtime_context_get_fuel"):
            ffi.wasmtime_context_get_fuel(self.context, amount)
            return self.fuel - amount.value
        ffi.wasmtime_context_fuel_consumed(self.context, amount)
        return amount.value

    def renew_each_deadline(self) -> None:
        """With one that has passed too, so that each function and each turn of a loop calls the host."""

        def renew(context: Any, _data: object, delta: Any, *_kind: object) -> int:
            self.epoch_callbacks += 1
            delta[0] = 0 if self.epoch_callbacks < MOST_EPOCH_CALLBACKS else AMPLE
            self.collect(context)
            return 0

        _, callback_type, _, *finalizer = ffi.dll.wasmtime_store_epoch_deadline_callback.argtypes
        self.callbacks.append(callback_type(renew))
        nothing = [type_() for type_ in finalizer]
        ffi.wasmtime_store_epoch_deadline_callback(pointer(self.store), self.callbacks[-1], None, *nothing)

    def collect(self, context: Any) -> None:
        if "gc" in self.options:
            ffi.wasmtime_context_gc(context)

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
        names += ["callback"] * self.request.get("has_callback", False)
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
        def answer(_environment: object, caller: Any, first: Any, _count: int) -> int:
            size = SLOT_BYTES * max(len(params), len(results))
            slots = bytes_at(ctypes.addressof(first.contents) if size else 0, size)
            self.host_calls.append((name, read_slots(slots, params)))
            self.collect(ffi.wasmtime_caller_context(caller))
            if name in HOST_ACTS and (trap := self.act(name, caller)):
                return ctypes.addressof(trap.contents)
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

    def act(self, name: str, caller: Any) -> Any:
        """Fails or calls back, and gives the trap that the host function ends with, if any."""
        if name == "difftest.fail":
            return new_trap(HOST_ERROR)
        if not self.request["has_callback"]:
            return None
        item = self.exports.get("callback") or ffi.wasmtime_extern_t()
        if not self.exports and not ffi.wasmtime_caller_export_get(
            caller, b"callback", len("callback"), item
        ):
            return new_trap("a callback before there is an instance is not implemented")
        trap = ctypes.POINTER(ffi.wasm_trap_t)()
        context = ffi.wasmtime_caller_context(caller)
        error = ffi.wasmtime_func_call(context, item.of.func, None, 0, None, 0, trap)
        if name == "difftest.call" or not (error or trap):
            return ctypes.cast(error, type(trap)) if error else trap  # both are a box around one Rust error
        ending = failure(error, trap)
        return (
            None if ending["status"] in ("trapped", "threw") else new_trap(ending.get("detail", STACK_FULL))
        )

    def host_value(self, type_name: str) -> int:
        values: list[int] = self.request["host_values"]
        self.host_values_used += 1
        return values[(self.host_values_used - 1) % len(values)] & ((1 << 8 * TYPE_BYTES[type_name]) - 1)

    def call(self, name: str, args: list[int]) -> dict[str, Any]:
        params, results = self.request["functions"][name]
        if "ref" in params and any(arg for arg, param in zip(args, params, strict=True) if param == "ref"):
            return {"status": "unsupported", "reason": "a host reference as an argument"}
        self.collect(self.context)
        if self.options.get("epoch") == "callback":
            self.epoch_callbacks = 0
            ffi.wasmtime_context_set_epoch_deadline(self.context, 0)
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


def goes_on(reply: dict[str, Any]) -> bool:
    return reply["status"] in ("returned", "trapped", "threw")


def episode(instance: Instance, module: Any) -> Iterator[dict[str, Any]]:
    """Starts the instance, makes the calls, and closes it. Each reply has the fuel used so far, if any."""
    request, is_metered = instance.request, "fuel" in instance.options
    reply = instance.start(module)
    used = instance.fuel_used() if is_metered else 0
    yield reply | {"fuel_used": used}
    for position, (name, args) in enumerate(request["calls"] if reply["status"] == "returned" else ()):
        reply = instance.call(name, args)
        if is_metered and goes_on(reply):
            before, used = used, instance.fuel_used()
            least, most, _ = request["fuel"][position]
            least *= reply["status"] == "returned"  # a wrong trap is to show as what it is
            if not least <= used - before <= most:
                reason = f"too {'little' if used - before < least else 'much'} fuel consumed"
                reply = mismatch(reason, f"{used - before} units, where {least} to {most} are due")
        yield reply | {"fuel_used": used}
        if not goes_on(reply):
            break
    instance.close()


def interrupted(instance: Instance, module: Any, reason: str) -> dict[str, Any] | None:
    """The last call must be cut short: by the little fuel that the instance has, or by its epoch deadline."""
    *earlier, last = instance.request["calls"]
    reply = instance.start(module)
    if reply["status"] == "returned":
        for call in earlier:
            instance.call(*call)
        if reason == INTERRUPT:
            ffi.wasmtime_context_set_epoch_deadline(instance.context, 0)
        reply = instance.call(*last)
    instance.close()
    if reply.get("reason") == reason or reply["status"] in ("exhausted", "unsupported"):
        return None
    cause = "a passed epoch deadline" if reason == INTERRUPT else "running out of fuel"
    return mismatch(f"not stopped by {cause}", f"the call {reply['status']}") if goes_on(reply) else reply


def encore(
    engine: Any, module: Any, request: dict[str, Any], replies: list[dict[str, Any]]
) -> dict[str, Any] | None:
    """Runs the case again on new instances, as the options ask. It gives the first thing that goes wrong."""
    options, fault = request["options"], None
    if len(replies) > 1 and request["calls"][-1][0] not in request.get("reexported", ()):
        if "fuel" in options and (checked := request["fuel"][len(replies) - 2][2]):
            fuel = replies[-2]["fuel_used"] + checked // 2
            fault = interrupted(Instance(engine, request, fuel), module, OUT_OF_FUEL)
        if options.get("epoch") == "on":
            fault = fault or interrupted(Instance(engine, request), module, INTERRUPT)
    again = list(episode(Instance(engine, request), module)) if "allocator" in options else []
    for step, (first, second) in enumerate(zip(replies, again, strict=False), 1):
        if parts := [
            key for key in second if first.get(key) != second[key] and second["status"] != "exhausted"
        ]:
            fault = fault or mismatch("a second instance differs", f"at step {step}, in its {parts[0]}")
    return fault


def build(request: dict[str, Any]) -> tuple[Any, Any]:
    engine = make_engine(request["options"], request["features"])
    return engine, compile_module(engine, request["program"])


def run(request: dict[str, Any], build: Callable[[Any], tuple[Any, Any]] = build) -> Iterator[dict[str, Any]]:
    try:
        engine, module = build(request)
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
    if "allocator" in request["options"]:
        tenant = Instance(engine, request | NOTHING_TO_CALL)
        tenant.instantiate(compile_module(engine, EARLIER_TENANT), [], tenant.raw)
        tenant.close()
    replies = []
    for reply in episode(Instance(engine, request), module):
        replies.append(reply)
        if len(replies) <= len(request["calls"]):
            yield reply
    # What goes wrong after the last step counts as part of it, so a case that ends there shows it again.
    if len(replies) > len(request["calls"]):
        yield (goes_on(replies[-1]) and encore(engine, module, request, replies)) or replies[-1]
