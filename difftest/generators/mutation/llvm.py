"""What mutation must know of LLVM's instructions."""

from collections.abc import Collection, Iterable, Sequence

from difftest.generators.mutation.ssa import OFTEN_UNDEFINED, SsaMutation, SsaMutator
from difftest.ir import llvm
from difftest.ir.llvm import INTRINSICS, Instruction, Intrinsic, Module, Type, Value, opcodes
from difftest.ir.llvm.module import called_intrinsic
from difftest.ir.llvm.ssa.view import LlvmView
from difftest.model.cases import Case
from difftest.model.limits import FUZZ_LIMITS

_OPCODE_GROUPS = (
    opcodes.INTEGER_BINARY,
    opcodes.FLOAT_BINARY,
    ("sext", "zext"),
    ("sitofp", "uitofp"),
    ("fptosi", "fptoui"),
)
_KEEPS_ITS_FLAGS = ("call", "phi", "cmpxchg")
_UNIFORM = [it for it in INTRINSICS.values() if it.params and {*it.params, it.result} == {"T"}]


def mutator(case: Case[Module]) -> SsaMutator[Module]:
    return SsaMutator(LlvmView(case, FUZZ_LIMITS), _Mutation)


class _Mutation(SsaMutation[Module]):
    it: Instruction

    def fixed_operands(self) -> Collection[int]:
        """A field's index, and an intrinsic's literal."""
        if isinstance(self.it, llvm.GetElementPtr):
            return [at for at, (index, _) in enumerate(self.it.terms(), 1) if index is None]
        intrinsic = called_intrinsic(self.it)
        return [at + 1 for at in intrinsic.immediates] if intrinsic else []

    def fitting_operators(self) -> Iterable[str]:
        it, old = self.it, called_intrinsic(self.it)
        if not old or it.type is llvm.VOID:
            return filter(
                self.draws.allows, next((group for group in _OPCODE_GROUPS if it.opcode in group), ())
            )
        overloads = old.overloads([arg.type for arg in it.operands[1:]], it.type)
        alike = (new for new in INTRINSICS.values() if _typing(new) == _typing(old))
        return (f"llvm.{new.name}" for new in alike if self.can_call(new, *overloads))

    def possible_flags(self) -> Sequence[str]:
        it = self.it
        is_fixed = it.opcode in _KEEPS_ITS_FLAGS or (it.opcode == "select" and not it.type.is_float)
        return () if is_fixed else opcodes.FLAGS.get(it.opcode, ())

    def detail(self) -> bool:
        it, other = self.it, self.draws.other
        if isinstance(it, llvm.Compare):
            predicates = opcodes.INTEGER_PREDICATES if it.opcode == "icmp" else opcodes.FLOAT_PREDICATES
            it.predicate = other(predicates, it.predicate) or it.predicate
        elif isinstance(it, llvm.AtomicRMW) and self.view.shape(it.type):
            updates = opcodes.FLOAT_UPDATES if it.type.is_float else opcodes.INTEGER_UPDATES
            it.operation = other(updates, it.operation) or it.operation
        elif isinstance(it, llvm.ShuffleVector):
            at, lane = self.choices.below(len(it.mask)), self.choices.below(2 * (it.left.type.lanes or 1))
            it.mask = (*it.mask[:at], lane, *it.mask[at + 1 :])
        elif isinstance(it, llvm.CondBr):
            it.successors.reverse()
        else:
            return False
        return True

    def operation_on(self, value: Value) -> Instruction | None:
        intrinsic = self.draws.other(it for it in _UNIFORM if self.can_call(it, value.type))
        group = opcodes.FLOAT_BINARY if value.type.is_float else opcodes.INTEGER_BINARY
        safe = (it for it in group if value.type.is_float or not it.endswith(OFTEN_UNDEFINED))
        new: Instruction
        if intrinsic and self.choices.chance(0.4):
            callee = self.editor.module.declare_intrinsic(intrinsic.name, value.type)
            others = [self.value_like(value) for _ in intrinsic.params[1:]]
            new = llvm.Call(callee.signature, callee, [value, *others])
        elif opcode := self.draws.other(filter(self.draws.allows, safe)):
            new = llvm.Binary(opcode, value, self.value_like(value))
        else:
            return None
        self.block.instructions.insert(self.position(), new)
        return new

    def can_call(self, intrinsic: Intrinsic, *overloads: Type) -> bool:
        return intrinsic.accepts(*overloads) and self.draws.allows(
            f"llvm.{intrinsic.name}", intrinsic.feature
        )


def _typing(intrinsic: Intrinsic) -> object:
    return intrinsic.params, intrinsic.result, len(intrinsic.domains), intrinsic.immediates
