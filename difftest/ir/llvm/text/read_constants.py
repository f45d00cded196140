"""Reads constants."""

import re
from decimal import Decimal

from difftest.ir.llvm import instructions as ins
from difftest.ir.llvm import opcodes
from difftest.ir.llvm.instructions import Block, ConstantExpression, Instruction
from difftest.ir.llvm.module import BlockAddress, Function, Symbol, SymbolWrapper
from difftest.ir.llvm.spelling import read_string
from difftest.ir.llvm.text.floats import read_float
from difftest.ir.llvm.text.read_types import MAX_VALUE_BITS, TypeReader
from difftest.ir.llvm.text.tokens import name_of
from difftest.ir.llvm.types import (
    I1,
    TOKEN,
    ArrayType,
    FloatType,
    IntType,
    PointerType,
    StructType,
    Type,
    VectorType,
    pointer_type,
)
from difftest.ir.llvm.values import (
    NO_TOKEN,
    AggregateConstant,
    Constant,
    InlineAsm,
    Poison,
    ScalarConstant,
    Undef,
    byte_string,
    const,
    element_of,
    zero,
)
from difftest.model.errors import InvalidError, UnsupportedError

_DECIMAL = re.compile(rf"-?[0-9]{{1,{MAX_VALUE_BITS // 3}}}")
_HEX = re.compile(r"([us]?)0x([0-9A-Fa-f]+)")
_ASM_FLAGS = ("sideeffect", "alignstack", "inteldialect", "unwind")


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
        self._typed_symbols: set[Symbol] = set()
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

    def typed_symbol(self, symbol: Symbol, type: Type) -> Symbol:
        """Its first mention, which may come before its definition, tells its address space."""
        if symbol not in self._typed_symbols and isinstance(type, PointerType):
            self._typed_symbols.add(symbol)
            symbol.type = type
        return symbol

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
            return self.typed_symbol(self.symbols[name_of(token)], type)
        if token in ("undef", "poison", "zeroinitializer"):
            return Undef(type) if token == "undef" else Poison(type) if token == "poison" else zero(type)
        if isinstance(type, IntType) and (number := _read_integer(token, type)) is not None:
            return const(type, number)
        if isinstance(type, FloatType) and (bits := read_float(token, type)) is not None:
            return ScalarConstant(type, bits)
        if token.startswith('c"') and token.endswith('"'):
            return byte_string(read_string(token[1:]))
        if token == "null":
            return ScalarConstant(type if isinstance(type, PointerType) else pointer_type(self.target), 0)
        return NO_TOKEN if token == "none" and type is TOKEN else None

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
            return self._block_address(type)
        if keyword := self.accept_one_of(("dso_local_equivalent", "no_cfi")):
            return SymbolWrapper(keyword, self.constant(type), type)
        if self.accept("asm"):
            return self._inline_asm(type)
        if token in opcodes.EXPRESSION_OPCODES:
            # Expressions compare by identity, so those that are spelled alike become one object.
            start, expression = self.position, self.expression()
            return self._expressions.setdefault(tuple(self.tokens[start : self.position]), expression)
        if token in opcodes.OPCODES or token == "ptrauth":
            raise UnsupportedError(f"constant expression {token}")
        raise self.expected(f"a value of type {type}")

    def shuffle_mask(self) -> list[int | None]:
        start, mask = self.position, self.typed_constant()
        has_lanes = mask.type.lanes and not isinstance(mask, ConstantExpression)
        lanes = [element_of(mask, lane) for lane in range(mask.type.lanes or 0)] if has_lanes else []
        if not lanes or not all(isinstance(lane, ScalarConstant | Undef | Poison) for lane in lanes):
            raise self.error("a shuffle's mask is a vector of literals", start, InvalidError)
        return [lane.bits if isinstance(lane, ScalarConstant) else None for lane in lanes]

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

    def _inline_asm(self, type: Type) -> Constant:
        flags, text = tuple(iter(lambda: self.accept_one_of(_ASM_FLAGS), "")), self.string()
        self.expect(",")
        return InlineAsm(type, text, self.string(), flags)

    def _block_address(self, type: Type) -> Constant:
        self.take()
        self.expect("(")
        function = self.constant(type)
        if not isinstance(function, Function):
            raise self.error("blockaddress needs a function", self.position - 1, InvalidError)
        self.expect(",")
        block = self.block_reference(function)
        self.expect(")")
        return BlockAddress(function, block, type)

    def expression(self) -> Constant:
        opcode = self.take()
        flags = self.flags(opcode)
        inrange = self.offset_range() if opcode == "getelementptr" and self.accept("inrange") else None
        self.expect("(")
        instruction: Instruction
        if opcode == "getelementptr":
            source = self.sized_type()
            pointer, indices = self._next_constant(), []
            while self.accept(","):
                self.accept("inrange")  # the form before LLVM 19, which that release dropped too
                indices.append(self.typed_constant())
            instruction = ins.GetElementPtr(source, pointer, indices, flags)
            instruction.inrange = inrange
        else:
            instruction = self._operation(opcode, self.typed_constant(), flags)
        self.expect(")")
        first = instruction.operands[0]
        if opcode == "bitcast" and instruction.type is first.type and isinstance(first, Constant):
            return first
        return ConstantExpression.of(instruction)

    def _next_constant(self) -> Constant:
        self.expect(",")
        return self.typed_constant()

    def _operation(self, opcode: str, first: Constant, flags: frozenset[str]) -> Instruction:
        if opcode in opcodes.CASTS:
            self.expect("to")
            return ins.Cast(opcode, first, self.sized_type(), flags)
        second = self._next_constant()
        if opcode == "extractelement":
            return ins.ExtractElement(first, second)
        if opcode == "insertelement":
            return ins.InsertElement(first, second, self._next_constant())
        if opcode == "shufflevector":
            self.expect(",")
            return ins.ShuffleVector(first, second, self.shuffle_mask())
        return ins.Binary(opcode, first, second, flags)
