"""What a guided campaign needs, checked before it starts."""

import importlib.util
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path

from packaging.version import Version

from difftest.campaign.settings import Settings
from difftest.model.errors import UsageError
from difftest.oracles.engine import Engine
from difftest.process.releases import release_folder


def check_guided(packages: Sequence[str], settings: Settings) -> None:
    if importlib.util.find_spec("atheris") is None:
        raise UsageError(
            "--guided needs atheris: install difftest's [guided] extra."
            " atheris has wheels only for Linux on x86-64, with CPython 3.11 to 3.14"
        )
    engines = [spec.oracle for spec in settings.oracles if isinstance(spec.oracle, Engine)]
    releases = [release_folder(it.package, Version(it.version)) for it in engines if it.release]
    for name in packages:
        spec = _find(name, [str(folder) for folder in (*releases, Path.cwd())])
        if spec is None:
            raise UsageError(f"--instrument {name}: Python finds no such package; name it as `import` does")
        if spec.submodule_search_locations is None and not isinstance(spec.loader, SourceFileLoader):
            raise UsageError(f"--instrument {name}: it has no Python source, so it cannot be instrumented")


def _find(name: str, folders: list[str]) -> ModuleSpec | None:
    """Without importing anything: users' code runs only in workers."""
    first, *rest = parts = name.split(".")
    if not all(part.isidentifier() for part in parts) or first == "__main__":
        return None
    local = PathFinder.find_spec(first, folders)
    # A mere folder of that name, such as the package's checkout, hides nothing.
    spec = local if local and local.origin else importlib.util.find_spec(first) or local
    for part in rest:
        spec = spec and PathFinder.find_spec(part, list(spec.submodule_search_locations or ()))
    return spec
