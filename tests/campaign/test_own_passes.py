import sys

import pytest

from difftest.campaign.originals import find_originals
from difftest.campaign.plan import Plan
from difftest.campaign.settings import Settings
from difftest.routes.specs import OracleSpec
from difftest.routes.transforms import parse_transform
from tests.campaign.running import findings_of

FUNCTION = "define i8 @f(i8 %a) {\n  %b = add i8 %a, 3\n  ret i8 %b\n}\n"
# It has two passes, of which one is wrong.
TOOL = """import sys
name, text = sys.argv[1], open(sys.argv[2]).read()
if name not in ("default<O2>", "dse", "gvn"):
    sys.exit("unknown pass")
print(text.replace("add i8 %a", "sub i8 %a") if name == "gvn" else text)
"""


def routes_on(tmp_path, run_lines, oracle):
    (tmp_path / "test.ll").write_text("".join(f"; RUN: opt {it} %s\n" for it in run_lines) + FUNCTION)
    originals = find_originals([tmp_path], (), pytest.fail)
    plan = Plan(Settings(1, ("llvm",), (OracleSpec.parse(oracle),), originals=originals))
    return [[route.spec.options for route in plan.case_at(index).routes] for index in range(9)]


def test_every_mutant_meets_its_files_passes_on_llvmlite(tmp_path):
    cases = routes_on(
        tmp_path, ["-passes='loop-mssa(licm),verify,gvn<no-pre>'", "-passes=dot-cfg"], "llvmlite"
    )
    assert {(it[0]["passes"], it[0]["codegen"]) for it in cases} == {("licm+gvn<no-pre>", "none")}


@pytest.mark.parametrize(
    ("oracle", "passes"), [("llvmlite:passes=dse", "dse"), ("llvmlite:opt=1", "default")]
)
def test_what_the_user_fixed_outranks_a_run_line(tmp_path, oracle, passes):
    assert {it["passes"] for case in routes_on(tmp_path, ["-passes=gvn"], oracle) for it in case} == {passes}


@pytest.fixture
def command(tmp_path):
    (tmp_path / "tool.py").write_text(TOOL)
    return f"{sys.executable} -S {tmp_path}/tool.py {{passes}} {{in.ll}}"


def test_a_command_gets_only_harmless_passes_that_it_has(command):
    template = parse_transform(command)
    assert template.name == command.replace("{passes}", "default<O2>")
    assert template.running("function(gvn),print<loops>").name == command.replace("{passes}", "gvn")
    assert [template.running(it) for it in ("sroa", "dot-cfg", "gvn -o /tmp/x")] == [None] * 3


def test_a_stored_name_can_choose_the_passes_and_nothing_else(command):
    template = parse_transform(command)
    assert template.named(name := command.replace("{passes}", "dse")).name == name
    for stored in ("dse,print<x>", "dse --load=x", "dse&&x", "view-cfg"):
        assert template.named(command.replace("{passes}", stored)) is None


@pytest.mark.slow
def test_a_finding_names_the_passes_and_is_known_the_next_night(difftest, tmp_path, command):
    (tmp_path / "test.ll").write_text("; RUN: opt -passes=gvn %s\n; RUN: opt -passes=sroa %s\n" + FUNCTION)
    words = ["fuzz", "--from", "test.ll", "--transform", command, "--seed", "1", "--cases", "4", "-j", "1"]
    assert difftest(*words, "--out", "first").status == 1
    assert {it["blame"] for it in findings_of("first").values()} == {command.replace("{passes}", "gvn")}
    difftest(*words, "--out", "second", "--known", "first")
    assert {it["status"] for it in findings_of("second").values()} == {"known"}
