"""Appends instructions to a function."""

from collections.abc import Callable, Iterable, Sequence
from typing import Generic, Protocol, TypeVar

from difftest.ir.llvm import instructions as ins
from difftest.ir.llvm.instructions import Block, Instruction
from difftest.ir.llvm.intrinsics import INTRINSICS
from difftest.ir.llvm.module import Function, Module
from difftest.ir.llvm.types import I8, I32, I64, FunctionType, Type, VectorType, pointer_type
from difftest.ir.llvm.values import Poison, Value, const

_Made = TypeVar("_Made", bound=Instruction)


class _BinaryMethod(Protocol):
    def __call__(self, left: Value, right: Value | int, *flags: str) -> ins.Binary: ...


class _CastMethod(Protocol):
    def __call__(self, value: Value, type: Type, *flags: str) -> Value: ...


_Method = TypeVar("_Method")


def _binary(opcode: str) -> "_Shorthand[_BinaryMethod]":
    return _Shorthand(lambda builder: lambda left, right, *flags: builder.binary(opcode, left, right, *flags))


def _cast(opcode: str) -> "_Shorthand[_CastMethod]":
    return _Shorthand(lambda builder: lambda value, type, *flags: builder.cast(opcode, value, type, *flags))


class _Shorthand(Generic[_Method]):
    """A method that fixes the opcode of a more general one."""

    def __init__(self, bind: "Callable[[Builder], _Method]") -> None:
        self._bind = bind

    def __get__(self, builder: "Builder", owner: object = None) -> _Method:
        return self._bind(builder)


def _as_value(operand: Value | int, type: Type) -> Value:
    return const(type, operand) if isinstance(operand, int) else operand


class Builder:
    """Builds at the end of `block`; assign to that to move. It folds nothing and checks nothing.

    Where a method takes `Value | int`, an int is a literal of the type that fits (a float's bits).
    """

    def __init__(self, module: Module, function: Function, block: Block | None = None) -> None:
        self.module = module
        self.function = function
        self.block = block or (function.blocks[-1] if function.blocks else function.add_block("entry"))
        self._entry_allocas = 0

    def add_block(self, name: str = "") -> Block:
        """Adds a block to the function, without moving to it."""
        return self.function.add_block(name)

    def insert(self, instruction: _Made) -> _Made:
        self.block.instructions.append(instruction)
        return instruction

    def binary(self, opcode: str, left: Value, right: Value | int, *flags: str) -> ins.Binary:
        return self.insert(ins.Binary(opcode, left, _as_value(right, left.type), flags))

    add, sub, mul = _binary("add"), _binary("sub"), _binary("mul")
    sdiv, udiv, srem, urem = _binary("sdiv"), _binary("udiv"), _binary("srem"), _binary("urem")
    and_, or_, xor = _binary("and"), _binary("or"), _binary("xor")
    shl, lshr, ashr = _binary("shl"), _binary("lshr"), _binary("ashr")
    fadd, fsub, fmul = _binary("fadd"), _binary("fsub"), _binary("fmul")
    fdiv, frem = _binary("fdiv"), _binary("frem")

    def not_(self, value: Value) -> ins.Binary:
        return self.binary("xor", value, -1)

    def neg(self, value: Value, *flags: str) -> ins.Binary:
        return self.binary("sub", const(value.type, 0), value, *flags)

    def fneg(self, value: Value, *flags: str) -> ins.Unary:
        return self.insert(ins.Unary("fneg", value, flags))

    def freeze(self, value: Value) -> ins.Unary:
        return self.insert(ins.Unary("freeze", value))

    def cast(self, opcode: str, value: Value, type: Type, *flags: str) -> Value:
        """A value that has the type already is returned as it is."""
        return value if value.type is type else self.insert(ins.Cast(opcode, value, type, flags))

    trunc, zext, sext, bitcast = _cast("trunc"), _cast("zext"), _cast("sext"), _cast("bitcast")
    fptrunc, fpext, ptrtoint, inttoptr = (
        _cast("fptrunc"),
        _cast("fpext"),
        _cast("ptrtoint"),
        _cast("inttoptr"),
    )
    sitofp, uitofp, fptosi, fptoui = _cast("sitofp"), _cast("uitofp"), _cast("fptosi"), _cast("fptoui")

    def resize(self, value: Value, type: Type, *, signed: bool = False) -> Value:
        """Truncates or extends an integer."""
        return self.cast(
            "trunc" if type.bits < value.type.bits else "sext" if signed else "zext", value, type
        )

    def icmp(self, predicate: str, left: Value, right: Value | int, *flags: str) -> ins.Compare:
        return self.insert(ins.Compare("icmp", predicate, left, _as_value(right, left.type), flags))

    def fcmp(self, predicate: str, left: Value, right: Value | int, *flags: str) -> ins.Compare:
        return self.insert(ins.Compare("fcmp", predicate, left, _as_value(right, left.type), flags))

    def select(self, condition: Value, if_true: Value, if_false: Value | int, *flags: str) -> ins.Select:
        return self.insert(ins.Select(condition, if_true, _as_value(if_false, if_true.type), flags))

    def phi(self, type: Type, incoming: Iterable[tuple[Value | int, Block]] = ()) -> ins.Phi:
        """Goes after the block's other phis, whatever else is in it."""
        phi = ins.Phi(type)
        for value, block in incoming:
            phi.add_incoming(_as_value(value, type), block)
        self.block.instructions.insert(len(self.block.phis), phi)
        return phi

    def alloca(self, type: Type, align: int = 0) -> ins.Alloca:
        """Goes at the top of the entry block. For any other kind, `insert` an Alloca."""
        target = self.module.target
        alloca = ins.Alloca(type, None, self._aligned(type, align), pointer_type(target, target.alloca_space))
        self.function.entry.instructions.insert(self._entry_allocas, alloca)
        self._entry_allocas += 1
        return alloca

    def _aligned(self, type: Type, align: int) -> int:
        return align or type.layout(self.module.target).align

    def load(self, type: Type, pointer: Value, *flags: str, align: int = 0, ordering: str = "") -> ins.Load:
        return self.insert(ins.Load(type, pointer, self._aligned(type, align), flags, ordering))

    def store(
        self, value: Value, pointer: Value, *flags: str, align: int = 0, ordering: str = ""
    ) -> ins.Store:
        return self.insert(ins.Store(value, pointer, self._aligned(value.type, align), flags, ordering))

    def gep(
        self, source: Type, pointer: Value, indices: Sequence[Value | int], *flags: str
    ) -> ins.GetElementPtr:
        """An int index is an i32 if it is not the first and fits, as a struct's field needs; else an i64."""
        values = [
            _as_value(index, I32 if position and isinstance(index, int) and abs(index) < 1 << 31 else I64)
            for position, index in enumerate(indices)
        ]
        return self.insert(ins.GetElementPtr(source, pointer, values, flags))

    def offset(self, pointer: Value, distance: Value | int, *flags: str) -> ins.GetElementPtr:
        """Adds a number of bytes to a pointer."""
        return self.gep(I8, pointer, [distance], *flags)

    def atomicrmw(
        self, operation: str, pointer: Value, value: Value, ordering: str = "seq_cst"
    ) -> ins.AtomicRMW:
        return self.insert(ins.AtomicRMW(operation, pointer, value, ordering))

    def cmpxchg(self, pointer: Value, expected: Value, replacement: Value) -> ins.CmpXchg:
        return self.insert(ins.CmpXchg(pointer, expected, replacement))

    def fence(self, ordering: str = "seq_cst") -> ins.Fence:
        return self.insert(ins.Fence(ordering))

    def extractelement(self, vector: Value, index: Value | int) -> ins.ExtractElement:
        return self.insert(ins.ExtractElement(vector, _as_value(index, I32)))

    def insertelement(self, vector: Value, value: Value | int, index: Value | int) -> ins.InsertElement:
        return self.insert(
            ins.InsertElement(vector, _as_value(value, vector.type.scalar), _as_value(index, I32))
        )

    def shufflevector(
        self, left: Value, right: Value | None, mask: Sequence[int | None]
    ) -> ins.ShuffleVector:
        return self.insert(ins.ShuffleVector(left, right or Poison(left.type), mask))

    def splat(self, value: Value, count: int) -> ins.ShuffleVector:
        first = self.insertelement(Poison(VectorType(value.type, count)), value, 0)
        return self.shufflevector(first, None, [0] * count)

    def extractvalue(self, aggregate: Value, *indices: int) -> ins.ExtractValue:
        return self.insert(ins.ExtractValue(aggregate, indices))

    def insertvalue(self, aggregate: Value, value: Value, *indices: int) -> ins.InsertValue:
        return self.insert(ins.InsertValue(aggregate, value, indices))

    def aggregate(self, type: Type, members: Iterable[Value]) -> Value:
        """A struct or an array made of these values."""
        whole: Value = Poison(type)
        for index, member in enumerate(members):
            whole = self.insertvalue(whole, member, index)
        return whole

    def call(self, callee: Function, args: Sequence[Value | int] = (), *flags: str) -> ins.Call:
        call = self.call_indirect(callee.signature, callee, args, *flags)
        call.convention = callee.convention
        return call

    def call_indirect(
        self, signature: FunctionType, callee: Value, args: Sequence[Value | int] = (), *flags: str
    ) -> ins.Call:
        types = [*signature.params, *[I32] * len(args)]
        return self.insert(ins.Call(signature, callee, map(_as_value, args, types), flags))

    def invoke(
        self, callee: Function, args: Sequence[Value | int], normal: Block, unwind: Block
    ) -> ins.Invoke:
        values = map(_as_value, args, [*callee.signature.params, *[I32] * len(args)])
        invoke = self.insert(ins.Invoke(callee.signature, callee, values, normal, unwind))
        invoke.convention = callee.convention
        return invoke

    def landingpad(
        self, type: Type, clauses: Iterable[Value] = (), *, cleanup: bool = False
    ) -> ins.LandingPad:
        return self.insert(ins.LandingPad(type, clauses, is_cleanup=cleanup))

    def resume(self, value: Value) -> ins.Resume:
        return self.insert(ins.Resume(value))

    def intrinsic(
        self, name: str, *args: Value | int, result: Type | None = None, flags: Iterable[str] = ()
    ) -> ins.Call:
        """Declares and calls one of INTRINSICS: `intrinsic("ctlz", x, 0)`.

        `result` is needed only where the arguments do not show it: `intrinsic("scmp", x, y, result=I8)`.
        """
        row = INTRINSICS[name]
        given = {slot: arg.type for slot, arg in zip(row.params, args, strict=True) if isinstance(arg, Value)}
        overloads = row.overloads([given.get(slot, I64) for slot in row.params], result)
        return self.call(self.module.declare_intrinsic(name, *overloads), args, *flags)

    def va_arg(self, pointer: Value, type: Type) -> ins.VaArg:
        return self.insert(ins.VaArg(pointer, type))

    def ret(self, value: Value | int | None = None) -> ins.Ret:
        return self.insert(ins.Ret(None if value is None else _as_value(value, self.function.result)))

    def br(self, target: Block) -> ins.Br:
        return self.insert(ins.Br(target))

    def cond_br(self, condition: Value, if_true: Block, if_false: Block) -> ins.CondBr:
        return self.insert(ins.CondBr(condition, if_true, if_false))

    def switch(self, value: Value, default: Block, cases: Iterable[tuple[int, Block]]) -> ins.Switch:
        return self.insert(ins.Switch(value, default, cases))

    def indirectbr(self, address: Value, targets: Iterable[Block]) -> ins.IndirectBr:
        return self.insert(ins.IndirectBr(address, targets))

    def unreachable(self) -> ins.Unreachable:
        return self.insert(ins.Unreachable())
