"""An LLVM case as a program whose `main` makes the calls and checks them.

Values pass through byte buffers, as `oracles.llvmlite.harness` lays them out, and are compared as bytes.
"""

import itertools
import re
import struct
from collections.abc import Iterator, Sequence
from dataclasses import replace
from types import MappingProxyType
from typing import Literal

from difftest.ir.llvm import Function, Module, format_module
from difftest.ir.llvm.editing import clone_module, used_symbols
from difftest.ir.llvm.module import DESTRUCTORS
from difftest.ir.llvm.spelling import spell_name
from difftest.ir.llvm.types import leaf_types
from difftest.model.hosts import host_value
from difftest.model.outcomes import FIRST_CALL_STEP, START_STEP
from difftest.model.state import CHUNK_BYTES, HostCall, Region, State
from difftest.model.values import Open, Value
from difftest.oracles.cmd.scripts import PRINTING, Aspect, Check, Script, fixed_bits
from difftest.oracles.llvmlite import harness
from difftest.oracles.llvmlite.linking import NOT_NATIVE, linkable
from difftest.oracles.llvmlite.staging import Staging, host_name

FAILED = 86  # an exit status that a tool is unlikely to use for errors of its own
_MOST_ZEROS = 1 << 16  # to check of one run of them
_EMPTY = Region(0, {})
_RESULTS = "@difftest.results"
_OWN_VALUE = re.compile(r"(%\w+)\.N\b")
_NO_OPTIMISING = "noinline optnone"  # or an optimiser would work out each call from its constant arguments

# A byte is not even loaded if all of it is open, since it may be poison.
_COMPARISON = """
define internal i1 @difftest.same(ptr %actual, ptr %expected, ptr %open, i64 %size) {attributes} {{
entry:
  br label %next
next:
  %index = phi i64 [ 0, %entry ], [ %after, %byte ], [ %after, %compare ]
  %is_done = icmp eq i64 %index, %size
  br i1 %is_done, label %same, label %byte
byte:
  %after = add i64 %index, 1
  %open_at = getelementptr i8, ptr %open, i64 %index
  %open_bits = load i8, ptr %open_at
  %is_open = icmp eq i8 %open_bits, -1
  br i1 %is_open, label %next, label %compare
compare:
  %actual_at = getelementptr i8, ptr %actual, i64 %index
  %actual_byte = load i8, ptr %actual_at
  %expected_at = getelementptr i8, ptr %expected, i64 %index
  %expected_byte = load i8, ptr %expected_at
  %have = or i8 %actual_byte, %open_bits
  %want = or i8 %expected_byte, %open_bits
  %is_equal = icmp eq i8 %have, %want
  br i1 %is_equal, label %next, label %different
different:{report}
  ret i1 false
same:
  ret i1 true
}}
"""
_COMPLAINT = b"byte %lld is 0x%02x, and not 0x%02x\n\0"
_REPORT = """
  %have32 = zext i8 %actual_byte to i32
  %want32 = zext i8 %expected_byte to i32
  %printed = call i32 (ptr, ...) @printf(ptr {complaint}, i64 %index, i32 %have32, i32 %want32)"""

# The tape has a record of each call that the host should get: the function's index, the two sizes, the
# arguments, their open bits, and the results to give. `difftest.played` sticks at the last record, which is
# that of no function, after a call that is not the expected one.
_HOST = """
@difftest.played = internal global i64 0
define internal void @difftest.host(i64 %function, ptr %args, ptr %results) {attributes} {{
entry:
  %played = load i64, ptr @difftest.played
  %record = getelementptr i8, ptr {tape}, i64 %played
  %wanted = load i64, ptr %record, align 1
  %is_wanted = icmp eq i64 %function, %wanted
  br i1 %is_wanted, label %arguments, label %wrong
arguments:
  %size_at = getelementptr i8, ptr %record, i64 8
  %size = load i64, ptr %size_at, align 1
  %count_at = getelementptr i8, ptr %record, i64 16
  %count = load i64, ptr %count_at, align 1
  %expected = getelementptr i8, ptr %record, i64 24
  %open = getelementptr i8, ptr %expected, i64 %size
  %given = getelementptr i8, ptr %open, i64 %size
  %is_right = call i1 @difftest.same(ptr %args, ptr %expected, ptr %open, i64 %size)
  br i1 %is_right, label %next, label %wrong
next:
  %index = phi i64 [ 0, %arguments ], [ %after, %copy ]
  %is_done = icmp eq i64 %index, %count
  br i1 %is_done, label %done, label %copy
copy:
  %from = getelementptr i8, ptr %given, i64 %index
  %to = getelementptr i8, ptr %results, i64 %index
  %byte = load i8, ptr %from
  store i8 %byte, ptr %to
  %after = add i64 %index, 1
  br label %next
done:
  %sizes = add i64 %size, %size
  %content = add i64 %sizes, %count
  %length = add i64 %content, 24
  %position = add i64 %played, %length
  store i64 %position, ptr @difftest.played
  ret void
wrong:
  store i64 {stuck}, ptr @difftest.played
  ret void
}}
"""
_PRINTING_SAMPLE = f"""\
@word = constant [{len(PRINTING) + 1} x i8] c"{PRINTING}\\00"
declare i32 @printf(ptr, ...)
define i32 @main() {{
  %printed = call i32 (ptr, ...) @printf(ptr @word)
  ret i32 0
}}
"""


class LlvmScript(Script):
    """A check's code leaves its verdict in `%ok.N`. In `main`, its position takes the place of each N."""

    samples = MappingProxyType({PRINTING: _PRINTING_SAMPLE})
    never = NOT_NATIVE
    failure_status = FAILED
    trivial_case = "define i32 @f() {\n  ret i32 7\n}\n; run: @f()\n"

    def _checks(self) -> list[Check]:
        self._module = _runnable(self.case.program, self.triple)
        self._order = self._module.target.byte_order
        self._record = struct.Struct("<qqq" if self._order == "little" else ">qqq")
        self._calls = self.case.calls
        if self.case.world is not None:
            program = clone_module(self._module)
            self._calls = Staging(replace(self.case, program=program), self._module).calls
        used = used_symbols(self._module)
        self._hosts = {key: it for key, it in self._module.functions.items() if it.is_host and it in used}
        self._constants: dict[bytes, str] = {}
        self._thunks: dict[str, str] = {}  # by body
        self._results_size = 1
        self._tape = bytearray()
        self._values_given = itertools.count()
        checks, before = [], State()
        for step, result in enumerate(self.expected[START_STEP:], START_STEP):
            assert result.state is not None
            codes = {
                Aspect.RESULT: [self._call(step)] if step > START_STEP else [],
                Aspect.HOST_CALLS: [self._host_calls_are(result.state.host_calls)] if self._hosts else [],
                Aspect.GLOBAL: self._globals_are(result.state, before, step == len(self.expected) - 1),
            }
            checks += [Check(step, aspect, code) for aspect in codes for code in codes[aspect]]
            before = result.state
        return checks

    def text(self, checks: Sequence[Check]) -> str:
        program = clone_module(self._module)
        defined = {key for key, it in program.functions.items() if it.is_host or _registers_handler(it)}
        hosts = [harness.host_definition(host, index) for index, host in enumerate(self._hosts.values())]
        stubs = [_stub(it) for it in program.functions.values() if _registers_handler(it)]
        program.functions = {key: it for key, it in program.functions.items() if key not in defined}
        thunks = [
            harness.thunk_definition(name, f"{_NO_OPTIMISING} {body}") for body, name in self._thunks.items()
        ]
        parts = [format_module(program), *hosts, *stubs, *thunks, self._runtime(), _main(checks)]
        return "\n".join(parts) + "".join(
            f"{name} = {_array(data)}\n" for data, name in self._constants.items()
        )

    def _runtime(self) -> str:
        printf = self._module.functions.get("printf")
        can_print = PRINTING in self.abilities
        report = _REPORT.format(complaint=self._constant(_COMPLAINT)) if can_print else ""
        parts = [_COMPARISON.format(attributes=_NO_OPTIMISING, report=report)]
        parts.append(f"{_RESULTS} = internal global [{self._results_size} x i8] zeroinitializer\n")
        if can_print and not (printf and printf.name == "printf"):
            parts.append("declare i32 @printf(ptr, ...)\n")
        if self._hosts:
            # Two last records, so that the position after all the right calls is not the one that sticks.
            tape = self._constant(bytes(self._tape) + 2 * self._record.pack(-1, 0, 0))
            stuck = len(self._tape) + self._record.size
            parts.append(_HOST.format(attributes=_NO_OPTIMISING, tape=tape, stuck=stuck))
        return "".join(parts)

    def _constant(self, data: bytes) -> str:
        return self._constants.setdefault(data, f"@difftest.bytes.{len(self._constants)}")

    def _comparison(self, actual: str, expected: bytes, open_bits: bytes) -> str:
        operands = f"ptr {self._constant(expected)}, ptr {self._constant(open_bits)}, i64 {len(expected)}"
        return f"%ok.N = call i1 @difftest.same(ptr {actual}, {operands})"

    def _call(self, step: int) -> str:
        call = self._calls[step - FIRST_CALL_STEP]
        function = self._module.functions[call.function]
        thunk = self._thunks.setdefault(harness.thunk_body(function), f"difftest.call.{len(self._thunks)}")
        args, _ = _packed(call.args, harness.layout_of(function.signature.params), self._order)
        expected, open_bits = _packed(
            self.expected[step].values, harness.layout_of([function.result]), self._order
        )
        self._results_size = max(self._results_size, len(expected))
        name = f"@{spell_name(function.name)}"
        lines = [
            f"; the bytes that {name} returns",
            f"call void @{thunk}(ptr {name}, ptr {self._constant(args)}, ptr {_RESULTS})",
            self._comparison(_RESULTS, expected, open_bits),
        ]
        return "\n  ".join(lines)

    def _host_calls_are(self, calls: Sequence[HostCall]) -> str:
        indices = {key: index for index, key in enumerate(self._hosts)}
        for name, values in calls:
            name = name if name in self._hosts else host_name(name, len(values))
            host = self._hosts[name]
            args, open_bits = _packed(values, harness.layout_of(host.signature.params), self._order)
            leaves = zip(leaf_types(host.result), self._values_given, strict=False)
            given = [0 if leaf.is_pointer else host_value(ordinal, leaf.bits) for leaf, ordinal in leaves]
            results, _ = _packed(given, harness.layout_of([host.result]), self._order)
            self._tape += (
                self._record.pack(indices[name], len(args), len(results)) + args + open_bits + results
            )
        lines = [
            "; the host's functions and their arguments' bytes",
            "%played.N = load i64, ptr @difftest.played",
            f"%ok.N = icmp eq i64 %played.N, {len(self._tape)}",
        ]
        return "\n  ".join(lines)

    def _globals_are(self, state: State, before: State, is_last: bool) -> list[str]:
        codes = []
        for key, region in state.memories.items():
            name = f"@{spell_name(self._module.globals[key].name)}"
            for offset, size in _spans(region, None if is_last else before.memories.get(key, _EMPTY)):
                open_bits = bytes(_open_byte(region, address) for address in range(offset, offset + size))
                lines = [
                    f"; the bytes of {name} from {offset} on",
                    f"%at.N = getelementptr i8, ptr {name}, i64 {offset}",
                    self._comparison("%at.N", region.read(offset, size), open_bits),
                ]
                codes.append("\n  ".join(lines))
        return codes


def _runnable(module: Module, triple: str) -> Module:
    """It leaves the names `main` and `printf` to us. As in the reference, nothing runs after the calls."""
    module = clone_module(linkable(module, triple=triple))
    module.globals.pop(DESTRUCTORS, None)
    for symbol in (*module.functions.values(), *module.globals.values()):
        is_from_libc = isinstance(symbol, Function) and symbol.is_declaration
        if symbol.name == "main" or (symbol.name == "printf" and not is_from_libc):
            symbol.name = module.unused_name(f"own.{symbol.name}")
    return module


def _registers_handler(function: Function) -> bool:
    return function.name in ("difftest.atexit", "difftest.__cxa_atexit")


def _stub(function: Function) -> str:
    params = ", ".join(map(str, function.signature.params))
    return f"define internal i32 @{function.name}({params}) {{\n  ret i32 0\n}}\n"


def _main(checks: Sequence[Check]) -> str:
    def block(position: int, check: Check) -> str:
        comment, _, code = check.code.partition("\n")
        code = _OWN_VALUE.sub(rf"\1.{position}", code)
        branch = f"br i1 %ok.{position}, label %check.{position + 1}, label %failed"
        return f"check.{position}:\n  {comment}\n{code}\n  {branch}\n"

    blocks = "".join(itertools.starmap(block, enumerate(checks)))
    ends = f"check.{len(checks)}:\n  ret i32 0\nfailed:\n  ret i32 {FAILED}\n"
    return f"define i32 @main() {_NO_OPTIMISING} {{\n{blocks}{ends}}}\n"


def _array(data: bytes) -> str:
    content = 'c"' + "".join(f"\\{byte:02X}" for byte in data) + '"' if any(data) else "zeroinitializer"
    return f"private constant [{len(data)} x i8] {content}"


def _packed(
    values: Sequence[Value], layout: harness.Layout, order: Literal["little", "big"]
) -> tuple[bytes, bytes]:
    """The values' bytes, and their open bits. A lane that holds any poison is open throughout."""
    data, open_bits = bytearray(), bytearray()
    for value, (lanes, width, size) in zip(values, layout, strict=True):
        bits, fixed = fixed_bits(value, lanes * width)
        poison, ones = value.poison | value.may_poison if isinstance(value, Open) else 0, (1 << width) - 1
        for shift in range(0, lanes * width, width):
            data += (bits >> shift & ones).to_bytes(size, order)
            is_unknown = poison >> shift & ones or not fixed >> shift & ones
            open_bits += b"\xff" * size if is_unknown else (~fixed >> shift & ones).to_bytes(size, order)
    return bytes(data), bytes(open_bits)


def _open_byte(region: Region, address: int) -> int:
    return (
        0xFF if address in region.poison or address in region.may_poison else region.open_bits.get(address, 0)
    )


def _spans(region: Region, before: Region | None) -> Iterator[tuple[int, int]]:
    """What to check of a global: all of a small one, and otherwise what changed, or at the end all of it."""
    if region.size <= CHUNK_BYTES:
        yield 0, region.size
        return
    busy = region.chunks.keys() | {address - address % CHUNK_BYTES for address in region.open_bits}
    if before is not None:
        offsets = region.chunks.keys() | before.chunks.keys()
        changed = (at for at in sorted(offsets) if region.chunks.get(at) != before.chunks.get(at))
        yield from ((at, min(CHUNK_BYTES, region.size - at)) for at in changed)
        return
    for is_busy, run in itertools.groupby(range(0, region.size, CHUNK_BYTES), busy.__contains__):
        offsets_in_run = list(run)
        size = min(CHUNK_BYTES * len(offsets_in_run), region.size - offsets_in_run[0])
        yield offsets_in_run[0], size if is_busy else min(size, _MOST_ZEROS)
