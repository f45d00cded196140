"""Notes the first run of each block of a loaded library, which needs no rebuild and no debugger.

Each block starts with a breakpoint that removes itself, so code that has run once runs at full speed. The
library's code is moved to shared memory, where it stays patched for every fork of this process.
"""

import ctypes
import mmap
import os
import signal
import struct
from bisect import bisect_left
from pathlib import Path

from difftest.campaign.guided.blocks import BlockMap
from difftest.oracles.llvmlite.jit import compiled

_BREAKPOINT = 0xCC
_MAP_FIXED, _SA_SIGINFO = 0x10, 4  # of Linux


class Breakpoints:
    def __init__(self, library: Path, blocks: BlockMap) -> None:
        """No other thread may be in the library."""
        self._addresses = addresses = blocks.addresses
        base = ctypes.c_size_t.from_address(ctypes.CDLL(str(library))._handle).value  # link_map's l_addr
        first = addresses[0] - addresses[0] % mmap.PAGESIZE
        size = addresses[-1] + 1 - first
        size += -size % mmap.PAGESIZE
        with library.open("rb") as file:
            self._file = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
        original = _address(self._file) + first + blocks.file_shift
        log = mmap.mmap(-1, 4 * (len(addresses) + 1))
        self._log = memoryview(log).cast("I")  # a count, and then that many addresses
        handler = compiled(
            Path(__file__).with_suffix(".ll"),
            base=base,
            start=base + first,
            size=size,
            original=original,
            log=_address(log),
        ).get_function_address("on_breakpoint")
        ctypes.CDLL(None).sigaction(signal.SIGTRAP, struct.pack("P128xi12x", handler, _SA_SIGINFO), None)
        code = _shared_copy(base + first, size, original)
        for address in addresses:
            code[address - first] = _BREAKPOINT

    def take_reached(self) -> set[int]:
        """The numbers of the blocks that have run for the first time since it was last asked."""
        count, self._log[0] = self._log[0], 0
        return {bisect_left(self._addresses, address) for address in self._log[1 : count + 1]}


def _address(memory: mmap.mmap) -> int:
    return ctypes.addressof(ctypes.c_char.from_buffer(memory))


def _shared_copy(start: int, size: int, original: int) -> memoryview:
    libc, word = ctypes.CDLL(None, use_errno=True), ctypes.c_size_t
    libc.mmap.restype = word
    access = mmap.PROT_READ | mmap.PROT_WRITE | mmap.PROT_EXEC
    flags = mmap.MAP_SHARED | mmap.MAP_ANONYMOUS | _MAP_FIXED
    if libc.mmap(word(start), word(size), access, flags, -1, word(0)) != start:
        raise OSError(
            ctypes.get_errno(), f"cannot patch the engine's code: {os.strerror(ctypes.get_errno())}"
        )
    ctypes.memmove(start, original, size)
    return memoryview((ctypes.c_char * size).from_address(start)).cast("B")
