"""Passes on a Wasm binary that cannot be decoded. They keep its size fields right where they can."""

import contextlib
from collections.abc import Sequence
from typing import NamedTuple

from difftest.ir.wasm.binary.encoder import encode_unsigned
from difftest.ir.wasm.binary.reader import Reader
from difftest.model.errors import InputError
from difftest.reducer.driver import Edits, Stride
from difftest.reducer.passes.raw.text import Patch, byte_runs, patched, patching

_HEADER_BYTES = 8
_FUNCTION_SECTION, _CODE_SECTION = 3, 10


class _Sized(NamedTuple):
    """A size field at `field`, and the bytes that it covers."""

    field: int
    start: int
    stop: int


def _sized_at(content: bytes, field: int) -> _Sized:
    size, start = _number_at(content, field)
    return _Sized(field, start, min(start + size, len(content)))


def _number_at(content: bytes, position: int) -> tuple[int, int]:
    """And where it ends."""
    reader = Reader(content[position : position + 5])
    return reader.u32(), position + reader.position


def _sections(content: bytes) -> list[_Sized]:
    sections, position = [], _HEADER_BYTES
    with contextlib.suppress(InputError):
        while position < len(content):
            sections.append(_sized_at(content, position + 1))
            position = sections[-1].stop
    return sections


def _section(content: bytes, section_id: int) -> _Sized | None:
    return next((section for section in _sections(content) if content[section.field - 1] == section_id), None)


def _bodies(content: bytes) -> list[_Sized]:
    code, bodies = _section(content, _CODE_SECTION), []
    with contextlib.suppress(InputError):
        position = _number_at(content, code.start)[1] if code else 0
        while code and position < code.stop:
            bodies.append(_sized_at(content, position))
            position = bodies[-1].stop
    return bodies


def _resized(content: bytes, patches: Sequence[Patch]) -> bytes:
    patches = list(patches)
    for part in [*_bodies(content), *_sections(content)]:
        inside = (patch for patch in patches if part.start <= patch.start and patch.stop <= part.stop)
        if change := sum(len(patch.new) - (patch.stop - patch.start) for patch in inside):
            stated, _ = _number_at(content, part.field)  # one that is too large stays so: it may be the bug
            patches.append(Patch(part.field, part.start, encode_unsigned(max(0, stated + change))))
    return patched(content, patches)


def drop_sections(content: bytes) -> Edits[bytes, Patch]:
    return patching(content, (Patch(section.field - 1, section.stop) for section in _sections(content)))


def drop_functions(content: bytes) -> Edits[bytes, int]:
    """Each body with its entry in the function section."""
    declared, code, bodies = (
        _section(content, _FUNCTION_SECTION),
        _section(content, _CODE_SECTION),
        _bodies(content),
    )
    ends: list[int] = []  # of the count, and then of each entry
    with contextlib.suppress(InputError):
        while declared and len(ends) <= len(bodies):
            ends.append(_number_at(content, ends[-1] if ends else declared.start)[1])

    def apply(chosen: Sequence[int]) -> bytes:
        assert declared and code
        count = encode_unsigned(len(bodies) - len(chosen))
        patches = [Patch(declared.start, ends[0], count), Patch(code.start, bodies[0].field, count)]
        patches += [Patch(ends[index], ends[index + 1]) for index in chosen]
        return _resized(
            content, patches + [Patch(bodies[index].field, bodies[index].stop) for index in chosen]
        )

    return Edits(range(len(bodies))[::-1] if len(ends) > len(bodies) else [], apply, Stride.BOLD)


def drop_inner_bytes(content: bytes) -> Edits[bytes, Patch]:
    code = _section(content, _CODE_SECTION)
    parts = [*_bodies(content), *(section for section in _sections(content) if section != code)]
    runs = [run for part in parts for run in byte_runs(part.start, part.stop, len(content))]
    return Edits(runs, lambda chosen: _resized(content, chosen), Stride.BOLD)
