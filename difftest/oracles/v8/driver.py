"""Drives V8, in a worker and in `repro.py`. `oracles.engine` describes drivers, and `wrappers` the slots."""

import atexit
import functools
import json
import re
from collections.abc import Iterator
from typing import Any

from py_mini_racer import MiniRacer, init_mini_racer

FLAGS = ["--single-threaded", "--no-wasm-lazy-compilation", "--no-wasm-tier-up", "--no-wasm-dynamic-tiering"]
COMPILER_FLAGS = {"baseline": "--liftoff", "optimising": "--no-liftoff"}
SLOT_BYTES = 16
TYPE_BYTES = {"i32": 4, "i64": 8, "f32": 4, "f64": 8, "v128": 16, "ref": 4}

# The first pattern that matches decides.
TRAPS = {
    "unreachable": ["unreachable"],
    "(divide|remainder) by zero": ["divide-by-zero"],
    "divide result unrepresentable": ["integer-overflow"],
    "float unrepresentable in integer range": ["invalid-conversion", "integer-overflow"],
    "(memory access|data segment.*) out of bounds": ["memory-out-of-bounds"],
    "(table index is|element segment) out of bounds": ["table-out-of-bounds"],
    "array element access out of bounds": ["array-out-of-bounds"],
    "signature mismatch": ["null-table-entry", "signature-mismatch"],
    "null function": ["null-table-entry"],
    "dereferencing a null pointer|rethrowing null value": ["null-reference"],
    "illegal cast": ["cast-failure"],
    "unaligned accesses": ["unaligned-atomic"],
    "cannot be called in this context": ["unshared-wait"],
}
ENDINGS = {
    "Maximum call stack size exceeded": ("exhausted", "stack"),
    "Out of memory|new array is too large|[Cc]ould not allocate": ("exhausted", "memory"),
    "mix of legacy and new exception": ("unsupported", "both kinds of exceptions in one module on v8"),
    "(internal|implementation) limit|(local count|array.new_fixed) too large|[Ee]xceed\\w+ maximum"
    "|> maximum function size|max br_table size|depth is greater than": ("unsupported", "a limit of V8"),
}

SCRIPT = """
const SLOT_BYTES = 16, CHUNK_BYTES = 1024;
const slots = new WebAssembly.Memory({initial: 1, maximum: 1});
const slotBytes = new Uint8Array(slots.buffer);
const readSlots = count => slotBytes.subarray(0, SLOT_BYTES * count).toHex();
const compile = hex => new WebAssembly.Module(Uint8Array.fromHex(hex));
let request, module, tested, caller, hostCalls, hostValuesUsed;

// Imports are given by position, since two of them may share a name.
function instantiate(module, imports) {
  const next = new Proxy({}, {get: () => imports.shift()});
  return new WebAssembly.Instance(module, new Proxy({}, {get: () => next})).exports;
}

function answerHostCall(position) {
  const [params, results] = request.imports[position][1];
  hostCalls.push([position, readSlots(params.length)]);
  results.forEach((type, index) => {
    if (type == "ref") return;
    const value = request.host_values[hostValuesUsed++ % request.host_values.length];
    slotBytes.set(Uint8Array.fromHex(value), SLOT_BYTES * index);
  });
}

function snapshot({buffer}) {
  const words = new Int32Array(buffer), chunks = [];
  for (let index = 0; index < words.length; index++) {
    if (words[index] == 0) continue;
    index |= CHUNK_BYTES / 4 - 1;
    const offset = 4 * (index + 1) - CHUNK_BYTES;
    chunks.push([offset, new Uint8Array(buffer, offset, CHUNK_BYTES).toHex()]);
  }
  return [buffer.byteLength, chunks];
}

function state() {
  caller.globals();
  return {
    globals: readSlots(request.global_names.length),
    memories: request.memories.map(name => snapshot(tested[name])),
    host_calls: hostCalls.splice(0),
  };
}

const steps = {
  compile(given) {
    [request, caller, hostCalls, hostValuesUsed] = [given, null, [], 0];
    module = compile(request.program);
  },
  start() {
    const provided = request.provider && instantiate(compile(request.provider), []);
    const hosts = request.hosts && instantiate(compile(request.hosts), [answerHostCall, slots]);
    const imports = request.imports.map(([_, isHost], position) => (isHost ? hosts : provided)[position]);
    tested = instantiate(module, imports);
    const [functions, globals] = [request.function_names, request.global_names].map(
      names => names.map(name => tested[name]));
    caller = instantiate(compile(request.caller), [...functions, slots, ...globals]);
  },
  call(position, args, resultCount) {
    slotBytes.set(Uint8Array.fromHex(args));
    caller[position]();
    return readSlots(resultCount);
  },
};

function step(name, ...args) {
  const reply = {};
  try {
    reply.values = steps[name](...args);
  } catch (error) {
    reply.error = error instanceof WebAssembly.Exception ? ["Exception", ""] : [error.name, error.message];
  }
  return caller ? {...reply, state: state()} : reply;
}
"""


@functools.cache
def engine(compiler: str) -> Any:
    init_mini_racer(flags=[*FLAGS, COMPILER_FLAGS[compiler]])  # refuses a second set of flags
    racer = MiniRacer()
    atexit.register(racer.close)
    racer.eval(SCRIPT)
    return racer


def to_slots(values: list[int]) -> str:
    return b"".join(value.to_bytes(SLOT_BYTES, "little") for value in values).hex()


def from_slots(text: str, types: list[str]) -> list[int]:
    data = bytes.fromhex(text)
    return [
        int.from_bytes(data[SLOT_BYTES * index : SLOT_BYTES * index + TYPE_BYTES[name]], "little")
        for index, name in enumerate(types)
    ]


def failure(kind: str, message: str) -> dict[str, Any]:
    if kind == "Exception":
        return {"status": "threw"}
    for pattern, (status, reason) in ENDINGS.items():
        if re.search(pattern, message):
            return {"status": status, "reason": reason, "detail": message}
    for pattern, traps in TRAPS.items() if kind == "RuntimeError" else ():
        if re.search(pattern, message):
            return {"status": "trapped", "traps": traps}
    reason = re.sub(r"^WebAssembly\.\w+\(\): (Compiling function .*? failed: )?| @\+\d+$", "", message)
    status = "rejected" if kind in ("CompileError", "LinkError") else "crashed"
    return {"status": status, "reason": reason, "detail": f"{kind}: {message}"}


def state_of(state: dict[str, Any], request: dict[str, Any]) -> dict[str, Any]:
    globals_ = from_slots(state["globals"], list(request["globals"].values()))
    called = [(*request["imports"][position], args) for position, args in state["host_calls"]]
    return {
        "globals": dict(zip(request["globals"], globals_, strict=True)),
        "memories": {
            name: (size, {offset: bytes.fromhex(chunk) for offset, chunk in chunks})
            for name, (size, chunks) in zip(request["memories"], state["memories"], strict=True)
        },
        "host_calls": [(".".join(name), from_slots(args, params)) for name, (params, _), args in called],
    }


def run(request: dict[str, Any]) -> Iterator[dict[str, Any]]:
    racer = engine(request["compiler"])

    def step(*args: object) -> dict[str, Any]:
        answer = json.loads(racer.eval(f"JSON.stringify(step(...{json.dumps(args)}))"))
        reply = failure(*answer["error"]) if "error" in answer else {"status": "returned"}
        if "values" in answer:
            reply["values"] = answer["values"]
        return reply | state_of(answer["state"], request) if "state" in answer else reply

    functions = list(request["functions"])
    setup = {key: request.get(key) for key in ("provider", "hosts", "caller", "memories")} | {
        "program": "".join(request["program"].split()),
        "imports": request.get("imports", []),
        "function_names": functions,
        "global_names": list(request["globals"]),
        "host_values": [to_slots([value]) for value in request.get("host_values", ())],
    }
    compiled = step("compile", setup)
    yield compiled
    if request["compile_only"] or compiled["status"] != "returned":
        return
    started = step("start")
    yield started
    for name, args in request["calls"] if started["status"] == "returned" else ():
        params, results = request["functions"][name]
        if any(arg for arg, param in zip(args, params, strict=True) if param == "ref"):
            yield {"status": "unsupported", "reason": "a host reference as an argument"}
            break
        reply = step("call", functions.index(name), to_slots(args), len(results))
        yield reply | {"values": from_slots(reply["values"], results)} if "values" in reply else reply
        if reply["status"] not in ("returned", "trapped", "threw"):
            break
