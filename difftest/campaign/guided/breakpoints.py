"""Notes the first run of each block of a loaded library, which needs no rebuild and no debugger.

Each block starts with a breakpoint that removes itself, so code that has run once runs at full speed. The
library's code is moved to shared memory, where it stays patched for every fork of this process.
"""

import ctypes
import mmap
import os
import signal
from bisect import bisect_left
from pathlib import Path

from difftest.campaign.guided.blocks import BREAKPOINT, BlockMap
from difftest.oracles.llvmlite.driver import SA_SIGINFO, set_handler
from difftest.oracles.llvmlite.jit import compiled

_FAR_AWAY = 0x3000_0000_0000  # where the code can be written, out of reach of a screened call's wild store
_MAP_FIXED = 0x10  # of Linux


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
        original = ctypes.addressof(ctypes.c_char.from_buffer(self._file)) + first + blocks.file_shift
        shared = os.memfd_create("difftest")
        os.ftruncate(shared, total := size + 4 * (len(addresses) + 1))
        alias = _mapped(shared, _FAR_AWAY, total, mmap.PROT_WRITE)
        ctypes.memmove(alias, original, size)
        writable = memoryview((ctypes.c_char * total).from_address(alias)).cast("B")
        self._log = writable[size:].cast("I")  # a count, and then that many addresses
        handler = compiled(
            Path(__file__).with_suffix(".ll"),
            base=base,
            start=base + first,
            size=size,
            original=original,
            alias=alias,
            log=alias + size,
        ).get_function_address("on_breakpoint")
        set_handler(signal.SIGTRAP, handler, SA_SIGINFO)
        for address in addresses:
            writable[address - first] = BREAKPOINT
        _mapped(shared, base + first, size, mmap.PROT_EXEC, _MAP_FIXED)
        os.close(shared)

    def take_reached(self) -> set[int]:
        """The numbers of the blocks that have run for the first time since it was last asked."""
        count, self._log[0] = self._log[0], 0
        return {bisect_left(self._addresses, address) for address in self._log[1 : count + 1]}


def _mapped(file: int, address: int, size: int, access: int, flags: int = 0) -> int:
    libc, word = ctypes.CDLL(None, use_errno=True), ctypes.c_ssize_t
    libc.mmap.restype = word
    start: int = libc.mmap(
        word(address), word(size), mmap.PROT_READ | access, mmap.MAP_SHARED | flags, file, word(0)
    )
    if start == -1:
        raise OSError(f"cannot patch the engine's code: {os.strerror(ctypes.get_errno())}")
    return start
