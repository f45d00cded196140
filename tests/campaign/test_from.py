import pickle
from pathlib import Path

import pytest

from difftest.campaign.originals import read_originals
from difftest.campaign.plan import plan_of
from difftest.campaign.settings import Settings
from difftest.ir.language import language
from difftest.routes.specs import OracleSpec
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
    assert notes[1].startswith("Skipped mine/typo.wat:1:")
    assert notes[2:] == ["Skipped mine/simd.wat: it needs simd, which toy@3.0 does not take"]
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


def test_each_different_program_is_taken_once_and_a_script_gives_several(tmp_path):
    called = NEAR_A_BUG + '(invoke "f" (i64.const 1))\n'
    script = called + '(assert_invalid (module (func i32.add)) "")\n' + called.replace("clz", "ctz")
    write(tmp_path, {"a.ll": LLVM, "b.ll": "; again\r\n" + LLVM, ".hidden/c.wat": SIMD, "d.wast": script})
    originals = read_originals([tmp_path], (), pytest.fail)
    assert [Path(it.name).name for it in originals] == ["a.ll", "d.wast:1", "d.wast:4"]


def test_a_worker_makes_the_same_cases_without_the_files(tmp_path):
    write(tmp_path, {"near.wat": NEAR_A_BUG})
    originals = tuple(read_originals([tmp_path], (), pytest.fail))
    settings = Settings(1, ("wasm",), (OracleSpec("toy"),), originals=originals)
    ours = language("wasm").format_case(plan_of(settings).case_at(7).case)
    (tmp_path / "near.wat").unlink()
    plan_of.cache_clear()
    assert language("wasm").format_case(plan_of(pickle.loads(pickle.dumps(settings))).case_at(7).case) == ours
