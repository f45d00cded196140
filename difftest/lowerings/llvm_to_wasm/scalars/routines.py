"""Run-time routines, written as Python functions on Ints."""

import functools
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import ParamSpec

from difftest.lowerings.llvm_to_wasm.backend.code import Code
from difftest.lowerings.llvm_to_wasm.backend.graph import Edge, Exit, Node, Routine, variables
from difftest.lowerings.llvm_to_wasm.scalars.limbs import Int, limb_types

_Params = ParamSpec("_Params")


def routine(build: Callable[_Params, Int]) -> Callable[_Params, Int]:
    """Makes a function's code a Wasm function, which each use calls.

    Its Int arguments become parameters. A module gets one copy for each set of their widths and of the other
    arguments, all of which are passed by position.
    """

    @functools.wraps(build)
    def call(*args: _Params.args, **keywords: _Params.kwargs) -> Int:
        passed = [arg for arg in args if isinstance(arg, Int)]
        caller, words = passed[0].code, [limb for value in passed for limb in value.limbs]

        def make() -> tuple[Routine, int]:
            made = caller.assembly.add_routine([word.type for word in words])
            code, params = Code(caller.assembly, made), iter(made.params)
            own = [
                Int(code, arg.width, [next(params) for _ in arg.limbs]) if isinstance(arg, Int) else arg
                for arg in args
            ]
            untyped: Callable[..., Int] = build
            result = untyped(*own)
            made.results = limb_types(result.width)
            code.leave(Exit.RETURN, result.limbs)
            return made, result.width

        key = (build, *[arg.width if isinstance(arg, Int) else arg for arg in args])
        callee, width = caller.assembly.once(key, make)
        return Int(caller, width, caller.call(callee, words))

    return call


def return_if(condition: Int, result: Int) -> None:
    with when(condition):
        condition.code.leave(Exit.RETURN, result.limbs)


@contextmanager
def when(condition: Int) -> Iterator[None]:
    with condition.code.when(condition.word):
        yield


class Loop:
    """A `while` loop. `values` are its variables, which hold their last values once it has ended."""

    def __init__(self, *initial: Int) -> None:
        self._code = initial[0].code
        self._head, self._after = Node(), Node()
        self.values = [Int(self._code, each.width, variables(limb_types(each.width))) for each in initial]
        self._go_to_head(initial)
        self._code.node = self._head

    def leave_if(self, condition: Int) -> None:
        self._code.branch_if(condition.word, Edge(self._after))

    def repeat_with(self, *values: Int) -> None:
        """Ends the body."""
        self._go_to_head(values)
        self._code.node = self._after

    def _go_to_head(self, values: Sequence[Int]) -> None:
        pairs = zip(self.values, values, strict=True)
        moves = [move for old, new in pairs for move in zip(old.limbs, new.limbs, strict=True)]
        self._code.jump(Edge(self._head, tuple(moves)))
