"""How an operation is declared. The one declaration drives the builder, the verifier, the parser, the
printer and the interpreter."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, Any, TypeVar

from difftest.ir.dialect.core import SEGMENT_SIZES, Operation, Value, symbols_of
from difftest.ir.dialect.types import Type

if TYPE_CHECKING:
    from difftest.ir.dialect.interpreter.control import Planner
    from difftest.ir.dialect.interpreter.instance import Instance, Step
    from difftest.ir.dialect.interpreter.variables import Variable
    from difftest.ir.dialect.properties import Property
    from difftest.ir.dialect.syntax.formats import Syntax
    from difftest.ir.dialect.syntax.type_parser import TypeReaders

Item = TypeVar("Item")

# Called once for each operation that runs. It returns the function from operands to the result, or to a
# tuple of results if there are several.
Meaning = Callable[[Operation, "Instance"], Callable[..., Any]]
Verifier = Callable[[Operation, "Symbols"], None]  # raises Violation
# Instead of a meaning, for an operation that branches, calls or runs a region: the step that goes on from it.
Control = Callable[[Operation, "Planner"], "Step"]


class Violation(Exception):
    """An operation breaks a rule. The verifier adds its name and its place."""


def require(condition: object, rule: str) -> None:
    if not condition:
        raise Violation(rule)


@dataclass(frozen=True)
class Constraint:
    """The types that an operand or a result may have."""

    description: str
    accepts: Callable[[Type], bool]


@dataclass(frozen=True)
class Like:
    """The type of the named operand or result, or one that follows from it."""

    name: str
    derive: Callable[[Type], Type] = lambda type_: type_


@dataclass(frozen=True)
class Computed:
    """A result type that follows from the operands and the properties. It may raise Violation."""

    compute: Callable[[Operation], Type]


TypeRule = Type | Constraint | Like | Computed


@dataclass(frozen=True)
class Variadic:
    """Any number of values, or up to `most`. Several operands can be such only with the property SEGMENTS."""

    rule: TypeRule
    most: int | None = None


@dataclass(frozen=True, eq=False)
class Trait:
    name: str
    check: Callable[[Operation], None] | None = None  # raises Violation


class Symbols:
    """Looks up symbols for verifiers."""

    def __init__(self) -> None:
        self._tables: dict[Operation, dict[str, Operation]] = {}
        self.table: Operation | None = None  # the nearest symbol table around what is being verified

    def find(self, name: str, *kinds: str) -> Operation:
        """The symbol, which must be one of the named operations."""
        if self.table and self.table not in self._tables:
            self._tables[self.table] = symbols_of(self.table)
        found = self._tables[self.table].get(name) if self.table else None
        if found is None or found.name not in kinds:
            raise Violation(f"@{name} is not a {' or a '.join(kinds)} of this module")
        return found


@dataclass(frozen=True, eq=False)
class OpDefinition:
    name: str
    operands: Mapping[str, TypeRule | Variadic] = field(default_factory=dict)
    results: Mapping[str, TypeRule | Variadic] = field(default_factory=dict)
    properties: Sequence[Property] = ()
    traits: Sequence[Trait] = ()
    successors: int | None = 0  # None for any number
    regions: int | None = 0
    syntax: Syntax | None = None  # the custom form; every operation also has the generic one
    verify: Verifier | None = None
    meaning: Meaning | None = None
    control: Control | None = None
    variable: Callable[[Operation], Variable | None] | None = None  # of a global; None if it is only declared
    # The attributes that MLIR wants in the generic form, to tell groups of operands apart.
    segments: Callable[[Operation], Mapping[str, Sequence[int]]] | None = None
    feature: str = ""  # one that a program needs to have it, besides its dialect's
    is_known: bool = True
    # If not, a broken rule makes it unsupported, and not invalid, where it has a type that is not modelled.
    covers_all_types: bool = True

    @classmethod
    def unknown(cls, name: str) -> OpDefinition:
        """Stands for an operation that no dialect declares. Its properties stay attributes."""
        return cls(name, successors=None, regions=None, is_known=False)

    @cached_property
    def dialect(self) -> str:
        return self.name.partition(".")[0]

    @cached_property
    def property_named(self) -> Mapping[str, Property]:
        return {each.name: each for each in self.properties}

    @cached_property
    def flags(self) -> frozenset[str]:
        """Those that the operation may carry."""
        return frozenset(flag for each in self.properties for flag in each.flags)

    @cached_property
    def rules(self) -> Mapping[str, TypeRule]:
        """Of the operands and the results, by name."""
        declared = {**self.operands, **self.results}
        return {name: rule.rule if isinstance(rule, Variadic) else rule for name, rule in declared.items()}

    def groups(self, operation: Operation) -> dict[str, Sequence[Value]]:
        """The operands and the results by their declared names. Raises Violation."""
        operands = self.group_operands(operation, operation.operands)
        return operands | split(self.results, operation.results, "results")

    def group_operands(self, operation: Operation, items: Sequence[Item]) -> dict[str, Sequence[Item]]:
        """Shares out anything of which there is one for each operand."""
        sizes = operation.properties.get(SEGMENT_SIZES)
        if sizes is None:
            return split(self.operands, items, "operands")
        rules = self.operands.values()
        require(
            len(sizes) == len(rules) and sum(sizes) == len(items) and all(map(_allows, rules, sizes)),
            "the segment sizes do not fit the operands",
        )
        rest = iter(items)
        return {name: list(islice(rest, size)) for name, size in zip(self.operands, sizes, strict=True)}

    def infer(self, name: str, known: Mapping[str, Sequence[Type]], operation: Operation) -> Type:
        """The type that an operand or a result must have, given those of the others. Raises Violation."""
        rule = self.rules[name]
        if isinstance(rule, Type):
            return rule
        if isinstance(rule, Computed):
            return rule.compute(operation)
        if isinstance(rule, Like) and known.get(rule.name):
            return rule.derive(known[rule.name][0])
        raise Violation(f"the type of '{name}' must be given")

    def __repr__(self) -> str:
        return f"<definition of {self.name}>"


def _allows(rule: TypeRule | Variadic, count: int) -> bool:
    if not isinstance(rule, Variadic):
        return count == 1
    return count >= 0 and (rule.most is None or count <= rule.most)


def split(
    declared: Mapping[str, TypeRule | Variadic], items: Sequence[Item], what: str
) -> dict[str, Sequence[Item]]:
    groups: dict[str, Sequence[Item]] = {}
    start, spare = 0, len(items) - sum(type(rule) is not Variadic for rule in declared.values())
    for name, rule in declared.items():
        count = 1
        if type(rule) is Variadic:
            count = max(spare if rule.most is None else min(spare, rule.most), 0)
            spare -= count
        groups[name] = items[start : start + count]
        start += count
    if start != len(items):
        raise Violation(f"expected {start} {what}, but there are {len(items)}")
    return groups


@dataclass(frozen=True)
class Dialect:
    name: str
    operations: Sequence[OpDefinition]
    types: TypeReaders = field(default_factory=dict)
