"""One function under construction, and the grammar that fills it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from difftest.generators.wasm.catalog import CONSTANTS, LOADS, STRICT_OPCODES
from difftest.generators.wasm.draft import Draft, MemoryPlan
from difftest.generators.wasm.expressions import (
    Code,
    Expr,
    Variable,
    clone,
    constant,
    op,
    passed_nan_width,
    select,
)
from difftest.ir.wasm import (
    OPERATORS,
    V128,
    Function,
    FuncType,
    Instr,
    Label,
    NumType,
    RefType,
    ValType,
    instr,
)
from difftest.model.values import Kind, Shape

MakeValue: TypeAlias = Callable[["Scope", ValType, int], Expr | None]  # None if the rule does not apply
MakeStatement: TypeAlias = Callable[["Scope"], Code | None]
_ATTEMPTS = 4
_STEPS_PER_VALUE = 2  # on average, with the guards
_MOST_NESTING = 4
_REPEATABLE = {"global.get", *(row.name for row in (*LOADS, *(it.row for it in STRICT_OPCODES)))}
_LOCAL_GET = OPERATORS["local.get"]


@dataclass(frozen=True, slots=True)
class Grammar:
    """The rules that one case uses. A rule is repeated as often as its weight says."""

    leaf: Callable[["Scope", ValType, Shape | None], Expr]
    changing: Callable[["Scope", NumType, Shape | None], Expr]  # a leaf that is not a literal
    throw: MakeStatement
    take_risk: MakeStatement
    tail_call: MakeStatement
    dead_code: MakeStatement  # to follow an instruction that never goes on
    numbers: dict[NumType, list[MakeValue]]
    references: list[MakeValue]
    statements: list[MakeStatement]
    risky: list[MakeStatement]  # those that can be made to trap
    inputs: Callable[[Shape], Sequence[int]] = lambda _: ()  # the lanes that arguments will have, if known


class BranchTarget(NamedTuple):
    """A label that is safe to branch to. A loop's never is, or the loop might not end."""

    label: Label
    types: tuple[ValType, ...]


class Pointer(NamedTuple):
    """An address that several accesses share. With `offset` it is aligned, and has 32 bytes after it."""

    memory: MemoryPlan
    variable: Variable
    offset: int


def _is_short(value: Expr) -> bool:
    """One or two instructions on leaves, with no effect: a guard may rely on getting the same again."""
    parts = [value, *(it for it in value.operands if it.code or it.operands)]
    return (
        len(parts) <= 2
        and all(len(it.code) == 1 and it.code[0].op.name in _REPEATABLE for it in parts)
        and not any(leaf.code or leaf.operands for it in parts[1:] for leaf in it.operands)
    )


class Scope:
    def __init__(self, draft: Draft, grammar: Grammar, results: tuple[ValType, ...], budget: int) -> None:
        self.draft = draft
        self.grammar = grammar
        self.choices = draft.choices
        self.swarm = draft.swarm
        self.types = draft.types
        self.results = results
        self.label = Label()
        self.budget = budget  # instructions left
        self.cost = 0  # steps that one call takes, roughly

        self.params: list[Variable] = []
        self.spare_params = 0  # how many more parameters the code may ask for
        self.turn: Variable | None = None  # the parameter that numbers an export's calls
        self.rare_turns = 0
        self.variables: list[Variable] = []  # those that any code may read
        self.targets = [BranchTarget(self.label, results)]
        self.pointer: Pointer | None = None
        self.nesting = 0
        self.repeats = 1  # how often the code at hand runs in one call

        self.is_export = False
        self.is_leaf = False  # as in Callee
        self.call_depth = 0
        self.may_throw = False  # whether the caller expects exceptions
        self.catching = False  # whether an exception thrown here would be expected
        self.prefers_fresh = False  # whether a reference should be to an object that no variable holds
        self.risks = 0
        self.reckless = False  # whether the next rule that can trap should try to
        self.checksum: Variable | None = None
        self.padding: tuple[ValType, ...] = ()  # locals that nothing uses, before those that code does
        self._accesses: list[Instr] = []

    def spend(self, instructions: int) -> None:
        self.budget -= instructions
        self.cost += instructions * self.repeats

    @property
    def has_room(self) -> bool:
        """Whether more statements may be nested here."""
        return self.budget > 0 and self.nesting < _MOST_NESTING

    def dare(self) -> bool:
        """Whether to go over the edge here. It answers yes once in each reckless stretch."""
        if self.reckless and self.choices.chance(0.7):
            self.reckless = False
            return True
        return False

    def value(self, type_: ValType, depth: int | None = None, view: Shape | None = None) -> Expr:
        """An expression of this type or a subtype. `view` says how the bits of a v128 will be read."""
        self.spend(_STEPS_PER_VALUE)
        if depth is None:
            depth = self.swarm.depth
        rules = self.grammar.references if isinstance(type_, RefType) else self.grammar.numbers[type_]
        for _ in range(_ATTEMPTS if depth > 0 and rules else 0):
            value = self.choices.pick(rules)(self, type_, depth)
            if value is not None:
                return self._maybe_kept(value)
        return self.grammar.leaf(self, type_, view)

    def operand(self, type_: ValType, depth: int, view: Shape | None = None) -> Expr:
        """A value below a node of the given depth."""
        return self.value(type_, 0 if depth > 1 and self.choices.chance(0.35) else depth - 1, view)

    def closed(self, type_: ValType, depth: int = 2) -> Expr:
        """An operand whose every bit is determined."""
        return self.fit(self.operand(type_, depth), 0)

    def passed(self, type_: ValType, depth: int = 2) -> Expr:
        """An operand for a call, a branch, a field or a global."""
        return self.fit(self.operand(type_, depth), passed_nan_width(type_))

    def fit(self, value: Expr, nan_width: int) -> Expr:
        """Replaces the value's open NaNs by a literal, unless NaNs of that width may stay."""
        width, type_ = value.nan_width, value.type
        if not width or width == nan_width:
            return value
        assert isinstance(type_, NumType)
        self.spend(5)
        lanes = 128 // width if type_ is V128 else None
        stand_in = constant(type_, self.draft.pool.draw(Shape(Kind.FLOAT, width, lanes)))
        if lanes:
            return op("v128.bitselect", value, stand_in, op(f"f{width}x{lanes}.eq", value, value))
        chosen = select(value, stand_in, op(f"{type_}.eq", value, value))
        chosen.nan_width = 0
        return chosen

    def _maybe_kept(self, value: Expr) -> Expr:
        """Sometimes lets later code use a number again after it was consumed."""
        if isinstance(value.type, RefType) or not self.choices.chance(self.swarm.reuse_chance):
            return value
        variable = Variable(value.type, value.nan_width)
        self.variables.append(variable)
        return Expr(value.type, (value,), (self.access("local.tee", variable),), value.nan_width)

    def statement(self) -> Code:
        self.spend(1)
        for _ in range(_ATTEMPTS):
            code = self.choices.pick(self.grammar.statements)(self)
            if code is not None:
                return code or [instr("nop")]
        return [instr("nop")]

    def add_param(self, type_: ValType, *, private: bool = False) -> Variable:
        """Unless it is private, any code may read it."""
        param = Variable(type_, 0 if self.is_export else passed_nan_width(type_), len(self.params))
        param.writable = not private and self.swarm.is_terse and self.choices.chance(0.4)
        self.params.append(param)
        if not private:
            self.variables.append(param)
        return param

    def define(self, type_: ValType, nan_width: int | None = None) -> Variable:
        """A new local for later code to read. The caller must set it."""
        nan_width = passed_nan_width(type_) if nan_width is None else nan_width
        variable = Variable(type_, nan_width, writable=True, unobserved=True)
        self.variables.append(variable)
        return variable

    def access(self, name: str, variable: Variable) -> Instr:
        """`local.get`, `local.set` or `local.tee`. It gets its index when all parameters are known."""
        access = Instr(OPERATORS[name], (variable,))
        self._accesses.append(access)
        return access

    def copy(self, code: Sequence[Instr], changes: Mapping[Instr, Instr] | None = None) -> Code:
        def copied(node: Instr) -> Instr:
            new = (changes and changes.get(node)) or Instr(node.op, node.args)
            if new.args and type(new.args[0]) is Variable:
                self._accesses.append(new)
            return new

        return clone(code, copied, {})

    def assign(self, variable: Variable, value: Expr) -> Code:
        return [*self.flatten(self.fit(value, variable.nan_width)), self.access("local.set", variable)]

    def perform(self, instruction: Instr, *operands: Expr) -> Code:
        return [*self.flatten(*operands), instruction]

    @contextmanager
    def inside(self, target: BranchTarget | None = None, repeats: int = 1) -> Iterator[None]:
        """Within a block. A reference that is first set there is unknown outside."""
        targets, outer_repeats, known = self.targets, self.repeats, len(self.variables)
        self.targets = [*targets, target] if target else targets
        self.repeats *= repeats
        self.nesting += 1
        yield
        self.nesting -= 1
        self.targets, self.repeats = targets, outer_repeats
        self.variables[known:] = [
            each for each in self.variables[known:] if isinstance(each.type, NumType) or each in self.params
        ]

    def flatten(self, *values: Expr) -> Code:
        """Code that pushes the values."""
        code: Code = []
        ends: dict[Expr, int] = {}  # where the code of each computed value ends
        shared: dict[Expr, Variable] = {}
        for value in values:
            self._emit(value, code, ends, shared)
        for value in sorted(shared, key=ends.__getitem__, reverse=True):
            code.insert(ends[value], self.access("local.tee", shared[value]))
        return code

    def _emit(self, value: Expr, code: Code, ends: dict[Expr, int], shared: dict[Expr, Variable]) -> None:
        if variable := value.variable:
            if variable.position is None:
                code.append(self.access("local.get", variable))
            else:
                code.append(Instr(_LOCAL_GET, (variable.position,)))
        elif value.bits is not None:
            assert isinstance(value.type, NumType)
            code.append(Instr(CONSTANTS[value.type], (value.bits,)))
            if value.is_free:
                self.draft.free_literals.add(code[-1])
        elif value in ends and self.swarm.recomputes and _is_short(value):
            code += self.copy(self.flatten(value))
        elif value in ends:
            code.append(self.access("local.get", shared.setdefault(value, Variable(value.type))))
        else:
            for operand in value.operands:
                self._emit(operand, code, ends, shared)
            code += value.code
            if value.code or value.operands:
                ends[value] = len(code)

    @property
    def signature(self) -> FuncType:
        return FuncType(tuple(param.type for param in self.params), self.results)

    def finish(self, index: int, body: Sequence[Instr], type_: int | None = None) -> int:
        """Puts the function in its reserved place, and returns its type's index."""
        indices = {param: position for position, param in enumerate(self.params)}
        for access in self._accesses:
            access.args = (indices.setdefault(access.args[0], len(indices) + len(self.padding)),)
        locals_ = self.padding + tuple(variable.type for variable in indices)[len(self.params) :]
        type_ = self.types.index_of(self.signature) if type_ is None else type_
        self.draft.functions[index] = Function(type_, locals_, tuple(body), self.label)
        return type_
