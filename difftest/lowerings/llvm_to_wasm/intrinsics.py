"""The intrinsics that do not depend on the function that calls them."""

import functools
from collections.abc import Callable, Sequence

from difftest.ir import llvm
from difftest.ir.machine.intrinsics.vectors import FLOAT_EXTREMES
from difftest.ir.machine.varargs import VA_LIST_BYTES
from difftest.ir.numerics.integers import ones
from difftest.lowerings.llvm_to_wasm import memory
from difftest.lowerings.llvm_to_wasm.backend.code import Code
from difftest.lowerings.llvm_to_wasm.backend.graph import Words
from difftest.lowerings.llvm_to_wasm.operations import apply
from difftest.lowerings.llvm_to_wasm.representation import (
    Held,
    from_lanes,
    from_scalar,
    lane,
    lanes_of,
    scalar,
)
from difftest.lowerings.llvm_to_wasm.scalars.floats import is_in_classes
from difftest.lowerings.llvm_to_wasm.scalars.limbs import Int
from difftest.lowerings.llvm_to_wasm.scalars.routines import return_if, routine, when
from difftest.lowerings.llvm_to_wasm.scalars.wide import multiply
from difftest.model.errors import UnsupportedError

_Handler = Callable[[Code, Sequence[Held], llvm.Type], Words | None]
_HANDLERS: dict[str, _Handler] = {}
_RENAMED = {"trunc": "ftrunc"}


def lower_intrinsic(code: Code, name: str, args: Sequence[Held], result: llvm.Type) -> Held:
    if name in _HANDLERS:
        return Held(result, _HANDLERS[name](code, args, result) or ())
    if name.endswith(".with.overflow"):
        operation = name.removesuffix(".with.overflow")
        flag = apply(code, f"{operation}.overflows", args, args[0].type.with_scalar(llvm.I1))
        return Held(result, apply(code, operation[1:], args).words + flag.words)
    if name.startswith("vector.reduce."):
        kind = name.removeprefix("vector.reduce.")
        lanes = [from_scalar(result, each) for arg in args for each in lanes_of(code, arg)]
        return functools.reduce(lambda *pair: apply(code, FLOAT_EXTREMES.get(kind, kind), pair), lanes)
    if name in ("abs", "ctlz", "cttz"):
        args = args[:1]  # the other only says whether an edge case is poison
    if not result.bits:
        raise UnsupportedError(f"llvm.{name}")
    return apply(code, _RENAMED.get(name, name), args, result)


def _handles(names: str) -> Callable[[_Handler], _Handler]:
    def register(handler: _Handler) -> _Handler:
        _HANDLERS.update(dict.fromkeys(names.split(), handler))
        return handler

    return register


@_handles("assume donothing sideeffect lifetime.start lifetime.end va_end")
def _nothing(code: Code, args: Sequence[Held], result: llvm.Type) -> None:
    pass


@_handles("expect threadlocal.address")
def _first_argument(code: Code, args: Sequence[Held], result: llvm.Type) -> Words:
    return args[0].words


@_handles("trap ubsantrap")
def _trap(code: Code, args: Sequence[Held], result: llvm.Type) -> None:
    code.trap()


@_handles("fmuladd")
def _multiply_add(code: Code, args: Sequence[Held], result: llvm.Type) -> Words:
    return apply(code, "fadd", [apply(code, "fmul", args[:2]), args[2]]).words


@_handles("frexp")
def _fraction_and_exponent(code: Code, args: Sequence[Held], result: llvm.Type) -> Words:
    assert isinstance(result, llvm.StructType)
    return (
        apply(code, "frexp.fraction", args).words
        + apply(code, "frexp.exponent", args, result.fields[1]).words
    )


@_handles("is.fpclass")
def _classify(code: Code, args: Sequence[Held], result: llvm.Type) -> Words:
    classes = args[1].words[0].bits or 0
    return from_lanes(result, [is_in_classes(classes, each) for each in lanes_of(code, args[0])]).words


def _fixed_point_product(is_signed: bool, code: Code, args: Sequence[Held], result: llvm.Type) -> Words:
    """It rounds down."""
    width, scale = result.scalar.bits, args[2].words[0].bits or 0

    def product(left: Int, right: Int) -> Int:
        if not is_signed:
            return (multiply(left.resize(2 * width), right.resize(2 * width)) >> scale).pick(
                "ult", ones(width)
            )
        whole = multiply(left.resize_signed(2 * width), right.resize_signed(2 * width))
        return whole.shift_right_signed(scale).pick("slt", ones(width - 1)).pick("sgt", ~ones(width - 1))

    products = map(product, lanes_of(code, args[0]), lanes_of(code, args[1]))
    return from_lanes(result, [each.resize(width) for each in products]).words


_HANDLERS["smul.fix.sat"] = functools.partial(_fixed_point_product, True)
_HANDLERS["umul.fix.sat"] = functools.partial(_fixed_point_product, False)


@_handles("memcpy memmove memcpy.inline")
def _copy(code: Code, args: Sequence[Held], result: llvm.Type) -> None:
    memory.copy(*(scalar(code, arg) for arg in args[:3]))


@_handles("memset")
def _fill(code: Code, args: Sequence[Held], result: llvm.Type) -> None:
    memory.fill(*(scalar(code, arg) for arg in args[:3]))


@_handles("va_copy")
def _copy_list(code: Code, args: Sequence[Held], result: llvm.Type) -> None:
    destination, source = (scalar(code, arg) for arg in args)
    memory.copy(destination, source, source.like(VA_LIST_BYTES))


@_handles("load.relative")
def _load_relative(code: Code, args: Sequence[Held], result: llvm.Type) -> Words:
    base, offset = (scalar(code, arg) for arg in args)
    distance = memory.load_bits(32, base + offset.resize_signed(base.width))
    return (base + distance.resize_signed(base.width)).limbs


def _lane_addresses(code: Code, pointers: Held, type: llvm.Type) -> list[Int]:
    if pointers.type.lanes:
        return lanes_of(code, pointers)
    if type.scalar.bits % 8:
        raise UnsupportedError("a masked access to lanes that are not whole bytes")
    return [
        scalar(code, pointers) + offset
        for offset in range(0, type.default_layout.size, type.scalar.default_layout.size)
    ]


@routine
def _load_if(is_wanted: Int, pointer: Int, otherwise: Int) -> Int:
    return_if(is_wanted.eq(0), otherwise)
    return memory.load_bits(otherwise.width, pointer)


@_handles("masked.load masked.gather")
def _masked_load(code: Code, args: Sequence[Held], result: llvm.Type) -> Words:
    pointers, _, mask, others = args
    addresses = _lane_addresses(code, pointers, result)
    return from_lanes(
        result, list(map(_load_if, lanes_of(code, mask), addresses, lanes_of(code, others)))
    ).words


@_handles("masked.store masked.scatter")
def _masked_store(code: Code, args: Sequence[Held], result: llvm.Type) -> None:
    vector, pointers, _, mask = args
    for index, address in enumerate(_lane_addresses(code, pointers, vector.type)):
        with when(lane(code, mask, index)):
            memory.store_bits(lane(code, vector, index), address)
