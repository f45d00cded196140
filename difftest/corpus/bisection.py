"""Finds the release of an engine at which a case began or ceased to fail."""

import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from packaging.version import Version
from uv import find_uv_bin

from difftest.model.errors import UsageError


@dataclass(frozen=True)
class Change:
    before: str  # the last release that behaves as the oldest does
    after: str  # the first that behaves as the newest does
    untestable: Sequence[str]  # between the two, so that the change may be in any of them


def bisect_releases(releases: Sequence[str], is_like_newest: Callable[[str], bool | None]) -> Change:
    """The first release and the last are known to differ. The test gives None where it cannot tell."""
    left = list(releases)
    while len(left) > 2:
        middle = len(left) // 2
        answer = is_like_newest(left[middle])
        if answer is None:
            del left[middle]
        else:
            left = left[: middle + 1] if answer else left[middle:]
    before, after = left
    return Change(before, after, releases[releases.index(before) + 1 : releases.index(after)])


def releases_between(package: str, oldest: str, newest: str) -> list[str]:
    """With both ends. It asks uv, so that the user's own index and its settings apply."""
    releases = [newest]
    while Version(previous := _release_before(package, releases[-1])) > Version(oldest):
        releases.append(previous)
    return [oldest, *reversed(releases)]


def _release_before(package: str, release: str) -> str:
    flags = ["--quiet", "--no-deps", "--no-header", "--no-annotate", "--only-binary=:all:"]
    done = subprocess.run(
        [find_uv_bin(), "pip", "compile", *flags, f"--python={sys.executable}", "-"],
        input=f"{package}<{release}",
        capture_output=True,
        text=True,
        errors="replace",
    )
    if done.returncode:
        raise UsageError(f"cannot list the releases of {package}: {' '.join(done.stderr.split())}")
    return done.stdout.partition("==")[2].strip()
