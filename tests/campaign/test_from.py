import pickle
from pathlib import Path

import pytest

from difftest.campaign.originals import deliver, find_originals
from difftest.campaign.plan import plan_of
from difftest.campaign.settings import Settings
from difftest.generators.mutation.mutants import mutate
from difftest.generators.profile import Profile
from difftest.ir.language import Change, language
from difftest.model.choices import SeededChoices
from difftest.model.limits import FUZZ_LIMITS
from difftest.routes.specs import OracleSpec
from difftest.routes.trial import ReferenceRun
from tests.campaign.running import findings_of

# One edit away from the toy engine's crash on popcnt.
NEAR_A_BUG = '(module (func (export "f") (param i64) (result i64) (i64.clz (local.get 0))))\n'
SIMD = '(module (func (export "f") (result v128) (v128.const i64x2 1 2)))\n'
LLVM = "define i8 @f(i8 %a) {\n  ret i8 %a\n}\n"


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def test_a_finding_names_its_file_and_unusable_files_get_a_note(difftest, tmp_path):
    files = {"deep/near.wat": NEAR_A_BUG, "typo.wat": "(module (func i32.ad))", "simd.wat": SIMD}
    write(tmp_path / "mine", files | {"empty.wat": "(module)", "notes.txt": "", "other.ll": "not read"})
    options = "--ir wasm --oracle toy@3.0 --seed 1 --cases 60 --max-findings 1 -j 1 --out out"
    ran = difftest("fuzz", "--from", "mine", *options.split())
    notes = [line for line in ran.err.splitlines() if line.startswith("Skipped")]
    assert notes[0] == "Skipped mine/empty.wat: it has no instructions to change"
    assert notes[1] == "Skipped mine/simd.wat: it needs simd, which toy@3.0 does not take"
    assert [note[:24] for note in notes[2:]] == ["Skipped mine/typo.wat:1:"]
    ((name, finding),) = findings_of("out").items()
    assert (ran.status, finding["mutated_from"]) == (1, "mine/deep/near.wat")
    assert "mine/deep/near.wat" in Path("out/findings", name, "README.md").read_text()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--from missing", "missing: there is no such file or folder"),
        ("--from mine --ir llvm", "no program that this campaign can use"),
        ("--from mine --features none", "it needs simd, which --features leaves out"),
        ("--from mine/notes.txt", "notes.txt: the name must end in .wast"),
    ],
)
def test_nothing_to_mutate_is_a_usage_error(difftest, tmp_path, words, message):
    write(tmp_path / "mine", {"simd.wat": SIMD, "notes.txt": ""})
    ran = difftest("fuzz", *words.split())
    assert ran.status == 2 and message in ran.err
    assert not Path("difftest-out").exists()


def picked(folder, count=60, obstacle=lambda _: "", kinds=None):
    originals = find_originals([folder], (), pytest.fail)
    return [originals.pick(SeededChoices(index), obstacle, kinds) for index in range(count)]


def text_of(original):
    return language(original.ir).format_case(original.case())


def test_a_script_gives_several_programs_and_hidden_files_none(tmp_path):
    called = NEAR_A_BUG + '(invoke "f" (i64.const 1))\n'
    script = called + '(assert_invalid (module (func i32.add)) "")\n' + called.replace("clz", "ctz")
    write(tmp_path, {"a.ll": "; saved on Windows\r\n" + LLVM, ".hidden/c.wat": SIMD, "d.wast": script})
    assert {Path(it.name).name for it in picked(tmp_path)} == {"a.ll", "d.wast:1", "d.wast:4"}


def test_a_worker_makes_the_same_cases_without_the_files(tmp_path):
    write(tmp_path, {"near.wat": NEAR_A_BUG})
    originals = find_originals([tmp_path], (), pytest.fail)
    settings = Settings(1, ("wasm",), (OracleSpec("toy"),), originals=originals)
    ours, parcel = language("wasm").format_case(plan_of(settings).case_at(7).case), originals.parcel()
    (tmp_path / "near.wat").unlink()
    plan_of.cache_clear()
    deliver(parcel)
    assert language("wasm").format_case(plan_of(pickle.loads(pickle.dumps(settings))).case_at(7).case) == ours


def test_many_unusable_files_are_summed_up(tmp_path):
    write(tmp_path, {f"bad{number}.ll": "define oops" for number in range(100)} | {"good.ll": LLVM})
    notes = []
    originals = find_originals([tmp_path], (), pytest.fail).surveyed(lambda _: "", notes.append)
    assert len(notes) == 1 and "of 101: it cannot be read" in notes[0]
    assert originals.pick(SeededChoices(0), lambda _: "").name.endswith("good.ll")


A_TEST = """; RUN: opt < %s -passes='loop-mssa(licm),gvn<no-pre>' -S \\
; RUN:   -mtriple=aarch64-linux-gnu | FileCheck %s
; RUN: opt -dse -S %s; touch pwned
; RUN: opt '-passes=dse;$(touch pwned)' %s
%pair = type { i32, i32 }
@unrelated = global i8 0
@text = constant [3 x i8] c"};a"

define <vscale x 2 x i8> @unreadable(<vscale x 2 x i8> %v) {
  ret <vscale x 2 x i8> %v
}

define internal i8 @helper() #0 {
  %c = load i8, ptr @text, !range !0
  ret i8 %c
}

define i8 @never_run()
{
; CHECK: }
entry:
  br i1 undef, label %stores, label %end
stores:
  store %pair zeroinitializer, ptr null
  br label %end
end:
%r = call i8 @helper()
  ret i8 %r
}
attributes #0 = { nounwind }
!0 = !{i8 1, i8 127}
"""


def test_a_test_gives_its_readable_functions_with_what_they_need(tmp_path):
    write(tmp_path, {"test.ll": A_TEST})
    texts = {text_of(it) for it in picked(tmp_path, 20)}
    assert any("@never_run" in text for text in texts)
    assert all(
        "@helper() nounwind" in text and "!range" in text and "@unrelated" not in text for text in texts
    )


def test_operands_that_make_every_run_undefined_become_parameters(tmp_path):
    write(tmp_path, {"test.ll": A_TEST})
    original = next(it for it in picked(tmp_path, 20) if "@never_run" in text_of(it))
    assert "undef" not in text_of(original) and "null" not in text_of(original)
    for index in range(10):
        mutant = mutate(original, SeededChoices(index), Profile(language("llvm").features))
        results = language("llvm").interpret(mutant, FUZZ_LIMITS).calls
        assert results and all(it.status.is_defined or it.ways for it in results)


def test_run_lines_give_plain_pipelines_and_a_target(tmp_path):
    write(tmp_path, {"test.ll": A_TEST})
    originals = picked(tmp_path, 30)
    assert {it.pipelines for it in originals} == {("loop-mssa(licm),gvn<no-pre>", "dse")}
    assert any("aarch64" in text_of(it) for it in originals)
    native = picked(tmp_path, 30, lambda it: "foreign" * ("foreign_triple" in it.features))
    assert not any("aarch64" in text_of(it) for it in native)


def test_folders_are_kinds_and_those_of_a_named_pass_are_favoured(tmp_path):
    write(tmp_path, {"DSE/X86/a.ll": "; RUN: opt -passes=dse %s\n" + LLVM, "Other/b.ll": LLVM})
    weights = find_originals([tmp_path], (), pytest.fail).kinds_favouring(["opt", "dse"])
    assert weights["DSE"] > 3 * weights["Other"]
    assert {Path(it.name).name for it in picked(tmp_path, 5, kinds={"Other": 1})} == {"b.ll"}


def test_a_case_file_is_also_mutated_without_its_calls(tmp_path):
    write(tmp_path, {"case.ll": LLVM + "; run: @f(5) == 5\n"})
    assert {len(it.case().calls) for it in picked(tmp_path, 10)} == {0, 1}


def test_a_named_pass_gets_seeds_and_mutants_that_it_changes(tmp_path):
    dead = "define void @f(ptr %p) {\n  store i8 1, ptr %p\n  store i8 2, ptr %p\n  ret void\n}\n"
    write(tmp_path, {f"plain{number}.ll": LLVM for number in range(5)} | {"dead.ll": dead})
    originals = find_originals([tmp_path], (), pytest.fail)
    plan = plan_of(Settings(1, ("llvm",), (OracleSpec.parse("llvmlite:passes=dse"),), originals=originals))
    changed = 0
    for index in range(0, 30, 3):
        planned = plan.case_at(index)
        reference = ReferenceRun(planned.case, FUZZ_LIMITS)
        changed += reference.change_in(reference.follow(planned.routes[0])) is Change.SUBSTANCE
    assert changed >= 7


AN_MLIR_TEST = """// RUN: mlir-opt %s -split-input-file -affine-loop-tile="tile-size=4 separate" --cse \\
// RUN:   | FileCheck %s
// RUN: mlir-opt %s -pass-pipeline='builtin.module(func.func(canonicalize{top-down=true},cse))'
// RUN: mlir-opt %s --snapshot-op-locations=filename=/tmp/x -o /dev/null
#twice = affine_map<(d0) -> (2 * d0)>
#unused = affine_map<(d0) -> (d0)>
func.func @unreadable() { "nobody.knows"() : () -> ()
  return
}
module {
  // CHECK: }
  func.func private @f(%n: index)
      -> index {
    %r = affine.apply #twice(%n)
    %s = func.call @helper(%r) : (index) -> index
    return %s : index
  }
  func.func private @helper(%n: index) -> index { return %n : index }
}
// -----
func.func @f(%m: memref<?xi8>, %i: index) -> i8 {
  %v = memref.load %m[%i] : memref<?xi8>
  return %v : i8
}
// -----
func.func @refused(%a: i8) -> i8 {
  // expected-error @below {{some rule that difftest does not know}}
  return %a : i8
}
"""


def test_an_mlir_test_gives_its_functions_with_defined_calls(tmp_path):
    write(tmp_path, {"test.mlir": AN_MLIR_TEST})
    originals = set(picked(tmp_path, 16))
    assert sorted(it.name.rpartition(":")[2] for it in originals) == ["@f", "@f", "@helper"]
    assert {it.pipelines for it in originals} == {
        ("affine-loop-tile{tile-size=4 separate}+cse", "canonicalize{top-down=true}+cse")
    }
    for original in originals:
        mutant = mutate(original, SeededChoices(0), Profile(language("dialect").features))
        results = language("dialect").interpret(mutant, FUZZ_LIMITS).calls
        assert results and all(it.status.is_defined for it in results)
