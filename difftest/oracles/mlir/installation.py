"""Finds MLIR's programs. PATH alone chooses a build, since a stored file must never name a program to run."""

import shutil
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from difftest.model.errors import UsageError
from difftest.process.tools import newest, tool_named

OLDEST_RELEASE = 19
SYNTAX_RELEASE = 22  # whose text difftest reads and prints
_RUNNERS = ("mlir-runner", "mlir-cpu-runner")  # the second is its name up to release 19
_LIBRARIES = ("libmlir_c_runner_utils", "libmlir_runner_utils")


@dataclass(frozen=True)
class Installation:
    opt: Path

    @cached_property
    def version(self) -> str:
        if "LLVM version" in (tool := tool_named(str(self.opt))).version:
            return ".".join(map(str, tool.release))
        raise UsageError(f"{self.opt} --version names no release of LLVM")

    @cached_property
    def runner(self) -> Path | None:
        """That of the same build."""
        beside = (self.opt.resolve().with_name(name) for name in _RUNNERS)
        return next(filter(Path.is_file, beside), None)

    @cached_property
    def libraries(self) -> list[Path]:
        """What lowered programs call to print and to copy. Empty unless the build has them all."""
        folder = self.opt.resolve().parent.parent / "lib"
        found = [sorted([*folder.glob(f"{name}.so*"), *folder.glob(f"{name}.dylib")]) for name in _LIBRARIES]
        return [paths[0] for paths in found] if all(found) else []


def on_path(name: str) -> Installation | None:
    path = shutil.which(name)
    return Installation(Path(path).absolute()) if path else None


def installation(release: str | None = None) -> Installation | None:
    """With no release: the first `mlir-opt` on PATH, or else the newest `mlir-opt-N`, as Debian has."""
    if release is None:
        return on_path("mlir-opt") or (on_path(tool.name) if (tool := newest("mlir-opt")) else None)
    major = release.partition(".")[0]  # a stored finding names the whole version, which updates change
    candidates = filter(None, map(on_path, ("mlir-opt", f"mlir-opt-{major}")))
    return next((it for it in candidates if it.version.partition(".")[0] == major), None)
