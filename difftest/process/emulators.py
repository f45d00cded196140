"""Finds what runs another machine's Linux programs here: qemu-user, and that machine's C library."""

import shutil
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path

from difftest.model.errors import UsageError
from difftest.process.tools import tool_named


@dataclass(frozen=True)
class Guest:
    qemu: str  # as in qemu-aarch64
    debian: str  # as in libc6-arm64-cross
    gnu: str  # as in /usr/aarch64-linux-gnu

    @property
    def emulator(self) -> str | None:
        return shutil.which(f"qemu-{self.qemu}") or shutil.which(f"qemu-{self.qemu}-static")

    @property
    def root(self) -> Path:
        """For qemu's `-L`. Its `lib` has the loader and the shared libraries."""
        return Path("/usr", self.gnu)

    def missing_packages(self, **libraries: str) -> list[str]:
        """Debian's names. Besides the emulator and libc, each keyword is a package and a file in `lib`."""
        wanted = {"libc6": "libc.so.6", **libraries}
        absent = (name for name, file in wanted.items() if not (self.root / "lib" / file).exists())
        return ["qemu-user"] * (self.emulator is None) + [f"{name}-{self.debian}-cross" for name in absent]

    def command(self, *options: str) -> list[str]:
        """The words before the program's own."""
        require_packages(f"running {self.qemu} code", self.missing_packages())
        return [str(self.emulator), "-L", str(self.root), *options]

    @property
    def emulator_release(self) -> str:
        """Such as "7.2.22"."""
        return tool_named(str(self.emulator)).number or "0"


AARCH64 = Guest("aarch64", "arm64", "aarch64-linux-gnu")


def advice_to_install(purpose: str, missing: Iterable[str]) -> str:
    names = " ".join(dict.fromkeys(missing))
    return (
        f"{purpose} needs programs that are not installed. On Debian or Ubuntu: sudo apt-get install {names}"
    )


def require_packages(purpose: str, missing: Collection[str]) -> None:
    if missing:
        raise UsageError(advice_to_install(purpose, missing))
