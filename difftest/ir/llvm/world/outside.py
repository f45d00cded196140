"""Plays a world to one instance of a module."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial

from difftest.ir.llvm.attributes import NO_ATTRIBUTES, Attributes, attribute_argument
from difftest.ir.llvm.instructions import Call
from difftest.ir.llvm.interpreter.calls import UntypedFunction
from difftest.ir.llvm.interpreter.data import Datum, Operation, exported
from difftest.ir.llvm.interpreter.process import Process
from difftest.ir.llvm.interpreter.symbols import Symbols
from difftest.ir.llvm.module import Function, GlobalVariable, Module
from difftest.ir.llvm.types import VOID, FunctionType, Type, leaf_types
from difftest.ir.llvm.world.pointees import Pointees
from difftest.ir.llvm.world.scope import can_be_named
from difftest.ir.machine.allocations import Allocation, Storage
from difftest.ir.machine.pointers import Pointer, Scalar
from difftest.ir.machine.scalars import to_bits
from difftest.ir.machine.stops import Exit, Undefined, Undetermined
from difftest.ir.machine.values import pack, unpack
from difftest.ir.numerics.integers import ones
from difftest.model.errors import UnsupportedError
from difftest.model.values import Kind, Open, Shape, Value
from difftest.model.world import (
    BLOCK_NAMES,
    MOST_BLOCK_BYTES,
    WORD_BYTES,
    Answer,
    Ending,
    Input,
    Place,
    Read,
    World,
    Write,
    address_of,
    filler,
    value_of,
)

WORD = Shape(Kind.INT, 8 * WORD_BYTES)
_BLOCK_ALIGN = MOST_BLOCK_BYTES
# LLVM knows more of such a function than any attribute that is enforced says.
_UNPLAYABLE = ("allockind", "allocsize", "alloc-family", "vector-function-abi-variant")


class Outside:
    def __init__(
        self, world: World, module: Module, process: Process, symbols: Symbols, pointees: Pointees
    ) -> None:
        self.world, self.module, self.process = world, module, process
        self.has_exited = self._has_entered = False
        self.pointees = pointees
        self._memory, self._symbols = process.memory, symbols
        self._sizes = {world.name(number): size for number, size in world.sizes}
        self._made: dict[str, Pointer] = {}  # the blocks, and the symbols that the module does not define
        self._given_away: set[Allocation] = set()  # as `noalias` results: now the program's own memory
        self._turns = Counter[str]()
        symbols.outside, process.outside = self.variable, self.function

    def enter(self) -> None:
        """Makes the memory that the world describes."""
        self._has_entered = True
        # A block that a function returns is new at that time, as `noalias` may demand.
        results = (
            it for answer in self.world.answers for it in answer.results if it.shape.kind is Kind.ADDRESS
        )
        places = (self.world.place_at(it.bits, it.shape.lane_bits) for it in results)
        later = {place.base for place in places if place and place.base < len(BLOCK_NAMES)}
        for number, _ in self.world.sizes:
            if number not in later:
                self.pointer(Place(number))
        for write in self.world.contents:
            if write.place.base >= len(BLOCK_NAMES):
                self._write(write, ())
        for pointer in self._made.values():
            if isinstance(owner := pointer.allocation.owner, GlobalVariable) and owner.constant:
                pointer.allocation.make_constant()

    def observed(self) -> dict[str, tuple[Pointer, int]]:
        """The memory that it has made and that is not freed, with the sizes."""
        made = {name: (self._made[name], size) for name, size in self._sizes.items() if name in self._made}
        return {name: it for name, it in made.items() if self._has_entered and self.owns(it[0].allocation)}

    @property
    def unmade(self) -> frozenset[str]:
        return frozenset(self._sizes.keys() - self._made.keys())

    def variable(self, variable: GlobalVariable) -> Pointer:
        if variable.name not in self._made:
            size = max(variable.content.layout(self.module.target).stride, self._sizes.get(variable.name, 0))
            self._make(variable.name, size, variable.align, None).allocation.owner = variable
        return self._made[variable.name]

    def pointer(self, place: Place, args: Sequence[Datum] = ()) -> Pointer:
        if place.is_argument:
            if place.base >= len(args) or isinstance(args[place.base], tuple):
                raise Undefined("answer that uses an argument that is no pointer")
            return self._memory.resolve(args[place.base], "access").moved(place.offset)
        name = self.world.name(place.base)
        symbol = self.module.symbol(name) if place.base >= len(BLOCK_NAMES) else None
        if symbol and can_be_named(symbol):
            return self._symbols.address(symbol).moved(place.offset)
        if name not in self._made:  # a block, or a declaration that a transform has dropped
            is_block = place.base < len(BLOCK_NAMES)
            address = address_of(place.base, 0, self.module.target.pointer_bits) if is_block else None
            made = self._make(name, self._sizes.get(name, 0), _BLOCK_ALIGN, address)
            made.allocation.owner = UntypedFunction(name, FunctionType(VOID))  # in case it is called
            with self._memory.unwatched():  # this recurses, but on no more than the few blocks
                for write in self.world.contents if is_block else ():
                    if write.place.base == place.base:
                        self._write(write, ())
        if not self.owns(self._made[name].allocation):
            raise Undefined("use of memory that was freed, or returned as noalias")
        return self._made[name].moved(place.offset)

    def owns(self, allocation: Allocation) -> bool:
        return allocation.is_live and allocation not in self._given_away

    def _make(self, name: str, size: int, align: int, address: int | None) -> Pointer:
        storage = Storage.GLOBAL if address is None else Storage.OUTSIDE
        made = self._made[name] = self._memory.allocate(size, align, storage, zeroed=True, address=address)
        with self._memory.unwatched():
            self._memory.write_bytes(made, filler(name, size))
        return made

    def datum(self, type: Type, inputs: Iterator[int]) -> Datum:
        """Takes an input for each leaf."""
        parts = tuple(self.leaf(Input(leaf.shape, next(inputs, 0))) for leaf in leaf_types(type))
        return parts if type.is_aggregate else parts[0] if parts else None

    def leaf(self, given: Input) -> Datum:
        shape = given.shape
        lanes: Sequence[Scalar] = unpack(value_of(given.bits, shape.bits), shape.lane_bits, shape.lanes or 1)
        if shape.kind is Kind.ADDRESS:
            places = (isinstance(it, int) and self.world.place_at(it, shape.lane_bits) for it in lanes)
            lanes = [self.pointer(place) if place else it for place, it in zip(places, lanes, strict=True)]
        return tuple(lanes) if shape.lanes else lanes[0]

    def function(self, callee: Function, call: Call) -> Operation:
        for name in _UNPLAYABLE:
            if attribute_argument(callee.attributes | call.function_attributes, name) is not None:
                raise UnsupportedError(f"a declared function with {name}", f"@{callee.name}")
        return partial(self._call, callee, call)

    def _call(self, callee: Function, call: Call, *args: Datum) -> Datum:
        shown = shown_arguments(callee, call, args)
        answer = self.answer(callee, call, args, shown)
        if answer.key is None:
            if not self.process.may_touch_hidden(True):
                raise Undefined("call with effects that a memory attribute forbids")
            self.pointees.note_call(callee.name, len(self.process._host_calls), args)
            self.process.call_host(
                callee.name, [*(value for _, value in shown), *self.read(answer, args)], ()
            )
        for write in answer.writes:
            self._write(write, args)
        if answer.ending is Ending.EXITS:
            self.has_exited = True
            raise Exit(0, is_orderly=False)
        if answer.ending is Ending.THROWS:
            raise self.process.libc.exceptions.foreign()
        at = answer.returned_argument
        if at is not None and at < len(args) and call.args[at].type is call.type:
            return args[at]
        result = self.datum(call.type, (it.bits & ones(2 * it.shape.bits) for it in answer.results))
        if (
            isinstance(result, Pointer)
            and "noalias" in call.attributes.flags | callee.result_attributes.flags
        ):
            self._given_away.add(result.allocation)
        return result

    def answer(
        self, callee: Function, call: Call, args: Sequence[Datum], shown: Sequence[tuple[Shape, Value]]
    ) -> Answer:
        answers = self.world.answers_of(callee.name)
        if answers and answers[0].key is None:
            self._turns[callee.name] += 1
            return answers[min(self._turns[callee.name], len(answers)) - 1]
        for answer in answers:
            key, words = answer.key or (), len(list(answer.words))
            if len(key) == len(shown) + words and all(map(_matches, key, shown)):
                read = [(WORD, word) for word in self.read(answer, args)]
                if all(map(_matches, key[len(shown) :], read)):
                    return answer
        if not answers and callee.name not in self.module.functions:
            raise Undefined("call through a pointer for which the world has no answer")
        return Answer(callee.name, () if answers or is_speculatable(callee) else None)

    def read(self, answer: Answer, args: Sequence[Datum]) -> list[Value]:
        return [self._word(word, args) for word in answer.words]

    def _word(self, word: Read, args: Sequence[Datum]) -> Value:
        """Byte by byte, so that a poison byte spoils no other."""
        start = self.pointer(word.place, args)
        packed = pack([self._memory.load(start.moved(at), 8) for at in range(word.size)], 8)
        return to_bits(WORD, packed)

    def _write(self, write: Write, args: Sequence[Datum]) -> None:
        self._memory.storer(write.value.shape)(self.pointer(write.place, args), self.leaf(write.value))


def is_speculatable(function: Function) -> bool:
    """An optimiser may add calls of it, so they are not observed."""
    return "speculatable" in function.attributes


def attributes_of_argument(callee: Function, call: Call, position: int) -> list[Attributes]:
    """Those that the call gives it, and those that the declaration does."""
    declared = [arg.attributes for arg in callee.args[position : position + 1]]
    return [call.arg_attributes.get(position, NO_ATTRIBUTES), *declared]


def shown_arguments(callee: Function, call: Call, args: Sequence[Datum]) -> list[tuple[Shape, Value]]:
    """Each leaf. An optimiser may pass a copy for the program's own memory, so all of its address is open."""
    shown: list[tuple[Shape, Value]] = []
    for position, (datum, arg) in enumerate(zip(args, call.args, strict=True)):
        for leaf, value in zip(leaf_types(arg.type), exported(datum, arg.type), strict=True):
            is_own = isinstance(datum, Pointer) and datum.allocation.storage is not Storage.OUTSIDE
            if is_own or any(it.byval for it in attributes_of_argument(callee, call, position)):
                value = Open(value if isinstance(value, int) else value.bits, ones(leaf.bits))
            shown.append((leaf.shape, value))
    return shown


def _matches(wanted: Input | None, shown: tuple[Shape, Value]) -> bool:
    shape, value = shown
    if wanted is None or isinstance(value, int):
        return wanted is None or wanted.bits == value
    if shape.kind is Kind.ADDRESS and not value.poison:  # a key's pointer is null or made
        return False
    if value.allows(wanted.bits):
        raise Undetermined("answer that depends on an open value")
    return False
