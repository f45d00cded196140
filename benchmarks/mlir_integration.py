"""How many of MLIR's integration tests print under `difftest exec` what `mlir-runner` prints.

    python benchmarks/mlir_integration.py MLIR/test/Integration/Dialect/Vector/CPU [FOLDER...]

A test counts if the `mlir-opt` and `mlir-runner` on PATH still read and run it. It is lowered by the passes
that its first `RUN:` line names and then by a usual pipeline, or else by that alone. Nothing else of the line
is used.
"""

import argparse
import re
import shutil
import subprocess
from functools import cache
from pathlib import Path

from difftest.generators.mutation.lit import arguments_of

SECONDS = 300
TO_LOOPS = """--test-transform-dialect-erase-schedule --convert-elementwise-to-linalg
    --one-shot-bufferize=bufferize-function-boundaries --convert-bufferization-to-memref
    --convert-linalg-to-loops --expand-realloc --test-vector-scan-lowering"""
TO_LLVM = """--convert-vector-to-scf --expand-strided-metadata --lower-affine --convert-scf-to-cf
    --convert-vector-to-llvm --convert-to-llvm --reconcile-unrealized-casts"""
ADDRESS = re.compile(r"base@ = 0x[0-9a-f]+")


def output_of(*command: str | Path, given: str = "") -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        command, input=given, capture_output=True, text=True, errors="replace", timeout=SECONDS
    )


@cache
def known_passes() -> set[str]:
    return {
        "pass-pipeline",
        *re.findall(r"^ {6}--([\w-]+)", output_of("mlir-opt", "--help").stdout, re.MULTILINE),
    }


def own_passes(text: str) -> list[str]:
    words = next(arguments_of("mlir-opt", text), [])
    return [
        word for word in words if word.startswith("-") and word.lstrip("-").split("=")[0] in known_passes()
    ]


def printed_by_mlir(text: str) -> str | None:
    runner = Path(shutil.which("mlir-runner") or "mlir-runner").resolve()
    libraries = ",".join(
        str(next(runner.parents[1].glob(f"lib/libmlir_{name}_utils.*"))) for name in ("c_runner", "runner")
    )
    entry = "main" if re.search(r"@main\(", text) else "entry"
    for first in (own_passes(text), TO_LOOPS.split()):
        lowered = output_of(
            "mlir-opt", *TO_LLVM.split(), given=output_of("mlir-opt", *first, given=text).stdout
        )
        ran = output_of(
            runner,
            "-e",
            entry,
            "--entry-point-result=void",
            f"--shared-libs={libraries}",
            given=lowered.stdout,
        )
        if ran.returncode == 0:
            return ran.stdout
    return None


def shortfall(path: Path, expected: str) -> str:
    """Empty if there is none."""
    try:
        ran = output_of("difftest", "exec", path)
    except subprocess.TimeoutExpired:
        return f"takes more than {SECONDS} seconds"
    if ADDRESS.sub("", ran.stdout) == ADDRESS.sub("", expected):
        return ""
    return " ".join(ran.stderr.replace(str(path), "").split())[:200] or "prints something else"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "folders", nargs="+", type=Path, help="subfolders, which are for special CPUs, are left out"
    )
    for folder in parser.parse_args().folders:
        paths, verdicts = sorted(folder.glob("*.mlir")), []
        for path in paths:
            if (expected := printed_by_mlir(path.read_text())) is not None:
                verdicts.append(lack := shortfall(path, expected))
                if lack:
                    print(f"  {path.name}: {lack}", flush=True)
        print(
            f"{folder}: {verdicts.count('')} of the {len(verdicts)} that MLIR runs; there are {len(paths)}",
            flush=True,
        )


if __name__ == "__main__":
    main()
