"""Which clause of a landing pad takes an exception, and what becomes of one that none takes."""

import pytest

from difftest.ir import llvm
from difftest.model.outcomes import Status

PROGRAM = """
@_ZTIi = external constant ptr
@_ZTId = external constant ptr
declare i32 @__gxx_personality_v0(...)
declare ptr @__cxa_allocate_exception(i64)
declare void @__cxa_throw(ptr, ptr, ptr)
declare i32 @llvm.eh.typeid.for.p0(ptr)
declare i32 @putchar(i32)

; Throws an int. Gives 1 if a catch of int took it, and 2 if a filter did; otherwise prints and resumes.
define i32 @main() personality ptr @__gxx_personality_v0 {
  %object = call ptr @__cxa_allocate_exception(i64 4)
  invoke void @__cxa_throw(ptr %object, ptr @_ZTIi, ptr null) to label %never unwind label %pad
never:
  unreachable
pad:
  %landed = landingpad { ptr, i32 } CLAUSES
  %selector = extractvalue { ptr, i32 } %landed, 1
  %int = call i32 @llvm.eh.typeid.for.p0(ptr @_ZTIi)
  %is_int = icmp eq i32 %selector, %int
  %is_filter = icmp slt i32 %selector, 0
  %is_taken = or i1 %is_int, %is_filter
  br i1 %is_taken, label %taken, label %cleanup
taken:
  %how = select i1 %is_int, i32 1, i32 2
  ret i32 %how
cleanup:
  call i32 @putchar(i32 99)
  resume { ptr, i32 } %landed
}
"""


def engine(clauses, **options):
    return llvm.ExecutionEngine(llvm.parse_module(PROGRAM.replace("CLAUSES", clauses)), **options)


@pytest.mark.parametrize(
    ("clauses", "status", "values", "output"),
    [
        ("catch ptr @_ZTId catch ptr @_ZTIi", Status.RETURNED, (1,), b""),
        ("filter [1 x ptr] [ptr @_ZTId] catch ptr @_ZTIi", Status.RETURNED, (2,), b""),
        ("filter [0 x ptr] zeroinitializer", Status.RETURNED, (2,), b""),
        ("filter [1 x ptr] [ptr @_ZTIi]", Status.THREW, (), b""),
        ("catch ptr @_ZTId", Status.THREW, (), b""),
        ("cleanup catch ptr @_ZTId", Status.THREW, (), b"c"),
        ("catch ptr null catch ptr @_ZTIi", Status.THREW, (), b"c"),
    ],
)
def test_the_first_clause_that_applies_decides(clauses, status, values, output):
    result = engine(clauses, concrete=False).run_function("main")
    assert (result.status, result.values, result.state.output) == (status, values, output)


def test_a_program_aborts_before_its_cleanups_if_nothing_will_catch():
    result = engine("cleanup").run_main()
    assert (result.status, result.state.output) == (Status.TRAPPED, b"")


def test_to_pass_a_pad_that_cannot_resume_is_undetermined():
    text = PROGRAM.replace("CLAUSES", "catch ptr @_ZTId").replace("resume { ptr, i32 } %landed", "ret i32 3")
    result = llvm.ExecutionEngine(llvm.parse_module(text), concrete=False).run_function("main")
    assert result.status is Status.UNDETERMINED
