"""Notices a run that can never return, long before its fuel is gone."""

from functools import cached_property

from difftest.ir import graphs
from difftest.ir.llvm import cfg
from difftest.ir.llvm import instructions as ins
from difftest.ir.llvm.interpreter.data import Datum
from difftest.ir.llvm.interpreter.frames import Frame, Mark, Registers, Routine, Segment
from difftest.ir.llvm.metadata import Node
from difftest.ir.llvm.module import Function, called_intrinsic
from difftest.ir.llvm.values import Value
from difftest.ir.machine.memory import Memory
from difftest.ir.machine.pointers import Pointer, provenance
from difftest.ir.machine.stops import Exhausted, Stop, Undefined
from difftest.model.outcomes import ENDLESS

FIRST_LOOK = 2000  # steps into a run; each later look comes after twice as many
_SHARE_WATCHED = 16  # one step in this many is spent watching for a state to come again
_BYTES_PER_STEP = 64  # of memory that may be copied for that
_DIVISIONS = ("udiv", "sdiv", "urem", "srem")


def _is_progress(instruction: ins.Instruction) -> bool:
    """As `mustprogress` counts it."""
    if isinstance(instruction, ins.Call):
        intrinsic = called_intrinsic(instruction)
        return not intrinsic or "trap" in intrinsic.name or intrinsic.name.startswith("mem")
    return "volatile" in instruction.flags or bool(getattr(instruction, "ordering", ""))


class _Analysis:
    def __init__(self, routine: Routine) -> None:
        self._routine, self._function = routine, routine.function

    @cached_property
    def leavable(self) -> set[ins.Block]:
        """The blocks from which a way out, a call or a volatile access can be reached."""
        blocks = self._function.blocks
        ends = [it for it in blocks if not it.successors or any(map(_is_progress, it.instructions))]
        return graphs.reachable(ends, cfg.predecessors(self._function).__getitem__)

    @cached_property
    def steering(self) -> list[int]:
        """The slots that can bear on where it goes or on memory. A counter for after the loop is not one."""
        private = self._routine.private
        roots: list[Value] = []
        stored: dict[int, list[Value]] = {}
        for each in self._function.instructions():
            if isinstance(each, ins.Load | ins.Store) and each.pointer in private:
                stored.setdefault(id(each.pointer), []).extend(each.operands[1:])
            elif isinstance(each, ins.Terminator | ins.MemoryAccess | ins.Call | ins.Alloca | ins.VaArg):
                roots += () if isinstance(each, ins.Ret) else each.operands
            elif each.opcode in _DIVISIONS:
                roots += each.operands
        found: set[int] = set()
        while roots:
            if id(value := roots.pop()) not in found:
                found.add(id(value))
                roots += stored.get(id(value), value.operands if isinstance(value, ins.Instruction) else ())
        return [slot for key, slot in self._routine.slots.items() if key in found]


def _plain(datum: Datum) -> object:
    """Equal where two values are the same, as pointers are not."""
    if type(datum) is tuple:
        return tuple(map(_plain, datum))
    pointer = datum if type(datum) is Pointer else provenance(datum)
    return (pointer.allocation, pointer.offset) if pointer else datum


class LoopWatch:
    """From time to time it notes the state, and for a while compares each later one at the same place."""

    def __init__(self, memory: Memory, frames: list[Frame]) -> None:
        self._memory, self._frames = memory, frames
        self._analyses: dict[Routine, _Analysis] = {}
        self.library_calls = 0  # whose answers may differ, whatever the state
        self.synchronisations = 0  # volatile and atomic accesses
        self.restart(0)

    def restart(self, fuel: int) -> int:
        """Gives the fuel below which `look` must be called, as that does."""
        self._first_fuel = fuel
        self._anchor: tuple[Mark, Segment] | None = None
        self._watch_until = 0
        self._registers: Registers = []
        self._contents: object = None
        self._counts = 0, 0
        return max(fuel - FIRST_LOOK, 0)

    def look(self, segment: Segment, fuel: int) -> int:
        """Before the top frame runs a segment."""
        used, frames = self._first_fuel - fuel, self._frames
        if self._anchor is None:
            if segment.block not in self._analysis(segment).leavable:
                raise self._verdict(segment, has_synchronised=False)
            self._watch_until = fuel - max(used // _SHARE_WATCHED, FIRST_LOOK // 2)
            self._note(segment)
        elif fuel < self._watch_until or self._counts[0] != self.library_calls:
            self._anchor = None
            return max(fuel - used, 0)
        elif not self._anchor[0].is_on(frames):
            self._note(segment)
        elif segment is self._anchor[1] and frames[-1] is self._anchor[0].frame:
            self._compare(segment, used)
        return fuel + 1

    def _analysis(self, segment: Segment) -> _Analysis:
        if segment.routine not in self._analyses:
            self._analyses[segment.routine] = _Analysis(segment.routine)
        return self._analyses[segment.routine]

    def _steers_alike(self, segment: Segment) -> bool:
        then, now, slots = self._registers, self._frames[-1].registers, self._analysis(segment).steering
        for position, slot in enumerate(slots):
            if then[slot] is not now[slot] and _plain(then[slot]) != _plain(now[slot]):
                slots.insert(0, slots.pop(position))  # it will most likely differ next time too
                return False
        return True

    def _note(self, segment: Segment) -> None:
        self._anchor = Mark(self._frames[-1], len(self._frames) - 1), segment
        self._registers, self._contents = list(self._frames[-1].registers), None
        self._counts = self.library_calls, self.synchronisations

    def _compare(self, segment: Segment, used: int) -> None:
        if not self._steers_alike(segment):
            return
        live = self._memory.live_allocations()
        cost = sum(1 + each.size // _BYTES_PER_STEP for each in live)
        if cost > used:
            self._watch_until = self._first_fuel
            return
        contents = [
            (it, it.is_live, bytes(it.data), bytes(it.tags or b""), bytes(it.masks or b"")) for it in live
        ]
        if contents == self._contents:
            raise self._verdict(segment, has_synchronised=self._counts[1] != self.synchronisations)
        if self._contents is not None:
            self._watch_until += cost + len(self._registers)
        self._contents = self._contents or contents

    def _verdict(self, segment: Segment, *, has_synchronised: bool) -> Stop:
        if has_synchronised:
            return Exhausted("fuel")  # as it would be; but a device or a thread could end this loop
        places = [*filter(None, (frame.resume for frame in self._frames[:-1])), segment]
        is_promised = any(it.promises("mustprogress") or it.promises("willreturn") for it in self._frames)
        if is_promised or any(_is_in_finite_loop(it.routine.function, it.block) for it in places):
            return Undefined("an endless loop that must make progress")
        return Exhausted(ENDLESS)


def _is_in_finite_loop(function: Function, block: ins.Block) -> bool:
    groups = graphs.strongly_connected_components(function.blocks, lambda each: each.successors)
    loops = (it.terminator.metadata.get("llvm.loop") for group in groups if block in group for it in group)
    hints = (hint for loop in loops if loop for hint in loop.operands if isinstance(hint, Node))
    return any(hint.operands[:1] == ("llvm.loop.mustprogress",) for hint in hints)
