"""Writes the operations with which a harness passes, prints and checks values."""

import contextlib
import itertools
from collections.abc import Iterator, Sequence

from difftest.ir.dialect import DenseAttr, NumberAttr, Operation, SymbolAttr
from difftest.ir.dialect.dialects.llvm.types import AggregateType
from difftest.ir.dialect.types import (
    I32,
    I64,
    INDEX,
    FloatType,
    IntegerType,
    Type,
    VectorType,
    element_of,
    spell_results,
    spell_types,
    width_of,
)
from difftest.ir.numerics.integers import ones, signed, wrap
from difftest.model.cases import Call
from difftest.model.errors import UnsupportedError
from difftest.model.hosts import HOST_VALUES
from difftest.model.values import Open, Value, witness
from difftest.oracles.mlir.transcript import WORD_BITS, Record, heading, word_places

_HOST_BITS = 128
_HOST_TABLE = f"memref<{len(HOST_VALUES)}xi{_HOST_BITS}>"
HOST_STATE = f"""\
memref.global "private" constant @difftest_answers : {_HOST_TABLE} = dense<{list(HOST_VALUES)}>
memref.global "private" @difftest_answered : memref<index> = dense<0>
"""
COUNTDOWN = 'memref.global "private" @difftest_countdown : memref<index> = dense<-1>\n'
C_FUNCTIONS = {"fflush": "(!llvm.ptr) -> i32", "write": "(i32, !llvm.ptr, i64) -> i64"}


def symbol_of(operation: Operation) -> str:
    return str(SymbolAttr(operation["sym_name"]))


Typed = tuple[str, Type]


class BlockText:
    def __init__(self) -> None:
        self._lines: list[str] = []

    def __str__(self) -> str:
        return "".join(f"  {line}\n" for line in self._lines)

    def _value(self, text: str, count: int = 1) -> str:
        name = f"%v{len(self._lines)}"
        self._lines.append(f"{name}{f':{count}' * (count > 1)} = {text}" if count else text)
        return name

    def constant(self, type_: Type, bits: int) -> str:
        width = _lane_width(type_)
        if not isinstance(type_, VectorType):
            return self._value(f"arith.constant {NumberAttr(bits, type_)}")
        lanes = tuple(bits >> width * at & ones(width) for at in range(type_.count))
        return self._value(f"arith.constant {DenseAttr(lanes, type_)}")

    def call(self, function: Operation, call: Call) -> list[Typed]:
        signature = function["function_type"]
        if len(signature.params) != len(call.args):
            raise UnsupportedError("an aggregate argument on mlir-runner")
        args = ", ".join(map(self.constant, signature.params, call.args))
        types = f"({spell_types(signature.params)}) -> {spell_results(signature.results)}"
        count = len(signature.results)
        name = self._value(
            f"{function.definition.dialect}.call {symbol_of(function)}({args}) : {types}", count
        )
        results = [(f"{name}#{at}" if count > 1 else name, it) for at, it in enumerate(signature.results)]
        return [field for result in results for field in self._members(*result)]

    def _members(self, name: str, whole: Type) -> Iterator[Typed]:
        """An `llvm.func` returns its several results in one aggregate."""
        pending: list[tuple[list[int], Type]] = [([], whole)]
        while pending:
            path, type_ = pending.pop()
            if isinstance(type_, AggregateType):
                pending += reversed([([*path, at], it) for at, it in enumerate(type_.members)])
            else:
                yield self._value(f"llvm.extractvalue {name}{path} : {whole}") if path else name, type_

    def _words(self, name: str, type_: Type) -> Iterator[str]:
        """Each lane's bits as i64, the lowest first."""
        lane, width = element_of(type_), _lane_width(type_)
        for position in itertools.product(*map(range, type_.shape if isinstance(type_, VectorType) else ())):
            bits = name
            if isinstance(type_, VectorType):
                bits = self._value(f"vector.extract {name}{list(position)} : {lane} from {type_}")
            bits = self._cast(bits, lane, IntegerType(width))
            for shift in range(0, width, WORD_BITS):
                yield self._field(bits, width, shift, WORD_BITS)

    def _cast(self, name: str, type_: Type, to: Type) -> str:
        cast = "index_cast" if INDEX in (type_, to) else "bitcast"
        return name if type_ is to else self._value(f"arith.{cast} {name} : {type_} to {to}")

    def _field(self, name: str, width: int, shift: int, size: int) -> str:
        """Of an integer, with zeros past its end."""
        if shift >= width:
            return self.constant(IntegerType(size), 0)
        if shift:
            name = self._value(f"arith.shrui {name}, {self.constant(IntegerType(width), shift)} : i{width}")
        cast = "extui" if width < size else "trunci"
        return name if width == size else self._value(f"arith.{cast} {name} : i{width} to i{size}")

    def print_record(self, record: Record, values: Sequence[Typed]) -> None:
        words = [word for value in values for word in self._words(*value)]
        self._lines.append(f'vector.print str "{heading(record)}"')
        self._lines += [f"vector.print {word} : i64 punctuation <comma>" for word in words]
        self._lines.append("vector.print punctuation <newline>")

    def flush(self) -> None:
        self._value(
            f"llvm.call @fflush({self._value('llvm.mlir.zero : !llvm.ptr')}) : {C_FUNCTIONS['fflush']}"
        )

    def _address(self, variable: Operation) -> str:
        if variable.definition.dialect == "llvm":
            return self._value(f"llvm.mlir.addressof {symbol_of(variable)} : !llvm.ptr")
        type_ = variable["type"]
        buffer = self._value(f"memref.get_global {symbol_of(variable)} : {type_}")
        index = self._value(f"memref.extract_aligned_pointer_as_index {buffer} : {type_} -> index")
        number = self._value(f"arith.index_cast {index} : index to i64")
        return self._value(f"llvm.inttoptr {number} : i64 to !llvm.ptr")

    def print_bytes(self, variable: Operation, size: int) -> None:
        self.print_record(Record.BYTES, [])
        self.flush()
        args = self.constant(I32, 1), self._address(variable), self.constant(I64, size)
        self._value(f"llvm.call @write({', '.join(args)}) : {C_FUNCTIONS['write']}")

    def load(self, variable: Operation, offset: int, size: int) -> Typed:
        place = self._value(
            f"llvm.getelementptr {self._address(variable)}[{offset}] : (!llvm.ptr) -> !llvm.ptr, i8"
        )
        type_ = IntegerType(8 * size)
        return self._value(f"llvm.load {place} {{alignment = 1}} : !llvm.ptr -> {type_}"), type_

    def check(self, name: str, type_: Type, expected: Value, *, asserts: bool) -> None:
        fixed = ~expected.mask if isinstance(expected, Open) else -1
        for word, (start, size) in zip(
            self._words(name, type_), word_places(type_.machine_shape), strict=True
        ):
            everything = ones(size)
            mask = fixed >> start & everything
            if mask != everything:
                word = self._value(f"arith.andi {word}, {self.constant(I64, mask)} : i64")
            self._lines.append(f"vector.print {word} : i64")
            if asserts:
                right = witness(expected) >> start & mask
                is_right = self._value(f"arith.cmpi eq, {word}, {self.constant(I64, right)} : i64")
                self._lines.append(f'cf.assert {is_right}, "expected {signed(right, WORD_BITS)}"')

    def _counted(self, counter: str, step: int) -> str:
        """Its value before the step."""
        cell = self._value(f"memref.get_global @{counter} : memref<index>")
        count = self._value(f"memref.load {cell}[] : memref<index>")
        following = self._value(f"arith.addi {count}, {self.constant(INDEX, wrap(step, WORD_BITS))} : index")
        self._lines.append(f"memref.store {following}, {cell}[] : memref<index>")
        return count

    def start_countdown(self, count: int) -> None:
        cell = self._value("memref.get_global @difftest_countdown : memref<index>")
        self._lines.append(f"memref.store {self.constant(INDEX, count)}, {cell}[] : memref<index>")

    @contextlib.contextmanager
    def when_counted_down(self) -> Iterator[None]:
        count = self._counted("difftest_countdown", -1)
        is_due = self._value(f"arith.cmpi eq, {count}, {self.constant(INDEX, 0)} : index")
        self._lines.append(f"scf.if {is_due} {{")
        start = len(self._lines)
        yield
        self._lines[start:] = [*(f"  {line}" for line in self._lines[start:]), "}"]

    def host_answer(self, type_: Type) -> str:
        """As `hosts.host_value` gives them."""
        count = self._counted("difftest_answered", 1)
        at = self._value(f"arith.remui {count}, {self.constant(INDEX, len(HOST_VALUES))} : index")
        table = self._value(f"memref.get_global @difftest_answers : {_HOST_TABLE}")
        bits = self._value(f"memref.load {table}[{at}] : {_HOST_TABLE}")
        lane, width = element_of(type_), _lane_width(type_)
        fields = (
            self._field(bits, _HOST_BITS, at, width) for at in range(0, type_.machine_shape.bits, width)
        )
        lanes = [self._cast(field, IntegerType(width), lane) for field in fields]
        if not isinstance(type_, VectorType):
            return lanes[0]
        return self._value(f"vector.from_elements {', '.join(lanes)} : {type_}")


def _lane_width(type_: Type) -> int:
    if element_of(type_) is not INDEX and not isinstance(element_of(type_), IntegerType | FloatType):
        raise UnsupportedError("a pointer argument or result on mlir-runner")
    return width_of(type_)
