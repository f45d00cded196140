import functools

import pytest

from difftest.generators.profile import Profile
from difftest.generators.promises import add_promises
from difftest.ir.language import language
from difftest.ir.llvm.features import features_of_release
from difftest.model.choices import SeededChoices
from difftest.model.limits import FUZZ_LIMITS

LLVM = language("llvm")
PROGRAM = """
@a = global [4 x i32] [i32 1, i32 2, i32 3, i32 4], align 16
@b = global [4 x i32] zeroinitializer, align 16

define internal i32 @copy(ptr %to, ptr %from, i32 %n) {
  %x = load i32, ptr %from
  %sum = add i32 %x, %n
  store i32 %sum, ptr %to
  ret i32 %n
}

define internal void @bump(ptr %p, ptr %q) {
  %old = load i32, ptr %q
  %wrapped = sub i32 %old, 100
  store i32 %wrapped, ptr %p
  ret void
}

define i32 @f(i32 %k) {
  %slot = alloca i32
  %r = call i32 @copy(ptr @b, ptr @a, i32 %k)
  store i32 %r, ptr %slot
  call void @bump(ptr %slot, ptr %slot)
  %v = load i32, ptr %slot
  %big = shl i32 %k, 30
  %small = icmp ult i32 %k, 4
  %picked = select i1 %small, i32 %big, i32 %v
  ret i32 %picked
}
; run: @f(3)
; run: @f(9)
"""


@functools.cache
def promising(features=None):
    case, profile = LLVM.parse(PROGRAM), Profile(LLVM.features if features is None else features)
    return [add_promises(case, SeededChoices(seed), profile) for seed in range(120)]


def lines_with(*words):
    lines = (line for case in promising() for line in LLVM.format_program(case.program).splitlines())
    return {line for line in lines if all(word in line for word in words)}


def test_the_calls_give_what_they_gave():
    expected = LLVM.interpret(LLVM.parse(PROGRAM), FUZZ_LIMITS).results
    for case in promising():
        assert LLVM.interpret(LLVM.parse(LLVM.format_case(case)), FUZZ_LIMITS).results == expected


@pytest.mark.parametrize(
    "words",
    [
        ("%sum = add", "nuw"),
        ("%big = shl", "nuw"),  # false when %k is 9, and then it is not chosen
        ("@copy(", "range(i32 3, 10)"),
        ("@copy(", "noalias"),
        ("@copy(", "writeonly", "initializes((0, 4))"),
        ("@copy(", "readonly", "nocapture"),
        ("@copy(", "dereferenceable(16)"),
        ("@copy(", "returned"),
        ("@copy(", "argmemonly"),
        ("%r = tail call",),
        ("%x = load", "!invariant.load"),
        ("%x = load", "align 16"),
        ("!tbaa",),
        ("!alias.scope", "!noalias"),
        ("call void @llvm.lifetime.start",),
        ("call void @llvm.assume",),
    ],
)
def test_a_true_promise_is_made(words):
    assert lines_with(*words)


@pytest.mark.parametrize(
    "words",
    [
        ("define", "@bump(", "noalias"),
        ("%old = load", "!invariant.load"),
        ("tail call void @bump",),
        ("define", "@f(", "argmemonly"),
    ],
)
def test_a_false_one_is_not(words):
    assert not lines_with(*words)


@pytest.mark.parametrize("features", [frozenset(), features_of_release(14)])
def test_it_keeps_to_the_features(features):
    assert all(LLVM.features_of(case.program) <= features for case in promising(features))
