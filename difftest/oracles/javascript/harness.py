"""The part of a driver that suits any JavaScript engine. `wrappers` describes the slots."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

SLOT_BYTES = 16
TYPE_BYTES = {"i32": 4, "i64": 8, "f32": 4, "f64": 8, "v128": 16, "ref": 4}
SOURCE = " (evaluating "  # after this a message quotes the harness

SCRIPT = """
const SLOT_BYTES = 16, CHUNK_BYTES = 1024;
const slots = new WebAssembly.Memory({initial: 1, maximum: 1});
const slotBytes = new Uint8Array(slots.buffer);
const readSlots = count => slotBytes.subarray(0, SLOT_BYTES * count).toHex();
const compile = hex => new WebAssembly.Module(Uint8Array.fromHex(hex));
let request, modules, observed, rehearsal;

// Imports are given by position, since two of them may share a name.
function instantiate(module, imports) {
  const next = new Proxy({}, {get: () => imports.shift()});
  return new WebAssembly.Instance(module, new Proxy({}, {get: () => next})).exports;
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

class Run {
  hostCalls = [];
  hostValuesUsed = 0;

  start() {
    const wrapper = (name, imports) =>
      request[name] && instantiate(modules[name] ??= compile(request[name]), imports);
    const provided = wrapper("provider", []);
    const hosts = wrapper("hosts", [position => this.answerHostCall(position), slots]);
    const imports = request.imports.map(([_, isHost], position) => (isHost ? hosts : provided)[position]);
    this.tested = instantiate(modules.program, imports);
    const [functions, globals] = [request.function_names, request.global_names].map(
      names => names.map(name => this.tested[name]));
    this.caller = wrapper("caller", [...functions, slots, ...globals]);
  }

  call(position, args, resultCount) {
    slotBytes.set(Uint8Array.fromHex(args));
    this.caller[position]();
    return readSlots(resultCount);
  }

  answerHostCall(position) {
    const [params, results] = request.imports[position][1];
    this.hostCalls.push([position, readSlots(params.length)]);
    results.forEach((type, index) => {
      if (type == "ref") return;
      const value = request.host_values[this.hostValuesUsed++ % request.host_values.length];
      slotBytes.set(Uint8Array.fromHex(value), SLOT_BYTES * index);
    });
  }

  state() {
    this.caller.globals();
    return {
      globals: readSlots(request.global_names.length),
      memories: request.memories.map(name => snapshot(this.tested[name])),
      host_calls: this.hostCalls.splice(0),
    };
  }
}

function load(given) {
  [request, observed, rehearsal] = [given, new Run(), given.rehearses ? new Run() : null];
  modules = {program: compile(request.program)};
}

function attempt(action) {
  try {
    return {values: action()};
  } catch (error) {
    return {error: error instanceof WebAssembly.Exception ? ["Exception", ""] : [error.name, error.message]};
  }
}

// Instances share their module's code, so a rehearsal on another brings up the tier of all that a step runs.
function step(name, ...args) {
  if (name == "load") return attempt(() => load(...args));
  if (rehearsal) attempt(() => rehearsal[name](...args));
  const reply = attempt(() => observed[name](...args));
  return observed.caller ? {...reply, state: observed.state()} : reply;
}
"""


class Wording(NamedTuple):
    """Patterns of one engine's messages. The first that matches decides."""

    traps: dict[str, list[str]]
    endings: dict[str, tuple[str, str]]  # a status and its reason
    particulars: str  # what is left out of any other reason


def to_slots(values: list[int]) -> str:
    return b"".join(value.to_bytes(SLOT_BYTES, "little") for value in values).hex()


def from_slots(text: str, types: list[str]) -> list[int]:
    data = bytes.fromhex(text)
    return [
        int.from_bytes(data[SLOT_BYTES * index : SLOT_BYTES * index + TYPE_BYTES[name]], "little")
        for index, name in enumerate(types)
    ]


def failure(wording: Wording, kind: str, message: str) -> dict[str, Any]:
    if kind == "Exception":
        return {"status": "threw"}
    for pattern, (status, reason) in wording.endings.items():
        if re.search(pattern, message):
            return {"status": status, "reason": reason, "detail": message}
    for pattern, traps in wording.traps.items() if kind == "RuntimeError" else ():
        if re.search(pattern, message):
            return {"status": "trapped", "traps": traps}
    status = "rejected" if kind in ("CompileError", "LinkError") else "crashed"
    reason = re.sub(wording.particulars, "", message)
    return {"status": status, "reason": reason, "detail": f"{kind}: {message.partition(SOURCE)[0]}"}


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


def steps_of(request: dict[str, Any]) -> Iterator[list[Any]]:
    """The arguments of each `step` in the script."""
    functions = list(request["functions"])
    setup = {key: request.get(key) for key in ("provider", "hosts", "caller", "memories", "rehearses")} | {
        "program": "".join(request["program"].split()),
        "imports": request.get("imports", []),
        "function_names": functions,
        "global_names": list(request["globals"]),
        "host_values": [to_slots([value]) for value in request.get("host_values", ())],
    }
    yield ["load", setup]
    yield ["start"]
    for name, args in request["calls"]:
        yield ["call", functions.index(name), to_slots(args), len(request["functions"][name][1])]


def run_in(
    evaluate: Callable[[str], str], wording: Wording, request: dict[str, Any]
) -> Iterator[dict[str, Any]]:
    """`evaluate` gives the value of one line of code, in an engine that has run SCRIPT."""
    steps = steps_of(request)

    def step() -> dict[str, Any]:
        answer = json.loads(evaluate(f"JSON.stringify(step(...{json.dumps(next(steps))}))"))
        reply = failure(wording, *answer["error"]) if "error" in answer else {"status": "returned"}
        if "values" in answer:
            reply["values"] = answer["values"]
        return reply | state_of(answer["state"], request) if "state" in answer else reply

    compiled = step()
    yield compiled
    if request["compile_only"] or compiled["status"] != "returned":
        return
    started = step()
    yield started
    for name, args in request["calls"] if started["status"] == "returned" else ():
        params, results = request["functions"][name]
        if any(arg for arg, param in zip(args, params, strict=True) if param == "ref"):
            yield {"status": "unsupported", "reason": "a host reference as an argument"}
            break
        reply = step()
        yield reply | {"values": from_slots(reply["values"], results)} if "values" in reply else reply
        if reply["status"] not in ("returned", "trapped", "threw"):
            break
