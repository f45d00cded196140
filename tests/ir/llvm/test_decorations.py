"""Attributes, metadata and targets: what is kept, what it parses to, and what can be taken away."""

from pathlib import Path

import llvmlite.binding
import pytest

from difftest.ir import llvm
from difftest.ir.language import language
from difftest.ir.llvm.attributes import Access, Capture, attribute_argument, memory_effects
from difftest.ir.llvm.features import features_of_release, oldest_release
from difftest.ir.llvm.language import LANGUAGE
from difftest.ir.llvm.releases import for_release
from difftest.ir.llvm.stripping import decorations, strip
from difftest.lowerings.lowering import lowering
from difftest.model.errors import UnsupportedError
from difftest.model.limits import Limits

DECORATED = (Path(__file__).parent / "decorated.ll").read_text(encoding="utf-8")


def read(text):
    module = llvm.parse_module(text)
    llvm.verify(module)
    return module


def test_promises_have_parsed_forms():
    functions = read(DECORATED).functions
    first, second, *_ = (arg.attributes for arg in functions["promises"].args)
    assert first.captures == (Capture.ADDRESS_IS_NULL, Capture.ALL)
    assert (second.captures, second.initializes) == ((Capture.NONE, Capture.NONE), ((-2, 0), (4, 8)))
    none, only_read, both = Access.NONE, Access.READ, Access.READWRITE
    assert memory_effects(functions["promises"].attributes) == (both, only_read, none, only_read)
    assert memory_effects(functions["throws"].attributes) == (only_read, none, none, none)
    assert attribute_argument(functions["shared"].attributes, "target-features") == "+neon"
    assert functions["promises"].blocks[1].instructions[0].attributes.ranges == ((0, 5), (9, 12))


def test_equal_nodes_are_one_unless_they_are_distinct():
    text = "!all = !{!0, !1, !2, !3}\n!0 = !{!{i8 1}}\n!1 = !{!4}\n!4 = !{i8 1}\n"
    text += "!2 = distinct !{}\n!3 = distinct !{}"
    first, second, third, fourth = read(text).named_metadata["all"]
    assert first is second and third is not fourth


def test_a_long_chain_of_metadata_needs_no_recursion():
    chain = "".join(f"!{n} = !{{!{n + 1}}}\n" for n in range(3000))
    module = llvm.clone_module(read(f"@g = global i8 0, !own !0\n{chain}!3000 = !{{ptr @g}}"))
    llvm.verify(module)
    assert llvm.format_module(module).endswith("!3000 = !{ptr @g}\n")


def test_debug_information_is_dropped_and_loop_hints_stay():
    printed = llvm.format_module(read("""
    define void @f() !dbg !1 {
    a: br label %b, !dbg !2, !llvm.loop !3
    b: br label %b, !llvm.loop !4
    }
    !llvm.dbg.cu = !{!0}
    !0 = distinct !DICompileUnit(language: DW_LANG_C11,
                                 emissionKind: FullDebug)
    !1 = distinct !DISubprogram(name: "f", unit: !0)
    !2 = !DILocation(line: 1, scope: !1)
    !3 = distinct !{!3, !2}
    !4 = distinct !{!4, !2, !{!"llvm.loop.unroll.disable"}}"""))  # fmt: skip
    assert "dbg" not in printed and printed.count("!llvm.loop") == 1
    assert '!0 = distinct !{!0, !1}\n!1 = !{!"llvm.loop.unroll.disable"}' in printed


def test_stripping_takes_only_what_is_named_and_only_from_that_copy():
    module = read(DECORATED)
    before, clone = llvm.format_module(module), llvm.clone_module(module)
    strip(clone, attributes=["noalias", "target-features", "zeroext"], metadata=["tbaa"])
    had, has = ({(it.kind, it.name) for it in decorations(each)} for each in (module, clone))
    assert {name for _, name in had - has} == {"noalias", "target-features", "zeroext", "tbaa"}
    assert ("metadata", "noalias") in has and llvm.format_module(module) == before


@pytest.mark.parametrize(
    ("attribute", "release"),
    [
        (") memory(argmem: read)", 14),
        ("captures(none))", 14),
        (") uwtable(sync)", 15),
        (") memory(read, argmem: write)", 16),
        ("captures(address))", 21),
        (") memory(readwrite, target_mem0: none)", 22),
    ],
)
def test_what_an_old_release_cannot_read_is_a_feature_and_can_be_taken_away(attribute, release):
    module = read(f"declare void @f(ptr {attribute}")
    assert oldest_release(LANGUAGE.features_of(module)) == release
    assert LANGUAGE.features_of(for_release(module, 14)) <= features_of_release(14)
    assert llvm.format_module(for_release(module, release)) == llvm.format_module(module)


@pytest.mark.parametrize(
    ("header", "foreign"),
    [
        ('target triple = "x86_64-pc-linux-gnu"', ""),
        ('target triple = "aarch64-unknown-linux-gnu"', "foreign_triple"),
        ('target triple = "powerpc64-unknown-linux-gnu"', "foreign_triple foreign_layout"),
        ('target triple = "i686-unknown-linux-gnu"', "foreign_triple foreign_layout"),
        ('target datalayout = "e-n32"\n@g = global [2 x i64] zeroinitializer', ""),
        ('target datalayout = "e-n32"\n@g = global { i32, i64 } zeroinitializer', "foreign_layout"),
    ],
)
def test_another_target_is_a_feature_where_it_shows(header, foreign):
    assert {it for it in LANGUAGE.features_of(read(header)) if it.startswith("foreign")} == set(
        foreign.split()
    )


@pytest.mark.parametrize(
    "layout",
    [
        "e",
        "E-p:32:32-i64:64-v128:64:128-a:0:32",
        "e-p:16:8-i16:8-i32:8-i64:8-f64:8-a:32",
        "e-f80:32-f64:32:64",
    ],
)
def test_types_are_laid_out_as_llvm_does(layout):
    types = ["i1", "i24", "i64", "i200", "ptr", "double", "x86_fp80", "<3 x i32>", "<4 x float>", "[3 x i48]"]
    types += ["{ i8 }", "<{ i8, i32 }>"]
    text = f'target datalayout = "{layout}"\n'
    text += "".join(f"@g{at} = external global {{ i8, {it} }}\n" for at, it in enumerate(types))
    module, data = read(text), llvmlite.binding.create_target_data(layout)
    for theirs in llvmlite.binding.parse_assembly(text, llvmlite.binding.create_context()).global_variables:
        ours, type = module.globals[theirs.name].content.layout(module.target), theirs.global_value_type
        expected = data.get_abi_size(type), data.get_abi_alignment(type), data.get_element_offset(type, 1)
        assert (ours.stride, ours.align, ours.offsets[1]) == expected, theirs


ALIASED = """; run: @f() == 7
target triple = "aarch64-unknown-linux-gnu"
@g = global [2 x i32] [i32 5, i32 7]
@second = alias i32, getelementptr (i32, ptr @g, i64 1)
@again = alias i32, ptr @second
@llvm.used = appending global [1 x ptr] [ptr @again], section "llvm.metadata"
define i32 @f() {
  call void @llvm.experimental.noalias.scope.decl(metadata !0)
  call void @llvm.assume(i1 true) [ "nonnull"(ptr @g) ]
  %r = load i32, ptr @again, !alias.scope !0
  ret i32 %r
}
!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}"""


@pytest.mark.parametrize("ir", ["wasm", "dialect"])
def test_a_lowering_resolves_aliases_and_refuses_another_layout(ir):
    lowered = lowering("llvm", ir).lower(LANGUAGE.parse(ALIASED))
    assert lowered.read_back(language(ir).interpret(lowered.case, Limits())).calls[0].values == (7,)
    with pytest.raises(UnsupportedError, match="foreign layout"):
        lowering("llvm", ir).lower(LANGUAGE.parse(ALIASED.replace("aarch64", "aarch64_be")))


def test_the_mini_flavour_is_bare():
    printed = llvm.format_mini(read(ALIASED))
    assert llvm.ExecutionEngine(read(printed)).run_function("f").values == (7,)
    assert not any(word in printed for word in ("!", "alias", "llvm.", "target"))
    with pytest.raises(UnsupportedError, match="foreign layout in the mini flavour"):
        llvm.format_mini(read(ALIASED.replace("aarch64", "i686")))


CATCHES = """declare i32 @__gxx_personality_v0(...)
define void @f() personality ptr {} {{
  invoke void @f() to label %end unwind label %pad
  pad: landingpad {} cleanup br label %end
  end: ret void }}"""


@pytest.mark.parametrize(("text", "feature", "is_needed"), [
    ("declare i64 @strtol(ptr, ptr, i32)", "foreign_abi", False),
    ("declare i32 @strtol(ptr, ptr, i32)", "foreign_abi", True),
    ("declare ptr @memchr(ptr, i32, i32)", "foreign_abi", True),
    ("declare i32 @strlen(ptr)", "foreign_abi", False),
    ("declare fp128 @sqrtl(fp128)", "foreign_abi", True),
    ("declare x86_fp80 @sqrtl(x86_fp80)", "foreign_abi", False),
    ("declare i32 @abs(i32) declare i32 @ffs(i32) declare i64 @div(i32, i32)", "foreign_abi", False),
    ('target datalayout = "e-p:32:32" declare i32 @strtol(ptr, ptr, i32)', "foreign_abi", False),
    (CATCHES.format("@__gxx_personality_v0", "{ ptr, i32 }"), "foreign_abi", False),
    (CATCHES.format("@__gxx_personality_v0", "i32"), "foreign_abi", True),
    ("define void @f(ptr %p) { load <2 x i8>, ptr %p, !range !{i8 0, i8 9} ret void }",
     "range_attributes", True),
    ("define void @f(ptr %p) { load i8, ptr %p, !range !{i8 0, i8 9} ret void }", "range_attributes", False),
    (CATCHES.format("null", "{ ptr, i32 }"), "foreign_abi", True),
    ("define void @f() { call i1 @llvm.experimental.widenable.condition() ret void }",
     "unlowered_intrinsics", True),
])  # fmt: skip
def test_what_some_tools_cannot_take_is_a_feature(text, feature, is_needed):
    assert (feature in LANGUAGE.features_of(read(text))) == is_needed


def test_the_version_of_debug_information_goes_with_it():
    flags = """!llvm.module.flags = !{!0, !1}
      !0 = !{i32 2, !"Debug Info Version", i32 3} !1 = !{i32 1, !"k", i32 4}"""
    text = llvm.format_module(read(flags))
    assert '"k"' in text and "Debug" not in text
