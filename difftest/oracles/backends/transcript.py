"""The IR that makes a case's calls in another process, and the reader of what that process writes.

It is part of the driver. Records go to standard output, between whatever the program prints: each has a
mark, a tag, a size and so many bytes. A step ends in a record of each global and one of how it ended.
"""

import struct
from collections.abc import Iterator
from typing import Any

from difftest.oracles.llvmlite.driver import Layout, Reply, nonzero_chunks, pack, size_of, unpack

ENTRY = "difftest.play"
MARK = bytes.fromhex("d1ff7e57c0de9a5e")
GLOBAL, RETURNED, EXITED, ABORTED = -1, -2, -3, -4  # a tag from 0 up is the index of a host function

# `size_t` is replaced by the target's type. A process ends in a trap, since no way to exit is left to it.
PLAYER = """
@difftest.head = internal global {{ [8 x i8], i32, i32 }} {{ [8 x i8] {mark}, i32 0, i32 0 }}
declare size_t @write(i32, ptr, size_t)
declare i32 @fflush(ptr)
declare i32 @__cxa_atexit(ptr, ptr, ptr)
declare void @llvm.trap()

define internal void @difftest.record(i32 %tag, ptr %data, i32 %size) {{
  store i32 %tag, ptr getelementptr (i8, ptr @difftest.head, i32 8), align 1
  store i32 %size, ptr getelementptr (i8, ptr @difftest.head, i32 12), align 1
  call size_t @write(i32 signext 1, ptr @difftest.head, size_t 16)
  %wide = zext i32 %size to i128
  %count = trunc i128 %wide to size_t
  call size_t @write(i32 signext 1, ptr %data, size_t %count)
  ret void
}}
define internal void @difftest.report(i32 %tag, ptr %data, i32 %size) {{
{state}
  call void @difftest.record(i32 %tag, ptr %data, i32 %size)
  ret void
}}

; A call's row has its thunk, its function, its arguments and the size of its results.
%difftest.call = type {{ ptr, ptr, ptr, i32 }}
@difftest.calls = internal constant [{count} x %difftest.call] [{calls}]

define void @{entry}() {{
start:
  br label %report
report:
  %index = phi i32 [ 0, %start ], [ %next, %call ]
  %filled = phi i32 [ 0, %start ], [ %size, %call ]
  call void @difftest.report(i32 {returned}, ptr @difftest.results, i32 %filled)
  %is_done = icmp eq i32 %index, {count}
  br i1 %is_done, label %done, label %call
call:
  %place = getelementptr %difftest.call, ptr @difftest.calls, i32 %index
  %row = load %difftest.call, ptr %place
  %thunk = extractvalue %difftest.call %row, 0
  %function = extractvalue %difftest.call %row, 1
  %args = extractvalue %difftest.call %row, 2
  %size = extractvalue %difftest.call %row, 3
  call void %thunk(ptr %function, ptr %args, ptr @difftest.results)
  %next = add i32 %index, 1
  br label %report
done:
  ret void
}}
"""
ENDINGS = """
declare extern_weak void @{finalise} ; or it would bring in the library's own `exit`
define void @exit(i32 %status) {{
  call void @{finalise_call}
  call void @_exit(i32 %status)
  ret void
}}
define void @_exit(i32 %status) {{
  %slot = alloca i32
  store i32 %status, ptr %slot
  call void @difftest.report(i32 {exited}, ptr %slot, i32 4)
  call void @llvm.trap()
  ret void
}}
@_Exit = alias void (i32), ptr @_exit
define void @abort() {{
  call void @difftest.report(i32 {aborted}, ptr @difftest.head, i32 0)
  call void @llvm.trap()
  ret void
}}
define void @__assert_fail(ptr, ptr, i32, ptr) {{
  call void @abort()
  ret void
}}
define i32 @difftest.__cxa_atexit(ptr %handler, ptr %argument, ptr %library) {{
  %failed = call i32 @__cxa_atexit(ptr %handler, ptr %argument, ptr null)
  ret i32 %failed
}}
define internal void @difftest.handle(ptr %handler) {{
  call void %handler()
  ret void
}}
define i32 @difftest.atexit(ptr %handler) {{
  %failed = call i32 @__cxa_atexit(ptr @difftest.handle, ptr %handler, ptr null)
  ret i32 %failed
}}
"""
# A host function's row has the sizes of its arguments and its results, the number of its results, and
# what it returns for each position in the table of values.
HOSTS = """
%difftest.row = type {{ i32, i32, i32, ptr }}
@difftest.hosts = internal constant [{count} x %difftest.row] [{rows}]
@difftest.turn = internal global i32 0
declare void @llvm.memcpy.p0.p0.i32(ptr, ptr, i32, i1)

define internal void @difftest.host(i64 %wide, ptr %args, ptr %results) {{
  %index = trunc i64 %wide to i32
  %place = getelementptr %difftest.row, ptr @difftest.hosts, i32 %index
  %row = load %difftest.row, ptr %place
  %given = extractvalue %difftest.row %row, 0
  %size = extractvalue %difftest.row %row, 1
  %values = extractvalue %difftest.row %row, 2
  %answers = extractvalue %difftest.row %row, 3
  call void @difftest.record(i32 %index, ptr %args, i32 %given)
  %turn = load i32, ptr @difftest.turn
  %offset = mul i32 %turn, %size
  %answer = getelementptr i8, ptr %answers, i32 %offset
  call void @llvm.memcpy.p0.p0.i32(ptr %results, ptr %answer, i32 %size, i1 false)
  %later = add i32 %turn, %values
  %next = urem i32 %later, {turns}
  store i32 %next, ptr @difftest.turn
  ret void
}}
"""
# All that a world maps is in a Wasm memory already, below the part of the stack that is used.
# Debian builds compiler-rt with a stack protector, which its wasi-libc does not have.
WASM_EXTRAS = """
define ptr @mmap(ptr %at, i32, i32, i32, i32, i32) {
  ret ptr %at
}
@__stack_chk_guard = weak global i32 1
define weak void @__stack_chk_fail() {
  call void @llvm.trap()
  ret void
}
"""


def bytes_literal(data: bytes) -> str:
    return 'c"' + "".join(f"\\{byte:02X}" for byte in data) + '"'


def player_text(request: dict[str, Any]) -> str:
    """The request's harness, and a function that makes its calls."""
    order, is_wasm = request["byte_order"], request["triple"].startswith("wasm")
    constants: dict[bytes, str] = {}

    def constant(data: bytes) -> str:
        return constants.setdefault(data, f"@difftest.bytes.{len(constants)}")

    calls, most = [], 1
    for name, args in request["calls"]:
        function, thunk, params, results = request["functions"][name]
        given, size = constant(pack(args, params, order)), size_of(results)
        most = max(most, size)
        calls.append(f'\n  %difftest.call {{ ptr @{thunk}, ptr @"{function}", ptr {given}, i32 {size} }}')
    state = ["  call i32 @fflush(ptr null)"] * request["own_process"]
    state += [
        f'  call void @difftest.record(i32 {GLOBAL}, ptr @"{symbol}", i32 {size})'
        for symbol, size in request["globals"].values()
    ]
    player = PLAYER.replace("size_t", f"i{request['pointer_bits']}").format(
        mark=bytes_literal(MARK),
        entry=ENTRY,
        returned=RETURNED,
        state="\n".join(state),
        calls=",".join(calls),
        count=len(calls),
    )
    parts = [request["harness"].replace("declare void @difftest.host(i64, ptr, ptr)", ""), player]
    if request["own_process"]:
        finalise = "__funcs_on_exit()" if is_wasm else "__cxa_finalize(ptr)"
        call = finalise.replace("(ptr)", "(ptr null)")
        parts.append(ENDINGS.format(finalise=finalise, finalise_call=call, exited=EXITED, aborted=ABORTED))
    if request["hosts"]:
        rows = [
            f"%difftest.row {{ i32 {size_of(params)}, i32 {size_of(results)}, i32 {len(results)},"
            f" ptr {constant(answers_of(request, results, are_null))} }}"
            for _, params, results, are_null in request["hosts"]
        ]
        parts.append(HOSTS.format(count=len(rows), rows=", ".join(rows), turns=len(request["host_values"])))
    parts += [WASM_EXTRAS] * is_wasm
    parts += [f'declare void @"{entry[0]}"()' for entry in request["functions"].values()]
    parts += [f'@"{symbol}" = external global i8' for symbol, _ in request["globals"].values()]
    parts += [
        f"{name} = private constant [{len(it)} x i8] {bytes_literal(it)}" for it, name in constants.items()
    ]
    return "\n".join([*parts, f"@difftest.results = internal global [{most} x i8] zeroinitializer\n"])


def answers_of(request: dict[str, Any], results: Layout, are_null: list[bool]) -> bytes:
    table = request["host_values"]
    turns = (
        [0 if is_null else table[(first + at) % len(table)] for at, is_null in enumerate(are_null)]
        for first in range(len(table))
    )
    return b"".join(pack(values, results, request["byte_order"]) for values in turns)


def replies_in(transcript: bytes, request: dict[str, Any]) -> Iterator[Reply]:
    """Of the start and of each call, as far as they ended."""
    order = request["byte_order"]
    head = struct.Struct(f"{'<' if order == 'little' else '>'}8xiI")
    layouts: Iterator[Layout] = iter([[], *(request["functions"][name][3] for name, _ in request["calls"])])
    chunks: dict[bytes, dict[int, bytes]] = {}  # most steps leave most globals as they were
    position, output, host_calls, contents = 0, b"", list[Any](), list[bytes]()
    while 0 <= (start := transcript.find(MARK, position)) <= len(transcript) - head.size:
        tag, size = head.unpack_from(transcript, start)
        output += transcript[position:start]
        position = start + head.size + size
        data = transcript[position - size : position]
        if len(data) < size or not ABORTED <= tag < len(request["hosts"]):
            return
        if tag == GLOBAL:
            contents.append(data)
        elif tag >= 0:
            host_calls.append((request["hosts"][tag][0], unpack(data, request["hosts"][tag][1], order)))
        else:
            chunks = {it: chunks[it] if it in chunks else nonzero_chunks(it) for it in contents}
            memories = {
                name: (len(it), chunks[it]) for name, it in zip(request["globals"], contents, strict=False)
            }
            state = {"memories": memories, "host_calls": host_calls, "output": output}
            if tag == ABORTED:
                yield {"status": "trapped", "trap": "abort", **state}
            elif tag == EXITED:
                yield {"status": "exited", "values": [int.from_bytes(data, order)], **state}
            elif (layout := next(layouts, None)) is not None:
                yield {"status": "returned", "values": unpack(data, layout, order), **state}
            output, host_calls, contents = b"", [], []
