"""Memories, tables, segments and arrays are all runs of elements, with the same checks and bulk operators."""

from dataclasses import dataclass

from difftest.ir import llvm
from difftest.ir.llvm import I8, I64, PTR, Block, ScalarConstant, Type, Value, const
from difftest.lowerings.wasm_to_llvm.code import Code, Exhaustion
from difftest.model.outcomes import Trap

_MOST = (1 << 64) - 1


@dataclass(frozen=True, slots=True)
class Span:
    base: Value
    element: Type
    length: Value  # an i64 that counts elements, or the variable that holds it
    trap: Trap
    least: int = 0  # the length is never less

    def size(self, code: Code) -> Value:
        return code.load(I64, self.length) if self.length.type is PTR else self.length

    def check(self, code: Code, start: Value, count: Value) -> None:
        code.fail_if(self._overruns(code, start, count), self.trap)

    def locate(self, code: Code, start: Value, count: Value | int, offset: int = 0) -> Value:
        """Traps unless all of these elements exist, and gives the address of the first."""
        if isinstance(count, int):
            count = const(start.type if offset + count < 1 << 32 else I64, min(offset + count, _MOST))
        self.check(code, start, count)
        return self.address(code, code.folded("add", code.fitted(start, I64), offset))

    def address(self, code: Code, index: Value) -> Value:
        if isinstance(index, ScalarConstant) and not index.bits:
            return self.base
        return code.gep(self.element, self.base, [index], "inbounds")

    def _overruns(self, code: Code, start: Value, count: Value) -> Value:
        if isinstance(count, ScalarConstant):
            if isinstance(start, ScalarConstant) and start.bits + count.bits <= self.least:
                return llvm.FALSE
            if isinstance(self.length, ScalarConstant):
                last = self.length.bits - count.bits
                return llvm.TRUE if last < 0 else code.holds("ugt", start, last)
        return code.holds("ugt", exact_sum(code, start, count), self.size(code))

    def byte_count(self, code: Code, count: Value) -> Value:
        return code.folded("mul", code.fitted(count, I64), self.element.default_layout.stride)

    def fill(self, code: Code, address: Value, value: Value, count: Value) -> None:
        size = self.byte_count(code, count)
        if llvm.bits_of(value) == 0 or self.element is I8:
            code.intrinsic("memset", address, value if self.element is I8 else 0, size, 0)
        else:
            code.call(_filler(code.module, self.element), [address, value, size])

    def copy_from(self, code: Code, start: Value, source: "Span", source_start: Value, count: Value) -> None:
        """The source may be of bytes, whatever this span's elements are."""
        to = self.locate(code, start, count)
        size = self.byte_count(code, count)
        origin = source.locate(code, source_start, count if source.element is self.element else size)
        code.intrinsic("memmove", to, origin, size, 0)


def exact_sum(code: Code, left: Value, right: Value) -> Value:
    """As an i64. A sum that does not fit is the greatest, which is past the end of everything."""
    if isinstance(left, ScalarConstant) and isinstance(right, ScalarConstant):
        return const(I64, min(left.bits + right.bits, _MOST))
    terms = code.fitted(left, I64), code.fitted(right, I64)
    may_wrap = I64 in (left.type, right.type)
    return code.intrinsic("uadd.sat", *terms) if may_wrap else code.folded("add", *terms)


@dataclass(frozen=True, slots=True)
class Store:
    """A memory or a table. It never moves, so it has room set aside to grow into."""

    span: Span
    index_type: Type
    unit_bits: int  # it is sized in units of 2 ** unit_bits elements, as the next two are
    maximum: int
    capacity: int

    def size(self, code: Code) -> Value:
        return code.fitted(self._units(code), self.index_type)

    def grow(self, code: Code, delta: Value, value: Value | None = None) -> Value:
        """Gives the old size, or -1 past the maximum. Between the capacity and that, the run is exhausted."""
        old = self._units(code)
        delta = code.fitted(delta, I64)
        allowed = code.icmp("ule", delta, code.sub(const(I64, self.maximum), old))
        added = code.select(allowed, delta, 0)
        new = code.add(old, added)
        if self.capacity < self.maximum:
            code.fail_if(code.icmp("ugt", new, self.capacity), Exhaustion.MEMORY)
        code.store(code.shl(new, self.unit_bits) if self.unit_bits else new, self.span.length)
        if value is not None:
            self.span.fill(code, self.span.address(code, old), value, added)
        return code.select(allowed, code.fitted(old, self.index_type), -1)

    def _units(self, code: Code) -> Value:
        length = self.span.size(code)
        if isinstance(length, ScalarConstant):
            return const(I64, length.bits >> self.unit_bits)
        return code.lshr(length, self.unit_bits) if self.unit_bits else length


def _filler(module: llvm.Module, element: Type) -> llvm.Function:
    """Stores one element and then doubles what is filled, so that an interpreter takes few steps."""
    name = f"fill.{'v128' if element.lanes else element}"
    if name in module.functions:
        return module.functions[name]
    function = module.add_function(
        name, llvm.FunctionType(llvm.VOID, [PTR, element, I64]), linkage="internal"
    )
    first, value, size = function.args
    code, loop, done = Code(module, function), Block("loop"), Block("done")
    code.branch_if(code.icmp("eq", size, 0), done)
    code.store(value, first)
    seeded = code.block
    code.br(loop)
    code.place(loop)
    filled = code.phi(I64, [(element.default_layout.stride, seeded)])
    step = code.intrinsic("umin", filled, code.sub(size, filled))
    code.intrinsic("memcpy", code.offset(first, filled, "inbounds"), first, step, 0)
    more = code.add(filled, step)
    filled.add_incoming(more, loop)
    code.cond_br(code.icmp("eq", more, size), done, loop)
    code.place(done)
    code.ret()
    return function
