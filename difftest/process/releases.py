"""Installs an engine's release into the user's cache, once."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from filelock import FileLock
from packaging.version import Version
from platformdirs import user_cache_path
from uv import find_uv_bin

from difftest.model.errors import UsageError

CACHE_VARIABLE = "DIFFTEST_CACHE"


def cache_folder() -> Path:
    return Path(os.environ.get(CACHE_VARIABLE) or user_cache_path("difftest")).absolute()


def release_folder(package: str, release: Version, platform: str = "") -> Path:
    return cache_folder() / sys.implementation.cache_tag / platform / f"{package}-{release}"


def install_release(package: str, release: Version, platform: str = "", *, alone: bool = False) -> Path:
    """The folder that holds the package and its dependencies. It appears whole or not at all.

    `platform` is another machine's, as uv names it. `alone` leaves the dependencies out.
    """
    folder = release_folder(package, release, platform)
    if not folder.is_dir():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if not folder.is_dir():
                flags = [f"--python-platform={platform}"] * bool(platform) + ["--no-deps"] * alone
                _install(f"{package}=={release}", folder, flags)
    return folder


def _install(requirement: str, folder: Path, further_flags: list[str]) -> None:
    print(f"installing {requirement} into {folder}", file=sys.stderr)
    partial = Path(f"{folder}.partial")
    shutil.rmtree(partial, ignore_errors=True)
    # Wheels only: building from source would run the package's own code.
    flags = ["--quiet", "--only-binary=:all:", "--compile-bytecode", f"--python={sys.executable}"]
    done = subprocess.run(
        [find_uv_bin(), "pip", "install", *flags, *further_flags, f"--target={partial}", requirement],
        capture_output=True,
        text=True,
        errors="replace",
    )
    if done.returncode:
        shutil.rmtree(partial, ignore_errors=True)
        raise UsageError(f"cannot install {requirement}: {' '.join(done.stderr.split())}")
    partial.rename(folder)
