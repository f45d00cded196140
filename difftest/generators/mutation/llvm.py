"""What mutation must know of LLVM's instructions."""

from collections.abc import Collection, Sequence

from difftest.generators.mutation.ssa import OFTEN_UNDEFINED, SsaMutation, SsaMutator
from difftest.ir import llvm
from difftest.ir.llvm import INTRINSICS, Instruction, Module, Value, opcodes
from difftest.ir.llvm.features import UNGENERATED_FEATURES
from difftest.ir.llvm.module import called_intrinsic, needs_its_literals
from difftest.ir.llvm.ssa.view import LlvmView
from difftest.model.cases import Case
from difftest.model.limits import FUZZ_LIMITS

_KEEPS_ITS_FLAGS = ("call", "phi", "cmpxchg", "alloca")
_UNIFORM = [
    it
    for it in INTRINSICS.values()
    if it.params and {*it.params, it.result} == {"T"} and it.feature not in UNGENERATED_FEATURES
]


def mutator(case: Case[Module]) -> SsaMutator[Module]:
    return SsaMutator(LlvmView(case, FUZZ_LIMITS), _Mutation)


class _Mutation(SsaMutation[Module]):
    it: Instruction

    def fixed_operands(self) -> Collection[int]:
        """A field's index, an intrinsic's literal, and what is in a bundle."""
        if isinstance(self.it, llvm.GetElementPtr):
            return [
                at
                for at, (index, _) in enumerate(self.it.terms(self.editor.module.target), 1)
                if index is None
            ]
        if not isinstance(self.it, llvm.Call):
            return []
        if needs_its_literals(self.it):
            return [at for at, it in enumerate(self.it.operands) if isinstance(it, llvm.Constant)]
        intrinsic, in_bundles = called_intrinsic(self.it), range(len(self.it.args), len(self.it.operands) - 1)
        return [at + 1 for at in (*(intrinsic.immediates if intrinsic else ()), *in_bundles)]

    def is_allowed(self, operator: str) -> bool:
        intrinsic = INTRINSICS[operator.removeprefix("llvm.")] if operator.startswith("llvm.") else None
        return self.draws.allows(operator, intrinsic.feature if intrinsic else None)

    def possible_flags(self) -> Sequence[str]:
        it = self.it
        is_fixed = it.opcode in _KEEPS_ITS_FLAGS or (it.opcode == "select" and not it.type.is_float)
        return () if is_fixed else opcodes.FLAGS.get(it.opcode, ())

    def operation_on(self, value: Value) -> Instruction | None:
        fitting = (it for it in _UNIFORM if it.accepts(value.type))
        intrinsic = self.draws.other(it for it in fitting if self.is_allowed(f"llvm.{it.name}"))
        group = opcodes.FLOAT_BINARY if value.type.is_float else opcodes.INTEGER_BINARY
        safe = (it for it in group if value.type.is_float or not it.endswith(OFTEN_UNDEFINED))
        new: Instruction
        if intrinsic and self.choices.chance(0.4):
            callee = self.editor.module.declare_intrinsic(intrinsic.name, value.type)
            others = [self.value_like(value) for _ in intrinsic.params[1:]]
            new = llvm.Call(callee.signature, callee, [value, *others])
        elif opcode := self.draws.other(filter(self.is_allowed, safe)):
            new = llvm.Binary(opcode, value, self.value_like(value))
        else:
            return None
        self.block.instructions.insert(self.position(), new)
        return new
