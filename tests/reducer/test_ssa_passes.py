import random
from dataclasses import replace
from functools import partial

import pytest

from difftest.generators.profile import Profile, generate
from difftest.ir.dialect import walk
from difftest.ir.dialect.ssa.view import DialectView
from difftest.ir.language import language
from difftest.lowerings.lowering import lowering
from difftest.model.choices import SeededChoices
from difftest.model.limits import FUZZ_LIMITS
from difftest.reducer.driver import Stride, reduce
from difftest.reducer.passes import dialect
from difftest.reducer.passes.catalogue import case_ranking, is_valid, passes_for
from difftest.reducer.passes.ssa import control, details, functions, values
from difftest.reducer.problem import Problem

LIMITS = replace(FUZZ_LIMITS, fuel=20_000)

STRUCTURED = """
memref.global "private" @cell : memref<2xi32> = dense<[0, 9]>
func.func private @larger(%a: i32, %b: i32, %unused: i8) -> (i32, i32) {
  %less = arith.cmpi slt, %a, %b : i32
  cf.cond_br %less, ^swap, ^done(%a : i32)
^swap:
  cf.br ^chain(%b : i32)
^chain(%passed: i32):
  cf.br ^done(%passed : i32)
^done(%larger: i32):
  return %larger, %a : i32, i32
}
func.func @entry(%x: i32, %n: index) -> i32 {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %three = arith.constant 3 : i32
  %byte = arith.constant 3 : i8
  %cell = memref.get_global @cell : memref<2xi32>
  %sum, %spare = scf.for %i = %zero to %n step %one iter_args(%s = %x, %t = %x) -> (i32, i32) {
    %next = arith.addi %s, %three overflow<nsw> : i32
    scf.yield %next, %s : i32, i32
  }
  %never = arith.cmpi eq, %sum, %three : i32
  %chosen = scf.if %never -> i32 {
    scf.yield %x : i32
  } else {
    %picked = scf.index_switch %n -> i32
    case 3 {
      %square = arith.muli %sum, %sum : i32
      scf.yield %square : i32
    }
    default {
      scf.yield %x : i32
    }
    scf.yield %picked : i32
  }
  %once = scf.while (%w = %chosen) : (i32) -> i32 {
    %less = arith.subi %w, %three : i32
    scf.condition(%never) %less : i32
  } do {
  ^bb0(%again: i32):
    scf.yield %again : i32
  }
  %inner = scf.execute_region -> i32 {
    cf.br ^next
  ^next:
    scf.yield %once : i32
  }
  memref.store %inner, %cell[%zero] : memref<2xi32>
  %loaded = memref.load %cell[%zero] : memref<2xi32>
  %larger, %first = func.call @larger(%x, %loaded, %byte) : (i32, i32, i8) -> (i32, i32)
  return %larger : i32
}
// run: @entry(2, 3)
"""
INDIRECT = """
func.func private @twice(%a: i32) -> i32 {
  %sum = arith.addi %a, %a : i32
  return %sum : i32
}
func.func @entry(%x: i32) -> i32 {
  %callee = func.constant @twice : (i32) -> i32
  %result = func.call_indirect %callee(%x) : (i32) -> i32
  return %result : i32
}
// run: @entry(4)
"""
LLVM_DIALECT = """
llvm.mlir.global internal @total(5 : i32) : i32
llvm.func internal @step(%a: i32 {llvm.noundef}, %p: !llvm.ptr) -> i32 {
  %old = llvm.load %p : !llvm.ptr -> i32
  %new = llvm.sub %old, %a : i32
  llvm.store %new, %p : i32, !llvm.ptr
  llvm.return %new : i32
}
llvm.func @entry(%n: i32) -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %total = llvm.mlir.addressof @total : !llvm.ptr
  %step = llvm.mlir.addressof @step : !llvm.ptr
  llvm.br ^loop(%one : i32)
^loop(%i: i32):
  %last = llvm.call %step(%i, %total) : !llvm.ptr, (i32, !llvm.ptr) -> i32
  %next = llvm.add %i, %one : i32
  %more = llvm.icmp "slt" %next, %n : i32
  llvm.cond_br %more, ^loop(%next : i32), ^done
^done:
  llvm.return %last : i32
}
// run: @entry(4)
"""
UNREGISTERED = """
"toy.global"() <{sym_name = "table"}> : () -> ()
"toy.func"() <{sym_name = "kernel"}> ({
^bb0(%input: tensor<4xf32>, %flag: i1):
  %table = "toy.get"() <{name = @table}> : () -> tensor<4xf32>
  %mapped = "toy.map"(%input, %table) ({
  ^bb0(%a: f32, %b: f32):
    %sum = "toy.add"(%a, %b) : (f32, f32) -> f32
    %odd = "toy.culprit"(%sum) {level = 3 : i32} : (f32) -> f32
    "toy.yield"(%odd) : (f32) -> ()
  }) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  "toy.branch"(%flag, %mapped)[^print, ^end] : (i1, tensor<4xf32>) -> ()
^print(%shown: tensor<4xf32>):
  "toy.print"(%shown) : (tensor<4xf32>) -> ()
  "toy.jump"()[^end] : () -> ()
^end:
  "toy.return"() : () -> ()
}) : () -> ()
"""
LLVM = """
@cell = internal global i32 0
@table = global [1 x ptr] [ptr @step]
define internal fastcc i32 @larger(i32 noundef %a, i32 %b, i8 %unused) {
  %less = icmp slt i32 %a, %b
  br i1 %less, label %swap, label %done
swap:
  br label %chain
chain:
  %passed = phi i32 [ %b, %swap ]
  br label %done
done:
  %larger = phi i32 [ %a, %0 ], [ %passed, %chain ]
  ret i32 %larger
}
define internal void @step() {
  ret void
never:
  br label %nowhere
nowhere:
  br label %never
}
define i32 @entry({ i8, i8 } %pair, i16 %spare, i32 %x) {
start:
  br label %loop
loop:
  %i = phi i32 [ 0, %start ], [ %next, %loop ]
  %next = add nsw i32 %i, 1
  switch i32 %next, label %loop [ i32 3, label %after ]
after:
  %square = mul i32 %i, %next
  store i32 %square, ptr @cell
  %loaded = load i32, ptr @cell
  %least = call i32 @llvm.umin.i32(i32 %loaded, i32 9)
  %result = call fastcc i32 @larger(i32 %x, i32 %least, i8 3)
  ret i32 %result
}
; run: @entry(7, 8, 9, 2)
"""


def parsed(text):
    return language("llvm" if "define " in text else "dialect").parse(text)


def text_of(case):
    return language(case.ir).format_case(case)


def generated(seed, ir="dialect"):
    case = generate(ir, SeededChoices(seed), Profile(language(ir).features - {"linalg"}, size=40))
    return replace(case, calls=tuple(replace(call, expected=None) for call in case.calls[::4]))


def lowered(seed):
    """Its memory operations are in the llvm dialect."""
    to_dialect = lowering("llvm", "dialect")
    case = generate("llvm", SeededChoices(seed), Profile(to_dialect.features, size=30))
    return to_dialect.lower(replace(case, calls=case.calls[:2])).case


def operators(case):
    return language(case.ir).count_operators(case.program)


def results(case):
    return [result.values for result in language(case.ir).interpret(case, LIMITS).results]


def reduced(case, is_interesting):
    ranking = case_ranking(case.ir)
    problem = Problem(case, ranking, lambda candidate, _: is_interesting(candidate))
    assert reduce(problem, passes_for(case.ir).tiers(LIMITS))
    return problem


def assert_edits_apply(case, most):
    text, draw, candidates = text_of(case), random.Random(0), []
    for edits in (propose(case) for tier in passes_for(case.ir).tiers(LIMITS) for propose in tier):
        items = list(edits.items)
        candidates += [edits.apply([item]) for item in draw.sample(items, min(most, len(items)))]
        if edits.stride is not Stride.SINGLE:
            candidates += [edits.apply(items), edits.apply(items[len(items) // 2 :])]
    assert sum(map(is_valid, candidates)) > 0.8 * len(candidates)
    assert text_of(case) == text


@pytest.mark.parametrize("make", [generated, lowered, partial(generated, ir="llvm")])
@pytest.mark.parametrize(
    "seed", [*range(3), *(pytest.param(it, marks=pytest.mark.slow) for it in range(3, 40))]
)
def test_edits_of_generated_cases_apply_and_leave_the_original_alone(make, seed):
    assert_edits_apply(make(seed), most=2)


@pytest.mark.parametrize(
    "text",
    [STRUCTURED, INDIRECT, LLVM_DIALECT, UNREGISTERED, LLVM],
    ids=["scf", "indirect", "llvm dialect", "unregistered", "llvm"],
)
def test_every_edit_applies_and_leaves_the_original_alone(text):
    assert_edits_apply(parsed(text), most=100)


@pytest.mark.parametrize(
    ("text", "propose", "gone"),
    [
        (
            STRUCTURED,
            dialect.drop_unexecuted_regions,
            ["scf.if", "index_switch", "while", "execute_region"],
        ),
        (STRUCTURED, control.merge_blocks, ["^bb3"]),
        (STRUCTURED, values.forward_stores, ["memref.load"]),
        (STRUCTURED, functions.inline, ["func.call", "@larger"]),
        (STRUCTURED, functions.drop_unused_parameters, ["i8"]),
        (STRUCTURED, details.drop_flags, ["nsw"]),
        (STRUCTURED, details.rename_symbols, ["@cell", "@larger", "@entry"]),
        (INDIRECT, dialect.call_directly, ["call_indirect", "func.constant"]),
        (LLVM.replace("9, 2)", "9, 20)"), control.drop_unexecuted, ["br i1"]),
        (LLVM, control.merge_blocks, ["%chain"]),
        (LLVM, values.forward_stores, ["load"]),
        (LLVM, functions.inline, ["@larger"]),
        (LLVM, functions.drop_unused_parameters, ["i8", "i16"]),
        (LLVM, details.drop_flags, ["nsw"]),
        (LLVM, details.rename_symbols, ["@cell", "@larger", "@entry"]),
    ],
    ids=lambda it: it[0] if isinstance(it, list) else "",
)
def test_tidying_keeps_the_result(text, propose, gone):
    case = parsed(text)
    edits = propose(passes_for(case.ir).make_view(case, LIMITS))
    tidy = edits.apply(edits.items)
    assert is_valid(tidy)
    assert results(tidy) == results(case)
    assert [word for word in gone if word in text_of(case)] == gone
    assert [word for word in gone if word in text_of(tidy)] == []


def test_a_carried_value_goes_with_its_last_use():
    case = parsed(STRUCTURED.replace("@larger(%x,", "@larger(%spare,"))
    view = DialectView(case, LIMITS)
    [loop] = (it for it in view.statements if it.name == "scf.for")
    editor = view.editor(view)
    editor.make_constant(editor.twin(loop.results[1]))
    smaller = editor.swept()
    assert is_valid(smaller)
    assert [len(it.results) for it in walk(smaller.program) if it.name == "scf.for"] == [1]


def has_fault(right, wrong):
    def is_miscompiled(case):
        text = text_of(case)
        if right not in text or any(it.ends_run for it in language(case.ir).interpret(case, LIMITS).results):
            return False
        return results(parsed(text.replace(right, wrong))) != results(case)

    return is_miscompiled


@pytest.mark.parametrize(
    ("make", "right", "wrong"),
    [
        (generated, "arith.xori", "arith.ori"),
        (generated, "arith.extsi", "arith.extui"),
        (lambda _: parsed(LLVM_DIALECT), "llvm.sub ", "llvm.add "),
        (lambda _: parsed(STRUCTURED), "arith.muli", "arith.addi"),
        (lambda _: parsed(LLVM), "= mul ", "= add "),
    ],
)
def test_a_planted_fault_is_cut_down_to_its_operation(make, right, wrong):
    is_miscompiled = has_fault(right, wrong)
    problem = reduced(next(filter(is_miscompiled, map(make, range(100)))), is_miscompiled)
    assert operators(problem.best).total() <= 3, problem.content.decode()
    assert problem.tests < 120


@pytest.mark.parametrize(
    ("text", "operator"),
    [
        (
            "define void @idle() {\n ret void\n}\n"
            "define i8 @square(i8 %a) {\n %r = mul i8 %a, %a\n ret i8 %r\n}\n; run: @idle()",
            "mul",
        ),
        (
            "func.func @idle() {\n return\n}\nfunc.func @square(%a: i8) -> i8 {\n"
            " %r = arith.muli %a, %a : i8\n return %r : i8\n}\n// run: @idle()",
            "arith.muli",
        ),
    ],
    ids=["llvm", "dialect"],
)
def test_no_function_stays_only_to_be_called(text, operator):
    best = reduced(parsed(text), lambda case: bool(case.calls) and operator in operators(case)).best
    assert list(language(best.ir).exports(best.program)) == [call.function for call in best.calls]


def test_unregistered_operations_reduce():
    problem = reduced(parsed(UNREGISTERED), lambda case: "toy.culprit" in operators(case))
    kept = {name for name in operators(problem.best) if name.startswith("toy.")}
    assert kept <= {"toy.func", "toy.culprit", "toy.return"}, problem.content.decode()
    assert b"level" not in problem.content


def test_constants_outside_any_function_are_merged():
    text = '%a = arith.constant 3 : i8\n%b = arith.constant 4 : i8\n"toy.use"(%a, %b) : (i8, i8) -> ()'
    problem = reduced(parsed(text), lambda case: "toy.use" in operators(case))
    assert operators(problem.best) == {"arith.constant": 1, "toy.use": 1}


def test_a_global_keeps_only_the_element_that_matters():
    text = "memref.global @table : memref<7xi32> = dense<[11, 12, 13, 14, 4321, 16, 17]>"
    problem = reduced(parsed(text), lambda case: "4321" in text_of(case))
    assert b"[0, 0, 0, 0, 4321, 0, 0]" in problem.content
