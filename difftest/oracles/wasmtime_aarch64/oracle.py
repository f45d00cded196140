"""The `wasmtime-aarch64` oracle: wasmtime's own driver, in a worker that is an emulated Python."""

import os
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from packaging.version import Version

from difftest.model.cases import Case
from difftest.model.errors import UsageError
from difftest.model.limits import Limits
from difftest.model.verdicts import Difference
from difftest.oracles.oracle import Option, Options
from difftest.oracles.repro import standalone_script
from difftest.oracles.stock import Stock
from difftest.oracles.wasmtime.oracle import Wasmtime
from difftest.process.emulators import AARCH64, require_packages
from difftest.process.releases import cache_folder, install_release
from difftest.process.worker import Answer, shared_worker

PYTHON_VARIABLE = "DIFFTEST_AARCH64_PYTHON"
_PLATFORM = "aarch64-manylinux_2_28"
_CONDA_PYTHON = "--platform linux-aarch64 -c conda-forge python"
_SLOWDOWN = 10  # allowed for, so that emulation does not make a slow case a hang
# qemu 7.2 keeps 24 MB for each 4 GiB that was ever reserved, and ignores the worker's limit on memory.
_REQUESTS_PER_PROCESS = 20
_WINCH_SIMD_SINCE = "51"

_PROLOGUE = """\
import os, platform, sys

# On another machine the script starts again under qemu-user. Its child then comes through here too.
if platform.machine() not in ("aarch64", "arm64"):
    QEMU, PYTHON, PACKAGES = {qemu!r}, {python!r}, {packages!r}
    environment = dict(os.environ, PYTHONPATH=PACKAGES, HOST_PYTHON=sys.executable)
    os.execvpe(QEMU[0], [*QEMU, os.environ.get({variable!r}, PYTHON), *sys.argv], environment)
sys.executable = os.environ.get("HOST_PYTHON", sys.executable)
"""


class WasmtimeAarch64(Wasmtime):
    name = "wasmtime-aarch64"
    summary = "wasmtime's Arm back ends, under qemu-user"
    oldest_release = "30.0.0"
    screen_driver, library = None, ""

    @cached_property
    def _python(self) -> tuple[str, ...]:
        require_packages("running aarch64 code", AARCH64.missing_packages(**{"libgcc-s1": "libgcc_s.so.1"}))
        prefix = cache_folder() / "python-aarch64"
        python = Path(os.environ.get(PYTHON_VARIABLE) or prefix / "bin" / "python3").absolute()
        if not python.is_file():
            create = f"micromamba create -p {shlex.quote(str(prefix))} {_CONDA_PYTHON}"
            raise UsageError(
                f"{self.name} needs a Python for aarch64, and there is none at {python}. Install one with"
                f" `{create}`, or name one in {PYTHON_VARIABLE}"
            )
        return (*AARCH64.command(), str(python))

    @property
    def version(self) -> str:
        _ = self.release or self._python
        return super().version

    @cached_property
    def packages(self) -> Path:
        _ = self._python
        return install_release(self.package, Version(self.version), _PLATFORM)

    @cached_property
    def options(self) -> Sequence[Option]:
        """Pulley is the same on any machine."""
        return [
            replace(option, values=[value for value in option.values if value != "pulley"])
            for option in Wasmtime(self.version).options
            if option.name != "cpu"
        ]

    def features(self, options: Options) -> frozenset[str]:
        features = super().features(options)
        if options["backend"] != "winch":
            return features
        return features - ({"threads"} if self.is_at_least(_WINCH_SIMD_SINCE) else {"threads", "simd"})

    def emulation(self, options: Options) -> str:
        return f"emulated by qemu-aarch64 {AARCH64.emulator_release}"

    def ask(self, request: Mapping[str, Any], limits: Limits) -> Answer:
        worker = shared_worker(self.driver, self.packages, python=self._python)
        worker.most_requests = _REQUESTS_PER_PROCESS
        return worker.ask(request, limits.engine_seconds * _SLOWDOWN)

    def stock(self, case: Case[Any], options: Options, difference: Difference) -> Sequence[Stock]:
        version = f"wasmtime {self.version} for aarch64"
        return [replace(way, version=version) for way in super().stock(case, options, difference)]

    def repro_script(self, case: Case[Any], options: Options, difference: Difference) -> str | None:
        *qemu, python = self._python
        prologue = _PROLOGUE.format(
            qemu=qemu, python=python, packages=str(self.packages), variable=PYTHON_VARIABLE
        )
        needs = "that package on an aarch64 machine, or else what QEMU, PYTHON and PACKAGES name below"
        request = self.request(case, options, readable=True)
        return standalone_script(
            f"wasmtime=={self.version}", self.driver, request, difference, needs, prologue
        )
