"""Running dialect programs, on our interpreter and on MLIR's own tools."""

import subprocess
from pathlib import Path

from difftest.ir.dialect.language import LANGUAGE
from difftest.model.limits import FUZZ_LIMITS
from tests.support import program

TO_LLVM = [
    "--arith-expand",
    "--convert-vector-to-scf",
    "--convert-scf-to-cf",
    "--convert-vector-to-llvm",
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
    assert done.returncode == 0, done.stderr
    return done.stdout


def mlir_runner(text):
    """What `@main` prints."""
    runner = Path(program("mlir-runner")).resolve()
    library = next(runner.parent.parent.glob("lib/libmlir_c_runner_utils.*"))
    command = [runner, "--entry-point-result=void", f"--shared-libs={library}"]
    done = subprocess.run(
        command, input=normalised(text, *TO_LLVM), text=True, capture_output=True, timeout=300
    )
    assert done.returncode == 0, done.stderr
    return done.stdout
