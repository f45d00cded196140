"""A world that is made up as the run needs it, and noted down."""

import contextlib
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from difftest.generators.inputs.draws import Aim, Draws
from difftest.ir.llvm.attributes import NO_ATTRIBUTES, Attributes
from difftest.ir.llvm.instructions import Call
from difftest.ir.llvm.interpreter.data import Datum
from difftest.ir.llvm.interpreter.process import Process
from difftest.ir.llvm.interpreter.symbols import Symbols
from difftest.ir.llvm.module import Function, GlobalVariable, Module, Symbol
from difftest.ir.llvm.types import Type, leaf_types
from difftest.ir.llvm.world.forks import is_fork
from difftest.ir.llvm.world.outside import WORD, Outside, attributes_of_argument, is_speculatable
from difftest.ir.llvm.world.pointees import Pointees
from difftest.ir.llvm.world.scope import can_be_named
from difftest.ir.machine.allocations import UNINITIALISED, Allocation, Storage
from difftest.ir.machine.memory import Memory
from difftest.ir.machine.pointers import Pointer, Scalar
from difftest.ir.machine.values import decide
from difftest.ir.numerics import lanes
from difftest.ir.numerics.integers import wrap
from difftest.model.values import Kind, Shape, Value
from difftest.model.world import (
    BLOCK_NAMES,
    EMPTY_WORLD,
    MOST_SYMBOLS,
    Answer,
    Ending,
    Input,
    Place,
    Read,
    World,
    Write,
    address_of,
    filler,
)

_BLOCK_BYTES = 1 << 20  # of the largest global whose contents are chosen
_MOST_CELLS = 600  # past these, memory has its filler
MOST_ANSWERS = 8  # of one function
_MOST_BYTES_READ = 64  # behind one pointer
_MOST_BYTES_LENT = 4096  # that a function may write behind one pointer
_RECENT_ACCESSES = 6


class _Source(NamedTuple):
    """Who is taken to have written some unchosen bytes: the caller, or a declared function."""

    start: int
    stop: int
    origin: Place  # of `start`
    label: Hashable
    writes: list[Write]


@dataclass
class _Area:
    sources: list[_Source] = field(default_factory=list)  # the latest last
    number: int | None = None  # in the world, if it has a name there
    extent: int = 0
    depth: int = 0  # how many pointers were loaded on the way to it


class _Access(NamedTuple):
    pointer: Pointer
    shape: Shape
    is_store: bool


class LazyMemory(Memory):
    """Lets the world choose the bytes that the C library and the intrinsics are about to read."""

    world: "Improviser | None" = None

    def __init__(self, limit_bytes: int, **options: Any) -> None:
        super().__init__(limit_bytes, **options)
        self.decide = self._decide

    def _decide(self, value: Value, use: str) -> int:
        return self.world.side() if self.world and is_fork(value, use) else decide(value, use)

    def checked(self, pointer: Scalar, size: int, align: int, *, write: bool) -> Pointer:
        target = super().checked(pointer, size, align, write=write)
        if self.world:
            self.world.reach(target, size)
        return target

    def load(self, pointer: Scalar, width: int, align: int = 1) -> Value:
        if self.world:
            self.world.choose(pointer, Shape(Kind.INT, width))
        return super().load(pointer, width, align)

    def load_pointer(self, pointer: Scalar, align: int = 1, width: int | None = None) -> Scalar:
        if self.world:
            self.world.choose(pointer, Shape(Kind.ADDRESS, width or self.pointer_bits))
        return super().load_pointer(pointer, align, width)

    def read_string(self, pointer: Scalar, limit: int | None = None) -> bytes:
        if self.world:
            self.world.choose_string(pointer)
        return super().read_string(pointer, limit)

    def copy(self, destination: Scalar, source: Scalar, size: int, *, may_overlap: bool = True) -> None:
        if self.world:
            self.world.choose_copied(source, size)
        super().copy(destination, source, size, may_overlap=may_overlap)


class Improviser(Outside):
    """Bytes that nobody has chosen yet are uninitialised. A load chooses them, by its type.

    What it notes is only a proposal: the case counts as the plain interpreter runs it.
    """

    def __init__(
        self,
        draws: Draws,
        stateless: set[str],
        module: Module,
        process: Process,
        symbols: Symbols,
        pointees: Pointees,
    ) -> None:
        super().__init__(EMPTY_WORLD, module, process, symbols, pointees)
        self._draws = draws
        self._stateless = stateless  # the functions that some call allows no hidden state; it learns more
        self._areas: dict[Allocation, _Area] = {}
        self._contents: list[Write] = []
        self._answers: list[tuple[Answer, list[Write]]] = []
        self._recent: list[_Access] = []
        self._cells = self._forks = 0
        self._is_choosing = False
        assert isinstance(process.memory, LazyMemory)
        process.memory.world = self

    @property
    def noted(self) -> World:
        sizes = {
            area.number: max(area.extent, self._declared_size(allocation))
            for allocation, area in self._areas.items()
            if area.number is not None and self.world.name(area.number) in self._made
        }
        answers = (replace(answer, writes=tuple(writes)) for answer, writes in self._answers)
        return World(tuple(sorted(sizes.items())), self.world.symbols, tuple(self._contents), tuple(answers))

    def unsettle(self, variable: GlobalVariable) -> None:
        """Any caller may have changed a public global."""
        if self._draws.chance(("changed", variable.name), self._draws.style.eventful):
            allocation = self._symbols.address(variable).allocation
            if 0 < allocation.size <= _BLOCK_BYTES and self._add_area(allocation, variable.name):
                allocation.set_tag(0, allocation.size, UNINITIALISED)

    def inputs(self, label: Hashable, type: Type, said: Attributes = NO_ATTRIBUTES) -> list[Input]:
        return [self._input((label, at), leaf.shape, said) for at, leaf in enumerate(leaf_types(type))]

    def _input(
        self, label: Hashable, shape: Shape, said: Attributes = NO_ATTRIBUTES, depth: int = 0
    ) -> Input:
        if shape.kind is not Kind.ADDRESS:
            likely = [wrap(it, shape.lane_bits) for low, high in said.ranges for it in (low, high - 1)]
            bits = self._draws.number(label, shape, likely)
            if shape.bits == self._draws.address_bits and (place := self.world.place_at(bits, shape.bits)):
                self.pointer(place)
            return Input(shape, bits)
        width, is_fresh = shape.lane_bits, "noalias" in said.flags
        drawn = [
            self._draws.pointer((label, at), shape.lane, depth, is_fresh=is_fresh)
            for at in range(shape.lanes or 1)
        ]
        parts = [self._address(it, width, said, depth) if isinstance(it, Aim) else it.bits for it in drawn]
        poison = lanes.join((part >> width for part in parts), width)
        return Input(shape, poison << shape.bits | lanes.join(parts, width))

    def _cell(self, label: Hashable, shape: Shape, said: Attributes = NO_ATTRIBUTES, depth: int = 0) -> Input:
        drawn = self._input(label, shape, said, depth)
        return drawn if self._draws.may_poison_memory else Input(shape, wrap(drawn.bits, shape.bits))

    def _address(self, aim: Aim, width: int, said: Attributes, depth: int) -> int:
        number = aim.base if isinstance(aim.base, int) else self._number_of(aim.base)
        if number is None:
            return 0
        pointer = self.pointer(Place(number, aim.offset))
        for type in said.types:
            self.reach(pointer, type.layout(self.module.target).stride)
        self.reach(pointer, 0)
        if area := self._areas.get(pointer.allocation):
            area.depth = max(area.depth, depth)
        return address_of(number, aim.offset, width)

    def _number_of(self, symbol: str) -> int | None:
        if symbol not in self.world.symbols and len(self.world.symbols) < MOST_SYMBOLS:
            self.world = replace(self.world, symbols=(*self.world.symbols, symbol))
        return len(BLOCK_NAMES) + self.world.symbols.index(symbol) if symbol in self.world.symbols else None

    def _make(self, name: str, size: int, align: int, address: int | None) -> Pointer:
        storage = Storage.GLOBAL if address is None else Storage.OUTSIDE
        is_lazy = size <= _BLOCK_BYTES
        made = self._memory.allocate(
            size or self._draws.block_bytes, align, storage, zeroed=not is_lazy, address=address
        )
        self._made[name] = made
        self._add_area(made.allocation, name, None if address is None else BLOCK_NAMES.index(name[1]))
        return made

    def _add_area(self, allocation: Allocation, name: str, number: int | None = None) -> bool:
        number = self._number_of(name) if number is None else number
        if number is not None:
            source = _Source(0, allocation.size, Place(number), name, self._contents)
            self._areas[allocation] = _Area([source], number)
        return number is not None

    def _declared_size(self, allocation: Allocation) -> int:
        owner = allocation.owner
        return owner.content.layout(self.module.target).stride if isinstance(owner, GlobalVariable) else 0

    def side(self) -> int:
        """Of a branch on an open condition."""
        self._forks += 1
        return int(self._draws.chance(("fork", self._forks), 0.5))

    def aim_of(self, pointer: Scalar) -> Aim | None:
        if type(pointer) is not Pointer:
            return None
        owner, area = pointer.allocation.owner, self._areas.get(pointer.allocation)
        if isinstance(owner, Symbol) and owner.name in self._draws.symbols:
            return Aim(owner.name, pointer.offset)
        return Aim(area.number, pointer.offset) if area and area.number is not None else None

    def has_initializer(self, pointer: Pointer) -> bool:
        return getattr(pointer.allocation.owner, "initializer", None) is not None

    def reach(self, pointer: Scalar, size: int) -> None:
        if type(pointer) is Pointer and (area := self._areas.get(pointer.allocation)):
            area.extent = max(area.extent, min(pointer.offset + size, pointer.allocation.size))

    def note_access(self, pointer: Scalar, shape: Shape, *, is_store: bool) -> None:
        self.reach(pointer, (shape.bits + 7) // 8)
        if type(pointer) is Pointer:
            self._recent.append(_Access(pointer, shape, is_store))
            del self._recent[: -8 * _RECENT_ACCESSES]

    def choose(self, pointer: Scalar, shape: Shape, said: Attributes = NO_ATTRIBUTES) -> None:
        """Gives unchosen bytes a value of this shape."""
        size = (shape.bits + 7) // 8
        if not (source := self._source_of(pointer, size)):
            return
        assert isinstance(pointer, Pointer) and pointer.allocation.tags is not None
        offset = pointer.offset
        if (
            pointer.allocation.tags[offset : offset + size].count(UNINITIALISED) < size
            or self._cells > _MOST_CELLS
        ):
            self._fill(pointer, size)
            return
        self._cells += 1
        place = source.origin._replace(offset=source.origin.offset + offset - source.start)
        depth = self._areas[pointer.allocation].depth + 1
        source.writes.append(Write(place, self._cell((source.label, place.offset), shape, said, depth)))
        with self._choosing(pointer.allocation):
            self._memory.storer(shape)(pointer, self.leaf(source.writes[-1].value))

    def choose_string(self, pointer: Scalar) -> None:
        if not isinstance(pointer, Pointer):
            return
        for at in range(_MOST_BYTES_READ):
            if not (source := self._source_of(pointer.moved(at), 1)):
                return
            if at == _MOST_BYTES_READ - 1 or self._draws.chance(
                (source.label, pointer.offset + at, "end"), 0.25
            ):
                self.choose(pointer.moved(at), Shape(Kind.INT, 8), Attributes(ranges=((0, 1),)))
                return
            self.choose(pointer.moved(at), Shape(Kind.INT, 8))

    def choose_copied(self, pointer: Scalar, size: int) -> None:
        """The copy is made with no type, so sometimes its words are taken to be pointers."""
        if not (source := self._source_of(pointer, size)):
            return
        assert isinstance(pointer, Pointer)
        has_pointers = self._draws.chance((source.label, pointer.offset, "pointers"), 0.3)
        shape = Shape(Kind.ADDRESS, self._memory.pointer_bits) if has_pointers else Shape(Kind.INT, 32)
        for at in range(0, min(size, _MOST_BYTES_READ) - shape.bits // 8 + 1, shape.bits // 8):
            self.choose(pointer.moved(at), shape)
        self._fill(pointer, size)

    def _source_of(self, pointer: Scalar, size: int) -> _Source | None:
        """None unless some of the bytes are still to be chosen."""
        if (
            type(pointer) is not Pointer
            or self._is_choosing
            or not (area := self._areas.get(pointer.allocation))
        ):
            return None
        tags, offset = pointer.allocation.tags, pointer.offset
        if tags is None or offset < 0 or UNINITIALISED not in tags[offset : offset + size]:
            return None
        return next((it for it in reversed(area.sources) if it.start <= offset <= it.stop - size), None)

    def _fill(self, pointer: Pointer, size: int) -> None:
        allocation, number = pointer.allocation, self._areas[pointer.allocation].number
        if number is None or allocation.tags is None:
            return
        span = slice(pointer.offset, pointer.offset + size)
        noise = filler(self.world.name(number), span.stop)[span].ljust(size, b"\0")
        if allocation.tags[span].count(UNINITIALISED) < size:
            pairs = zip(noise, allocation.data[span], allocation.tags[span], strict=True)
            noise = bytes(new if tag == UNINITIALISED else old for new, old, tag in pairs)
        allocation.data[span] = noise
        allocation.tags[span] = allocation.tags[span].replace(bytes([UNINITIALISED]), b"\0")

    @contextlib.contextmanager
    def _choosing(self, allocation: Allocation) -> Iterator[None]:
        """No promise covers a choice, and even a constant takes it."""
        writable, allocation.writable, self._is_choosing = allocation.writable, allocation.size, True
        try:
            with self._memory.unwatched():
                yield
        finally:
            allocation.writable, self._is_choosing = writable, False

    def answer(
        self, callee: Function, call: Call, args: Sequence[Datum], shown: Sequence[tuple[Shape, Value]]
    ) -> Answer:
        if is_speculatable(callee) or not self.process.may_touch_hidden(True):
            self._stateless.add(callee.name)
        is_keyed, earlier = callee.name in self._stateless, self.world.answers_of(callee.name)
        if earlier and (is_keyed or len(earlier) == MOST_ANSWERS):
            known = super().answer(callee, call, args, shown) if is_keyed else earlier[-1]
            if known in earlier or len(earlier) == MOST_ANSWERS:
                return known
        label, writes = (callee.name, len(earlier)), list[Write]()
        answer = self._ending(label, callee, call, args, is_last=len(earlier) == MOST_ANSWERS - 1)
        if len(earlier) < MOST_ANSWERS - 1:  # the last repeats, so it must suit any arguments
            answer = replace(answer, reads=tuple(dict.fromkeys(self._reads(callee, call, args))))
            writes += self._writes(label, args, writes)
        if is_keyed:
            values = [*shown, *((WORD, word) for word in self.read(answer, args))]
            key = (Input(shape, it) if isinstance(it, int) else None for shape, it in values)
            answer = replace(answer, key=tuple(key))
        self._answers.append((answer, writes))
        answer = replace(answer, writes=tuple(writes))
        self.world = replace(self.world, answers=(*self.world.answers, answer))
        self._recent.clear()
        return answer

    def read(self, answer: Answer, args: Sequence[Datum]) -> list[Value]:
        """It leaves the choice to the program's own loads, which know the types."""
        self._is_choosing = True
        try:
            return super().read(answer, args)
        finally:
            self._is_choosing = False

    def _ending(
        self, label: Hashable, callee: Function, call: Call, args: Sequence[Datum], *, is_last: bool
    ) -> Answer:
        process, draws = self.process, self._draws
        chance = 1.0 if not process.may_return() else max(draws.style.halting, 0.3 * is_last)
        is_invoked = call.opcode == "invoke"
        if process.may_unwind() and draws.chance((label, "throws"), max(chance / 2, 0.25 * is_invoked)):
            return Answer(callee.name, ending=Ending.THROWS)
        if process.may_stay() and draws.chance((label, "exits"), chance):
            return Answer(callee.name, ending=Ending.EXITS)
        for position in range(len(call.args)):
            if any("returned" in said.flags for said in attributes_of_argument(callee, call, position)):
                return Answer(callee.name, returned_argument=position)
        kept = [
            at for at, arg in _pointers_in(args) if call.args[at].type is call.type and process.may_keep(arg)
        ]
        if kept and draws.chance((label, "returns an argument"), draws.style.odd_pointer / 2):
            return Answer(callee.name, returned_argument=kept[-draws.chance((label, "the last"), 0.5)])
        said = call.attributes if callee.result_attributes is NO_ATTRIBUTES else callee.result_attributes
        return Answer(callee.name, results=tuple(self.inputs(label, call.type, said)))

    def _reads(self, callee: Function, call: Call, args: Sequence[Datum]) -> Iterator[Read]:
        """What the arguments point to, and what was last stored where any function can see it."""
        for position, pointer in _pointers_in(args):
            area, said = self._areas.get(pointer.allocation), attributes_of_argument(callee, call, position)
            is_made = area and pointer.allocation.storage is Storage.OUTSIDE
            if is_made and self._draws.chance(
                (callee.name, position, "has bytes"), self._draws.style.eventful
            ):
                self.reach(pointer, 4)  # though the program itself may never look at them
            sizes = [(area.extent if area and is_made else pointer.allocation.size) - pointer.offset]
            sizes += [it.byval.layout(self.module.target).size for it in said if it.byval]
            size = min(*sizes, _MOST_BYTES_READ)
            if size > 0 and self.process.may_access(pointer, size, False) and not _is_unset(pointer, size):
                yield Read(Place(position, 0, True), size)
        for pointer, shape, _ in [it for it in self._recent if it.is_store][-_RECENT_ACCESSES:]:
            size = min((shape.bits + 7) // 8, _MOST_BYTES_READ)
            if place := self._place_of(pointer, size, args, write=False):
                yield Read(place, size)

    def _writes(self, label: Hashable, args: Sequence[Datum], later: list[Write]) -> list[Write]:
        """To what the program has just used. What it has yet to load is chosen then, and added to `later`."""
        chance, found = self._draws.style.eventful, {}
        for pointer, shape, _ in self._recent[-_RECENT_ACCESSES:]:
            place = self._place_of(pointer, (shape.bits + 7) // 8, args, write=True)
            if place and self._draws.chance((label, place), chance):
                found[place] = Write(place, self._cell((label, place, "value"), shape))
        for position, pointer in _pointers_in(args):
            allocation = pointer.allocation
            is_own = allocation.storage is not Storage.OUTSIDE
            size = min(allocation.size - pointer.offset, _MOST_BYTES_LENT if is_own else _MOST_BYTES_READ)
            is_wanted = self._draws.chance((label, position), 0.95 if is_own else chance)
            if is_wanted and size > 0 and self.process.may_access(pointer, size, True):
                source = _Source(
                    pointer.offset, pointer.offset + size, Place(position, 0, True), (label, position), later
                )
                self._areas.setdefault(allocation, _Area()).sources.append(source)
        return list(found.values())

    def _place_of(self, pointer: Pointer, size: int, args: Sequence[Datum], *, write: bool) -> Place | None:
        """How a declared function can reach some bytes, if it can."""
        for position, arg in _pointers_in(args):
            distance = pointer.offset - arg.offset
            is_behind = arg.allocation is pointer.allocation and distance >= 0
            if is_behind and self.process.may_access(arg.moved(distance), size, write):
                return Place(position, distance, True)
        owner, area = pointer.allocation.owner, self._areas.get(pointer.allocation)
        number = area.number if area and self.owns(pointer.allocation) else None
        if isinstance(owner, GlobalVariable) and can_be_named(owner):
            number = self._number_of(owner.name)
        if number is None or not self.process.may_access(
            Pointer(pointer.allocation, pointer.offset), size, write
        ):
            return None
        return Place(number, pointer.offset)


def _is_unset(pointer: Pointer, size: int) -> bool:
    """A local that is passed so is only for the callee to fill, and a transform may pass another."""
    tags, start = pointer.allocation.tags, pointer.offset
    is_local = pointer.allocation.storage is Storage.STACK
    return is_local and tags is not None and set(tags[start : start + size]) == {UNINITIALISED}


def _pointers_in(args: Sequence[Datum]) -> Iterator[tuple[int, Pointer]]:
    for position, arg in enumerate(args):
        if isinstance(arg, Pointer) and arg.allocation.readable >= arg.offset >= 0:
            yield position, arg
