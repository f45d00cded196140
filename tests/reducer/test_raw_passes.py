import re

import pytest

from difftest.ir.llvm.bitcode import bitcode_to_text, text_to_bitcode
from difftest.reducer.driver import reduce
from difftest.reducer.passes.raw import raw_view, ssa_text, wasm_sections
from difftest.reducer.problem import Problem
from difftest.routes.second_opinion import upstream_accepts

WITH_EXCEPTIONS = b"""
%pair = type { i64, i64 }
$helper = comdat any
@text = private constant [2 x i8] c"a\\00"

define linkonce_odr void @helper(ptr %p) comdat {
  store %pair zeroinitializer, ptr %p, align 8
  ret void
}

define i64 @mean(i64 %sum, i64 %n) #0 personality ptr @personality !dbg !3 {
entry:
    #dbg_value(i64 %n, !5, !DIExpression(), !7)
  call void @llvm.experimental.noalias.scope.decl(metadata !8)
  invoke void @helper(ptr @text)
          to label %fine unwind label %thrown, !dbg !7

fine:                                             ; preds = %entry
  %rest = srem i64 %sum, %n, !dbg !7
  ret i64 %rest, !dbg !7

thrown:                                           ; preds = %entry
  %caught = landingpad { ptr, i32 }
          cleanup
  resume { ptr, i32 } %caught
}

declare i32 @personality(...)
declare void @llvm.experimental.noalias.scope.decl(metadata)

attributes #0 = { noinline }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus_14, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "mean.cpp", directory: ".")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "mean", file: !1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{})
!5 = !DILocalVariable(name: "n", arg: 2, scope: !3, type: !6)
!6 = !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed)
!7 = !DILocation(line: 1, scope: !3)
!8 = !{!9}
!9 = distinct !{!9, !10}
!10 = distinct !{!10}
"""
AFFINE = b"""func.func @scale(%m: memref<4xf32>) {
  affine.for %i = 0 to 4 {
    %x = affine.load %m[%i] : memref<4xf32>
    affine.yield
  }
  return
}
"""
WASM_HEADER = b"\0asm\1\0\0\0"


def reduced(content, suffix, is_interesting):
    view = raw_view(content, suffix, is_interesting)
    problem = Problem(view.start, view.ranking, lambda _, candidate: is_interesting(candidate))
    assert reduce(problem, view.tiers)
    return problem.content


def all_applied(propose, content):
    edits = propose(content)
    return edits.apply(edits.items)


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_all_metadata_goes_in_two_steps(line_end):
    content = WITH_EXCEPTIONS.replace(b"\n", line_end)
    stripped = all_applied(ssa_text.drop_unreferenced, all_applied(ssa_text.strip_llvm_annotations, content))
    assert upstream_accepts(stripped, ".ll")
    assert b"!" not in stripped and b"noalias" not in stripped
    assert b"@text = " in stripped and b"%pair = " in stripped


def test_llvm_text_with_exceptions_shrinks_and_stays_valid():
    small = reduced(WITH_EXCEPTIONS, ".ll", lambda content: b"srem" in content)
    assert upstream_accepts(small, ".ll")
    assert b"srem" in small and len(small) < len(WITH_EXCEPTIONS) / 10


def test_debug_information_that_the_test_needs_is_thinned_out():
    small = reduced(WITH_EXCEPTIONS, ".ll", lambda content: bool(re.search(rb"srem.*!dbg", content)))
    assert upstream_accepts(small, ".ll")
    assert b"DILocation" in small and b"DIBasicType" not in small and b"invoke" not in small


def test_bitcode_is_reduced_through_its_text():
    bitcode = text_to_bitcode(WITH_EXCEPTIONS.decode())
    listing = bitcode_to_text(reduced(bitcode, ".bc", lambda content: "invoke" in bitcode_to_text(content)))
    assert "invoke" in listing and "srem" not in listing and "!" not in listing


def test_a_region_of_an_unknown_dialect_is_unwrapped():
    edits = ssa_text.unwrap_regions(AFFINE)
    assert edits.apply(edits.items[1:]) == re.sub(rb".*affine\.(for|yield).*\n|  }\n", b"", AFFINE)


def test_a_result_may_be_poison_of_the_last_type_or_of_its_element():
    edits = ssa_text.poison_results(AFFINE)
    lines = {edits.apply([edit]).splitlines()[2].strip() for edit in edits.items}
    assert lines == {b"%x = ub.poison : f32", b"%x = ub.poison : memref<4xf32>"}


def test_a_truncated_section_stays_truncated():
    edits = wasm_sections.drop_inner_bytes(WASM_HEADER + b"\x01\x09abcd")
    assert edits.apply(edits.items[:3]) == WASM_HEADER + b"\x01\x06d"


def test_a_malformed_module_loses_whole_sections_and_functions():
    types, functions = b"\x01\x04\x01\x60\0\0", b"\x03\x03\x02\0\0"
    code = b"\x0a\x09\x02" + b"\x03\0\x01\x0b" + b"\x03\0\xff\x0b"
    edits = wasm_sections.drop_functions(WASM_HEADER + types + functions + code)
    assert edits.apply([0]) == WASM_HEADER + types + b"\x03\x02\x01\0" + b"\x0a\x05\x01\x03\0\xff\x0b"
    assert all_applied(wasm_sections.drop_sections, WASM_HEADER + types + functions + code) == WASM_HEADER
