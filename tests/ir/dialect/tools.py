"""Running dialect programs, on our interpreter and on MLIR's own tools."""

import subprocess
from pathlib import Path

import pytest

from difftest.ir import dialect
from difftest.ir.dialect.language import LANGUAGE
from difftest.ir.numerics.lanes import join
from difftest.model.limits import FUZZ_LIMITS
from tests.support import program

TO_LLVM = [
    "--symbol-dce",
    "--convert-vector-to-scf",
    "--math-expand-ops=ops=clampf",
    "--convert-math-to-funcs",
    "--lower-affine",
    "--convert-scf-to-cf",
    "--convert-vector-to-llvm",
    "--convert-math-to-llvm",
    "--convert-math-to-libm",
    "--convert-vector-to-llvm",
    "--convert-arith-to-llvm",
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
]


def checked(text):
    case = LANGUAGE.parse(text)
    LANGUAGE.verify(case.program)
    return case


def run(text, limits=FUZZ_LIMITS):
    return LANGUAGE.interpret(checked(text), limits).calls


def mlir_opt(text, *options):
    command = [program("mlir-opt"), "--allow-unregistered-dialect", *options]
    return subprocess.run(command, input=text, text=True, capture_output=True, timeout=120)


def normalised(text, *options):
    done = mlir_opt(text, *options)
    assert done.returncode == 0, done.stderr[:3000]
    return done.stdout


def mlir_runner(text):
    """What `@main` prints."""
    runner = Path(program("mlir-runner")).resolve()
    library = next(runner.parent.parent.glob("lib/libmlir_c_runner_utils.*"))
    command = [runner, "--entry-point-result=void", f"--shared-libs={library}"]
    # Bytecode, since MLIR's own text loses the low bits of an f128.
    lowered = _output_of([program("mlir-opt"), "--emit-bytecode", *TO_LLVM], text.encode())
    return _output_of(command, lowered).decode()


def _output_of(command, data):
    done = subprocess.run(command, input=data, capture_output=True, timeout=300)
    if done.returncode < 0 and done.stderr.startswith(b"LLVM ERROR"):
        pytest.xfail(f"LLVM's back end gives no answer: {done.stderr.splitlines()[0].decode()}")
    assert done.returncode == 0, done.stderr[:3000].decode()
    return done.stdout


def lanes_in(type_):
    return type_.count if isinstance(type_, dialect.VectorType) else 1


def print_bits(builder, value):
    """Prints each lane as 64-bit words, the lowest first."""
    lanes = [value]
    if isinstance(value.type, dialect.VectorType):
        lanes = builder.op(
            "vector.to_elements", value, results=[value.type.element] * value.type.count
        ).results
    for lane in lanes:
        width = dialect.width_of(lane.type)
        if isinstance(lane.type, dialect.FloatType):
            lane = builder.value("arith.bitcast", lane, to=dialect.IntegerType(width))
        for shift in range(0, width, 64):
            word = builder.value("arith.shrui", lane, builder.constant(lane.type, shift)) if shift else lane
            builder.op(
                "vector.print", builder.value("arith.trunci", word, to=dialect.I64) if width > 64 else word
            )


def disagreements(module, expected):
    """`expected` lists (type, our value, a label) for each value that `@main` gives to `print_bits`."""
    printed = map(int, mlir_runner(dialect.format_module(module)).split())
    wrong = []
    for type_, ours, label in expected:
        width = dialect.width_of(type_)
        lanes = [join([next(printed) for _ in range(0, width, 64)], 64) for _ in range(lanes_in(type_))]
        theirs = join(lanes, width)
        if not (ours == theirs if isinstance(ours, int) else ours.allows(theirs)):
            wrong.append((label, ours, theirs))
    assert next(printed, None) is None
    return wrong
