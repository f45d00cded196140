"""Whole programs, against what other implementations print."""

import re
import subprocess

import pytest

from difftest.ir import llvm
from difftest.ir.llvm.features import MINI_FEATURES
from difftest.ir.llvm.interpreter.cases import trace
from difftest.ir.llvm.language import LANGUAGE
from difftest.ir.numerics.decimals import parse_decimal
from difftest.model.cases import Call, Case
from difftest.model.limits import RUN_LIMITS
from difftest.model.outcomes import Status
from difftest.model.values import Open
from tests.support import C_PROGRAMS, data_files, needs, program

COMPILED = [pytest.param(path, id=path.name) for path in sorted(C_PROGRAMS.glob("*.ll"))]
LONG_RUNNING = ("game_of_life", "partition_function")
MINI_PROGRAMS = [
    pytest.param(*each.values, id=each.id, marks=[pytest.mark.slow] * (each.values[0].stem in LONG_RUNNING))
    for each in data_files("mini-llvm/*.ll")
]
LLUBI = "llvm-project/llvm/test/tools/llubi/"


def read(text):
    module = llvm.parse_module(text)
    llvm.verify(module)
    return module


def transcript(module):
    result = llvm.ExecutionEngine(module).run_main()
    assert result.status is Status.EXITED, result
    return result.state.output + b"exit %d\n" % (result.values[0] & 0xFF)


def expected_transcript(path):
    name = path.name.split(".")[0]
    status = 3 if name == "function_pointers" else 0
    return (C_PROGRAMS / f"{name}.out").read_bytes() + b"exit %d\n" % status


@pytest.mark.parametrize("path", MINI_PROGRAMS)
def test_mini_llvm_program_prints_its_answer_after_a_round_trip(path):
    module = read(path.read_text())
    assert LANGUAGE.features_of(module) <= MINI_FEATURES
    reread = read(llvm.format_mini(module))
    assert transcript(reread) == path.with_suffix(".ans").read_bytes() + b"exit 0\n"


@pytest.mark.parametrize("path", COMPILED)
def test_c_program_runs_as_it_does_natively(path):
    assert transcript(read(path.read_text())) == expected_transcript(path)


@needs("lli")
@pytest.mark.parametrize("path", COMPILED)
def test_lli_runs_what_we_print(path):
    text = llvm.format_module(read(path.read_text()))
    assert llvm.format_module(read(text)) == text
    ran = subprocess.run([program("lli"), "-O0"], input=text.encode(), capture_output=True, timeout=60)
    assert ran.stdout + b"exit %d\n" % ran.returncode == expected_transcript(path)


@pytest.mark.slow
@needs("clang")
@pytest.mark.parametrize(
    "options", ["-O0 -g", "-O1 -g", "-Os", "-O3 -march=x86-64-v4", "-O2 -mavx2 -fno-pic"]
)
@pytest.mark.parametrize("path", sorted(C_PROGRAMS.glob("*.c")), ids=lambda path: path.name)
def test_other_options_of_clang(path, options):
    command = [program("clang"), "-S", "-emit-llvm", *options.split(), path, "-o", "-"]
    text = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert transcript(read(text)) == expected_transcript(path)


@pytest.mark.parametrize("path", data_files(LLUBI + "*_ub*.ll") + data_files(LLUBI + "br_poison.ll"))
def test_llubi_finds_undefined_behaviour(path):
    text = path.read_text()
    for opcode in re.findall(r"s/DIVREM/(\w+)/", text) or [""]:
        result = llvm.ExecutionEngine(read(text.replace("DIVREM", opcode))).run_main()
        assert result.status is Status.UNDEFINED
        assert ("overflow" in result.reason) == ("overflow" in text)


def llubi_lane(text, type):
    """None for poison."""
    word = text.split()[-1]
    if word in ("poison", "T", "F"):
        return {"poison": None, "T": 1, "F": 0}[word]
    return parse_decimal(word, type.format) if type.is_float else int(word) % (1 << type.bits)


def our_lanes(value, type):
    width = type.scalar.bits
    bits, poison = (value.bits, value.poison) if isinstance(value, Open) else (value, 0)
    assert isinstance(value, int) or value.mask == value.poison
    return [None if poison >> at & 1 else (bits >> at) % (1 << width) for at in range(0, type.bits, width)]


@pytest.mark.parametrize("path", data_files(LLUBI + "int_arith.ll") + data_files(LLUBI + "fp_cast.ll"))
def test_llubi_values(path):
    text = path.read_text()
    expected = dict(re.findall(r"CHECK-NEXT: +%(\w+) = .* => (.*)", text))
    values = trace(Case("llvm", read(text), (Call("main"),)), RUN_LIMITS).values
    ours = {each.name: (each.type, seen) for each, seen in values.items() if each.name}
    assert ours.keys() == expected.keys()
    for name, (type, seen) in ours.items():
        if not type.is_aggregate:
            lanes = [llubi_lane(lane, type.scalar) for lane in expected[name].strip("{}").split(",")]
            assert our_lanes(seen[0], type) == lanes, name


@pytest.mark.parametrize(("step", "status"), [(3, Status.EXITED), (5, Status.UNDEFINED)])
def test_a_number_that_was_moved_into_a_variable_has_its_bounds(step, status):
    module = read(f"""
        @g = global [16 x i8] zeroinitializer
        define i32 @main() {{
          %address = ptrtoint ptr getelementptr (i8, ptr @g, i64 12) to i64
          %distance = sub i64 %address, 64
          %same = getelementptr i8, ptr inttoptr (i64 64 to ptr), i64 %distance
          %further = getelementptr inbounds i8, ptr %same, i64 {step}
          %back = getelementptr i8, ptr %further, i64 -{step}
          store i8 1, ptr %back
          ret i32 0
        }}""")
    assert llvm.ExecutionEngine(module).run_main().status is status
