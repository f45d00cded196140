"""Run-time type information: reading a type_info, matching a handler, and dynamic_cast."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from difftest.ir.libc.context import Context, is_same
from difftest.ir.libc.table import models, variable
from difftest.ir.machine.pointers import Pointer, Scalar
from difftest.ir.machine.stops import Exhausted
from difftest.model.errors import UnsupportedError

_KINDS = ("fundamental", "array", "function", "enum", "class", "si_class", "vmi_class", "pointer")
_FUNDAMENTAL = (*"vbwcahstijlmxynofdeg", "Dn", "Ds", "Di", "Du")
_ADDRESS_POINT = 2  # objects point this many entries into their vtable
_VIRTUAL, _PUBLIC, _OFFSET_SHIFT = 1, 2, 8  # in the entry of a base
_CONST, _QUALIFIERS = 1, 7
_MOST_SUBOBJECTS = 10_000


class _Kind(NamedTuple):
    """The owner of a vtable that a type_info points to."""

    name: str


def _vtable_name(kind: str) -> str:
    name = f"__{kind}_type_info"
    return f"_ZTVN10__cxxabiv1{len(name)}{name}E"


def _kind_vtable(kind: str, libc: Context) -> Pointer:
    table = libc.record(*[0] * (_ADDRESS_POINT + 1))
    table.allocation.owner = _Kind(kind)
    return table


def address_point(libc: Context, vtable: str) -> Pointer:
    return libc.at(libc.variable(vtable) or 0, _ADDRESS_POINT * libc.pointer_bytes)


def type_info(libc: Context, mangled: str) -> Pointer:
    """Of one of the library's own types."""
    return libc.at(libc.variable(f"_ZTI{mangled}") or 0, 0)


def add_type(mangled: str, kind: str, inner: str = "", *, is_const: bool = False) -> None:
    """`inner` is a class's base, or what a pointer points to."""

    def make(libc: Context) -> Pointer:
        name = libc.constant(mangled.encode() + b"\0")
        rest = [0] * (kind == "pointer") + ([type_info(libc, inner)] if inner else [])
        record = libc.record(address_point(libc, _vtable_name(kind)), name, *rest)
        if is_const:
            libc.store(record, _CONST, 32, 2 * libc.pointer_bytes)
        return record

    variable(f"_ZTI{mangled}", make, native=False)


for _kind in (*_KINDS, "pointer_to_member"):
    variable(_vtable_name(_kind), partial(_kind_vtable, _kind), native=False)
for _name in _FUNDAMENTAL:
    add_type(_name, "fundamental")
    add_type(f"P{_name}", "pointer", _name)
    add_type(f"PK{_name}", "pointer", _name, is_const=True)


def _kind_of(libc: Context, type: Scalar) -> str:
    table = libc.load_pointer(type)
    if not isinstance(table, Pointer) or not isinstance(table.allocation.owner, _Kind):
        raise UnsupportedError("a type_info that the program does not define")
    return table.allocation.owner.name


class _Subobject(NamedTuple):
    type: Scalar
    pointer: Scalar
    is_public: bool


def _subobjects(libc: Context, type: Scalar, pointer: Scalar) -> Iterator[_Subobject]:
    """An object and its bases, once for each way to them. Those of null are all null."""
    pending = [_Subobject(type, pointer, True)]
    for _ in range(_MOST_SUBOBJECTS):
        if not pending:
            return
        yield (each := pending.pop())
        kind = _kind_of(libc, each.type)
        if kind == "si_class":
            pending.append(each._replace(type=libc.load_pointer(each.type, 2)))
        elif kind == "vmi_class":
            pending += _listed_bases(libc, each)
    raise Exhausted("fuel")


def _listed_bases(libc: Context, derived: _Subobject) -> Iterator[_Subobject]:
    step = libc.pointer_bytes
    for index in range(libc.load(derived.type, 32, 2 * step + 4)):
        entry = libc.at(derived.type, 2 * step + 8 + 2 * step * index)
        flags, place = libc.load_signed(entry, libc.pointer_bits, step), derived.pointer
        if place != 0:
            offset = flags >> _OFFSET_SHIFT
            if flags & _VIRTUAL:
                offset = libc.load_signed(libc.load_pointer(place), libc.pointer_bits, offset)
            place = libc.at(place, offset)
        yield _Subobject(libc.load_pointer(entry), place, derived.is_public and bool(flags & _PUBLIC))


def _public_base(libc: Context, type: Scalar, pointer: Scalar, wanted: Scalar) -> Scalar | None:
    """None unless there is just one."""
    found = [each for each in _subobjects(libc, type, pointer) if is_same(each.type, wanted)]
    is_unique = all(is_same(each.pointer, found[0].pointer) for each in found)
    return found[0].pointer if is_unique and any(each.is_public for each in found) else None


def caught_as(libc: Context, thrown: Scalar, place: Scalar, handler: Scalar) -> Scalar | None:
    """What the handler is given of the object at `place`, if it takes it: an address, or a thrown pointer."""
    if _kind_of(libc, thrown) == "pointer":
        return _converted_pointer(libc, thrown, libc.load_pointer(place), handler)
    if is_same(thrown, type_info(libc, "Dn")) and _kind_of(libc, handler) == "pointer":
        return 0
    return _public_base(libc, thrown, place, handler)


def _converted_pointer(libc: Context, thrown: Scalar, value: Scalar, handler: Scalar) -> Scalar | None:
    may_add_qualifiers = True
    for depth in range(_MOST_SUBOBJECTS):
        if is_same(thrown, handler):
            return value
        if not _kind_of(libc, thrown) == _kind_of(libc, handler) == "pointer":
            if depth == 1 and is_same(handler, type_info(libc, "v")):
                return None if _kind_of(libc, thrown) == "function" else value
            return _public_base(libc, thrown, value, handler) if depth == 1 else None
        had, has = (libc.load(each, 32, 2 * libc.pointer_bytes) & _QUALIFIERS for each in (thrown, handler))
        if had & ~has or not may_add_qualifiers:
            return None
        may_add_qualifiers = bool(has & _CONST)
        thrown, handler = libc.load_pointer(thrown, 3), libc.load_pointer(handler, 3)
    return None


@models("__dynamic_cast", "p pppl", native=False)
def _dynamic_cast(libc: Context, pointer: Scalar, source: Scalar, wanted: Scalar, hint: int) -> Scalar:
    table = libc.load_pointer(pointer)
    whole = libc.at(pointer, libc.load_signed(table, libc.pointer_bits, -2 * libc.pointer_bytes))
    whole_type = libc.load_pointer(table, -1)

    def shows_source(type: Scalar, place: Scalar) -> bool:
        parts = _subobjects(libc, type, place)
        return any(it.is_public and is_same(it.type, source) and is_same(it.pointer, pointer) for it in parts)

    parts = _subobjects(libc, whole_type, whole)
    around = [it.pointer for it in parts if is_same(it.type, wanted) and shows_source(wanted, it.pointer)]
    if around and all(is_same(each, around[0]) for each in around):
        return around[0]
    return (_public_base(libc, whole_type, whole, wanted) or 0) if shows_source(whole_type, whole) else 0
