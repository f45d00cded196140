"""The basic blocks of an engine's x86-64 ELF library, from its symbols. They are found once, and cached."""

import hashlib
import mmap
import struct
from array import array
from collections.abc import Callable, Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import msgspec

from difftest.process.files import write_atomically
from difftest.process.releases import cache_folder

_SYMBOL_TABLE, _FUNCTION, _FILE = 2, 2, 4  # ELF's numbers for a type of section, and for two of symbol
BREAKPOINT = 0xCC


class Function(NamedTuple):
    address: int
    size: int
    symbol: str
    source_file: str


class BlockMap(msgspec.Struct, frozen=True):
    """Blocks are numbered by rising address, counted from where the library is loaded."""

    packed_addresses: bytes
    runs: list[tuple[str, int]]  # a part of the engine, and how many blocks in a row are of it
    file_shift: int  # from an address to its place in the file

    @property
    def addresses(self) -> memoryview:
        return memoryview(self.packed_addresses).cast("I")


def map_file(library: Path, part_of: Callable[[str, str], str]) -> Path:
    """`part_of` takes a function's symbol and its source file, and gives "" for one to leave out."""
    status = library.stat()
    with library.open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as elf:
        parts = [(it, part_of(it.symbol, it.source_file)) for it in _functions(elf)]
        watched = [(it, part) for it, part in parts if part]
        # The same wheel in another environment shares the map, and another choice of parts does not.
        key = hashlib.sha256(repr((status.st_size, [(it[:2], part) for it, part in watched])).encode())
        path = cache_folder() / "blocks" / f"{library.stem}-{key.hexdigest()[:16]}.msgpack"
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path, msgspec.msgpack.encode(_mapped(elf, watched)))
    return path


def read_map(path: Path) -> BlockMap:
    return msgspec.msgpack.decode(path.read_bytes(), type=BlockMap)


def _sections(elf: mmap.mmap) -> list[tuple[int, ...]]:
    """Each with its type, address, place in the file, size and linked section."""
    start, count = struct.unpack_from("<40xQ12xH", elf)
    return [struct.unpack_from("<4xI8xQQQI", elf, start + 64 * at) for at in range(count)]


def _functions(elf: mmap.mmap) -> Iterator[Function]:
    """By address. Only static ones name their source file, so any other gets that of the one before it."""
    sections, found, source = _sections(elf), dict[int, Function](), ""
    for _, _, table, table_size, link in (it for it in sections if it[0] == _SYMBOL_TABLE):
        names = sections[link][2]
        for name, info, address, size in struct.iter_unpack("<IB3xQQ", elf[table : table + table_size]):
            if (kind := info & 15) == _FILE or (kind == _FUNCTION and size):
                symbol = elf[names + name : elf.find(b"\0", names + name)].decode(errors="replace")
                if kind == _FILE:
                    source = symbol
                else:
                    found.setdefault(address, Function(address, size, symbol, "" if info >> 4 else source))
    for function in sorted(found.values()):
        source = function.source_file or source
        yield function._replace(source_file=source)


def _mapped(elf: mmap.mmap, watched: list[tuple[Function, str]]) -> BlockMap:
    first = watched[0][0].address if watched else 0
    shifts = (place - at for _, at, place, size, _ in _sections(elf) if at and at <= first < at + size)
    shift, addresses, runs = next(shifts, 0), array("I"), []
    for part, group in groupby(watched, lambda pair: pair[1]):
        before = len(addresses)
        for function, _ in group:
            start = function.address + shift
            addresses.extend(_block_starts(elf[start : start + function.size], function.address))
        runs.append((part, len(addresses) - before))
    return BlockMap(addresses.tobytes(), runs, shift)


def _block_starts(code: bytes, address: int) -> list[int]:
    """The entry, each branch's target and each instruction after a branch, which covers jump tables."""
    from iced_x86 import Decoder, FlowControl, Mnemonic

    direct = FlowControl.CONDITIONAL_BRANCH, FlowControl.UNCONDITIONAL_BRANCH
    ending = {*direct, FlowControl.INDIRECT_BRANCH, FlowControl.RETURN}
    starts, is_first = set(), True
    for instruction in Decoder(64, code, ip=address):
        if is_first and instruction.mnemonic != Mnemonic.NOP:
            starts.add(instruction.ip)
            is_first = False
        if (flow := instruction.flow_control) in ending:
            is_first = True
            if flow in direct:
                starts.add(instruction.near_branch_target)
    return sorted(it for it in starts if 0 <= it - address < len(code) and code[it - address] != BREAKPOINT)
