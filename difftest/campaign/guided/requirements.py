"""What a guided campaign needs, checked before it starts."""

import importlib.util
from collections.abc import Sequence
from importlib.machinery import SourceFileLoader
from pathlib import Path

from packaging.version import Version

from difftest.campaign.guided.branches import find_package
from difftest.campaign.settings import Settings
from difftest.model.errors import UsageError
from difftest.oracles.engine import Engine
from difftest.process.releases import release_folder


def check_guided(packages: Sequence[str], settings: Settings) -> None:
    if not all(map(importlib.util.find_spec, ("atheris", "coverage"))):
        raise UsageError(
            "--guided needs atheris and coverage: install difftest's [guided] extra."
            " atheris has wheels only for Linux on x86-64, with CPython 3.11 to 3.14"
        )
    engines = [spec.oracle for spec in settings.oracles if isinstance(spec.oracle, Engine)]
    releases = [release_folder(it.package, Version(it.version)) for it in engines if it.release]
    for name in packages:
        spec = find_package(name, [*releases, Path.cwd()])
        if spec is None:
            raise UsageError(f"--instrument {name}: Python finds no such package; name it as `import` does")
        if spec.submodule_search_locations is None and not isinstance(spec.loader, SourceFileLoader):
            raise UsageError(f"--instrument {name}: it has no Python source, so it cannot be instrumented")
