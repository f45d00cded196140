from difftest.ir.language import language
from difftest.model.limits import RUN_LIMITS
from tests.reducer.test_passes import reduced

LLVM = language("llvm")
FAR_INTO_A_BLOCK = """
define i32 @f(ptr %p) {
  %v = load i32, ptr %p
  ret i32 %v
}
; given: &a[4100], &a+8: i32 5, &a+4096: i32 77
; run: @f(&a+4096)
"""


def test_a_block_loses_the_bytes_before_the_first_argument():
    def gives_77(case, _):
        return "load" in LLVM.count_operators(case.program) and LLVM.interpret(case, RUN_LIMITS).results[
            -1
        ].values == (77,)

    text = LLVM.format_case(reduced(LLVM.parse(FAR_INTO_A_BLOCK), gives_77).best)
    assert "; given: &a[4], &a: i32 77\n; run: @f(&a)" in text
