"""The Wasm IR, as the rest of difftest sees it."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence

from difftest.ir.language import Change, Language
from difftest.ir.wasm import binary, changes, features, interpreter
from difftest.ir.wasm.dissection import WasmDissection
from difftest.ir.wasm.module import ExternKind, Module
from difftest.ir.wasm.operators import FEATURES, OPERATORS
from difftest.ir.wasm.text import cases, printer
from difftest.ir.wasm.types import Heap, RefType, ValType, shape_of
from difftest.ir.wasm.validation import validate
from difftest.model.cases import Case
from difftest.model.limits import Limits
from difftest.model.outcomes import Outcome, Result
from difftest.model.values import Literal, Signature

_ATOMIC_ACCESSES = {name for name in OPERATORS if name.startswith(("i32.atomic.", "i64.atomic."))}


class WasmLanguage(Language[Module]):
    name = "wasm"
    program_class = Module
    case_suffix = ".wast"
    comment = ";;"
    features = FEATURES
    operators = frozenset(OPERATORS)
    operator_families = (
        *("div_s div_u rem_s rem_u", "rotl rotr", "add_sat_s add_sat_u sub_sat_s sub_sat_u"),
        *("min_s min_u max_s max_u", "min max", "pmin pmax", "relaxed_min relaxed_max"),
        "ceil floor trunc nearest",
    )

    def kind_of(self, operator: str) -> str:
        general = re.sub(r"^[if]\d+x\d+\.", "v128.", operator.removeprefix("typed_"))
        general = re.sub(r"\.(eqz?|ne|[lg][te](_[su])?)$", ".compare", general)
        return re.sub(r"(?<!^v)(?<!\d)\d+", "", general)

    def _family_of(self, operator: str) -> Iterable[str]:
        return _ATOMIC_ACCESSES if operator in _ATOMIC_ACCESSES else super()._family_of(operator)

    def parse(self, text: str) -> Case[Module]:
        return cases.parse_case(text)

    def format_program(self, program: Module) -> str:
        return printer.format_module(program)

    def format_case(self, case: Case[Module]) -> str:
        return cases.format_case(case)

    def decode(self, data: bytes) -> Module:
        return binary.decode(data)

    def encode(self, program: Module) -> bytes:
        return binary.encode(program)

    def copy(self, program: Module) -> Module:
        return binary.decode(binary.encode(program))

    def verify(self, program: Module) -> None:
        validate(program)

    def exports(self, program: Module) -> Mapping[str, Signature]:
        types = {name: program.type_of_function(at) for name, at in program.exported(ExternKind.FUNC).items()}
        return {
            name: Signature(tuple(map(shape_of, type_.params)), tuple(map(shape_of, type_.results)))
            for name, type_ in types.items()
            if all(map(_can_be_passed, type_.params))
        }

    def features_of(self, program: Module) -> frozenset[str]:
        return features.features_of(program)

    def count_operators(self, program: Module) -> Counter[str]:
        return features.count_operators(program)

    def literals_in(self, program: Module) -> Sequence[Literal]:
        return features.literals_in(program)

    def change_between(self, before: Module, after: Module) -> Change:
        return changes.change_between(before, after)

    def dissect(self, case: Case[Module]) -> WasmDissection:
        return WasmDissection(case)

    def interpret(
        self, case: Case[Module], limits: Limits, *, coverage: bool = False, deterministic: bool = False
    ) -> Outcome:
        return interpreter.interpret(case, limits, coverage=coverage, deterministic=deterministic)

    def execute(
        self, program: Module, argv: Sequence[str], limits: Limits, write: Callable[[bytes], object]
    ) -> Result:
        return interpreter.execute(program, argv, limits, write)


def _can_be_passed(type_: ValType) -> bool:
    """The only references that a call can give are null and the host's own."""
    return not isinstance(type_, RefType) or type_.nullable or type_.heap in (Heap.EXTERN, Heap.ANY)


LANGUAGE = WasmLanguage()
