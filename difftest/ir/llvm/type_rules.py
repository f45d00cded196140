"""The rules that one instruction must keep, whatever is around it."""

from collections.abc import Callable

from difftest.ir.llvm import instructions as ins
from difftest.ir.llvm import opcodes
from difftest.ir.llvm.attribute_rules import call_faults, holds_floats, unsuitable_metadata
from difftest.ir.llvm.instructions import Instruction
from difftest.ir.llvm.intrinsics import Intrinsic
from difftest.ir.llvm.module import Function, callee_name
from difftest.ir.llvm.types import I1, TOKEN, IntType, PointerType, StructType, Type, member_type
from difftest.ir.llvm.values import Constant, InlineAsm, ScalarConstant, Value
from difftest.ir.llvm.visitor import InstructionVisitor
from difftest.ir.target import TARGET, Target


def require(condition: object, rule: str) -> None:
    """The verifier turns the ValueError into an InvalidError with a place."""
    if not condition:
        raise ValueError(rule)


def require_type(value: Value, type: Type) -> None:
    if value.type is not type:
        raise ValueError(f"expected {type}, found {value.type}")


def _is_bitcast(a: Type, b: Type) -> bool:
    return a.bits == b.bits > 0 and (a.scalar is b.scalar or not (a.is_pointer or b.is_pointer))


_DEOPTIMIZING = ("llvm.experimental.guard", "llvm.experimental.deoptimize")
_CAST_RULES: dict[str, Callable[[Type, Type], bool]] = {
    "trunc": lambda a, b: a.is_integer and b.is_integer and a.bits > b.bits,
    **dict.fromkeys(("zext", "sext"), lambda a, b: a.is_integer and b.is_integer and a.bits < b.bits),
    "fptrunc": lambda a, b: a.is_float and b.is_float and a.bits > b.bits,
    "fpext": lambda a, b: a.is_float and b.is_float and a.bits < b.bits,
    **dict.fromkeys(("sitofp", "uitofp"), lambda a, b: a.is_integer and b.is_float),
    **dict.fromkeys(("fptosi", "fptoui"), lambda a, b: a.is_float and b.is_integer),
    "ptrtoint": lambda a, b: a.is_pointer and b.is_integer,
    "inttoptr": lambda a, b: a.is_integer and b.is_pointer,
    "bitcast": _is_bitcast,
    "addrspacecast": lambda a, b: a.is_pointer and b.is_pointer and a.scalar is not b.scalar,
    "ptrtoaddr": lambda a, b: a.is_pointer and b.is_integer,
}


def require_pointer(value: Value) -> None:
    if not isinstance(value.type, PointerType):
        raise ValueError(f"expected a pointer, found {value.type}")


class TypeRules(InstructionVisitor[None]):
    """Raises ValueError."""

    def __init__(self, target: Target = TARGET) -> None:
        self._target = target

    def check(self, instruction: Instruction) -> None:
        if flags := instruction.flags:
            unknown = flags.difference(opcodes.FLAGS.get(instruction.opcode, ()))
            require(not unknown, f"it cannot have the flag {min(unknown, default='')}")
            if instruction.opcode in ("select", "phi", "call"):
                require(holds_floats(instruction.type), "fast-math flags need a float result")
        for kind in unsuitable_metadata(instruction) if instruction.metadata else ():
            raise ValueError(f"its !{kind} does not suit it")
        self.visit(instruction)

    def visit_binary(self, instruction: ins.Binary) -> None:
        type, on_floats = instruction.type, instruction.opcode in opcodes.FLOAT_BINARY
        for operand in instruction.operands:
            require_type(operand, type)
        if not (type.is_float if on_floats else type.is_integer):
            raise ValueError(f"it needs {'floats' if on_floats else 'integers'}, not {type}")

    def visit_fneg(self, instruction: ins.Unary) -> None:
        require_type(instruction.value, instruction.type)
        require(instruction.type.is_float, "it needs a float")

    def visit_freeze(self, instruction: ins.Unary) -> None:
        require_type(instruction.value, instruction.type)

    def visit_cast(self, instruction: ins.Cast) -> None:
        source, target, opcode = instruction.value.type, instruction.type, instruction.opcode
        if not _CAST_RULES[opcode](source, target) or (source.lanes != target.lanes and opcode != "bitcast"):
            raise ValueError(f"it cannot turn {source} into {target}")
        if opcode == "ptrtoaddr" and isinstance(source.scalar, PointerType):
            width = self._target.pointer(source.scalar.space).index_bits
            require(target.scalar.bits == width, f"an address has {width} bits")

    def visit_compare(self, instruction: ins.Compare) -> None:
        type = instruction.left.type
        require_type(instruction.right, type)
        require_type(instruction, type.with_scalar(I1))
        if instruction.opcode == "icmp":
            require(type.is_integer or type.is_pointer, "it needs integers or pointers")
            require(instruction.predicate in opcodes.INTEGER_PREDICATES, "its predicate is unknown")
        else:
            require(type.is_float, "it needs floats")
            require(instruction.predicate in opcodes.FLOAT_PREDICATES, "its predicate is unknown")

    def visit_select(self, instruction: ins.Select) -> None:
        if instruction.condition.type is not I1:
            require_type(instruction.condition, instruction.type.with_scalar(I1))
        require(instruction.type is not TOKEN, "it cannot choose a token")
        require_type(instruction.if_true, instruction.type)
        require_type(instruction.if_false, instruction.type)

    def visit_phi(self, instruction: ins.Phi) -> None:
        require(instruction.type.is_sized, "it needs a value")
        for operand in instruction.operands:
            require_type(operand, instruction.type)

    def visit_indirect_call(self, instruction: ins.Call) -> None:
        signature, args = instruction.signature, instruction.args
        require_pointer(instruction.callee)
        require_type(instruction, signature.result)
        extra = len(args) - len(signature.params)
        if extra < 0 or (extra and not signature.variadic):
            raise ValueError(f"it has {len(args)} arguments for {signature}")
        for arg, type in zip(args, signature.params, strict=False):
            require_type(arg, type)
        if callee_name(instruction).startswith(_DEOPTIMIZING):
            require("deopt" in dict(instruction.bundle_sizes), "it needs a deopt bundle")
        for fault in call_faults(instruction):
            raise ValueError(fault)

    def visit_invoke(self, instruction: ins.Invoke) -> None:
        self.visit_indirect_call(instruction)
        require(instruction.unwind.landingpad, "it must unwind to a landingpad")

    def visit_callbr(self, instruction: ins.CallBr) -> None:
        self.visit_indirect_call(instruction)
        require(isinstance(instruction.callee, InlineAsm), "it needs inline assembly")

    def visit_landingpad(self, instruction: ins.LandingPad) -> None:
        require(instruction.operands or instruction.is_cleanup, "it needs a clause, or to be a cleanup")
        require(all(isinstance(it, Constant) for it in instruction.operands), "its clauses must be constants")

    def visit_call(self, instruction: ins.Call, callee: Function) -> None:
        self.visit_indirect_call(instruction)

    def visit_unknown_intrinsic(self, instruction: ins.Call, name: str) -> None:
        self.visit_indirect_call(instruction)

    def visit_intrinsic(self, instruction: ins.Call, intrinsic: Intrinsic) -> None:
        self.visit_indirect_call(instruction)
        callee = instruction.callee
        if isinstance(callee, Function) and callee.signature is not instruction.signature:
            raise ValueError(f"@{callee.name} is {callee.signature}")
        for index in intrinsic.immediates:
            literal = instruction.args[index]
            if not isinstance(literal, ScalarConstant):
                raise ValueError(f"argument {index + 1} must be a literal")
            is_allowed = intrinsic.allows_literal(instruction.args[0].type.shape, literal.bits)
            require(is_allowed, f"argument {index + 1} is too large")

    def visit_va_arg(self, instruction: ins.VaArg) -> None:
        require_pointer(instruction.pointer)

    def visit_alloca(self, instruction: ins.Alloca) -> None:
        require(instruction.allocated.is_sized, "it needs a type that has a size")
        require(
            all(isinstance(count.type, IntType) for count in instruction.operands), "its count is no integer"
        )
        require(instruction.align.bit_count() == 1, "its alignment is not a power of two")

    def _access(self, access: ins.MemoryAccess, *forbidden_orderings: str) -> None:
        type = access.accessed
        require_pointer(access.pointer)
        require(type.is_sized, "it needs a type that has a size")
        require(access.align.bit_count() == 1, "its alignment is not a power of two")
        require(access.ordering not in forbidden_orderings, f"it cannot be {access.ordering or 'plain'}")
        if access.ordering:
            require(type.bits >= 8 and type.bits.bit_count() == 1, f"{type} cannot be atomic")

    def visit_load(self, instruction: ins.Load) -> None:
        self._access(instruction, "release", "acq_rel")

    def visit_store(self, instruction: ins.Store) -> None:
        self._access(instruction, "acquire", "acq_rel")

    def visit_atomicrmw(self, instruction: ins.AtomicRMW) -> None:
        self._access(instruction, "", "unordered")
        type, operation = instruction.type, instruction.operation
        require_type(instruction.value, type)
        allowed = (
            opcodes.FLOAT_UPDATES
            if type.is_float
            else opcodes.INTEGER_UPDATES
            if type.is_integer
            else ("xchg",)
        )
        is_float_update = type.is_float and operation != "xchg"
        require(
            operation in allowed and (is_float_update or not type.lanes), f"{operation} does not suit {type}"
        )

    def visit_cmpxchg(self, instruction: ins.CmpXchg) -> None:
        self._access(instruction, "", "unordered")
        type = instruction.expected.type
        require_type(instruction.replacement, type)
        require_type(instruction, StructType((type, I1)))
        require(isinstance(type, IntType | PointerType), "it needs an integer or a pointer")
        require(
            instruction.failure_ordering in ("monotonic", "acquire", "seq_cst"), "a failure cannot release"
        )

    def visit_fence(self, instruction: ins.Fence) -> None:
        require(instruction.ordering in opcodes.ORDERINGS[2:], f"it cannot be {instruction.ordering}")

    def visit_getelementptr(self, instruction: ins.GetElementPtr) -> None:
        require(instruction.pointer.type.is_pointer, "it needs a pointer")
        require(all(index.type.is_integer for index in instruction.indices), "its indices must be integers")
        lanes = {operand.type.lanes for operand in instruction.operands} - {None}
        require(lanes == {instruction.type.lanes} - {None}, "its vectors differ in length")
        instruction.terms(self._target)

    def visit_extractelement(self, instruction: ins.ExtractElement) -> None:
        require(instruction.vector.type.lanes, "it needs a vector")
        require(isinstance(instruction.index.type, IntType), "its index must be an integer")
        require_type(instruction, instruction.vector.type.scalar)

    def visit_insertelement(self, instruction: ins.InsertElement) -> None:
        require(instruction.type.lanes, "it needs a vector")
        require(isinstance(instruction.index.type, IntType), "its index must be an integer")
        require_type(instruction.vector, instruction.type)
        require_type(instruction.value, instruction.type.scalar)

    def visit_shufflevector(self, instruction: ins.ShuffleVector) -> None:
        type, mask = instruction.left.type, instruction.mask
        require(type.lanes, "it needs vectors")
        require_type(instruction.right, type)
        require(mask and instruction.type.lanes == len(mask), "its mask does not suit its type")
        require(instruction.type.scalar is type.scalar, "it cannot change the type of a lane")
        require(all(0 <= (lane or 0) < 2 * (type.lanes or 0) for lane in mask), "its mask is out of range")

    def visit_extractvalue(self, instruction: ins.ExtractValue) -> None:
        require(instruction.indices, "it needs an index")
        require_type(instruction, member_type(instruction.aggregate.type, instruction.indices))

    def visit_insertvalue(self, instruction: ins.InsertValue) -> None:
        require(instruction.indices, "it needs an index")
        require_type(instruction.aggregate, instruction.type)
        require_type(instruction.value, member_type(instruction.type, instruction.indices))

    def visit_terminator(self, instruction: ins.Terminator) -> None:
        """What `ret` gives depends on the function, and the others here have no operands."""

    def visit_cond_br(self, instruction: ins.CondBr) -> None:
        require_type(instruction.condition, I1)

    def visit_switch(self, instruction: ins.Switch) -> None:
        type, keys = instruction.value.type, instruction.keys
        require(isinstance(type, IntType), "it needs an integer")
        require(len(keys) + 1 == len(instruction.successors), "it needs a block for each case")
        require(len(set(keys)) == len(keys), "it has a case twice")
        require(not max(keys, default=0) >> type.bits, f"a case is too wide for {type}")

    def visit_indirectbr(self, instruction: ins.IndirectBr) -> None:
        require_pointer(instruction.address)
