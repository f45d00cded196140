"""Reads types. A typed pointer of older files is read as `ptr`."""

import re

from difftest.ir.llvm import types
from difftest.ir.llvm.text.tokens import MAX_NESTING, TokenReader, name_of
from difftest.ir.llvm.types import PTR, VOID, ArrayType, FunctionType, IntType, StructType, Type, VectorType
from difftest.model.errors import InvalidError, TooLargeError, UnsupportedError

MAX_VALUE_BITS = 1 << 16  # of an integer or a vector
_COMMON = (types.I1, types.I8, types.I16, types.I32, types.I64, PTR, VOID)
_FLOATS = (types.HALF, types.FLOAT, types.DOUBLE, types.FP128)
_UNMODELLED = ("bfloat", "x86_fp80", "ppc_fp128", "x86_mmx", "x86_amx", "token", "metadata", "target")
_INTEGER = re.compile(r"i([1-9][0-9]{0,8})")
_SUFFIXES = frozenset(("*", "(", "addrspace"))


class TypeReader(TokenReader):
    def __init__(self, text: str) -> None:
        super().__init__(text)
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

    def address_space(self) -> None:
        """What follows `addrspace`."""
        self.expect("(")
        if not self.accept("0"):
            raise UnsupportedError("address space")
        self.expect(")")

    def _with_suffix(self, type: Type) -> Type:
        suffix = self.take()
        if suffix == "*":
            return PTR
        if suffix == "addrspace":
            self.address_space()
            return type
        with self.nested():
            params = self.items_until(")", lambda: None if self.accept("...") else self.sized_type())
        return self._checked(FunctionType(type, filter(None, params), variadic=None in params))

    def _uncommon_type(self) -> Type:
        token = self.peek()
        if integer := _INTEGER.fullmatch(token):
            type = self._known[token] = self._checked(IntType(int(integer[1])))
            self.take()
            return type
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
        if self.peek() == "*":  # what it points to does not matter, and may be the type being read
            return PTR
        if name in self._being_read:
            raise UnsupportedError("recursive type", token)
        self._being_read.add(name)
        with self.nested(self.type_definitions[name]):
            if self.peek() == "opaque":
                type: Type = StructType((), name=name)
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
