"""Each kind of edit that only LLVM programs get, and the repairs of a seed."""

import re

import pytest

from difftest.generators.mutation.llvm import rewrites
from difftest.generators.mutation.llvm.edits import LlvmMutation
from difftest.generators.mutation.llvm.seeds import LlvmSeeds
from difftest.generators.mutation.llvm.splicing import spliced
from difftest.generators.mutation.mutants import Original, mutate
from difftest.generators.mutation.mutator import Draws
from difftest.generators.profile import Profile
from difftest.ir import llvm
from difftest.ir.language import language
from difftest.ir.llvm.ssa.view import LlvmView
from difftest.model.cases import Case
from difftest.model.choices import SeededChoices
from difftest.model.errors import UnsupportedError
from difftest.model.limits import FUZZ_LIMITS

LLVM = language("llvm")
PROFILE = Profile(LLVM.features)
SHIFT = "define i32 @f(i32 %a) { %s = lshr i32 %a, 31 %t = and i32 %s, 31 ret i32 %t }"
MEMORY = """define i32 @f(ptr noundef %p, ptr %q, i32 %a) {
  store i32 %a, ptr %p, align 4
  %v = load i32, ptr %q, align 4
  ret i32 %v
}"""


def draws(seed):
    return Draws(SeededChoices(seed), PROFILE, ())


def flat(module):
    llvm.verify(module)
    return " ".join(llvm.format_module(module).split())


def is_seen(pattern, make, tries=60):
    return any(re.search(pattern, flat(made)) for seed in range(tries) if (made := make(draws(seed))))


@pytest.mark.parametrize(("edit", "pattern"), [
    ("move", r"load i32, ptr %q, align 4 store"),
    ("other_operand", r"store i32 %a, ptr %q"),
    ("repeat_or_drop", r"b0: %v = load"),
    ("offset", r"getelementptr i8, ptr %p, i64 2 store i32 %a, ptr %v0, align 2"),
    ("further_access", r"store i32 %a, ptr %p, align 4 store [^,]+, ptr %q"),
    ("accessed_type", r"trunc i32 %a to i16 store i16"),
    ("lower_alignment", r"ptr %p, align 2"),
    ("freeze", r"freeze i32 %a"),
])  # fmt: skip
def test_an_edit_of_a_store(edit, pattern):
    view = LlvmView(Case("llvm", llvm.parse_module(MEMORY)), FUZZ_LIMITS)
    store = next(view.case.program.instructions())

    def make(draws):
        editor = view.editor(view)
        return getattr(LlvmMutation(editor, store, draws), edit)() and editor.module

    assert is_seen(pattern, make)


@pytest.mark.parametrize(("rewrite", "text", "pattern"), [
    (rewrites.retyped, SHIFT, r"@f\(i8 %a\).* lshr i8 %a, 7 "),
    (rewrites.retyped, SHIFT, r"lshr <2 x i32> %a, <i32 31, i32 31>"),
    (rewrites.with_other_constant, SHIFT, r"lshr i32 %a, (?!31 )(\S+) %t = and i32 %s, \1 "),
    (rewrites.without_a_decoration, MEMORY, r"@f\(ptr %p,"),
    (rewrites.with_an_attribute, MEMORY, r"ptr noalias %q"),
])  # fmt: skip
def test_a_rewrite_of_the_whole_program(rewrite, text, pattern):
    assert is_seen(pattern, lambda draws: rewrite(llvm.parse_module(text), draws))


def test_a_spliced_function_takes_the_hosts_values_and_feeds_it():
    donor = llvm.parse_module("define i32 @f(i32 %x) { %m = mul i32 %x, 77 ret i32 %m }")
    pattern = r"(%\S+) = mul i32 %s, 77 %t = and i32 \1, 31"
    assert is_seen(pattern, lambda draws: spliced(llvm.parse_module(SHIFT), donor, draws))


def test_pointers_of_another_width_are_not_spliced_in():
    guest = "define i32 @g(ptr addrspace(1) %p) { %v = load i32, ptr addrspace(1) %p ret i32 %v }"
    narrow = llvm.parse_module(f'target datalayout = "e-p1:16:16" {guest}')
    assert spliced(llvm.parse_module(SHIFT), llvm.parse_module(guest), draws(0))
    assert not spliced(llvm.parse_module(SHIFT), narrow, draws(0))


def test_a_mutant_keeps_only_the_calls_on_which_it_is_defined():
    text = "define i8 @f(i8 %a, i8 %b) { %q = udiv i8 %a, %b ret i8 %q }\n; run: @f(0, 1)\n; run: @f(7, 2)"
    original = Original.of("mine", LLVM.parse(text))
    for index in range(12):
        mutant = mutate(original, SeededChoices(index), PROFILE)
        results = LLVM.interpret(mutant, FUZZ_LIMITS).calls
        assert len(results) == len(mutant.calls) > 0 and all(it.status.is_defined for it in results)


COUNTING = """; RUN: opt -passes=loop-vectorize %s
define internal void @f(ptr %p) noinline optnone "target-cpu"="cortex-m3" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add i64 %i, 4
  %done = icmp eq i64 %next, 4096
  br i1 %done, label %end, label %loop, !llvm.loop !0
end:
  unreachable
}
!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.distribute.enable"}
"""


@pytest.mark.parametrize(
    "pattern",
    [
        r'define void @f\(ptr %p\) "target-cpu"="x86-64',
        "%next, 64 ",
        "ret void",
        'distribute.enable", i1 true',
    ],
)
def test_a_seed_is_repaired(pattern):
    seeds = LlvmSeeds(COUNTING)
    assert is_seen(pattern, lambda draws: seeds.program(["@f"], draws.choices, keeps_target=True), tries=3)


def test_a_spliced_function_gets_its_hosts_cpu():
    host, guest = (SHIFT.replace(") {", f') "target-cpu"="{cpu}" {{') for cpu in ("znver3", "cortex-m3"))
    for seed in range(8):
        assert "cortex" not in flat(spliced(llvm.parse_module(host), llvm.parse_module(guest), draws(seed)))


@pytest.mark.parametrize(("name", "kind"), [("llvm.coro.size.i32", "coroutines"), ("__kmpc_any", "OpenMP")])
def test_code_with_rules_that_no_verifier_knows_is_no_seed(name, kind):
    text = f"""declare i32 @{name}()
      define i32 @f() {{ %n = call i32 @{name}() ret i32 %n }}"""
    with pytest.raises(UnsupportedError, match=kind):
        LlvmSeeds(text).program(["@f"], SeededChoices(0), keeps_target=True)


def test_a_forced_vector_width_becomes_a_hint_on_the_loop():
    text = COUNTING.replace(" %s", " -force-vector-width=4 -unroll-count=x %s").replace(", !llvm.loop !0", "")
    made = flat(LlvmSeeds(text).program(["@f"], SeededChoices(0), keeps_target=True))
    assert made.count("!llvm.loop ") == 1 and '"llvm.loop.vectorize.width", i32 4' in made
    assert "unroll" not in made
