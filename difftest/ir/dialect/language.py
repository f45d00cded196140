"""The dialect IR, as the rest of difftest sees it."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from types import MappingProxyType

from difftest.ir.dialect.changes import change_between
from difftest.ir.dialect.core import Module
from difftest.ir.dialect.declaration import OpDefinition
from difftest.ir.dialect.dialects import BUILT_IN
from difftest.ir.dialect.editing import clone
from difftest.ir.dialect.features import FEATURES, features_of
from difftest.ir.dialect.interpreter import running
from difftest.ir.dialect.interpreter.boundary import exports
from difftest.ir.dialect.promises import without_promises
from difftest.ir.dialect.ssa.dissection import DialectDissection
from difftest.ir.dialect.ssa.view import DialectView
from difftest.ir.dialect.text import format_module, parse_module
from difftest.ir.dialect.traits import SYMBOL, SYMBOL_TABLE
from difftest.ir.dialect.verifier import verify
from difftest.ir.dialect.visitor import walk
from difftest.ir.families import LLVM_FAMILIES
from difftest.ir.language import Change, Flavor
from difftest.ir.run_lines import RunLineLanguage
from difftest.model.cases import Case
from difftest.model.limits import FUZZ_LIMITS, Limits
from difftest.model.outcomes import Outcome, Result
from difftest.model.values import Signature


def _is_instruction(definition: OpDefinition) -> bool:
    is_structure = SYMBOL in definition.traits or SYMBOL_TABLE in definition.traits
    return not is_structure and not definition.name.startswith(("llvm.mlir.global", "llvm.module_flags"))


class DialectLanguage(RunLineLanguage[Module]):
    name = "dialect"
    program_class = Module
    case_suffix = ".mlir"
    comment = "//"
    features = FEATURES
    operators = frozenset(
        each.name for dialect in BUILT_IN for each in dialect.operations if _is_instruction(each)
    )
    operator_families = (
        *LLVM_FAMILIES,
        "divsi divui remsi remui ceildivsi ceildivui floordivsi",
        *("minsi minui maxsi maxui", "addf subf mulf", "minnumf maxnumf", "minimumf maximumf"),
    )
    flavors = MappingProxyType({"generic": Flavor(name, partial(format_module, generic=True), FEATURES)})

    def parse_program(self, text: str) -> Module:
        return parse_module(text)

    def format_program(self, program: Module) -> str:
        return format_module(program)

    def change_between(self, before: Module, after: Module) -> Change:
        return change_between(before, after)

    def copy(self, program: Module) -> Module:
        return clone(program)

    def verify(self, program: Module) -> None:
        verify(program)

    def exports(self, program: Module) -> Mapping[str, Signature]:
        return exports(program)

    def features_of(self, program: Module) -> frozenset[str]:
        return features_of(program)

    def count_operators(self, program: Module) -> Counter[str]:
        """Operations of dialects that are not built in count too, under their own names."""
        code = (top for top in program.body.operations if top.name != "llvm.mlir.global")
        return Counter(each.name for top in code for each in walk(top) if _is_instruction(each.definition))

    def dissect(self, case: Case[Module]) -> DialectDissection:
        return DialectDissection(DialectView(case, FUZZ_LIMITS))

    def interpret(self, case: Case[Module], limits: Limits, *, coverage: bool = False) -> Outcome:
        return running.interpret(case, limits, coverage=coverage)

    def interpret_concretely(self, case: Case[Module], limits: Limits, variant: int) -> Outcome:
        return running.interpret(case, limits, variant=variant)

    def without_unchecked_promises(
        self, program: Module, doubted: frozenset[str]
    ) -> tuple[Module, Sequence[str]] | None:
        return without_promises(program)

    def execute(
        self, program: Module, argv: Sequence[str], limits: Limits, write: Callable[[bytes], object]
    ) -> Result:
        return running.execute(program, argv, limits, write)


LANGUAGE = DialectLanguage()
