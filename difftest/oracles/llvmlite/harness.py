"""The IR between the driver and the program: thunks that call its functions, and its host functions' bodies.

Both move values through byte buffers, so every bit survives. A buffer holds the values' scalars and vectors
one after another, with each lane of an odd width zero-extended to one that memory has.
"""

from collections.abc import Iterator, Sequence
from typing import TypeAlias

from difftest.ir.llvm import ArrayType, Attributes, Function, IntType, StructType, Type
from difftest.ir.llvm.spelling import spell_name
from difftest.ir.llvm.types import VOID, leaf_types
from difftest.model.errors import UnsupportedError

Layout: TypeAlias = list[tuple[int, int, int]]  # for each value: its lanes, a lane's bits, a lane's bytes

HOST_DECLARATION = "declare void @difftest.host(i64, ptr, ptr)\n"
_ABI_FLAGS = frozenset({"signext", "zeroext", "inreg"})


def layout_of(types: Sequence[Type]) -> Layout:
    leaves = (leaf for type in types for leaf in leaf_types(type))
    return [(leaf.lanes or 1, leaf.scalar.bits, _stored(leaf).scalar.bits // 8) for leaf in leaves]


def thunk_body(function: Function) -> str:
    """That of `void (ptr %function, ptr %args, ptr %results)`. Functions of one signature have the same."""
    code = _Code()
    types = function.signature.params
    args = ", ".join(_parameters(function, code.read(types, "%args")))
    call = f"call {_result_prefix(function)}{function.signature} %function({args})"
    if function.result is VOID:
        code.lines.append(call)
    else:
        code.write([(function.result, code.value(call))], "%results")
    return code.ending_in("ret void")


def thunk_definition(name: str, body: str) -> str:
    return f"define void @{name}(ptr %function, ptr %args, ptr %results) {body}"


def host_definition(function: Function, index: int) -> str:
    """It hands its arguments to the driver's `difftest.host`, and returns what that leaves in a buffer."""
    if function.variadic:
        raise UnsupportedError("a variadic host function")
    code = _Code()
    types = function.signature.params
    names = [f"%arg{position}" for position in range(len(types))]
    args, results = (code.value(f"alloca [{_size(part)} x i8]") for part in (types, [function.result]))
    code.write(list(zip(types, names, strict=True)), args)
    code.lines.append(f"call void @difftest.host(i64 {index}, ptr {args}, ptr {results})")
    result = "" if function.result is VOID else code.read([function.result], results)[0]
    head = f"{_result_prefix(function)}{function.result} @{spell_name(function.name)}"
    body = code.ending_in(f"ret {function.result} {result}".rstrip())
    return f"define {head}({', '.join(_parameters(function, names))}) {body}"


def struct_definitions(functions: Sequence[Function]) -> str:
    """Those of the named structs that the functions' signatures mention."""
    pending = [function.result for function in functions]
    pending += [arg.attributes.sret or arg.type for function in functions for arg in function.args]
    seen: dict[Type, None] = {}
    while pending:
        if (type := pending.pop()) not in seen:
            seen[type] = None
            pending += type.fields if isinstance(type, StructType) else ()
            pending += [type.element] if isinstance(type, ArrayType) else ()
    return "".join(f"{t} = type {t.body}\n" for t in seen if isinstance(t, StructType) and t.name)


def _stored(leaf: Type) -> Type:
    return leaf.with_scalar(IntType(8 * leaf.scalar.default_layout.stride)) if leaf.is_integer else leaf


def _size(types: Sequence[Type]) -> int:
    return sum(lanes * size for lanes, _, size in layout_of(types))


def _abi_words(attributes: Attributes) -> list[str]:
    words = sorted(attributes.flags & _ABI_FLAGS)
    return [*words, f"sret({attributes.sret})"] if attributes.sret else words


def _parameters(function: Function, names: Sequence[str]) -> Iterator[str]:
    for arg, name in zip(function.args, names, strict=True):
        if arg.attributes.byval:
            raise UnsupportedError("a byval parameter of an entry point or a host function")
        yield " ".join([str(arg.type), *_abi_words(arg.attributes), name])


def _result_prefix(function: Function) -> str:
    return "".join(
        f"{word} " for word in (function.convention, *_abi_words(function.result_attributes)) if word
    )


def _paths(type: Type) -> Iterator[tuple[str, Type]]:
    """Each leaf, after the indices that `extractvalue` needs to reach it."""
    pending = [("", type)]
    while pending:
        path, part = pending.pop()
        if part.bits:
            yield path, part
        elif isinstance(part, ArrayType | StructType) and part.leaf_count:
            pending += [(f"{path}, {index}", part.member(index)) for index in reversed(range(part.count))]


class _Code:
    """One straight-line function body."""

    def __init__(self) -> None:
        self.lines: list[str] = []

    def value(self, instruction: str) -> str:
        name = f"%v{len(self.lines)}"
        self.lines.append(f"{name} = {instruction}")
        return name

    def ending_in(self, terminator: str) -> str:
        return "{\n" + "".join(f"  {line}\n" for line in (*self.lines, terminator)) + "}\n"

    def read(self, types: Sequence[Type], buffer: str) -> list[str]:
        values, offset = [], 0
        for type in types:
            whole = "undef"
            for path, leaf in _paths(type):
                stored = _stored(leaf)
                part = self.value(f"load {stored}, ptr {self._address(buffer, offset)}, align 1")
                part = part if stored is leaf else self.value(f"trunc {stored} {part} to {leaf}")
                whole = self.value(f"insertvalue {type} {whole}, {leaf} {part}{path}") if path else part
                offset += stored.bits // 8
            values.append(whole)
        return values

    def write(self, values: Sequence[tuple[Type, str]], buffer: str) -> None:
        offset = 0
        for type, whole in values:
            for path, leaf in _paths(type):
                stored = _stored(leaf)
                part = self.value(f"extractvalue {type} {whole}{path}") if path else whole
                part = part if stored is leaf else self.value(f"zext {leaf} {part} to {stored}")
                self.lines.append(f"store {stored} {part}, ptr {self._address(buffer, offset)}, align 1")
                offset += stored.bits // 8

    def _address(self, buffer: str, offset: int) -> str:
        return self.value(f"getelementptr i8, ptr {buffer}, i64 {offset}") if offset else buffer
