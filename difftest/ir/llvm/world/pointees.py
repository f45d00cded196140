"""Names what pointers point to. Their addresses are open, so those alone would agree with any other."""

from collections.abc import Mapping, Sequence

from difftest.ir.llvm.interpreter.data import Datum
from difftest.ir.llvm.module import Symbol
from difftest.ir.machine.allocations import OPEN_FIRST, Storage
from difftest.ir.machine.pointers import Pointer
from difftest.model.state import Insight, Region
from difftest.model.verdicts import Part
from difftest.model.volatile import VolatileAccess

_OWN = "the program's own memory"
_MOST_RETURNED_BYTES = 4096


class Pointees:
    """Collects the names during a step."""

    def __init__(self) -> None:
        self._names: dict[tuple[str, str, int], str] = {}
        self._returned: dict[str, Region] = {}

    def note_call(self, function: str, ordinal: int, args: Sequence[Datum]) -> None:
        for position, arg in enumerate(args):
            if (name := _name_of(arg)) and name != _OWN:  # for that, an optimiser may pass equal memory
                self._names[Part.HOST_CALLS, f"{function} %{position}", ordinal] = name

    def note_result(self, leaves: Sequence[Datum]) -> None:
        for position, leaf in enumerate(leaves):
            if name := _name_of(leaf):
                self._names[Part.VALUE, "", position] = name
            if name and leaf.allocation.storage is Storage.HEAP and leaf.is_in_bounds:
                size = min(leaf.allocation.size - leaf.offset, _MOST_RETURNED_BYTES)
                self._returned[f"result {position + 1}"] = leaf.allocation.snapshot().cut(leaf.offset, size)

    def take(self, observed: Mapping[str, Pointer], volatile: Sequence[VolatileAccess]) -> Insight:
        for region, start in observed.items():
            allocation = start.allocation
            for offset, (whole, size) in allocation.wholes.items():
                if not isinstance(whole, Pointer) or allocation.tags is None:
                    continue
                stored = bytes(allocation.data[offset : offset + size])
                is_intact = whole.bits in (int.from_bytes(stored, "little"), int.from_bytes(stored, "big"))
                if is_intact and allocation.tags[offset] == OPEN_FIRST and (name := _name_of(whole)):
                    self._names[Part.MEMORY, region, offset] = name
        insight = Insight(tuple(volatile), self._names, self._returned)
        self._names, self._returned = {}, {}
        return insight


def _name_of(datum: Datum) -> str:
    """Empty where the value says it all, or where nothing can be said."""
    if not isinstance(datum, Pointer) or not datum.allocation.is_live:
        return ""
    owner = datum.allocation.owner
    if datum.allocation.storage is Storage.OUTSIDE:
        return ""
    if not isinstance(owner, Symbol) or not (owner.is_public or owner.linkage == "extern_weak"):
        return _OWN if datum.allocation.storage is Storage.HEAP else ""
    if owner.unnamed_addr:  # it may be merged with its like
        return ""
    return f"@{owner.name}{datum.offset:+}".removesuffix("+0")
