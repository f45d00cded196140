"""A known bug must hide no new one, and must itself stay quiet."""

import json
import shutil
from pathlib import Path

import pytest

from tests.campaign.nights import dialect_program, llvm_program, sed, wasm_program
from tests.campaign.running import CRASHING, campaign, findings_of, fuzz, summary_of

SHIFTS = wasm_program(("i32", "i32.shr_s", "i32"), ("i64", "i64.shr_s", "i64"))
ROTATION = ("i32", "i32.rotl", "i32")
BITS = wasm_program(ROTATION, ("i32", "i32.rotl i32.popcnt", "i32"))
NARROW_SHIFT = "s/i32.shr_s/i32.shr_u/"
POPCNT_BESIDE_ROTL = f"if grep -q i32.rotl $1; then {sed('s/i32.popcnt/i32.clz/')}; else cat $1; fi"
PAIRS = {
    "width": (SHIFTS, sed(NARROW_SHIFT), sed(NARROW_SHIFT, "s/i64.shr_s/i64.shl/"), ["i64 shr_s"]),
    "fewer operations": (
        BITS,
        POPCNT_BESIDE_ROTL,
        f"{POPCNT_BESIDE_ROTL} | sed s/i32.rotl/i32.rotr/",
        ["i32 rotl"],
    ),
    "a mix of two neighbours": (
        wasm_program(ROTATION, ("i64", "i64.rotr", "i64")),
        sed("s/(i32|i64).rotl/\\1.xor/", "s/i32.rotr/i32.xor/"),
        sed("s/(i32|i64).rot[lr]/\\1.xor/"),
        ["i64 rotr"],
    ),
    "predicate": (
        llvm_program(("i32", "icmp sle i32 %a, %a", "i1"), ("i32", "icmp ugt i32 %a, %a", "i1")),
        sed("s/icmp sle/icmp slt/"),
        sed("s/icmp sle/icmp slt/", "s/icmp ugt/icmp uge/"),
        ["icmp ugt scalar i8"],
    ),
    "a width that reduces to the known one": (
        llvm_program(("i32", "xor i32 %a, %b", "i32"), ("i64", "xor i64 %a, %b", "i64")),
        sed("s/xor i32/and i32/"),
        sed("s/xor i(32|64)/and i\\1/"),
        ["xor scalar i64"],
    ),
    "lanes": (
        dialect_program(*[(f"vector<{n}xi8>", "arith.xori %a, %b", f"vector<{n}xi8>") for n in (2, 4)]),
        sed("/vector<2xi8>/s/xori/andi/"),
        sed("/vector<[24]xi8>/s/xori/andi/"),
        ["arith.xori x4 i8"],
    ),
}


@pytest.mark.parametrize(
    "name", [pytest.param(it, marks=[pytest.mark.slow] * (it != "width")) for it in PAIRS]
)
def test_a_new_fault_is_reported_beside_a_known_one_and_then_both_are_quiet(night, name):
    program, old, both, needs = PAIRS[name]
    assert night(program, old, cases=2).status == 1
    assert night(program, both, "--known", 1, cases=3).status == 1
    assert needs in night.needs()
    assert night(program, both, "--known", 2, cases=3).status == 0


def test_a_fault_on_another_constant_is_new(night):
    program = wasm_program(*[("i32", f"drop i32.const {n} i32.div_u", "i32") for n in (7, 9)])

    def wrong_after(constants):
        return sed(f"/i32.const {constants}$/{{n;s/i32.div_u/i32.mul/}}")

    assert night(program, wrong_after("7")).status == 1
    assert night(program, wrong_after("[79]"), "--known", 1, cases=8).status == 1
    assert night.needs() == [["i32 div_u", "literal positive:9"]]


def test_one_fault_at_every_width_is_one_finding(night):
    def at(*types):
        return llvm_program(*[(type_, f"xor {type_} %a, %b", type_) for type_ in types])

    fault = sed("s/= xor /= and /")
    assert night(at("i32", "i64"), fault, cases=2).status == 1
    night(at("i5", "<3 x i1>"), fault, cases=2, out=1)
    assert [finding["count"] for finding in findings_of("1").values()] == [4]


@pytest.mark.parametrize("known", ["1", "corpus"])
@pytest.mark.parametrize("broken", ["exit 127", "echo '(module)'", sed("s/i32.shr_s/i32.shl/")])
def test_a_stored_case_that_fails_in_another_way_excuses_nothing(night, difftest, known, broken):
    night(SHIFTS, sed(NARROW_SHIFT), cases=2)
    difftest("corpus", "add", 1)
    ran = night(SHIFTS, broken, "--known", known, cases=1)
    assert ran.status == 1 and summary_of(2)["new"] and not summary_of(2)["known"]


def test_a_fault_that_has_spread_to_other_values_is_new(night):
    program = llvm_program(("i8", "icmp sle i8 %a, %b", "i1"))
    assert night(program, sed("s/icmp sle/icmp slt/")).status == 1
    assert night(program, sed("s/icmp sle/icmp sgt/"), "--known", 1, cases=1).status == 1


def test_two_crashes_with_one_message_are_told_apart(night):
    def crashing_on(pattern):
        return f"if grep -qE '{pattern}' $1; then echo 'panicked at src/lower.rs:7' >&2; exit 101; fi; cat $1"

    assert night(SHIFTS, crashing_on("i32.shr_s"), cases=2).status == 1
    assert night(SHIFTS, crashing_on("i(32|64).shr_s").replace(":7", ":9"), "--known", 1).status == 1
    assert (night.needs("known"), night.needs()) == ([["i32 shr_s"]], [["i64 shr_s"]])
    assert "probably the same as" in Path("2/summary.md").read_text()


def test_a_crash_that_needs_no_operation_does_not_explain_one_that_does(night):
    def crashing_on(pattern):
        return f"if grep -qE '{pattern}' $1; then echo 'internal error' >&2; exit 1; fi; cat $1"

    assert night(wasm_program(("f32", "f32.add", "f32")), crashing_on("param f32"), cases=1).status == 1
    assert night(BITS, crashing_on("param f32|i32.rotl"), "--known", 1, cases=1).status == 1
    assert night.needs() == [["i32 rotl"]]


def test_two_rules_that_share_an_operation_and_an_assertion_are_two_bugs(night):
    panic = "echo 'panicked at src/opts.rs:7' >&2; exit 101"
    tool = f"if grep -q i32.rotl $1 && grep -qE 'i32.(popcnt|mul)' $1; then {panic}; fi; cat $1"
    assert night(BITS, tool, cases=1).status == 1
    products = wasm_program(("i32", "i32.rotl local.get 0 i32.mul", "i32"))
    assert night(products, tool, "--known", 1, cases=1).status == 1
    assert night.needs() == [["i32 mul", "i32 rotl"]]


def test_one_panic_is_one_bug_whichever_access_meets_it(night):
    def accessing(code):
        return "wasm", f"(module (memory 1){wasm_program(('i32', code, 'i32'))[1].removeprefix('(module')}"

    panic = "if grep -q offset=4096 $1; then echo 'panicked at src/bounds.rs:7' >&2; exit 101; fi; cat $1"
    night(accessing("drop i32.load offset=4096"), panic, cases=1)
    night(accessing("i32.store offset=4096 i32.const 0"), panic, cases=1, out=1)
    assert [finding["count"] for finding in findings_of("1").values()] == [2]


def test_a_file_with_no_evidence_excuses_no_other_program(night):
    Path("corpus").mkdir()
    Path("corpus/a.wast").write_text(f";; transform: wasm-opt {{in.wasm}}\n{CRASHING}")
    night(wasm_program(("i64", "drop i64.popcnt", "i64")), sed("s/popcnt/clz/"), "--known", "corpus", cases=1)
    assert (night.needs("known"), night.needs()) == ([], [["i64 popcnt"]])


def test_a_reduction_that_was_cut_short_is_taken_up_again(night):
    night(SHIFTS, sed(NARROW_SHIFT), cases=1)
    (path,) = Path("1").glob("findings/*/finding.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | {"is_reduced": False, "trigger": None}))
    night(SHIFTS, sed(NARROW_SHIFT), cases=1, out=1)
    assert [(it["is_reduced"], it["count"]) for it in findings_of("1").values()] == [(True, 2)]


def test_a_known_bug_that_fails_every_case_is_no_pass(night):
    assert night(SHIFTS, "exit 127", cases=2).status == 1
    ran = night(SHIFTS, "exit 127", "--known", 1, cases=2)
    assert ran.status == 3 and "0 of 2 cases; the commonest obstacle is a bug that fails them" in ran.out


def test_a_resumed_folders_known_bugs_are_replayed_too(night):
    night(SHIFTS, sed(NARROW_SHIFT), cases=2)
    assert night(SHIFTS, sed(NARROW_SHIFT), "--known", 1, cases=2).status == 0
    assert night(SHIFTS, sed("s/i32.shr_s/i32.shl/"), cases=1, out=2).status == 1


def test_known_bugs_of_an_engine_pass_and_are_steered_away_from(difftest, baseline, in_process):
    ran = difftest(*campaign(), "--known", baseline, "--out", "out")
    summary = summary_of("out")
    assert ran.status == 0 and "2 known" in ran.out
    assert (summary["known"], summary["new"]) == (summary_of(baseline)["new"], [])
    assert summary["verdicts"]["diverge"] < summary_of(baseline)["verdicts"]["diverge"] / 2


def test_a_bug_of_one_tier_does_not_excuse_the_same_operation_in_another(difftest, in_process):
    Path("rotate.wat").write_text(wasm_program(("i64", "i64.rotr", "i64"))[1])
    words = *fuzz(), "--from", "rotate.wat", "--cases", 1
    assert difftest(*words, "--oracle", "toy@6.0:tier=base", "--out", "1").status == 1
    assert difftest(*words, "--oracle", "toy@7.0:tier=fast", "--known", "1", "--out", "2").status == 1
    oracles = {it["status"]: it["route"]["oracle"] for it in findings_of("2").values()}
    assert oracles == {"known": "toy@7.0", "new": "toy@7.0:tier=fast"}


def test_a_corpus_file_hides_no_other_bug(difftest, in_process):
    Path("corpus").mkdir()
    Path("corpus/crash.wast").write_text(f";; fails: toy@1.0\n{CRASHING}")
    assert difftest(*campaign(), "--known", "corpus", "--max-findings", 1, "--out", "out").status == 1
    statuses = {finding["shape"][0]: finding["status"] for finding in findings_of("out").values()}
    assert statuses == {"i.popcnt": "known", "i.rotr": "new"}


def test_a_bug_that_is_back_after_its_fix_has_regressed(difftest, in_process):
    Path("crash.wast").write_text(f";; fails: toy@1.0\n;; fixed: toy@2.0\n{CRASHING}")
    assert difftest(*fuzz(), "--oracle", "toy@3.0", "--cases", 1, "--known", ".", "--out", "out").status == 1
    assert len(summary_of("out")["regressed"]) == 1


def test_a_known_bug_whose_case_passes_excuses_nothing(night):
    night(SHIFTS, sed(NARROW_SHIFT), cases=2)
    stored = next(Path("1").glob("findings/*/output.wat")).read_text()
    Path("stored.wat").write_text(stored.replace("shr_u", "shr_s"))
    ran = night(SHIFTS, f"if cmp -s $1 stored.wat; then cat $1; else {sed(NARROW_SHIFT)}; fi", "--known", 1)
    assert ran.status == 1 and night.needs("regressed") == [["i32 shr_s"]]


def test_a_stored_command_is_never_run(difftest, baseline, in_process):
    command = "sh -c 'touch ran' {in.wat}"
    shutil.copytree(baseline, "old")
    for path in Path("old").glob("findings/*/finding.json"):
        route = {"steps": [{"transform": command}], "oracle": "interp-wasm"}
        path.write_text(json.dumps(json.loads(path.read_text()) | {"route": route}))
    Path("case.wast").write_text(f";; transform: {command}\n;; fails: cmd:run=touch\n{CRASHING}")
    words = ("--transform", "cat {in.wat}", "--features", "none", "--cases", 1)
    assert difftest(*fuzz(), *words, "--known", "old", "--known", "case.wast").status == 0
    assert difftest("corpus", "check", "case.wast", "-j", 1).status == 0
    assert difftest("run", "old").status == 2
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("summary.json", {"format": 2}),
        ("summary.json", {"verdicts": [1]}),
        ("findings/*/finding.json", {"count": "3"}),
        ("findings/*/finding.json", {"ir": "cobol"}),
        ("findings/*/finding.json", {"route": {"steps": [1], "oracle": "toy"}}),
    ],
)
def test_a_damaged_file_is_named(difftest, baseline, name, change):
    shutil.copytree(baseline, "old")
    path = next(Path("old").glob(name))
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    ran = difftest("report", "old")
    assert ran.status == 2 and str(path) in ran.err
