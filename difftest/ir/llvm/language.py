"""The LLVM IR, as the rest of difftest sees it."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from types import MappingProxyType

from difftest.ir.families import LLVM_FAMILIES
from difftest.ir.language import Change, Flavor
from difftest.ir.llvm import bitcode, usage
from difftest.ir.llvm.changes import change_between
from difftest.ir.llvm.editing import clone_module, literals_in
from difftest.ir.llvm.features import FEATURES, MINI_FEATURES, UNGENERATED_FEATURES
from difftest.ir.llvm.interpreter.cases import interpret
from difftest.ir.llvm.interpreter.engine import ExecutionEngine
from difftest.ir.llvm.interpreter.unchecked import without_unchecked
from difftest.ir.llvm.intrinsics import INTRINSICS
from difftest.ir.llvm.mini import format_mini
from difftest.ir.llvm.module import Module, exports, mnemonic
from difftest.ir.llvm.opcodes import OPCODES
from difftest.ir.llvm.retargeting import retargeted
from difftest.ir.llvm.ssa.dissection import LlvmDissection
from difftest.ir.llvm.ssa.view import LlvmView
from difftest.ir.llvm.text.parser import parse_module
from difftest.ir.llvm.text.printer import format_module
from difftest.ir.llvm.verifier import verify
from difftest.ir.llvm.world.linking import linked
from difftest.ir.run_lines import RunLineLanguage
from difftest.model.cases import Case
from difftest.model.limits import FUZZ_LIMITS, Limits
from difftest.model.outcomes import Outcome, Result
from difftest.model.values import Literal, Signature


class LlvmLanguage(RunLineLanguage[Module]):
    name = "llvm"
    program_class = Module
    case_suffix = ".ll"
    comment = ";"
    has_worlds = True
    features = frozenset(FEATURES)
    operators = frozenset([*OPCODES, *(f"llvm.{name}" for name in INTRINSICS)])
    operator_families = LLVM_FAMILIES
    flavors = MappingProxyType({"mini": Flavor(name, format_mini, MINI_FEATURES)})

    @cached_property
    def generated_operators(self) -> frozenset[str]:
        rare = UNGENERATED_FEATURES | {"unknown_intrinsics"}
        return self.operators - {f"llvm.{name}" for name, row in INTRINSICS.items() if row.feature in rare}

    def parse_program(self, text: str) -> Module:
        return parse_module(text)

    def format_program(self, program: Module) -> str:
        return format_module(program)

    def change_between(self, before: Module, after: Module) -> Change:
        return change_between(before, after)

    def decode(self, data: bytes) -> Module:
        return parse_module(bitcode.bitcode_to_text(data))

    def encode(self, program: Module) -> bytes:
        return bitcode.text_to_bitcode(format_module(program))

    def copy(self, program: Module) -> Module:
        return clone_module(program)

    def verify(self, program: Module) -> None:
        verify(program)

    def exports(self, program: Module) -> Mapping[str, Signature]:
        return exports(program)

    def features_of(self, program: Module) -> frozenset[str]:
        return usage.features_of(program)

    def count_operators(self, program: Module) -> Counter[str]:
        return Counter(map(mnemonic, program.instructions()))

    def literals_in(self, program: Module) -> Sequence[Literal]:
        return literals_in(program.instructions())

    def dissect(self, case: Case[Module]) -> LlvmDissection:
        return LlvmDissection(LlvmView(case, FUZZ_LIMITS))

    def interpret(self, case: Case[Module], limits: Limits, *, coverage: bool = False) -> Outcome:
        return interpret(case, limits, coverage=coverage)

    def interpret_concretely(self, case: Case[Module], limits: Limits, variant: int) -> Outcome:
        return interpret(case, limits, variant=variant)

    def retargeted(self, case: Case[Module], triple: str) -> Case[Module]:
        return retargeted(case, triple)

    def linked(self, output: Module, original: Module) -> Module:
        return linked(output, original)

    def without_unchecked_promises(
        self, program: Module, doubted: frozenset[str]
    ) -> tuple[Module, Sequence[str]] | None:
        return without_unchecked(program, doubted)

    def execute(
        self, program: Module, argv: Sequence[str], limits: Limits, write: Callable[[bytes], object]
    ) -> Result:
        return ExecutionEngine(program, limits=limits, write=write).run_main(argv)


LANGUAGE = LlvmLanguage()
