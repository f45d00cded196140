"""Reads constants."""

import re
from decimal import Decimal

from difftest.ir.llvm import instructions as ins
from difftest.ir.llvm import opcodes
from difftest.ir.llvm.instructions import Block, ConstantExpression, Instruction
from difftest.ir.llvm.module import BlockAddress, Function, Symbol
from difftest.ir.llvm.spelling import read_string
from difftest.ir.llvm.text.floats import read_float
from difftest.ir.llvm.text.read_types import MAX_VALUE_BITS, TypeReader
from difftest.ir.llvm.text.tokens import name_of
from difftest.ir.llvm.types import I1, PTR, ArrayType, FloatType, IntType, StructType, Type, VectorType
from difftest.ir.llvm.values import (
    NULL,
    AggregateConstant,
    Constant,
    Poison,
    ScalarConstant,
    Undef,
    byte_string,
    const,
    zero,
)
from difftest.model.errors import InvalidError, UnsupportedError

_DECIMAL = re.compile(rf"-?[0-9]{{1,{MAX_VALUE_BITS // 3}}}")
_HEX = re.compile(r"([us]?)0x([0-9A-Fa-f]+)")
_UNMODELLED = ("asm", "dso_local_equivalent", "no_cfi", "ptrauth", "addrspacecast", "ptrtoaddr")


def _read_integer(token: str, type: Type) -> int | None:
    if _DECIMAL.fullmatch(token):
        return int(token) if len(token) < 100 else int(Decimal(token))  # `int` refuses very long text
    if found := _HEX.fullmatch(token):
        number = int(found[2], 16)
        return number - (1 << number.bit_length()) if found[1] == "s" and number else number
    return int(token == "true") if type is I1 and token in ("true", "false") else None


class ConstantReader(TypeReader):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.symbols: dict[str, Symbol] = {}
        self.blocks: dict[tuple[Function, str], Block] = {}
        self.undefined_blocks: dict[Block, int] = {}  # where each was first named
        self._literals: dict[tuple[Type, str], Constant] = {}
        self._expressions: dict[tuple[str, ...], Constant] = {}

    def typed_constant(self) -> Constant:
        return self.constant(self.sized_type())

    def constant(self, type: Type) -> Constant:
        start, token = self.position, self.tokens[self.position]
        if found := self._literals.get((type, token)):
            self.position += 1
            return found
        if found := self._literal(token, type):
            self._literals[type, token] = found
            self.position += 1
        else:
            with self.nested():
                found = self._compound(token, type)
        if found.type is not type:
            raise self.error(f"expected {type}, but this constant is {found.type}", start, InvalidError)
        return found

    def flags(self, opcode: str) -> frozenset[str]:
        allowed = opcodes.FLAGS.get(opcode, ())
        found = ins.NO_FLAGS
        while (token := self.tokens[self.position]) in allowed or (token == "fast" and "nnan" in allowed):
            found = found.union(allowed if token == "fast" else (token,))
            self.position += 1
        return found

    def block_named(self, function: Function, name: str) -> Block:
        block = self.blocks.get((function, name))
        if block is None:
            block = self.blocks[function, name] = Block(name)
            self.undefined_blocks[block] = self.position - 1
        return block

    def block_reference(self, function: Function) -> Block:
        if self.peek()[0] != "%":
            raise self.expected("a block's name")
        return self.block_named(function, name_of(self.take()))

    def _literal(self, token: str, type: Type) -> Constant | None:
        if token[0] == "@":
            if name_of(token) not in self.symbols:
                raise self.error(f"{token} is not defined")
            return self.symbols[name_of(token)]
        if token in ("undef", "poison", "zeroinitializer"):
            return Undef(type) if token == "undef" else Poison(type) if token == "poison" else zero(type)
        if isinstance(type, IntType) and (number := _read_integer(token, type)) is not None:
            return const(type, number)
        if isinstance(type, FloatType) and (bits := read_float(token, type)) is not None:
            return ScalarConstant(type, bits)
        if token.startswith('c"') and token.endswith('"'):
            return byte_string(read_string(token[1:]))
        return NULL if token == "null" else None

    def _compound(self, token: str, type: Type) -> Constant:
        if token in ("[", "<", "{") and isinstance(type, ArrayType | StructType | VectorType):
            return self._aggregate(type)
        if token == "splat" and type.lanes:
            self.take()
            self.expect("(")
            lane = self.typed_constant()
            self.expect(")")
            return AggregateConstant(type.with_scalar(lane.type.scalar), (lane,) * type.lanes)
        if token == "blockaddress":
            return self._block_address()
        if token in opcodes.CONSTANT_OPCODES:
            # Expressions compare by identity, so those that are spelled alike become one object.
            start, expression = self.position, self._expression()
            return self._expressions.setdefault(tuple(self.tokens[start : self.position]), expression)
        if token in _UNMODELLED:
            raise UnsupportedError("inline assembly" if token == "asm" else token)
        if token in opcodes.OPCODES:
            raise UnsupportedError(f"constant expression {token}")
        raise self.expected(f"a value of type {type}")

    def _aggregate(self, type: ArrayType | StructType | VectorType) -> Constant:
        start = self.position
        is_packed = isinstance(type, StructType) and type.packed
        opener, closer = "{}" if isinstance(type, StructType) else "<>" if type.lanes else "[]"
        if is_packed:
            self.expect("<")
        self.expect(opener)
        elements = self.items_until(closer, self.typed_constant)
        if is_packed:
            self.expect(">")
        if len(elements) != type.count:
            raise self.error(f"{type} has {type.count} elements, not {len(elements)}", start, InvalidError)
        return AggregateConstant(type, tuple(elements))

    def _block_address(self) -> Constant:
        self.take()
        self.expect("(")
        function = self.constant(PTR)
        if not isinstance(function, Function):
            raise self.error("blockaddress needs a function", self.position - 1, InvalidError)
        self.expect(",")
        block = self.block_reference(function)
        self.expect(")")
        return BlockAddress(function, block)

    def _expression(self) -> Constant:
        opcode = self.take()
        flags = self.flags(opcode)
        if self.accept("inrange"):
            self.skip_group()
        self.expect("(")
        instruction: Instruction
        if opcode == "getelementptr":
            source = self.sized_type()
            self.expect(",")
            pointer, indices = self.typed_constant(), []
            while self.accept(","):
                self.accept("inrange")
                indices.append(self.typed_constant())
            instruction = ins.GetElementPtr(source, pointer, indices, flags)
        else:
            first = self.typed_constant()
            self.expect("to" if opcode in opcodes.CASTS else ",")
            if opcode in opcodes.CASTS:
                instruction = ins.Cast(opcode, first, self.sized_type(), flags)
            else:
                instruction = ins.Binary(opcode, first, self.typed_constant(), flags)
            if opcode == "bitcast" and instruction.type is first.type:
                self.expect(")")
                return first
        self.expect(")")
        return ConstantExpression.of(instruction)
