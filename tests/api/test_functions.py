import pytest

import difftest
from difftest import Call, InputError, Trap, UsageError
from difftest.ir import dialect, llvm, wasm
from tests.cli.conftest import difftest as command  # noqa: F401

WAT = """;; a comment
(module (func (export "div") (param i32 i32) (result i32) (i32.div_s (local.get 0) (local.get 1))))"""
LL = """;; a comment
define i32 @div(i32 %a, i32 %b) {
  %q = sdiv i32 %a, %b
  ret i32 %q
}"""
MLIR = """// a comment
func.func @div(%a: i32, %b: i32) -> i32 {
  %q = arith.divsi %a, %b : i32
  return %q : i32
}"""
IRS = [("wasm", wasm, WAT, ".wast"), ("llvm", llvm, LL, ".ll"), ("dialect", dialect, MLIR, ".mlir")]


def unsigned(text: str):
    return text.replace("div_s", "div_u")


@pytest.mark.parametrize(("ir", "package", "text", "suffix"), IRS)
def test_every_form_of_a_program_loads_alike(ir, package, text, suffix, tmp_path):
    calls, path = [("div", (-7, 2))], tmp_path / f"café{suffix}"
    case = difftest.load(text, calls=calls)
    assert (case.ir, case.calls) == (ir, (Call("div", (0xFFFFFFF9, 2)),))
    windows = ("\ufeff" + text.replace("\n", "\r\n")).encode()
    for form in (windows, package.parse_module(text), difftest.load(text)):
        assert difftest.load(form, calls=calls) == case
    case.save(path)
    assert {difftest.load(path), difftest.load(str(path)), difftest.load(repr(case))} == {case}
    assert [str(result) for result in difftest.run(case)] == ["@div(-7, 2): -3"]


def test_binary_wasm_is_told_by_its_bytes():
    assert difftest.load(wasm.encode(wasm.parse_module(WAT))).operators == {"local.get": 2, "i32.div_s": 1}


@pytest.mark.parametrize(
    ("program", "options", "error", "words"),
    [
        ("missing.wat", {}, InputError, "missing.wat: No such file"),
        ("notes.txt", {}, UsageError, "neither names a file"),
        ("", {}, UsageError, "neither names a file"),
        ("(module (func (result i32)))", {}, InputError, "type mismatch"),
        (LL, {"ir": "jvm"}, UsageError, "unknown IR"),
        (llvm.Module(), {"ir": "wasm"}, UsageError, "in the llvm IR"),
        (LL, {"calls": [("mul", ())]}, UsageError, "exports div"),
        (LL, {"calls": [("div", (1,))]}, UsageError, "has 2, not 1"),
        (LL, {"calls": [("div", (1, 1 << 32))]}, UsageError, "fits in 32 bits"),
        (LL, {"calls": [("div", (1, 2.5))]}, UsageError, "not an integer"),
        (LL, {"calls": ("div", [1, 2])}, UsageError, "is not a call"),
        (LL, {"calls": [("div", 1)]}, UsageError, "is not a call"),
        (None, {}, TypeError, "not NoneType"),
    ],
)
def test_bad_input_is_named(program, options, error, words):
    with pytest.raises(error, match=words):
        difftest.load(program, **options)


def test_no_edit_reaches_a_case():
    module = llvm.parse_module(LL)
    case = difftest.load(module)
    module.functions.clear()
    case.program.functions.clear()
    assert case.size == 2


def test_a_generated_case_is_the_command_s(command, tmp_path):  # noqa: F811
    assert command("gen", "--ir", "wasm", "--seed", 5, "--features", "simd", "-o", ".").status == 0
    case, written = difftest.generate("wasm", seed=5, features=["simd"]), difftest.load(tmp_path / "5-0.wast")
    assert (case.operators, case.calls) == (written.operators, written.calls)
    with pytest.raises(UsageError, match="unknown feature 'smid'"):
        difftest.generate("wasm", features="smid")


def test_a_trap_is_a_trap_in_every_ir_and_on_an_engine():
    case = difftest.load(WAT, calls=[("div", (1, 0)), ("div", (6, 3))])
    lowered = difftest.lower(case, "dialect")
    assert lowered.ir == "dialect"
    for results in (difftest.run(case), difftest.run(lowered), difftest.run(case, oracle="wasmtime")):
        assert [(it.status, it.trap, it.values) for it in results[-2:]] == [
            ("trapped", Trap.DIVIDE_BY_ZERO, ()),
            ("returned", None, (2,)),
        ]


def test_each_call_has_a_result_also_after_undefined_behaviour():
    first, second = difftest.run(difftest.load(LL, calls=[("div", (1, 0)), ("div", (6, 3))]))
    assert (first.status, first.reason) == ("undefined", "division by zero")
    assert (second.status, second.call) == ("skipped", Call("div", (6, 3)))


def test_a_float_argument_is_rounded_and_an_open_value_is_none():
    text = '(module (func (export "f") (param f32) (result f32) (f32.sqrt (local.get 0))))'
    results = difftest.run(difftest.load(text, calls=[("f", [4.0]), ("f", [-1.0])]))
    assert [result.values for result in results] == [(0x40000000,), (None,)]


def test_a_comparison_is_true_only_if_it_agrees():
    assert difftest.compare(WAT, via="llvm")
    wrong = difftest.compare(difftest.load(WAT, calls=[("div", (-7, 2))]), transform=unsigned)
    assert not wrong
    assert (wrong.verdict, wrong.kind, wrong.place) == ("diverge", "wrong-result", "@div(-7, 2)")
    assert wrong.blame.endswith(":unsigned")
    assert "expected -3, observed 2147483644" in str(wrong)
    unknown = difftest.compare(difftest.load(LL, calls=[("div", (1, 0))]), oracle="interp-llvm")
    assert not unknown
    assert (unknown.verdict, unknown.reason) == ("inconclusive", "reference undefined: division by zero")


def test_reducing_keeps_a_divergence_or_a_test():
    bigger = WAT.replace("(local.get 1)", "(i32.add (i32.clz (local.get 1)) (i32.const 2))")
    small = difftest.reduce(bigger, transform=unsigned)
    assert small.size <= 3
    assert difftest.compare(small, transform=unsigned).verdict == "diverge"
    assert difftest.reduce(bigger, test=lambda case: "i32.clz" in case.operators).size == 2
    assert difftest.reduce(bigger, test=lambda case: True, max_tests=0).size == 6


def test_a_test_never_gets_a_candidate_that_loops_for_ever():
    def halts_with_a_loop(case):
        assert [result.status for result in difftest.run(case)] == ["returned"]
        return "br_if" in case.operators

    text = """(module (func (export "f") (param i32)
        (loop (br_if 0 (local.tee 0 (i32.sub (local.get 0) (i32.const 1))))))) (invoke "f" (i32.const 3))"""
    assert difftest.reduce(text, test=halts_with_a_loop).size < 7


@pytest.mark.parametrize(
    "options", [{"test": lambda case: False}, {"via": ["llvm"]}, {"test": bool, "oracle": "wasmtime"}]
)
def test_reducing_needs_one_thing_to_keep(options):
    with pytest.raises(UsageError, match=r"nothing to keep|either"):
        difftest.reduce(WAT, **options)


def test_an_oracle_is_declared_with_its_ir():
    with pytest.raises(UsageError, match="name the IR"):
        difftest.oracle(lambda program, calls: ())


def test_the_calls_of_a_case_with_tensors_can_be_given_back():
    case = difftest.load(
        "func.func @f(%a: tensor<2xi8>, %b: tensor<i64>, %c: i8) {\nfunc.return\n}\n// run: @f([1, 2], 3, 4)"
    )
    assert case.calls == (("f", ("[1, 2]", "3", 4)),)
    assert difftest.load(case, calls=case.calls) == case
