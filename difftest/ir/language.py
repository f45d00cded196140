"""What the rest of difftest needs from an IR. Each IR's `language` module has one, as `LANGUAGE`."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from types import MappingProxyType
from typing import Any, Generic, Literal, TypeAlias, cast, get_args

from difftest.ir.dissection import Dissection
from difftest.ir.families import family_names
from difftest.model.cases import Case, Program
from difftest.model.errors import UnsupportedError, UsageError
from difftest.model.limits import Limits
from difftest.model.outcomes import Outcome, Result
from difftest.model.values import Literal as Number
from difftest.model.values import Signature

IR_OF_SUFFIX = {
    ".wast": "wasm",
    ".wat": "wasm",
    ".wasm": "wasm",
    ".ll": "llvm",
    ".bc": "llvm",
    ".mlir": "dialect",
}
BINARY_SUFFIXES = (".wasm", ".bc")
MLIR_SOURCE_NAME = "difftest-input.mlir"  # as mlir-opt gets a text, so its locations are places in that text
IrName: TypeAlias = Literal["wasm", "llvm", "dialect"]
IR_NAMES: tuple[str, ...] = get_args(IrName)


class Change(IntEnum):
    """How much a transform has done to a program."""

    NONE = 0
    FORM = 1  # no more than it may do to prepare any program for its real work
    SUBSTANCE = 2


@dataclass(frozen=True)
class Flavor:
    """Another way to print an IR's text, for tools that cannot read the usual one."""

    ir: str
    format: Callable[[Any], str]  # raises UnsupportedError for a program that it cannot express
    features: frozenset[str]  # those that it always can


class Language(ABC, Generic[Program]):
    """No method changes the program that it is given, and none recurses on the depth of its code."""

    name: str
    program_class: type[Program]
    case_suffix: str  # of a text file that holds the calls too
    comment: str  # starts a line comment
    features: frozenset[str]  # the optional parts of the IR, which an oracle or a lowering may lack
    operators: frozenset[str]  # everything that `count_operators` can name
    operator_families: Sequence[str]  # as `families.py` describes
    has_worlds = False  # whether a call can bring one
    flavors: Mapping[str, Flavor] = MappingProxyType({})

    @property
    def generated_operators(self) -> frozenset[str]:
        """Those that a campaign can be expected to cover. The others come only with users' programs."""
        return self.operators

    def similar_operators(self, operator: str) -> list[str]:
        """The others of its family, shortest first. They need not have its type."""
        others = self.operators.intersection(self._family_of(operator)) - {operator}
        return sorted(others, key=lambda name: (len(name), name))

    def kind_of(self, operator: str) -> str:
        """Its name without a width or a predicate, where the name has those."""
        return operator

    def _family_of(self, operator: str) -> Iterable[str]:
        return family_names(operator, self.operator_families)

    @abstractmethod
    def parse(self, text: str) -> Case[Program]:
        """Reads a program and any calls, unverified. Raises InputError or UnsupportedError."""

    @abstractmethod
    def format_program(self, program: Program) -> str: ...

    @abstractmethod
    def format_case(self, case: Case[Program]) -> str:
        """The program and its calls, with the result of each call that has one. `parse` reads it back."""

    @abstractmethod
    def change_between(self, before: Program, after: Program) -> Change: ...

    def decode(self, data: bytes) -> Program:
        raise UnsupportedError(f"a binary form of the {self.name} IR")

    def encode(self, program: Program) -> bytes:
        raise UnsupportedError(f"a binary form of the {self.name} IR")

    @abstractmethod
    def copy(self, program: Program) -> Program:
        """One that shares nothing mutable with it."""

    @abstractmethod
    def verify(self, program: Program) -> None:
        """Raises InvalidError."""

    @abstractmethod
    def exports(self, program: Program) -> Mapping[str, Signature]:
        """The functions that a case can call."""

    @abstractmethod
    def features_of(self, program: Program) -> frozenset[str]:
        """Every feature that an engine needs in order to accept this valid program."""

    @abstractmethod
    def count_operators(self, program: Program) -> Counter[str]:
        """The instructions of all function bodies, by mnemonic."""

    def literals_in(self, program: Program) -> Sequence[Number]:
        """The numbers that its code names."""
        return ()

    @abstractmethod
    def dissect(self, case: Case[Program]) -> Dissection[Program]: ...

    @abstractmethod
    def interpret(self, case: Case[Program], limits: Limits, *, coverage: bool = False) -> Outcome:
        """Runs a valid case on the IR's own interpreter. Whatever the program does is a Result."""

    def interpret_concretely(self, case: Case[Program], limits: Limits, variant: int) -> Outcome | None:
        """Follows one legal execution, which the variant picks. None if the interpreter cannot."""
        return None

    def retargeted(self, case: Case[Program], triple: str) -> Case[Program]:
        """For another machine, or itself if it is for that one. Raises UnsupportedError."""
        return case

    def linked(self, output: Program, original: Program) -> Program:
        """A transform's output, with what it may expect a linker to add. Raises UnsupportedError."""
        return output

    def without_unchecked_promises(
        self, program: Program, doubted: frozenset[str]
    ) -> tuple[Program, Sequence[str]] | None:
        """A copy without those that are not enforced or that a run doubted, and their names; None if none."""
        return None

    @abstractmethod
    def execute(
        self, program: Program, argv: Sequence[str], limits: Limits, write: Callable[[bytes], object]
    ) -> Result:
        """Runs `main` as a C program, passing its output to `write`. A normal end is Status.EXITED."""


def ir_name(name: str) -> IrName:
    """A layer finds its part for an IR by one `match` on this, and mypy checks that it has them all.

    Each arm does its own import, so that a command pays only for the IRs that it uses.
    """
    if name not in IR_NAMES:
        raise UsageError(f"unknown IR {name!r}; choose from {', '.join(IR_NAMES)}")
    return cast(IrName, name)


def language(name: str) -> Language[Any]:
    match ir_name(name):
        case "wasm":
            from difftest.ir.wasm import language as wasm

            return wasm.LANGUAGE
        case "llvm":
            from difftest.ir.llvm import language as llvm

            return llvm.LANGUAGE
        case "dialect":
            from difftest.ir.dialect import language as dialect

            return dialect.LANGUAGE


def flavor_named(name: str, ir: str = "") -> Flavor:
    """A flavor of one IR, or of any."""
    flavors = {key: it for each in ([ir] if ir else IR_NAMES) for key, it in language(each).flavors.items()}
    if name not in flavors:
        hint = f"; choose from {', '.join(flavors)}" if flavors else ""
        raise UsageError(f"{f'the {ir} IR has' if ir else 'there is'} no flavor {name!r}{hint}")
    return flavors[name]
