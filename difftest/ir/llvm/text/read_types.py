"""Reads types. A typed pointer of older files is read as `ptr`."""

import re

from difftest.ir.llvm import types
from difftest.ir.llvm.text.tokens import MAX_NESTING, TokenReader, name_of
from difftest.ir.llvm.types import (
    METADATA,
    TOKEN,
    VOID,
    ArrayType,
    FunctionType,
    IntType,
    StructType,
    Type,
    VectorType,
    pointer_type,
)
from difftest.ir.target import TARGET
from difftest.model.errors import InvalidError, TooLargeError, UnsupportedError

MAX_VALUE_BITS = 1 << 16  # of an integer or a vector
_COMMON = (types.I1, types.I8, types.I16, types.I32, types.I64, VOID, TOKEN, METADATA)
_FLOATS = (types.HALF, types.FLOAT, types.DOUBLE, types.FP128, types.BFLOAT, types.X86_FP80)
_UNMODELLED = ("ppc_fp128", "x86_mmx", "x86_amx", "target", "label")
_INTEGER = re.compile(r"i([1-9][0-9]{0,8})")
_SUFFIXES = frozenset(("*", "(", "addrspace"))


class TypeReader(TokenReader):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.target = TARGET
        self.type_definitions: dict[str, int] = {}  # where each named type's body is
        self._known: dict[str, Type] = {str(type): type for type in _COMMON + _FLOATS}
        self._being_read: set[str] = set()

    def type(self) -> Type:
        found = self._known.get(self.tokens[self.position])
        if found is None:
            found = self._uncommon_type()
        else:
            self.position += 1
        while self.tokens[self.position] in _SUFFIXES:
            found = self._with_suffix(found)
        return found

    def sized_type(self) -> Type:
        start = self.position
        type = self.type()
        if not type.is_sized:
            raise self.error(f"there are no values of type {type}", start, InvalidError)
        return type

    def value_type(self) -> Type:
        """That of any value, which may also be a token or metadata."""
        return self.type() if self.tokens[self.position] in ("token", "metadata") else self.sized_type()

    def address_space(self) -> int:
        """What follows `addrspace`."""
        target = self.target
        named = {'"A"': target.alloca_space, '"G"': target.global_space, '"P"': target.program_space}
        self.expect("(")
        space = named[self.take()] if self.peek() in named else self.number()
        self.expect(")")
        return space

    def _with_suffix(self, type: Type) -> Type:
        suffix = self.take()
        if suffix == "*":
            return pointer_type(self.target)
        if suffix == "addrspace":
            space = self.address_space()
            self.accept("*")
            return self._checked(pointer_type(self.target, space))
        with self.nested():
            params = self.items_until(")", lambda: None if self.accept("...") else self.value_type())
        return self._checked(FunctionType(type, filter(None, params), variadic=None in params))

    def _uncommon_type(self) -> Type:
        token = self.peek()
        if integer := _INTEGER.fullmatch(token):
            type = self._known[token] = self._checked(IntType(int(integer[1])))
            self.take()
            return type
        if self.accept("ptr"):
            return self._known.setdefault(token, self._checked(pointer_type(self.target)))
        if token[0] == "%":
            return self._named_type()
        if token in _UNMODELLED:
            raise UnsupportedError(f"type {token}")
        if token not in ("[", "<", "{"):
            raise self.expected("a type")
        with self.nested():
            is_struct = token == "{" or self.peek(1) == "{"
            return self._checked(self._struct("") if is_struct else self._sequence())

    def _struct(self, name: str) -> Type:
        packed = self.accept("<")
        self.expect("{")
        fields = self.items_until("}", self.sized_type)
        if packed:
            self.expect(">")
        return StructType(fields, packed, name)

    def _sequence(self) -> Type:
        start, is_vector = self.position, self.take() == "<"
        if self.peek() == "vscale":
            raise UnsupportedError("scalable vector")
        count = self.number()
        self.expect("x")
        element = self.sized_type()
        self.expect(">" if is_vector else "]")
        if not is_vector:
            return ArrayType(element, count)
        if not count or not element.bits or element.lanes:
            raise self.error("a vector has one or more integers, floats or pointers", start, InvalidError)
        return VectorType(element, count)

    def _named_type(self) -> Type:
        start, token = self.position, self.take()
        name = name_of(token)
        if name not in self.type_definitions:
            raise self.error(f"the type {token} is not defined", start)
        if self.peek() in ("*", "addrspace"):  # what it points to does not matter, and may be being read
            return types.I8
        if name in self._being_read:
            raise UnsupportedError("recursive type", token)
        self._being_read.add(name)
        with self.nested(self.type_definitions[name]):
            if self.peek() == "opaque":
                type: Type = StructType((), name=name, is_opaque=True)
            else:
                type = self._struct(name) if "{" in (self.peek(), self.peek(1)) else self.type()
        self._being_read.remove(name)
        self._known[token] = self._checked(type)
        return type

    def _checked(self, type: Type) -> Type:
        if type.bits > MAX_VALUE_BITS:
            raise self.error(f"an integer or a vector has at most {MAX_VALUE_BITS} bits", kind=TooLargeError)
        if type.depth > MAX_NESTING:
            raise self.too_deep()
        return type
