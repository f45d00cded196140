"""Notes which branches of some packages run, by rewriting their source as it is imported.

atheris's own instrumentation numbers branches anew in each process, and only libFuzzer can read its
counters. These numbers depend on the source alone, so those of workers, jobs and restarts add up.
"""

import ast
import contextlib
import signal
import sys
import zlib
from collections.abc import Iterator, Sequence
from importlib.abc import MetaPathFinder
from importlib.machinery import ModuleSpec, SourceFileLoader
from types import CodeType, ModuleType
from typing import NamedTuple, TypeAlias

Branches: TypeAlias = dict[str, set[int]]  # by the name that they were instrumented under

_PROBE = "__difftest_reached__"
_BRANCH_BITS = 20  # of a branch's number; the rest stands for its module
_reached: Branches = {}


class Reached(NamedTuple):
    """A worker's last reply."""

    branches: Branches


def instrument(package: str, name: str | None = None) -> None:
    """Takes effect on modules that are not imported yet. Where two packages overlap, the later one holds."""
    sys.meta_path.insert(0, _Finder(package, _reached.setdefault(name or package, set())))


def note_branches(branches: Branches) -> None:
    """Adds those that another process reached."""
    for name, numbers in branches.items():
        _reached.setdefault(name, set()).update(numbers)


def take_branches() -> Branches:
    """Those reached since the last call."""
    taken = {name: set(numbers) for name, numbers in _reached.items()}
    for numbers in _reached.values():
        numbers.clear()
    return taken


class _Finder(MetaPathFinder):
    def __init__(self, package: str, reached: set[int]) -> None:
        self._package = package
        self._reached = reached

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if not f"{name}.".startswith(f"{self._package}."):
            return None
        others = (finder for finder in sys.meta_path if not isinstance(finder, _Finder))
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in others)), None)
        if spec and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _Loader(name, spec.loader.path, self._reached)
        return spec


class _Loader(SourceFileLoader):
    def __init__(self, name: str, path: str, reached: set[int]) -> None:
        super().__init__(name, path)
        self._reached = reached

    def get_code(self, fullname: str) -> CodeType:
        """It neither reads nor writes `__pycache__`."""
        with _off_the_clock():
            source = self.get_data(self.path)
            tree = ast.parse(source, self.path)
            _add_probes(tree, zlib.crc32(fullname.encode() + source) << _BRANCH_BITS)
            return compile(tree, self.path, "exec", dont_inherit=True)

    def exec_module(self, module: ModuleType) -> None:
        setattr(module, _PROBE, self._reached.add)
        before = set(self._reached)
        super().exec_module(module)
        self._reached &= before  # what an import runs is no merit of the case that happened to cause it


@contextlib.contextmanager
def _off_the_clock() -> Iterator[None]:
    """A worker's timer must not take instrumenting for a hang."""
    left, _ = signal.setitimer(signal.ITIMER_PROF, 0)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, left)


def _add_probes(tree: ast.Module, first_number: int) -> None:
    writer = _ProbeWriter(first_number)
    waiting: list[tuple[ast.AST, bool]] = [(tree, False)]
    while waiting:
        node, is_in_function = waiting.pop()
        is_in_function |= isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda)
        waiting += [(child, is_in_function) for child in ast.iter_child_nodes(node) if child._fields]
        if is_in_function:
            writer.add_to(node)


class _ProbeWriter:
    def __init__(self, first_number: int) -> None:
        self._number = first_number

    def add_to(self, node: ast.AST) -> None:
        match node:
            case ast.Name() | ast.Attribute() | ast.Constant() | ast.Call():  # most nodes
                pass
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                self._insert(node.body, node, 0 if ast.get_docstring(node, clean=False) is None else 1)
            case ast.If():
                self._insert(node.body, node)
                self._insert(node.orelse, node)
            case ast.For() | ast.AsyncFor() | ast.While() | ast.ExceptHandler() | ast.match_case():
                self._insert(node.body, node.body[0])
            case ast.BoolOp():
                node.values[1:] = map(self._before, node.values[1:])
            case ast.IfExp():
                node.body, node.orelse = self._before(node.body), self._before(node.orelse)
            case ast.Lambda():
                node.body = self._before(node.body)

    def _insert(self, body: list[ast.stmt], place: ast.AST, position: int = 0) -> None:
        body.insert(position, ast.copy_location(ast.Expr(self._probe(place)), place))

    def _before(self, value: ast.expr) -> ast.expr:
        """A probe gives None, so `probe or value` is the value."""
        return ast.copy_location(ast.BoolOp(ast.Or(), [self._probe(value), value]), value)

    def _probe(self, place: ast.AST) -> ast.expr:
        self._number += 1
        function = ast.copy_location(ast.Name(_PROBE, ast.Load()), place)
        number = ast.copy_location(ast.Constant(self._number), place)
        return ast.copy_location(ast.Call(function, [number], []), place)
