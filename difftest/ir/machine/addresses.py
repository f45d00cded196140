"""Where allocations lie in the execution that we follow."""

from bisect import bisect_left, bisect_right
from typing import TYPE_CHECKING

from difftest.ir.machine.stops import Exhausted
from difftest.ir.target import align_up

if TYPE_CHECKING:
    from difftest.ir.machine.allocations import Allocation

_USABLE_BITS = 48  # as on real machines, whose programs keep tags above these


def _gap(bits: int) -> int:
    """Between allocations, so that an address just outside one still finds it."""
    return 1 << 20 if bits >= _USABLE_BITS else 64 if bits >= 32 else 2


class AddressMap:
    """The live allocations. The lowest quarter of the addresses of each width is left to those who name one,
    and to narrower address spaces."""

    def __init__(self) -> None:
        self._next: dict[int, int] = {}  # by width: an address is used again only when all others have been
        self._addresses: list[int] = []  # in order
        self.live: dict[int, Allocation] = {}

    def vacancy(self, size: int, align: int, bits: int) -> int:
        gap, top = _gap(bits), 1 << min(bits, _USABLE_BITS)
        for address in (self._next.get(bits, top >> 2), top >> 2):
            while (end := (address := align_up(address, max(align, gap))) + size + gap) <= top:
                below = bisect_left(self._addresses, end)
                other = self.live[self._addresses[below - 1]] if below else None
                if other is None or other.address + other.size + gap <= address:
                    self._next[bits] = end
                    return address
                address = other.address + other.size + gap
        raise Exhausted("memory")

    def add(self, allocation: "Allocation") -> None:
        if allocation.address in self.live:
            raise ValueError(f"the address {allocation.address:#x} is taken")
        self._addresses.insert(bisect_left(self._addresses, allocation.address), allocation.address)
        self.live[allocation.address] = allocation
        allocation.neighbours = self

    def remove(self, allocation: "Allocation") -> None:
        del self._addresses[bisect_left(self._addresses, allocation.address)], self.live[allocation.address]

    def find(self, address: int) -> "Allocation | None":
        """The one with a closed address that this is in, or else near."""
        above = bisect_right(self._addresses, address)
        for start in self._addresses[max(above - 1, 0) : above + 1] if address else ():
            allocation = self.live[start]
            reach = _gap(allocation.space.bits) // 2
            if -reach < address - start < allocation.size + reach and not allocation.address_mask:
                return allocation
        return None
