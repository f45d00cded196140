"""A builder that can leave its function with a trap, and that folds the lowering's own checks."""

import operator
from collections.abc import Callable, Sequence
from enum import IntEnum
from typing import TypeAlias

from difftest.ir import llvm
from difftest.ir.llvm import I1, I32, Block, ScalarConstant, Type, Value, const
from difftest.model.outcomes import STATUS_GLOBAL, THREW_CODE, Trap


class Exhaustion(IntEnum):
    """Status codes for what the lowered program runs out of."""

    STACK = THREW_CODE - 1
    MEMORY = THREW_CODE - 2
    TIME = THREW_CODE - 3  # a wait that nothing can end


Failure: TypeAlias = Trap | Exhaustion

_RELATIONS: dict[str, Callable[[int, int], bool]] = {
    "eq": operator.eq,
    "ne": operator.ne,
    "ugt": operator.gt,
    "ult": operator.lt,
}
_ARITHMETIC: dict[str, Callable[[int, int], int]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "and": operator.and_,
}
_IDENTITIES = (("add", 0), ("sub", 0), ("mul", 1))


def internal_global(module: llvm.Module, name: str, initial: llvm.Constant) -> llvm.GlobalVariable:
    """The private variable of this name, which is added if there is none."""
    return module.globals.get(name) or module.add_global(name, initial, linkage="internal")


class Code(llvm.Builder):
    """The program's own operators go through Builder's methods, so that folding them is left to LLVM."""

    def __init__(self, module: llvm.Module, function: llvm.Function) -> None:
        super().__init__(module, function)
        self.can_fail = False  # whether the function may return with its status set
        self.unquieted: dict[Value, Value] = {}  # for a float result, the same before its NaN was replaced
        self.before_return: Callable[[], object] = lambda: None
        self._exits: dict[Failure | None, Block] = {}

    @property
    def status(self) -> llvm.GlobalVariable:
        return self.module.globals.get(STATUS_GLOBAL) or self.module.add_global(STATUS_GLOBAL, const(I32, 0))

    def place(self, block: Block) -> None:
        """Moves to a block that was made before its place in the function was known."""
        self.function.blocks.append(block)
        self.block = block

    def branch_if(self, condition: Value, target: Block) -> None:
        """Goes on in a new block if the condition is false."""
        onward = Block()
        self.cond_br(condition, target, onward)
        self.place(onward)

    def exit_for(self, failure: Failure | None) -> Block:
        """The block that reports a failure and returns. With None, it leaves the status as it is."""
        self.can_fail = True
        if failure not in self._exits:
            self._exits[failure] = Block(_exit_name(failure))
        return self._exits[failure]

    def fail_if(self, condition: Value, failure: Failure) -> None:
        if condition != llvm.FALSE:
            self.branch_if(condition, self.exit_for(failure))

    def non_null(self, reference: Value) -> Value:
        self.fail_if(self.holds("eq", reference, 0), Trap.NULL_REFERENCE)
        return reference

    def leave(self, results: Sequence[Value]) -> None:
        """Takes each result, or the one struct that holds them."""
        struct = self.function.result
        if isinstance(struct, llvm.StructType) and len(results) > 1:
            results = [self.aggregate(struct, list(map(self.bitcast, results, struct.fields)))]
        self.before_return()
        self.ret(*results)

    def results_of(self, call: llvm.Call, types: Sequence[Type]) -> list[Value]:
        if len(types) > 1:
            return [self.bitcast(self.extractvalue(call, index), type_) for index, type_ in enumerate(types)]
        return [call] if types else []

    def leave_with_zeros(self) -> None:
        result = self.function.result
        self.leave([] if result is llvm.VOID else [llvm.zero(result)])

    def finish(self) -> None:
        for failure, block in self._exits.items():
            self.place(block)
            if failure is not None:
                self.store(const(I32, failure.code if isinstance(failure, Trap) else failure), self.status)
            self.leave_with_zeros()
        self._sweep()

    def _sweep(self) -> None:
        """Removes the phis, views and NaN replacements that were made in case they were needed."""
        spare: set[Value] = set()
        needed: list[Value] = []
        for instruction in self.function.instructions():
            if isinstance(instruction, llvm.Select) and instruction in self.unquieted:
                spare.update((instruction, instruction.condition))
            elif isinstance(instruction, llvm.Phi) or instruction.opcode in ("bitcast", "zext"):
                spare.add(instruction)
        for instruction in self.function.instructions():
            if instruction not in spare:
                needed += instruction.operands
        while needed:
            value = needed.pop()
            if isinstance(value, llvm.Instruction) and value in spare:
                spare.remove(value)
                needed += value.operands
        for block in self.function.blocks:
            block.instructions = [each for each in block.instructions if each not in spare]

    def view(self, value: Value, type_: Type) -> Value:
        """The same 128 bits as other lanes."""
        if value.type is type_:
            return value
        if isinstance(value, llvm.Cast) and value.opcode == "bitcast":
            value = value.value
        bits = llvm.bits_of(value)
        return self.bitcast(value, type_) if bits is None else llvm.from_bits(type_, bits)

    def truth(self, value: Value) -> Value:
        """An i32 as a condition."""
        if isinstance(value, llvm.Cast) and value.opcode == "zext" and value.value.type is I1:
            return value.value
        return self.icmp("ne", value, 0)

    def holds(self, relation: str, left: Value, right: Value | int) -> Value:
        right = const(left.type, right) if isinstance(right, int) else right
        if isinstance(left, ScalarConstant) and isinstance(right, ScalarConstant):
            return const(I1, _RELATIONS[relation](left.bits, right.bits))
        return self.icmp(relation, left, right)

    def folded(self, opcode: str, left: Value, right: Value | int) -> Value:
        right = const(left.type, right) if isinstance(right, int) else right
        if isinstance(right, ScalarConstant):
            if isinstance(left, ScalarConstant):
                return const(left.type, _ARITHMETIC[opcode](left.bits, right.bits))
            if (opcode, right.bits) in _IDENTITIES:
                return left
        return self.binary(opcode, left, right)

    def fitted(self, value: Value, type_: Type) -> Value:
        """Truncates, or extends with zeros."""
        return const(type_, value.bits) if isinstance(value, ScalarConstant) else self.resize(value, type_)


def _exit_name(failure: Failure | None) -> str:
    if failure is None:
        return "unwind"
    return f"trap.{failure}" if isinstance(failure, Trap) else f"exhausted.{failure.name.lower()}"
