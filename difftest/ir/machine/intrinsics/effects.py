"""The intrinsics that use memory or the stack, or end the run."""

from collections.abc import Sequence
from typing import Any, NoReturn, TypeAlias

from difftest.ir.machine.instructions import identity
from difftest.ir.machine.integers import NO_FLAGS, integer_operation
from difftest.ir.machine.intrinsics.rows import rows
from difftest.ir.machine.pointers import Scalar, advance, pointer_to_integer
from difftest.ir.machine.process import Process
from difftest.ir.machine.sites import Effect, Site
from difftest.ir.machine.stops import Abort, Undefined
from difftest.ir.machine.values import field, pack
from difftest.ir.machine.varargs import VA_LIST_BYTES
from difftest.ir.numerics.integers import ones
from difftest.model.errors import UnsupportedError
from difftest.model.values import Shape, Value

_Process: TypeAlias = Process[Any]


def _byte_count(process: _Process, site: Site, size: Value) -> int:
    count = process.memory.decide(size, "memory operation of")
    if site.name.endswith(".atomic") and count % max(site.literals[0], 1):
        raise Undefined("atomic memory operation on part of an element")
    return count


@Effect
def _copy(process: _Process, site: Site, to: Scalar, source: Scalar, size: Value) -> None:
    count = _byte_count(process, site, size)
    process.memory.copy(to, source, count, may_overlap=site.name.startswith("memmove"))
    process.charge_for(count)


@Effect
def _memset(process: _Process, site: Site, to: Scalar, byte: Value, size: Value) -> None:
    count = _byte_count(process, site, size)
    process.memory.fill(to, byte, count)
    process.charge_for(count)


@Effect
def _ptrmask(process: _Process, site: Site, pointers: Any, masks: Any) -> Any:
    """The mask is as wide as an index, and leaves any bits above that alone."""
    width, mask_width = site.width, site.operands[1].lane_bits
    if mask_width > width or (
        mask_width < width and mask_width != process.memory.target.pointer().index_bits
    ):
        raise UnsupportedError("llvm.ptrmask with a mask that is not as wide as an index")

    def masked(pointer: Scalar, mask: Value) -> Scalar:
        if mask_width < width:
            mask = field(pack((mask, ones(width)), mask_width), 0, width)
        address = integer_operation("and", width)(pointer_to_integer(pointer), mask)
        return process.memory.integer_to_pointer(address)

    return tuple(map(masked, pointers, masks)) if site.result.lanes else masked(pointers, masks)


@Effect
def _load_relative(process: _Process, site: Site, table: Scalar, offset: Value) -> Scalar:
    entry = process.memory.resolve(advance(table, offset, site.operands[1].bits, 1, NO_FLAGS), "load")
    distance = process.memory.load(entry, 32)
    known = process.relative_entries.get((entry.allocation, entry.offset))
    return advance(table, distance, 32, 1, NO_FLAGS) if known is None else known


def _enabled_lanes(
    process: _Process, site: Site, lane: Shape, where: Any, mask: Sequence[Value]
) -> tuple[dict[int, Scalar], int]:
    """The address of each, given a vector of them or that of the first lane; and the alignment of each."""
    memory, (align,) = process.memory, site.literals
    enabled = [at for at, bit in enumerate(mask) if memory.decide(bit, "access masked by")]
    if type(where) is tuple:
        return {at: where[at] for at in enabled}, align or memory.target.scalar_layout(lane.bits).align
    if enabled and align:
        start = memory.resolve(where, "access")
        if start.bits % align or (align > start.allocation.align and not memory.concrete):
            raise Undefined("misaligned access")
    return {at: _lane_place(where, at, lane) for at in enabled}, 1


def _lane_place(start: Scalar, index: int, lane: Shape) -> Scalar:
    if lane.bits % 8:
        raise UnsupportedError("a masked access to lanes that are not whole bytes")
    return advance(start, index, 32, lane.bits // 8, NO_FLAGS)


def _packed_lanes(process: _Process, lane: Shape, start: Scalar, mask: Sequence[Value]) -> dict[int, Scalar]:
    """The address of each enabled lane, where these follow one another in memory."""
    enabled = (at for at, bit in enumerate(mask) if process.memory.decide(bit, "access masked by"))
    return {at: _lane_place(start, index, lane) for index, at in enumerate(enabled)}


@Effect
def _masked_load(process: _Process, site: Site, where: Any, mask: Any, others: Any) -> Any:
    lane = site.result.lane
    addresses, align = _enabled_lanes(process, site, lane, where, mask)
    load = process.memory.loader(lane, align)
    return tuple(load(addresses[at]) if at in addresses else other for at, other in enumerate(others))


@Effect
def _masked_store(process: _Process, site: Site, vector: Any, where: Any, mask: Any) -> None:
    lane = site.operands[0].lane
    addresses, align = _enabled_lanes(process, site, lane, where, mask)
    for at, address in addresses.items():
        process.memory.store(address, vector[at], lane.bits, align)


@Effect
def _expanding_load(process: _Process, site: Site, start: Scalar, mask: Any, others: Any) -> Any:
    places, load = (
        _packed_lanes(process, site.result.lane, start, mask),
        process.memory.loader(site.result.lane),
    )
    return tuple(load(places[at]) if at in places else other for at, other in enumerate(others))


@Effect
def _compressing_store(process: _Process, site: Site, vector: Any, start: Scalar, mask: Any) -> None:
    for at, place in _packed_lanes(process, site.operands[0].lane, start, mask).items():
        process.memory.store(place, vector[at], site.width)


@Effect
def _end_lifetime(process: _Process, site: Site, pointer: Scalar) -> None:
    process.charge_for(process.memory.end_lifetime(pointer))


@Effect
def _start_lifetime(process: _Process, site: Site, pointer: Scalar) -> None:
    process.charge_for(process.memory.start_lifetime(pointer))


@Effect
def _va_start(process: _Process, site: Site, va_list: Scalar) -> None:
    arguments = process.variadic_arguments()
    if arguments is None:
        raise Undefined("va_start in a function that is not variadic")
    arguments.start(va_list)


@Effect
def _trap(process: _Process, site: Site) -> NoReturn:
    raise Abort


_type_id = Effect(lambda process, site, type: process.libc.exceptions.type_id(type))
_stacksave = Effect(lambda process, site: process.save_stack())
_stackrestore = Effect(lambda process, site, saved: process.restore_stack(saved))
_va_end = Effect(lambda process, site, va_list: process.memory.forget(va_list, VA_LIST_BYTES))
_va_copy = Effect(lambda process, site, to, source: process.memory.copy(to, source, VA_LIST_BYTES))

# fmt: off
ROWS = [
    *rows("memcpy memmove", "memory_intrinsics", "ptr ptr T i1!isVolatile -> void", "scalar int",
          _copy, "other", suffixes="ptr ptr T"),
    *rows("memcpy.inline", "memory_intrinsics", "ptr ptr T i1!isVolatile -> void", "scalar int",
          _copy, suffixes="ptr ptr T"),
    *rows("memset", "memory_intrinsics", "ptr i8 T i1!isVolatile -> void", "scalar int",
          _memset, "other", suffixes="ptr T"),
    *rows("memset.inline", "newer_intrinsics", "ptr i8 T i1!isVolatile -> void", "scalar int",
          _memset, suffixes="ptr T"),
    *rows("memcpy.element.unordered.atomic memmove.element.unordered.atomic",
          "rare_intrinsics", "ptr ptr T i32!element -> void", "scalar int", _copy, suffixes="ptr ptr T"),
    *rows("memset.element.unordered.atomic", "rare_intrinsics", "ptr i8 T i32!element -> void", "scalar int",
          _memset, suffixes="ptr T"),
    *rows("ptrmask", "pointer_intrinsics", "T U -> T", "pointer, int", _ptrmask),
    *rows("load.relative", "pointer_intrinsics", "ptr T -> ptr", "scalar int", _load_relative),
    *rows("threadlocal.address", "thread_locals", "ptr -> ptr", "", lambda site: identity, suffixes="ptr"),
    *rows("masked.load", "masked_intrinsics", "ptr i32!align mask T -> T", "vector",
          _masked_load, suffixes="T ptr"),
    *rows("masked.store", "masked_intrinsics", "T ptr i32!align mask -> void", "vector",
          _masked_store, suffixes="T ptr"),
    *rows("masked.gather", "masked_intrinsics", "U i32!align mask T -> T", "vector, pointer", _masked_load),
    *rows("masked.scatter", "masked_intrinsics", "T U i32!align mask -> void", "vector, pointer",
          _masked_store),
    *rows("masked.expandload", "rare_intrinsics", "ptr mask T -> T", "vector", _expanding_load),
    *rows("masked.compressstore", "rare_intrinsics", "T ptr mask -> void", "vector", _compressing_store),
    # These are spelled as in LLVM 14. Later releases upgrade them as they read.
    *rows("lifetime.start", "lifetime_intrinsics", "i64!size ptr -> void", "", _start_lifetime,
          suffixes="ptr"),
    *rows("lifetime.end", "lifetime_intrinsics", "i64!size ptr -> void", "", _end_lifetime, suffixes="ptr"),
    *rows("stacksave", "dynamic_alloca", "-> ptr", "", _stacksave, "other"),
    *rows("stackrestore", "dynamic_alloca", "ptr -> void", "", _stackrestore, "other"),
    *rows("va_start", "varargs", "ptr -> void", "", _va_start, "other"),
    *rows("va_end", "varargs", "ptr -> void", "", _va_end, "other"),
    *rows("va_copy", "varargs", "ptr ptr -> void", "", _va_copy, "other"),
    *rows("eh.typeid.for", "exceptions", "ptr -> i32", "", _type_id),
    *rows("trap", "trap", "-> void", "", _trap, "other"),
    *rows("ubsantrap", "trap", "i8!kind -> void", "", _trap),
]
# fmt: on
