"""Notes which branches of some Python packages run, with coverage.py."""

import contextlib
import importlib.util
import re
import zlib
from collections.abc import Iterator, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from typing import TypeAlias

Branches: TypeAlias = dict[str, set[int]]  # by package or engine; each has the same number in every process
_WILDCARD = re.compile(r"[][*\\]")  # coverage.py has no way to escape one


def add_branches(total: Branches, more: Branches) -> None:
    for package, numbers in more.items():
        total.setdefault(package, set()).update(numbers)


def find_package(name: str, folders: Sequence[Path] = ()) -> ModuleSpec | None:
    """Without importing anything: users' code runs only in workers."""
    first, *rest = parts = name.split(".")
    if not all(part.isidentifier() for part in parts) or first == "__main__":
        return None
    local = PathFinder.find_spec(first, list(map(str, folders)))
    # A mere folder of that name, such as the package's checkout, hides nothing.
    spec = local if local and local.origin else importlib.util.find_spec(first) or local
    for part in rest:
        spec = spec and PathFinder.find_spec(part, list(spec.submodule_search_locations or ()))
    return spec


class Tracer:
    def __init__(self, packages: Sequence[str]) -> None:
        import coverage  # of the `guided` extra

        self._packages = {
            Path(place).resolve(): name
            for name in packages
            if (spec := find_package(name))
            for place in spec.submodule_search_locations or filter(None, [spec.origin])
        }
        patterns = [_WILDCARD.sub("?", str(place)) + "/*" * place.is_dir() for place in self._packages]
        self._coverage = coverage.Coverage(None, branch=True, include=patterns or "/", config_file=False)
        self._coverage.set_option("run:disable_warnings", ["no-data-collected"])

    @contextlib.contextmanager
    def tracing(self, reached: Branches) -> Iterator[None]:
        """Adds the branches that run meanwhile. Where packages overlap, the last one gets them."""
        with self._coverage.collect():
            yield
        data = self._coverage.get_data()
        for file in data.measured_files():
            if arcs := data.arcs(file):
                *_, package = (name for at, name in self._packages.items() if Path(file).is_relative_to(at))
                module = zlib.crc32(file.encode())
                reached.setdefault(package, set()).update(hash((module, *arc)) for arc in arcs)
        data.purge_files(data.measured_files())
