"""An engine is found or asked for, and the tier that an option names is the one that it says it runs."""

import shutil
import subprocess
import sys

import pytest

from difftest.ir import wasm
from difftest.model.cases import Case
from difftest.model.errors import UsageError
from difftest.model.limits import FUZZ_LIMITS
from difftest.model.outcomes import FIRST_CALL_STEP, Result
from difftest.model.verdicts import Difference, Failure
from difftest.oracles.javascript.harness import SCRIPT
from difftest.oracles.jsc.oracle import JavaScriptCore
from difftest.oracles.wasmer.oracle import Wasmer

# The export reports on the tier of an inner function: 10 for OMG, and 1 for any compiler.
ASKING = wasm.encode(
    wasm.parse_module("""(module
  (import "" "" (func $omg (result i32))) (import "" "" (func $compiled (result i32)))
  (table funcref (elem $ask))
  (func $ask (result i32) (i32.add (i32.mul (call $omg) (i32.const 10)) (call $compiled)))
  (func (export "f") (result i32) (call_indirect (result i32) (i32.const 0))))""")
).hex()


@pytest.mark.skipif(not shutil.which("jsc"), reason="needs jsc")
@pytest.mark.parametrize(("tier", "seen"), [("omg", "11"), ("bbq", "1"), ("ipint", "0"), ("mixed", "0,1,11")])
def test_javascriptcore(tier, seen):
    oracle, options = JavaScriptCore(), {"tier": tier}
    script = f"""
        Run.prototype.ask = function () {{
          return instantiate(modules.program, [$vm.omgTrue, callerIsBBQOrOMGCompiled]).f();
        }};
        step("load", {{program: "{ASKING}", rehearses: {int(oracle.rehearses(options))}}});
        print([...new Set(Array.from({{length: 12}}, () => step("ask").values))]);"""
    command = ["jsc", "--useDollarVM=1", *oracle.flags(options), "-e", SCRIPT + script]
    assert subprocess.run(command, capture_output=True, text=True).stdout.strip() == seen


@pytest.mark.slow
def test_spidermonkey():
    script = f"""
from difftest.oracles.spidermonkey.driver import engine
for compiler in ("ion", "baseline"):
    engine().options.value = engine().options_for[compiler]
    print(engine().evaluate('testing.wasmFunctionTier(instantiate(compile("{ASKING}"), [Date, Date]).f)'))"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    if "No module named 'pythonmonkey'" in done.stderr:
        pytest.skip("needs pythonmonkey")
    assert done.stdout.split() == ["optimized", "baseline"]


@pytest.mark.parametrize(("oracle", "advice"), [(JavaScriptCore, "apt-get install"), (Wasmer, "conda-forge")])
def test_a_missing_program_is_named_with_its_package(oracle, advice, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(UsageError, match=advice):
        oracle().prepare()


@pytest.mark.parametrize(
    ("said", "pinned", "complaint"), [("4.3.7", None, "from release"), ("9.0", "8.0", "9.0")]
)
def test_only_the_installed_release_of_a_program_runs(said, pinned, complaint, monkeypatch, tmp_path):
    (tmp_path / "wasmer").write_text(f"#!/bin/sh\necho wasmer {said}\n")
    (tmp_path / "wasmer").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(UsageError, match=complaint):
        Wasmer(pinned).prepare()


@pytest.mark.parametrize(
    ("locals_", "tier", "failure", "is_excused"),
    [
        (4200, "omg", Failure.HANG, True),
        (4200, "mixed", Failure.HANG, True),
        (4200, "bbq", Failure.HANG, False),
        (4200, "omg", Failure.CRASH, False),
        (500, "omg", Failure.HANG, False),
    ],
)
def test_slow_optimising_of_many_locals_is_no_hang(locals_, tier, failure, is_excused):
    case = Case("wasm", wasm.parse_module(f"(module (func (local {'f32 ' * locals_})))"))
    difference = Difference(failure, FIRST_CALL_STEP, Result(), Result())
    assert bool(JavaScriptCore().excuse(case, {"tier": tier}, FUZZ_LIMITS, difference, bool)) is is_excused
