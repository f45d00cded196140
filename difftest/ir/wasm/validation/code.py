"""Type-checks code with a stack of operand types, and can say what that stack holds at each instruction."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from difftest.ir.wasm.flat import MAY_FOLLOW, STRUCTURAL
from difftest.ir.wasm.instructions import Arm, Block, Catch, End, Instr, InstrSeq, Label, walk
from difftest.ir.wasm.module import Function
from difftest.ir.wasm.operators import OPERATORS, Family, Operator
from difftest.ir.wasm.types import EXNREF, I32, FuncType, Heap, RefType, ValType, is_defaultable
from difftest.ir.wasm.validation.context import Context, lookup
from difftest.ir.wasm.validation.signatures import require, require_subtype, signature
from difftest.model.errors import InputError, InvalidError

Operand: TypeAlias = ValType | None  # None is a value that dead code takes from nowhere, of any type
_ANY_REFERENCE = RefType(-1, nullable=False)  # such a value, once it is known to be a reference
_LOOP, _IF = OPERATORS["loop"], OPERATORS["if"]


class Typing(NamedTuple):
    """What an instruction does to the stack. A block is one instruction here, with its condition if any."""

    pops: tuple[Operand, ...]  # the types found, bottom first; they may be subtypes of those needed
    pushes: tuple[Operand, ...]
    height: int  # how many operands its own sequence had on the stack before it
    reachable: bool  # False after an instruction that ends the flow, here or in a sequence around it


def operand_types(context: Context, function: Function) -> dict[Instr, Typing]:
    """The typing of every node but the arms. Raises InvalidError."""
    checker = _Recorder(context, context.func_type(function.type), function.locals, function.label)
    checker.check(function.body)
    return checker.typings


@dataclass(slots=True)
class _Frame:
    part: Operator | None  # the block or the arm that we are in; None for the outermost sequence
    label: Label
    type: FuncType
    base: int  # the stack's height outside
    initialised: int  # how many locals had been initialised outside
    entered: bool = True  # whether its start is reachable
    dead: bool = False

    @property
    def branch_types(self) -> tuple[ValType, ...]:
        return self.type.params if self.part is _LOOP else self.type.results


class CodeChecker:
    def __init__(self, context: Context, type_: FuncType, locals_: Sequence[ValType], label: Label) -> None:
        self.context = context
        self.results = type_.results
        self.locals = (*type_.params, *locals_)
        self.unset = {at for at, each in enumerate(locals_, len(type_.params)) if not is_defaultable(each)}
        self.initialised: list[int] = []
        self.stack: list[Operand] = []
        self.frame = _Frame(None, label, type_, 0, 0)
        self.frames = {label: self.frame}  # outermost first

    def check(self, code: InstrSeq) -> None:
        step = self.step
        for position, node in enumerate(walk(code)):
            try:
                step(node)
            except InputError as error:
                raise type(error)(error.cause, f"instruction {position} ({node.op.mnemonic})") from None
        try:
            self.finish_sequence()
        except InvalidError as error:
            raise InvalidError(error.cause, "at its end") from None

    def step(self, node: Instr) -> None:
        op = node.op
        if op in STRUCTURAL:
            self.structure(node)
            return
        if len(node.args) != len(op.immediates):
            raise InvalidError(f"it takes {len(op.immediates)} immediates")
        if rule := _RULES.get(op):
            rule(self, *node.args)
        else:
            params, results = signature(self.context, node)
            for expected in params[::-1]:
                self.pop(expected)
            if op.ends_flow:
                require(self.context.are_subtypes(results, self.results), "type mismatch in the results")
            else:
                self.push(*results)
            if op in _CONSTANT_BOUNDS and not 0 <= node.args[0] < _CONSTANT_BOUNDS[op]:
                raise InvalidError("the constant is not a bit pattern of its type")
        if op.ends_flow:
            del self.stack[self.frame.base :]
            self.frame.dead = True

    def push(self, *types: Operand) -> None:
        self.stack += types

    def pop(self, expected: ValType | None = None) -> Operand:
        if len(self.stack) == self.frame.base:
            if self.frame.dead:
                return None
            raise InvalidError(f"type mismatch: expected {expected or 'a value'}, but the stack is empty")
        found = self.stack.pop()
        if found is _ANY_REFERENCE:
            require(not expected or isinstance(expected, RefType), f"type mismatch: expected {expected}")
        elif found is not expected and found and expected:
            require_subtype(self.context, found, expected)
        return found

    def pop_all(self, expected: Sequence[ValType]) -> list[Operand]:
        return [self.pop(each) for each in reversed(expected)][::-1]

    def pop_reference(self) -> RefType:
        found = self.pop() or _ANY_REFERENCE
        if not isinstance(found, RefType):
            raise InvalidError(f"type mismatch: expected a reference, found {found}")
        return found

    def target(self, label: Label) -> _Frame:
        require(label in self.frames, "it names a block that is not around it")
        return self.frames[label]

    def structure(self, node: Instr) -> None:
        if isinstance(node, Block):
            self.enter(node)
        elif isinstance(node, End):
            if self.frame.part is _IF:
                matches = self.context.are_subtypes(node.block.type.params, node.block.type.results)
                require(matches, "type mismatch: an if without an else must give what it takes")
            self.leave()
        elif isinstance(node, Arm) and self.frame.part in MAY_FOLLOW.get(node.op, ()):
            self.begin_arm(node)
        else:
            raise InvalidError(f"misplaced {node.op.name}")

    def enter(self, node: Block) -> None:
        for type_ in node.type.params + node.type.results:
            self.context.close(type_)
        for catch in node.args[1] if node.op.name == "try_table" else ():
            self.check_catch(catch)
        if node.op is _IF:
            self.pop(I32)
        self.pop_all(node.type.params)
        require(node.label not in self.frames, "it has the label of a block around it")
        entered = self.frame.entered and not self.frame.dead
        self.frame = _Frame(node.op, node.label, node.type, len(self.stack), len(self.initialised), entered)
        self.frames[node.label] = self.frame
        self.stack += node.type.params

    def check_catch(self, catch: Catch) -> None:
        caught = () if catch.tag is None else self.context.tag_type(catch.tag).params
        caught += (RefType(Heap.EXN, nullable=False),) * catch.with_ref
        matches = self.context.are_subtypes(caught, self.target(catch.label).branch_types)
        require(matches, "type mismatch between a catch clause and its label")

    def begin_arm(self, node: Arm) -> None:
        if node.op.name == "delegate":
            self.leave()
            self.target(node.args[0])
            return
        self.finish_sequence()
        self.frame.part, self.frame.dead = node.op, False
        if node.op.name == "else":
            self.stack += self.frame.type.params
        elif node.op.name == "catch":
            self.stack += self.context.tag_type(node.args[0]).params

    def finish_sequence(self) -> None:
        frame = self.frame
        self.pop_all(frame.type.results)
        if len(self.stack) > frame.base:
            raise InvalidError(f"type mismatch: {len(self.stack) - frame.base} too many on the stack")
        self.unset.update(self.initialised[frame.initialised :])
        del self.initialised[frame.initialised :]

    def leave(self) -> None:
        self.finish_sequence()
        self.stack += self.frames.popitem()[1].type.results
        self.frame = next(reversed(self.frames.values()))

    def br(self, label: Label) -> None:
        self.pop_all(self.target(label).branch_types)

    def br_if(self, label: Label) -> None:
        self.pop(I32)
        self.pass_through(self.target(label).branch_types)

    def pass_through(self, types: Sequence[ValType]) -> None:
        self.pop_all(types)
        self.push(*types)

    def br_table(self, labels: Sequence[Label], default: Label) -> None:
        self.pop(I32)
        found = self.pop_all(self.target(default).branch_types)
        for types in {self.target(label).branch_types: None for label in labels}:
            require(len(types) == len(found), "type mismatch: its labels take different numbers of values")
            self.stack += found
            for expected in reversed(types):
                CodeChecker.pop(self, expected)  # not recorded: these operands are already counted

    def br_on_null(self, label: Label) -> None:
        reference = self.pop_reference()
        self.pass_through(self.target(label).branch_types)
        self.push(_non_null(reference))

    def br_on_non_null(self, label: Label) -> None:
        self.branch_with(label, _non_null(self.pop_reference()))

    def branch_with(self, label: Label, reference: RefType) -> None:
        types = self.target(label).branch_types
        require(types and isinstance(types[-1], RefType), "type mismatch: the label takes no reference")
        if reference is not _ANY_REFERENCE:
            require_subtype(self.context, reference, types[-1])
        self.pass_through(types[:-1])

    def br_on_cast(self, label: Label, source: RefType, target: RefType, on_failure: bool = False) -> None:
        require_subtype(self.context, target, source)
        self.context.close(source)
        rest = RefType(source.heap, source.nullable and not target.nullable)
        self.pop(source)
        self.branch_with(label, rest if on_failure else target)
        self.push(target if on_failure else rest)

    def rethrow(self, label: Label) -> None:
        part = self.target(label).part
        require(part and part.name in ("catch", "catch_all"), "its label is not that of a catch")

    def select(self) -> None:
        self.pop(I32)
        second, first = self.pop(), self.pop()
        require(not isinstance(first or second, RefType), "type mismatch: references need a typed select")
        require(not first or not second or first is second, "type mismatch between its operands")
        self.push(first or second)

    def local_get(self, index: int) -> None:
        if index in self.unset:
            raise InvalidError(f"uninitialised local {index}")
        self.push(lookup(self.locals, index, "local"))

    def local_set(self, index: int) -> None:
        self.pop(lookup(self.locals, index, "local"))
        if index in self.unset:
            self.unset.remove(index)
            self.initialised.append(index)

    def local_tee(self, index: int) -> None:
        self.local_set(index)
        self.local_get(index)

    def ref_func(self, index: int) -> None:
        self.push(RefType(self.context.function_type_index(index), nullable=False))
        require(index in self.context.declared_functions, f"no segment or export declares function {index}")

    def ref_is_null(self) -> None:
        self.pop_reference()
        self.push(I32)

    def convert(self, source: Heap, target: Heap) -> None:
        found = self.pop(RefType(source))
        self.push(RefType(target, isinstance(found, RefType) and found.nullable))


def _non_null(reference: RefType) -> RefType:
    return RefType(reference.heap, nullable=False) if reference.nullable else reference


_CONSTANT_BOUNDS = {op: 1 << op.results[0].bits for op in OPERATORS.values() if op.family is Family.CONST}
_RULES_BY_NAME: dict[str, Callable[..., object]] = {
    "unreachable": lambda checker: None,
    "br": CodeChecker.br,
    "br_if": CodeChecker.br_if,
    "br_table": CodeChecker.br_table,
    "br_on_null": CodeChecker.br_on_null,
    "br_on_non_null": CodeChecker.br_on_non_null,
    "br_on_cast": CodeChecker.br_on_cast,
    "br_on_cast_fail": lambda checker, label, source, target: checker.br_on_cast(label, source, target, True),
    "return": lambda checker: checker.pop_all(checker.results),
    "throw": lambda checker, tag: checker.pop_all(checker.context.tag_type(tag).params),
    "throw_ref": lambda checker: checker.pop(EXNREF),
    "rethrow": CodeChecker.rethrow,
    "drop": lambda checker: checker.pop(),
    "select": CodeChecker.select,
    "local.get": CodeChecker.local_get,
    "local.set": CodeChecker.local_set,
    "local.tee": CodeChecker.local_tee,
    "ref.func": CodeChecker.ref_func,
    "ref.is_null": CodeChecker.ref_is_null,
    "ref.as_non_null": lambda checker: checker.push(_non_null(checker.pop_reference())),
    "any.convert_extern": lambda checker: checker.convert(Heap.EXTERN, Heap.ANY),
    "extern.convert_any": lambda checker: checker.convert(Heap.ANY, Heap.EXTERN),
}
_RULES = {OPERATORS[name]: rule for name, rule in _RULES_BY_NAME.items()}


class _Recorder(CodeChecker):
    def __init__(self, context: Context, type_: FuncType, locals_: Sequence[ValType], label: Label) -> None:
        super().__init__(context, type_, locals_, label)
        self.typings: dict[Instr, Typing] = {}
        self.popped: list[Operand] = []
        self.pushed: list[Operand] = []

    def step(self, node: Instr) -> None:
        self.popped, self.pushed = [], []
        height, reachable = len(self.stack) - self.frame.base, self.frame.entered and not self.frame.dead
        super().step(node)
        if not isinstance(node, Arm | End):
            pushes = node.type.results if isinstance(node, Block) else tuple(self.pushed)
            self.typings[node] = Typing(tuple(reversed(self.popped)), pushes, height, reachable)

    def push(self, *types: Operand) -> None:
        super().push(*types)
        self.pushed += [None if each is _ANY_REFERENCE else each for each in types]

    def pop(self, expected: ValType | None = None) -> Operand:
        found = super().pop(expected)
        self.popped.append(None if found is _ANY_REFERENCE else found)
        return found
