"""Metadata that steers an optimiser, and promises nothing that could be false."""

from difftest.ir import llvm
from difftest.ir.llvm.metadata import Node
from difftest.model.choices import Choices

_WCHAR_BYTES = 4
_OPENMP = 51  # its version
_MUST_AGREE = 1  # how the linker merges a module flag
_TRUE = (llvm.TRUE,)


def _numbers(*numbers: int) -> tuple[llvm.Constant, ...]:
    return tuple(llvm.const(llvm.I32, number) for number in numbers)


# Hints that go together, each with the values that it may have. Every generated loop ends.
_LOOP_HINTS: tuple[dict[str, tuple[llvm.Constant, ...]], ...] = (
    {"mustprogress": ()},
    {"interleave.count": _numbers(1, 2, 4, 3)},
    {"unroll.count": _numbers(2, 3, 4, 8)},
    {"unroll.enable": ()},
    {"unroll.disable": ()},
    {"unroll_and_jam.count": _numbers(2, 4)},
    {"distribute.enable": _TRUE},
)
# These also let the vectoriser regroup a sum of floats.
_VECTOR_HINTS: tuple[dict[str, tuple[llvm.Constant, ...]], ...] = (
    {"vectorize.enable": _TRUE},
    {"vectorize.width": _numbers(4, 2, 8, 16)},
    {"vectorize.enable": _TRUE, "vectorize.width": _numbers(4, 2, 8), "interleave.count": _numbers(1, 2)},
    {"vectorize.enable": _TRUE, "vectorize.predicate.enable": _TRUE},
    {"vectorize.width": _numbers(4, 2, 8), "vectorize.predicate.enable": _TRUE},
)


def loop_hints(choices: Choices, *, has_float_sums: bool) -> Node:
    hints = choices.pick(_LOOP_HINTS if has_float_sums or choices.chance(0.35) else _VECTOR_HINTS)
    loop = Node(distinct=True)
    parts = (Node((f"llvm.loop.{name}", *choices.sample(values, 1))) for name, values in hints.items())
    loop.operands = (loop, *parts)
    return loop


def branch_weights(choices: Choices) -> Node:
    return Node(("branch_weights", *_numbers(*(choices.pick((1, 2, 7, 2000, 0)) for _ in range(2)))))


def entry_count(choices: Choices) -> Node:
    return Node(("function_entry_count", llvm.const(llvm.I64, choices.pick((1, 1000, 0)))))


def module_flags(*, is_offloaded: bool) -> tuple[Node, ...]:
    """Without the first, LLVM takes no loop or call to be about wide strings.

    The default pipelines run the Attributor only on what clang has compiled for OpenMP's offloading.
    """
    flags = {"wchar_size": _WCHAR_BYTES} | dict.fromkeys(("openmp", "openmp-device") * is_offloaded, _OPENMP)
    return tuple(Node((*_numbers(_MUST_AGREE), name, *_numbers(it))) for name, it in flags.items())
