import json
from pathlib import Path

import pytest

PAIR = """
define i32 @src(ptr %p, ptr %q) {
  %a = load i32, ptr %p
  store i32 0, ptr %q
  %b = load i32, ptr %p
  ret i32 %b
}
define i32 @tgt(ptr %p, ptr %q) {
  %a = load i32, ptr %p
  store i32 0, ptr %q
  ret i32 %a
}
"""
SOURCES = {
    ".ll": "define i32 @f(i32 %x) {\n %y = OP i32 %x, 2\n ret i32 %y\n}\n",
    ".wat": '(module (func (export "f") (param i32) (result i32) (i32.OP (local.get 0) (i32.const 2))))',
    ".mlir": "func.func @f(%x: i32) -> i32 {\n %c = arith.constant 2 : i32\n"
    " %y = arith.OPi %x, %c : i32\n return %y : i32\n}\n",
}


def saved(name, text):
    Path(name).write_text(text)
    return name


@pytest.mark.parametrize("suffix", SOURCES)
def test_it_tells_two_files_apart_in_every_ir(difftest, suffix):
    add, sub = (saved(f"{op}{suffix}", SOURCES[suffix].replace("OP", op)) for op in ("add", "sub"))
    same, other = difftest("check", add, add, "--inputs", 50), difftest("check", add, sub, "--inputs", 50)
    assert (same.status, other.status) == (0, 1)
    assert "@f: no difference on" in same.out and "prove" not in same.out
    assert "run: @f(0)" in other.out and "before: 2" in other.out and "after:  -2" in other.out


def test_the_input_that_it_prints_replays(difftest):
    ran = difftest("check", saved("pair.ll", PAIR), "--inputs", 50, "--json")
    (found,) = json.loads(ran.out)["checks"]
    lines = [line for line in found["details"] if line.startswith(("given:", "run:"))]
    assert ran.status == 1 and lines[-1].startswith("run: @src(&a")
    again = difftest("check", saved("again.ll", PAIR + "".join(f"; {line}\n" for line in lines)), "--json")
    assert json.loads(again.out)["checks"][0]["details"] == found["details"]


def test_each_pair_of_a_file_gets_its_own_verdict(difftest):
    legal = PAIR.replace("@src(ptr", "@src_2(ptr noalias").replace("@tgt(", "@tgt_2(")
    ran = difftest("check", saved("pairs.ll", PAIR + legal), "--inputs", 100, "--json")
    verdicts = {it["functions"][0]: it["verdict"] for it in json.loads(ran.out)["checks"]}
    assert verdicts == {"src": "diverge", "src_2": "agree"}


def test_it_names_the_blocks_that_no_call_reached(difftest):
    text = """define i32 @f(i32 %x) {
      %square = mul i32 %x, %x
      %never = icmp eq i32 %square, 2
      br i1 %never, label %dead, label %live
    dead:
      ret i32 1
    live:
      ret i32 0
    }"""
    ran = difftest("check", saved("a.ll", text), "a.ll", "--inputs", 20)
    assert ran.status == 0 and "no call reached, in @f: %dead" in ran.out


def test_a_function_that_is_never_defined_is_no_pass(difftest):
    ran = difftest("check", saved("a.ll", "define void @f() {\n unreachable\n}\n"), "a.ll")
    assert ran.status == 3 and "could not tell" in ran.out


def test_one_file_needs_both_sides(difftest):
    ran = difftest("check", saved("a.ll", SOURCES[".ll"].replace("OP", "add")))
    assert ran.status == 2 and "`src` and `tgt`" in ran.err


TAGGED = """
define i32 @f(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !1
  store i32 2, ptr %q, !tbaa !1
  %v = load i32, ptr %p, !tbaa !1
  ret i32 %v
}
!0 = !{!"root"}
!1 = !{!2, !2, i64 0}
!2 = !{!"int", !0, i64 0}
!3 = !{!4, !4, i64 0}
!4 = !{!"float", !0, i64 0}
"""
LENDING = """
define internal i32 @get(ptr %p) {
  %v = load i32, ptr %p
  ret i32 %v
}
define i32 @f(i32 %x) {
  %cell = alloca i32
  store i32 %x, ptr %cell
  %v = call i32 @get(ptr %cell)
  ret i32 %v
}
"""


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        (TAGGED, "%q, !tbaa !1", "%q, !tbaa !3"),
        (LENDING, "@get(ptr %p", "@get(ptr align 64 %p"),
        (LENDING, "%v = load i32, ptr %p", "%v = call i32 @get(ptr %p)"),
    ],
    ids=["a false tag on an argument", "a false alignment of the stack", "endless recursion"],
)
def test_a_fault_that_no_value_shows_is_caught(difftest, text, old, new):
    ran = difftest("check", saved("a.ll", text), saved("b.ll", text.replace(old, new)), "--inputs", 50)
    assert ran.status == 1, ran


def test_a_callee_may_fill_the_result_in_place_of_an_unset_local(difftest):
    text = """declare void @fill(ptr captures(none)) nounwind
    define void @src(ptr noalias dereferenceable(4) align 4 %out) {
      %local = alloca i32
      call void @fill(ptr %local)
      %v = load i32, ptr %local
      store i32 %v, ptr %out
      ret void
    }
    define void @tgt(ptr noalias writeonly %out) {
      call void @fill(ptr %out)
      ret void
    }"""
    text = text.replace("nounwind", "nounwind willreturn")
    assert difftest("check", saved("pair.ll", text), "--inputs", 30).status == 0
