"""The intrinsics that only tell the optimiser something, or ask what it knows."""

from typing import Any

from difftest.ir.machine.allocations import Storage
from difftest.ir.machine.intrinsics.rows import rows
from difftest.ir.machine.known_bits import in_range
from difftest.ir.machine.pointers import Pointer, Scalar
from difftest.ir.machine.process import Process
from difftest.ir.machine.sites import Effect, Function, Meaning, Site
from difftest.ir.machine.stops import Undefined, Undetermined
from difftest.ir.machine.values import may_be_poison, maybe_poison
from difftest.ir.numerics.integers import ones
from difftest.model.values import Open, Value

_OF_KNOWN_SIZE = (Storage.STACK, Storage.GLOBAL, Storage.HEAP)


def _first(site: Site) -> Function:
    return lambda value, *_: value


def _nothing(site: Site) -> Function:
    return lambda *_: None


@Effect
def _assume(process: Process[Any], site: Site, condition: Value) -> None:
    if not process.memory.decide(condition, "assumption of"):
        raise Undefined("false assumption")


@Effect
def _guard(process: Process[Any], site: Site, condition: Value, *_: Any) -> None:
    """One that fails goes on in code that is not in the module. A transform may make it fail more often."""
    if not process.memory.decide(condition, "guard on"):
        raise Undetermined("a guard that fails")


def _answer(bit: int) -> Meaning:
    """For a question that picks between equivalent code. A divergence that needs it is inconclusive."""
    return lambda site: lambda *_: bit


def _allows_check(site: Site) -> Function:
    return lambda: 1 if site.concrete else Open(1, 1)


def _object_size(site: Site) -> Function:
    """The optimiser may give any bound on the bytes from the pointer on: a lower one, if the literal asks."""
    width, is_lower = site.result.bits, site.literals[0]
    unknown = 0 if is_lower else ones(width)

    def size(pointer: Scalar) -> Value:
        if site.concrete:
            return unknown
        if not isinstance(pointer, Pointer) or pointer.allocation.storage not in _OF_KNOWN_SIZE:
            return maybe_poison(unknown, width) if may_be_poison(pointer) else Open(unknown, ones(width))
        left = pointer.allocation.size - pointer.offset
        if not pointer.is_in_bounds or left >> width:
            return Open(unknown, ones(width))
        return in_range(unknown, *sorted((left, unknown)))

    return size


# fmt: off
ROWS = [
    *rows("assume", "hint_intrinsics", "i1 -> void", "", _assume, "other"),
    *rows("expect", "hint_intrinsics", "T T -> T", "int", _first),
    *rows("donothing sideeffect", "hint_intrinsics", "-> void", "", _nothing),
    *rows("pseudoprobe", "hint_intrinsics", "i64 i64 i32 i64 -> void", "", _nothing),
    *rows("expect.with.probability", "rare_intrinsics", "T T f64!probability -> T", "int", _first),
    *rows("ssa.copy", "unlowered_intrinsics", "T -> T", "any", _first),
    *rows("prefetch", "rare_intrinsics", "ptr i32!writes i32!locality i32!cache -> void", "", _nothing,
          suffixes="ptr"),
    *rows("annotation", "rare_intrinsics", "T ptr ptr i32 -> T", "scalar int", _first, suffixes="T ptr"),
    *rows("ptr.annotation", "rare_intrinsics", "ptr ptr ptr i32 ptr -> ptr", "", _first, suffixes="ptr ptr"),
    *rows("var.annotation", "rare_intrinsics", "ptr ptr ptr i32 ptr -> void", "", _nothing,
          suffixes="ptr ptr"),
    *rows("fake.use", "newer_intrinsics", "... -> void", "", _nothing),
    *rows("experimental.guard", "unlowered_intrinsics", "i1 ... -> void", "", _guard),
    *rows("is.constant", "rare_intrinsics", "T -> i1", "any", _answer(0)),
    *rows("experimental.widenable.condition", "unlowered_intrinsics", "-> i1", "", _answer(1)),
    *rows("allow.ubsan.check", "newer_intrinsics", "i8!kind -> i1", "", _allows_check),
    *rows("objectsize", "rare_intrinsics", "ptr i1!min i1!null_is_unknown i1!dynamic -> T", "scalar int",
          _object_size, suffixes="T ptr"),
    # The LLVM interpreter also holds a program to what these promise.
    *rows("launder.invariant.group strip.invariant.group", "rare_intrinsics", "ptr -> ptr", "", _first,
          suffixes="ptr"),
    *rows("invariant.start", "rare_intrinsics", "i64!size ptr -> ptr", "", _first, suffixes="ptr"),
    *rows("invariant.end", "rare_intrinsics", "ptr i64!size ptr -> void", "", _nothing, suffixes="ptr"),
]
# fmt: on
