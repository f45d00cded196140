"""Whole C programs, which reach the C library through imports."""

import pytest

from difftest.ir.language import language
from difftest.model.cases import Call, Case
from difftest.model.limits import RUN_LIMITS, Limits
from difftest.model.outcomes import Status
from difftest.routes.trial import ReferenceRun
from tests.lowerings.llvm_to_wasm.checking import assert_agrees, follow, lowered, parse
from tests.support import C_PROGRAMS, data_files

COMPILED = sorted(C_PROGRAMS.glob("*.ll"))


def execute(text, *arguments):
    output, wasm = bytearray(), language("wasm")
    program = wasm.decode(wasm.encode(lowered(text).program))
    wasm.verify(program)
    result = wasm.execute(program, ["program", *arguments], Limits(10**9, 100_000), output.extend)
    assert result.status is Status.EXITED, result
    return bytes(output), result.values[0]


@pytest.mark.slow
@pytest.mark.parametrize("path", data_files("mini-llvm/*.ll"))
def test_mini_llvm_programs(path):
    assert execute(path.read_text()) == (path.with_suffix(".ans").read_bytes(), 0)


@pytest.mark.parametrize("path", COMPILED, ids=lambda path: path.name)
def test_what_clang_makes(path):
    assert execute(path.read_text())[0] == path.with_suffix("").with_suffix(".out").read_bytes()


@pytest.mark.parametrize("ending", ["ret i32 %argc", "call void @exit(i32 %argc)\n unreachable"])
def test_arguments_handlers_and_destructors(ending):
    text = f"""
        @handled = constant [8 x i8] c"handled\\00"
        @last = constant [5 x i8] c"last\\00"
        @llvm.global_dtors = appending global [1 x {{ i32, ptr, ptr }}] [
          {{ i32, ptr, ptr }} {{ i32 1, ptr @end, ptr null }}]
        declare i32 @puts(ptr)
        declare i32 @atexit(ptr)
        declare i32 @__cxa_atexit(ptr, ptr, ptr)
        declare void @exit(i32)
        define internal void @end() {{
          call i32 @puts(ptr @last)
          ret void
        }}
        define internal void @say(ptr %text) {{
          call i32 @puts(ptr %text)
          ret void
        }}
        define i32 @main(i32 %argc, ptr %argv) {{
          call i32 @atexit(ptr @end)
          call i32 @__cxa_atexit(ptr @say, ptr @handled, ptr null)
          %slot = getelementptr ptr, ptr %argv, i64 2
          %word = load ptr, ptr %slot
          call i32 @puts(ptr %word)
          {ending}
        }}"""
    assert execute(text, "a", "café") == ("café\nhandled\nlast\nlast\n".encode(), 3)


PRINTING = """
    ; run: @f(7) == 0
    ; run: @f(-1)
    @stdout = external global ptr
    @format = constant [10 x i8] c"%d %s %g\\0A\\00"
    @word = constant [3 x i8] c"hi\\00"
    @buffer = global [16 x i8] zeroinitializer
    declare i32 @fprintf(ptr, ptr, ...)
    declare i32 @sprintf(ptr, ptr, ...)
    declare ptr @strchr(ptr, i32)
    declare ptr @strdup(ptr)
    declare i32 @strcmp(ptr, ptr)
    declare void @exit(i32)
    define i32 @f(i32 %n) {
      call i32 (ptr, ptr, ...) @sprintf(ptr @buffer, ptr @format, i32 %n, ptr @word, double 0.5)
      %rest = call ptr @strchr(ptr @buffer, i32 104)
      %copy = call ptr @strdup(ptr %rest)
      %stream = load ptr, ptr @stdout
      call i32 (ptr, ptr, ...) @fprintf(ptr %stream, ptr @format, i32 %n, ptr %copy, double 2.0)
      %last = icmp slt i32 %n, 0
      br i1 %last, label %leave, label %stay
    leave:
      call void @exit(i32 %n)
      unreachable
    stay:
      %order = call i32 @strcmp(ptr %copy, ptr %rest)
      ret i32 %order
    }"""


def test_output_and_exit_are_compared():
    first, second = assert_agrees(PRINTING, ["interp-wasm"]).calls
    assert (first.state.output, second.status) == (b"7 hi 0.5\n 2\n", Status.EXITED)


def test_an_engine_is_not_given_a_program_that_prints():
    (result,) = follow(ReferenceRun(parse(PRINTING), RUN_LIMITS), "wasmtime").observed.results
    assert (result.status, result.reason) == (Status.UNSUPPORTED, "libc on wasmtime")


@pytest.mark.parametrize(
    ("name", "argument", "status"),
    [
        ("puts", "i64.const 65536", Status.UNDEFINED),
        ("puts", "i64.const 0", Status.UNDEFINED),
        ("puts", "i64.const -1", Status.UNDEFINED),
        ("putchar", "i64.const 1", Status.UNSUPPORTED),
        ("atexit", "i64.const 1", Status.UNSUPPORTED),
        ("puts", "(i64.reinterpret_f64 (f64.sqrt (f64.const -1)))", Status.UNDETERMINED),
    ],
)
def test_a_module_that_misuses_the_library(name, argument, status):
    wasm = language("wasm")
    module = wasm.parse(f"""(module (import "libc" "{name}" (func (param i64) (result i32))) (memory 1)
        (func (export "f") (result i32) {argument} call 0))""").program
    assert wasm.interpret(Case("wasm", module, (Call("f"),)), RUN_LIMITS).results[-1].status is status
