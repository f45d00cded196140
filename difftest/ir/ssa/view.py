"""Reading a case of either SSA IR."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Mapping, Sequence, Set
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeAlias

from difftest.model.cases import Case, Program
from difftest.model.limits import Limits
from difftest.model.values import Kind, Shape, witness

if TYPE_CHECKING:
    from difftest.ir.ssa.editor import Editor

# The IR's own nodes. Shared code uses only the attributes named here, and asks a View for the rest.
Symbol: TypeAlias = Any  # a function or a global
Block: TypeAlias = Any  # `successors` and `terminator`
Operation: TypeAlias = Any  # `operands`, `flags`, and a terminator's `successors`
Value: TypeAlias = Any  # `type`
Type: TypeAlias = Any  # `is` compares them


class Place(NamedTuple):
    function: Symbol  # None outside any function
    block: Block


class Access(NamedTuple):
    is_store: bool
    value: Value
    address: Value


class LiteralUse(NamedTuple):
    position: int  # in its operation, for `Editor.set_literal`
    type: Type
    shape: Shape
    bits: int


class Variant(NamedTuple):
    """A comparison's predicate, or the kind of an atomic update or of a reduction."""

    word: str = ""
    choices: Sequence[str] = ()


class Trace(NamedTuple):
    ran: Set[Operation]
    values: Mapping[Value, Sequence[Any]]


class View(ABC, Generic[Program]):
    """It never changes its case. A subclass sets these attributes before it calls `__init__`."""

    editor: "type[Editor[Program]]"
    symbols: Sequence[Symbol]
    used_symbols: Set[str]
    places: Mapping[Operation, Place]  # of every operation, in the order of the text
    statements: Sequence[Operation]  # those that can go by themselves: no symbol, terminator or phi
    incoming: Mapping[Value, Sequence[Value]]  # what is passed to each phi, block argument or region's result
    live: Set[Operation | Value]  # what effects and results depend on

    def __init__(self, case: Case[Program], limits: Limits) -> None:
        self.case, self.limits = case, limits
        self.blocks = list(dict.fromkeys(place.block for place in self.places.values()))
        self.functions = [symbol for symbol in self.symbols if self.body(symbol)]
        # The functions that only the case's calls can reach.
        self.entries = [it for it in self.functions if self.name(it) not in self.used_symbols]

    @cached_property
    def calls(self) -> dict[Symbol, list[Operation]]:
        """The direct ones, to each of `functions`."""
        by_name = defaultdict(list)
        for operation in self.possible_calls():
            by_name[self.callee(operation)].append(operation)
        return {function: by_name[self.name(function)] for function in self.functions}

    @cached_property
    def values(self) -> list[Value]:
        """Every argument and result."""
        return list(dict.fromkeys(value for block in self.blocks for value in self.values_in(block)))

    @cached_property
    def number_types(self) -> dict[Type, Shape]:
        """Those of its values and literals."""
        types = [it.type for it in chain(self.values, *map(self.literals, self.places))]
        return {type_: shape for type_ in dict.fromkeys(types) if (shape := self.shape(type_))}

    @cached_property
    def used(self) -> set[Value]:
        return set(chain(*(operation.operands for operation in self.places), *self.incoming.values()))

    @cached_property
    def trace(self) -> Trace:
        return self._run() if self.case.calls else Trace(set(), {})

    def possible_calls(self) -> Sequence[Operation]:
        return self.statements

    def values_in(self, block: Block) -> list[Value]:
        return [*self.arguments(block), *(it for each in self.operations(block) for it in self.results(each))]

    def is_constant(self, operation: Operation) -> bool:
        """Whether it does nothing but give a literal."""
        return not operation.operands and bool(self.literals(operation))

    def has_run(self, block: Block) -> bool:
        return not self.trace.ran.isdisjoint(self.operations(block))

    def seen(self, value: Value) -> list[int]:
        """The first few different numbers that it was at run time."""
        return list(map(witness, self.trace.values.get(value, ()))) if self.is_passed(value.type) else []

    def is_passed(self, type_: Type) -> bool:
        """Whether one of a call's numbers stands for a value of the type."""
        return bool(self.shape(type_))

    def first_seen(self, value: Value) -> int:
        return next(iter(self.seen(value)), 0)

    @abstractmethod
    def _run(self) -> Trace: ...

    @abstractmethod
    def arguments(self, block: Block) -> Sequence[Value]:
        """Those of its function, and its own."""

    @abstractmethod
    def inputs(self, value: Value) -> Sequence[Value]:
        """What it is computed or chosen from."""

    # These look only at the node that they get, so it may be of an editor's copy.

    @abstractmethod
    def name(self, symbol: Symbol) -> str: ...

    @abstractmethod
    def is_variable(self, symbol: Symbol) -> bool:
        """Whether it is a global whose name means nothing to the IR."""

    @abstractmethod
    def parameters(self, function: Symbol) -> list[Value]: ...

    @abstractmethod
    def body(self, symbol: Symbol) -> Sequence[Block]:
        """The entry block first, and none of a nested region. Only a defined function has any."""

    @abstractmethod
    def returns(self, function: Symbol) -> Sequence[Operation]: ...

    @abstractmethod
    def operations(self, block: Block) -> list[Operation]: ...

    @abstractmethod
    def operator(self, operation: Operation) -> str:
        """As `Language.operators` names it."""

    @abstractmethod
    def interchangeable(self, operation: Operation) -> Sequence[str]:
        """The operators that have its types. Those that seldom make it undefined come first."""

    @abstractmethod
    def variant(self, operation: Operation) -> Variant: ...

    @abstractmethod
    def mask(self, operation: Operation) -> Sequence[int]:
        """Of a shuffle, with -1 for a poison lane."""

    @abstractmethod
    def callee(self, operation: Operation) -> str | None: ...

    @abstractmethod
    def results(self, operation: Operation) -> Sequence[Value]: ...

    @abstractmethod
    def literals(self, operation: Operation) -> Sequence[LiteralUse]:
        """The numbers that are written in it."""

    @abstractmethod
    def access(self, operation: Operation) -> Access | None:
        """For a plain load or store."""

    @abstractmethod
    def shape(self, type_: Type) -> Shape | None:
        """Only a number or a vector of numbers has one."""

    @abstractmethod
    def scalar_type(self, kind: Kind, width: int) -> Type: ...

    @abstractmethod
    def element_type(self, type_: Type) -> Type:
        """A scalar is its own."""

    @abstractmethod
    def leaf_count(self, type_: Type) -> int:
        """How many of a call's arguments a parameter of this type takes."""
