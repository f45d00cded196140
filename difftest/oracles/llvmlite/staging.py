"""A world as IR, for an engine that runs machine code.

Each call of the episode becomes an entry point with no parameters. Blocks are mapped at their addresses, and
copied to public globals after each call. A declared function tells a host function what it was given.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from difftest.ir.llvm import instructions as ins
from difftest.ir.llvm.attributes import NO_ATTRIBUTES, Attributes
from difftest.ir.llvm.builder import Builder
from difftest.ir.llvm.editing import Substitution
from difftest.ir.llvm.module import Function, GlobalVariable, Module
from difftest.ir.llvm.types import (
    I1,
    I8,
    I32,
    I64,
    VOID,
    ArrayType,
    FunctionType,
    IntType,
    StructType,
    Type,
    leaf_types,
    pointer_type,
    type_of_shape,
)
from difftest.ir.llvm.values import Poison, ScalarConstant, Value, byte_string, const, from_bits, zero
from difftest.ir.llvm.world.outside import is_speculatable
from difftest.ir.llvm.world.scope import can_be_named, is_outside, reachable
from difftest.ir.numerics import lanes
from difftest.ir.numerics.integers import wrap
from difftest.model.cases import Call, Case
from difftest.model.errors import UnsupportedError
from difftest.model.hosts import HOST_PREFIX
from difftest.model.world import (
    BLOCK_NAMES,
    EMPTY_WORLD,
    Answer,
    Ending,
    Input,
    Place,
    Write,
    address_of,
    filler,
)

_ABI_FLAGS = frozenset({"signext", "zeroext", "inreg"})
_OPAQUE = frozenset({"noinline", "optnone"})  # for a command, whose optimiser sees this code too
_FREEING = re.compile(r"free|realloc(f|array)?|_Zd[al]Pv.*")
_READ_WRITE, _PRIVATE_FIXED_ANONYMOUS = 3, 0x32  # of Linux's mmap
_Made = TypeVar("_Made", bound=Function | GlobalVariable)


class Staging:
    """Writes the code into `module`: a new one, or a copy of the program.

    The program's symbols are keyed by their names in the case, and may have others for the linker.
    """

    def __init__(self, case: Case[Module], module: Module) -> None:
        self._program, self._world, self.module = case.program, case.world or EMPTY_WORLD, module
        self._pointer = pointer_type(module.target)
        self._size = IntType(self._pointer.bits)  # C's size_t
        self.hosts: dict[str, str] = {}  # by each host function, the declared function that calls it
        self._sizes = {self._world.name(number): size for number, size in self._world.sizes}
        self._callers = _callers(self._program)
        _require_playable(case)
        outside = {key: it for key, it in self._symbols().items() if is_outside(it)}
        for key, symbol in outside.items():
            if isinstance(symbol, GlobalVariable):
                self._define_variable(
                    key, symbol.name, symbol.content.layout(module.target).stride, symbol.align
                )
        defined = {key: self._declare(key, it) for key, it in outside.items() if isinstance(it, Function)}
        self._map = self._mapping()
        for key, function in defined.items():
            self._define_function(key, function, outside[key])
        self.calls = tuple(self._entry(at, call) for at, call in enumerate(case.calls))

    def _symbols(self) -> dict[str, Function | GlobalVariable]:
        return {**self._program.functions, **self._program.globals}

    def _new_function(self, name: str, signature: FunctionType, linkage: str = "internal") -> Builder:
        function = self.module.add_function(name, signature, linkage=linkage)
        function.attributes = _OPAQUE
        return Builder(self.module, function)

    def _define_variable(self, key: str, name: str, size: int, align: int) -> GlobalVariable:
        content = ArrayType(I8, max(size, self._sizes.get(key, 0)))
        variable = self._addressed(
            self.module.globals.setdefault(key, GlobalVariable(name, content, align=align))
        )
        variable.content, variable.initializer, variable.constant = content, zero(content), False
        variable.linkage = "weak"  # so that a command's optimiser does not look into it
        return variable

    def _mapping(self) -> Function:
        """Makes the memory, the first time that it is called: a constructor may need it."""
        code = self._new_function("difftest.map", FunctionType(VOID))
        is_done = self.module.add_global("difftest.is_mapped", const(I1, 0), linkage="internal")
        work, done = code.add_block(), code.add_block()
        code.cond_br(code.load(I1, is_done), done, work)
        code.block = work
        code.store(const(I1, 1), is_done)
        mmap = self.module.declare(
            "mmap", FunctionType(self._pointer, [self._pointer, self._size, I32, I32, I32, self._size])
        )
        for number, size in self._world.sizes:
            start = self._place(code, Place(number), ())
            if number < len(BLOCK_NAMES):
                code.call(mmap, [start, size + 1, _READ_WRITE, _PRIVATE_FIXED_ANONYMOUS, -1, 0])
        for key, variable in list(self.module.globals.items()):
            if key in self._sizes or (
                key in self._program.globals and is_outside(self._program.globals[key])
            ):
                self._fill(code, variable, key, variable.content)
        for number, size in self._world.sizes:
            if number < len(BLOCK_NAMES):
                self._fill(
                    code, self._place(code, Place(number), ()), self._world.name(number), ArrayType(I8, size)
                )
        code.br(done)
        code.block = done
        code.ret()
        return code.function

    def _fill(self, code: Builder, start: Value, name: str, content: Type) -> None:
        if noise := filler(name, content.layout(self.module.target).size):
            name = self.module.unused_name("difftest.filler")
            source = self.module.add_global(name, byte_string(noise), constant=True, linkage="private")
            code.intrinsic("memcpy", start, source, len(noise), 0)

    def _entry(self, position: int, call: Call) -> Call:
        original = self._program.functions[call.function]
        code = self._new_function(f"difftest.entry.{position}", FunctionType(original.result), "external")
        code.call(self._map)
        for write in () if position else self._world.contents:
            self._write(code, write, ())
        given = iter(call.args)
        args = [
            self._value(code, arg.type, [Input(leaf.shape, next(given)) for leaf in leaf_types(arg.type)])
            for arg in original.args
        ]
        made = code.call_indirect(original.signature, self._symbol(call.function), args)
        made.convention, made.attributes = original.convention, _for_the_abi(original.result_attributes)
        made.arg_attributes = {at: _for_the_abi(arg.attributes) for at, arg in enumerate(original.args)}
        for number, size in self._world.sizes:
            if number < len(BLOCK_NAMES):
                copy = self._define_variable(self._world.name(number), f"difftest.block.{number}", size, 1)
                code.intrinsic("memcpy", copy, self._place(code, Place(number), ()), size, 0)
        code.ret(None if original.result is VOID else made)
        return Call(code.function.name)

    def _symbol(self, key: str) -> Value:
        """In the world's module. One that the program has dropped is plain memory."""
        if found := self.module.symbol(key):
            return found
        original = self._program.symbol(key)
        if original is None or not can_be_named(original):
            return self._define_variable(key, self.module.unused_name("difftest.dropped"), 0, 64)
        if isinstance(original, Function):
            return self._addressed(
                self.module.functions.setdefault(key, Function(original.name, original.signature))
            )
        return self._addressed(self.module.globals.setdefault(key, GlobalVariable(original.name, I8)))

    def _addressed(self, symbol: _Made) -> _Made:
        symbol.type = self._pointer
        return symbol

    def _place(self, code: Builder, place: Place, args: Sequence[Value]) -> Value:
        if place.is_argument:
            is_there = place.base < len(args) and args[place.base].type is self._pointer
            return code.offset(args[place.base] if is_there else Poison(self._pointer), place.offset)
        if symbol := self._world.symbol(place.base):
            return code.offset(self._symbol(symbol), place.offset)
        return ScalarConstant(self._pointer, address_of(place.base, place.offset, self._pointer.bits))

    def _value(self, code: Builder, type: Type, inputs: Sequence[Input]) -> Value:
        """Poison is given as the bits under it. Too few inputs leave zeros."""
        given = iter(inputs)

        def made(part: Type) -> Value:
            if isinstance(part, ArrayType | StructType):
                return code.aggregate(part, [made(part.member(at)) for at in range(part.count)])
            bits = wrap(next(given, Input(part.shape, 0)).bits, part.bits)
            if not part.is_pointer:
                return from_bits(part, bits)
            addresses = lanes.split(bits, self._pointer.bits, part.lanes or 1)
            places = (self._world.place_at(it, self._pointer.bits) for it in addresses)
            pointers = [
                self._place(code, place, ()) if place else ScalarConstant(self._pointer, it)
                for place, it in zip(places, addresses, strict=True)
            ]
            whole: Value = Poison(part) if part.lanes else pointers[0]
            for lane, pointer in enumerate(pointers if part.lanes else ()):
                whole = code.insertelement(whole, pointer, lane)
            return whole

        return made(type)

    def _write(self, code: Builder, write: Write, args: Sequence[Value]) -> None:
        value = self._value(code, type_of_shape(write.value.shape), [write.value])
        code.store(value, self._place(code, write.place, args), align=1)

    def _declare(self, key: str, declared: Function) -> Function:
        """With the parameters that its calls pass, which a variadic or an old declaration does not list."""
        calls = self._callers.get(declared, [])
        passed = {(it.type, *(arg.type for arg in it.args)) for it in calls}
        if len(passed) > 1 or (declared.variadic and not calls and self._world.answers_of(key)):
            if self._world.answers_of(key):
                raise UnsupportedError("a declared function that is called with several types", f"@{key}")
            calls = []
        signature = (
            FunctionType(calls[0].type, [it.type for it in calls[0].args]) if calls else declared.signature
        )
        function = self._addressed(Function(declared.name, signature, linkage="weak"))
        for at, arg in enumerate(function.args):
            said = [it.arg_attributes[at] for it in calls[:1] if at in it.arg_attributes]
            said += [it.attributes for it in declared.args[at : at + 1]]
            arg.attributes = next(
                (abi for it in said if (abi := _for_the_abi(it)) != NO_ATTRIBUTES), NO_ATTRIBUTES
            )
        function.convention, function.attributes = declared.convention, _OPAQUE
        function.result_attributes = _for_the_abi(declared.result_attributes)
        if old := self.module.functions.get(key):
            Substitution({old: function}).apply_to_module(self.module)
        self.module.functions[key] = function
        return function

    def _define_function(self, key: str, function: Function, declared: object) -> None:
        assert isinstance(declared, Function)
        code, answers = Builder(self.module, function), self._world.answers_of(key)
        code.call(self._map)
        if answers and answers[0].key is None:
            turns = self.module.add_global(
                self.module.unused_name("difftest.turns"), const(I64, 0), linkage="internal"
            )
            turn = code.load(I64, turns)
            code.store(code.add(turn, 1), turns)
            for at, answer in enumerate(answers[:-1]):
                otherwise = _guard(code, code.icmp("eq", turn, at))
                self._answer(code, answer)
                code.block = otherwise
            self._answer(code, answers[-1])
            return
        for answer in answers:
            self._keyed_answer(code, answer)
        self._answer(code, Answer(key, () if answers or is_speculatable(declared) else None))

    def _keyed_answer(self, code: Builder, answer: Answer) -> None:
        shown, key = _leaves(code, code.function.args), answer.key or ()
        if len(key) != len(shown) + len(list(answer.words)):
            return
        otherwise = code.add_block()
        for is_read in (False, True):  # memory is read only behind the right arguments
            values = self._words(code, answer) if is_read else shown
            for wanted, value in zip(key[len(shown) :] if is_read else key, values, strict=False):
                if wanted is not None:
                    number = (
                        code.ptrtoint(value, value.type.with_scalar(self._size))
                        if value.type.is_pointer
                        else value
                    )
                    is_equal = code.icmp("eq", code.bitcast(number, IntType(value.type.bits)), wanted.bits)
                    _guard(code, is_equal, otherwise)
        self._answer(code, answer)
        code.block = otherwise

    def _words(self, code: Builder, answer: Answer) -> list[Value]:
        return [
            code.resize(
                code.load(IntType(8 * size), self._place(code, place, code.function.args), align=1), I64
            )
            for place, size in answer.words
        ]

    def _answer(self, code: Builder, answer: Answer) -> None:
        function, args = code.function, code.function.args
        if answer.key is None:
            shown = [*_leaves(code, args), *self._words(code, answer)]
            name = host_name(answer.function, len(shown))
            self.hosts[name] = answer.function
            code.call(self.module.declare(name, FunctionType(VOID, [it.type for it in shown])), shown)
        for write in answer.writes:
            self._write(code, write, args)
        at = answer.returned_argument
        if answer.ending is Ending.THROWS:
            raise UnsupportedError("an exception from a declared function, in machine code")
        if answer.ending is Ending.EXITS:
            code.call(self.module.declare("_exit", FunctionType(VOID, [I32])), [0])
            code.unreachable()
        elif at is not None and at < len(args) and args[at].type is function.result:
            code.ret(args[at])
        else:
            code.ret(None if function.result is VOID else self._value(code, function.result, answer.results))


def _require_playable(case: Case[Module]) -> None:
    """Mapped memory is neither code nor the allocator's."""
    world = case.world or EMPTY_WORLD
    if any(answer.function.startswith("&") for answer in world.answers):
        raise UnsupportedError("a call through a made pointer, in machine code")
    if any(number < len(BLOCK_NAMES) for number, _ in world.sizes):
        for symbol in reachable(case.program, {call.function for call in case.calls}):
            if _FREEING.fullmatch(symbol.name):
                raise UnsupportedError("made memory that may be freed, in machine code", f"@{symbol.name}")


def host_name(function: str, values: int) -> str:
    return f"{HOST_PREFIX}{values}_{function.encode().hex()}"


def _callers(module: Module) -> dict[Value, list[ins.Call]]:
    found: dict[Value, list[ins.Call]] = {}
    for instruction in module.instructions():
        if isinstance(instruction, ins.Call) and isinstance(instruction.callee, Function):
            found.setdefault(instruction.callee, []).append(instruction)
    return found


def _for_the_abi(said: Attributes) -> Attributes:
    kept = replace(NO_ATTRIBUTES, flags=said.flags & _ABI_FLAGS, byval=said.byval, sret=said.sret)
    return replace(kept, align=said.align) if said.byval else kept


def _guard(code: Builder, condition: Value, otherwise: ins.Block | None = None) -> ins.Block:
    """Goes on where the condition holds, and gives the block for where it does not."""
    then, otherwise = code.add_block(), otherwise or code.add_block()
    code.cond_br(condition, then, otherwise)
    code.block = then
    return otherwise


def _leaves(code: Builder, values: Sequence[Value]) -> list[Value]:
    found, pending = [], list(reversed(values))
    while pending:
        value = pending.pop()
        if isinstance(value.type, ArrayType | StructType):
            pending += [code.extractvalue(value, at) for at in reversed(range(value.type.count))]
        elif value.type.bits:
            found.append(value)
    return found
