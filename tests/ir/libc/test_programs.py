"""Ordinary C and C++ programs print what they do natively, and LLVM's optimiser is not blamed for them."""

import platform
import subprocess

import pytest

from difftest.ir import llvm
from difftest.model.outcomes import Status
from tests.cli.conftest import difftest  # noqa: F401
from tests.support import C_PROGRAMS, needs, program

pytestmark = [
    needs("clang"),
    pytest.mark.skipif(
        (platform.machine(), platform.libc_ver()[0]) != ("x86_64", "glibc"), reason="needs x86-64 and glibc"
    ),
]
QUICK = ("descriptors.c", "text.c", "utilities.c", "jumps.c", "exceptions.cpp", "rethrow.cpp")
SOURCES = sorted([*C_PROGRAMS.glob("library/*.c"), *C_PROGRAMS.glob("cxx/*.cpp")])
UNOPTIMISED = "-O1 -Xclang -disable-llvm-passes"


def compiled(source, options, folder):
    command = [program("clang"), *["--driver-mode=g++"] * (source.suffix == ".cpp"), "-w"]
    text, executable = folder / "program.ll", folder / "program"
    subprocess.run([*command, *options.split(), "-S", "-emit-llvm", source, "-o", text], check=True)
    subprocess.run([*command, text, "-lm", "-o", executable], check=True)
    return text, executable


def with_speed(source, options):
    is_quick = source.name in QUICK and options == "-O0"
    return pytest.param(
        source, options, id=f"{source.name} {options}", marks=[pytest.mark.slow] * (not is_quick)
    )


@pytest.mark.parametrize(
    ("source", "options"),
    [
        with_speed(it, options)
        for it in SOURCES
        for options in ("-O0", UNOPTIMISED, "-O2 -D_FORTIFY_SOURCE=2")
    ],
)
def test_it_prints_what_it_does_natively(source, options, tmp_path):
    text, executable = compiled(source, options, tmp_path)
    native = subprocess.run(
        [executable], stdin=subprocess.DEVNULL, capture_output=True, check=True, cwd=tmp_path
    )
    result = llvm.ExecutionEngine(llvm.parse_module(text.read_text())).run_main()
    assert (result.status, result.values) == (Status.EXITED, (0,)), result
    assert result.state.output == native.stdout


@pytest.mark.slow
@needs("opt")
@pytest.mark.parametrize("level", ["-O1", "-O2", "-O3"])
@pytest.mark.parametrize("source", SOURCES, ids=lambda path: path.name)
def test_it_agrees_with_itself_optimised(source, level, tmp_path, difftest):  # noqa: F811
    text, _ = compiled(source, UNOPTIMISED, tmp_path)
    text.write_text(text.read_text() + "; run: @main()\n")
    ran = difftest("run", text, "--transform", f"{program('opt')} {level} -S {{in.ll}} -o {{out.ll}}")
    assert ran.status == 0, ran
