"""A divergence as a script for a JavaScript shell, which throws if the bug shows."""

import json
import math
import struct
import textwrap
from collections.abc import Iterator
from typing import Any, NamedTuple

from difftest.model.outcomes import COMPILE_STEP, FIRST_CALL_STEP, START_STEP, Status
from difftest.model.values import Open, Value, witness
from difftest.model.verdicts import Difference, Part
from difftest.oracles.javascript.harness import SCRIPT, SLOT_BYTES, TYPE_BYTES, steps_of

_BITS_OF = {
    "i32": "BigInt({})",
    "i64": "{}",
    "f32": "BigInt(new Uint32Array(Float32Array.of({}).buffer)[0])",
    "f64": "new BigUint64Array(Float64Array.of({}).buffer)[0]",
}
_FORMATS = {"i32": "<i", "i64": "<q", "f32": "<f", "f64": "<d"}
_COMPILING = "const module = new WebAssembly.Module(bytes);\n"
# jsc prints an uncaught error on its standard output, where it would not be taken for a complaint.
_ONLY_COMPILING = """\
try {
  new WebAssembly.Module(bytes);
} catch (error) {
  (globalThis.printErr ?? console.error)(String(error));
  throw error;
}
"""
_EXPECT = """\
function expect(found, wanted) {
  if (found !== wanted) throw new Error(`expected ${wanted}, found ${found}`);
}
"""
_SLOT = f"""\
const slot = (hex, index) =>
  BigInt("0x" + hex.substr({2 * SLOT_BYTES} * index, {2 * SLOT_BYTES}).match(/../g).reverse().join(""));
"""
_ENDING = """\
function ending(action) {
  try {
    action();
    return "returned";
  } catch (error) {
    return error instanceof WebAssembly.RuntimeError ? "trapped" : error instanceof WebAssembly.Exception
      ? "threw" : String(error);
  }
}
"""


class Script(NamedTuple):
    text: str
    control: str  # without its checks


def scripts_of(request: dict[str, Any], difference: Difference) -> Iterator[Script]:
    """A plain one, if JavaScript can hold all of the case's values; and then one with the whole harness."""
    request = request | {"calls": request["calls"][: max(0, difference.step - START_STEP)]}
    if difference.step == COMPILE_STEP:
        yield Script(_bytes(request) + _ONLY_COMPILING, "")
        return
    if _is_plain(request, difference):
        yield _plain(request, difference)
    yield _harnessed(request, difference)


def _bytes(request: dict[str, Any]) -> str:
    numbers = textwrap.fill(", ".join(map(str, bytes.fromhex(request["program"]))), 100)
    return f"const bytes = new Uint8Array([\n{numbers}]);\n"


def _is_plain(request: dict[str, Any], difference: Difference) -> bool:
    types = [it for name, _ in request["calls"] for side in request["functions"][name] for it in side]
    types += [request["globals"][difference.name]] if difference.part is Part.GLOBAL else []
    if "imports" in request or not set(types) <= _FORMATS.keys():
        return False
    return not any(math.isnan(it) for call in request["calls"] for it in _numbers(request, *call))


def _numbers(request: dict[str, Any], name: str, args: list[int]) -> list[float]:
    pairs = zip(request["functions"][name][0], args, strict=True)
    return [struct.unpack(_FORMATS[it], bits.to_bytes(TYPE_BYTES[it], "little"))[0] for it, bits in pairs]


def _plain(request: dict[str, Any], difference: Difference) -> Script:
    steps = ["wasm = new WebAssembly.Instance(module).exports"]
    for name, args in request["calls"]:
        pairs = zip(_numbers(request, name, args), request["functions"][name][0], strict=True)
        words = ", ".join(json.dumps(number) + "n" * (type_ == "i64") for number, type_ in pairs)
        steps.append(f"result = wasm[{json.dumps(name)}]({words})")
    lines = "".join(f"status = ending(() => {step});\n" for step in steps)
    if request["rehearses"]:
        again = "// The second instance runs the code that the first made hot.\n"
        lines = f"{again}for (let turn = 0; turn < 2; turn++) {{\n{textwrap.indent(lines, '  ')}}}\n"
    control = f"{_bytes(request)}{_COMPILING}{_ENDING}let wasm, result, status;\n{lines}"
    checks = [_expect("status", json.dumps(difference.expected.status.value)), *_memory_checks(difference)]
    if difference.part in (Part.VALUE, Part.GLOBAL):
        type_ = _type_at(request, difference)
        place = f"[result].flat()[{difference.index}]"
        place = f"wasm[{json.dumps(difference.name)}].value" if difference.part is Part.GLOBAL else place
        checks.append(_expect_bits(_BITS_OF[type_].format(place), difference.expected_value, type_))
    return Script(control + _EXPECT + "".join(checks), control)


def _harnessed(request: dict[str, Any], difference: Difference) -> Script:
    lines = "".join(f"reply = step(...{json.dumps(step)});\n" for step in steps_of(request))
    control = f"{SCRIPT.lstrip()}\nlet reply;\n{lines}const wasm = observed.tested;\n"
    kind = {Status.TRAPPED: '"RuntimeError"', Status.THREW: '"Exception"'}.get(difference.expected.status)
    checks = [_expect("reply.error?.[0]", kind or "undefined"), *_memory_checks(difference)]
    if difference.part in (Part.VALUE, Part.GLOBAL):
        place = f"slot(reply.values, {difference.index})"
        if difference.part is Part.GLOBAL:
            place = f"slot(reply.state.globals, {list(request['globals']).index(difference.name)})"
        checks.append(_expect_bits(place, difference.expected_value, _type_at(request, difference)))
    elif difference.part is Part.HOST_CALLS:
        checks += _host_call_checks(request, difference)
    return Script(control + _EXPECT + _SLOT + "".join(checks), control)


def _type_at(request: dict[str, Any], difference: Difference) -> str:
    if difference.part is Part.GLOBAL:
        return str(request["globals"][difference.name])
    name, _ = request["calls"][difference.step - FIRST_CALL_STEP]
    return str(request["functions"][name][1][difference.index])


def _memory_checks(difference: Difference) -> Iterator[str]:
    buffer = f"wasm[{json.dumps(difference.name)}].buffer"
    if difference.part is Part.MEMORY:
        word = f"new DataView({buffer}).getBigUint64({difference.index}, true)"
        yield _expect_bits(word, difference.expected_value, "i64")
    elif difference.part is Part.MEMORY_SIZE:
        yield _expect(f"{buffer}.byteLength", str(difference.expected_value))


def _host_call_checks(request: dict[str, Any], difference: Difference) -> Iterator[str]:
    assert difference.expected.state
    calls = difference.expected.state.host_calls
    yield _expect("reply.state.host_calls.length", str(len(calls)))
    for name, args in calls[difference.index : difference.index + 1]:
        call = f"reply.state.host_calls[{difference.index}]"
        yield _expect(f'request.imports[{call}[0]][0].join(".")', json.dumps(name))
        params = next(it[0] for parts, it in request["imports"] if it and ".".join(parts) == name)
        for index, (value, type_) in enumerate(zip(args, params, strict=False)):
            yield _expect_bits(f"slot({call}[1], {index})", value, type_)


def _expect(found: str, wanted: str) -> str:
    return f"expect({found}, {wanted});\n"


def _expect_bits(found: str, value: Value | None, type_: str) -> str:
    assert value is not None
    fixed = (1 << 8 * TYPE_BYTES[type_]) - 1 & ~(value.mask if isinstance(value, Open) else 0)
    return _expect(f"{found} & {fixed:#x}n", f"{witness(value) & fixed:#x}n")
