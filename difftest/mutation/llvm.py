"""Edits of LLVM instructions."""

from collections.abc import Iterable
from itertools import combinations
from typing import NamedTuple

from difftest.generators.values import Literal
from difftest.ir import llvm
from difftest.ir.llvm import INTRINSICS, Block, Function, Instruction, Intrinsic, Module, Type, Value, opcodes
from difftest.ir.llvm.interpreter.cases import trace
from difftest.ir.llvm.module import called_intrinsic
from difftest.model.cases import Case
from difftest.model.limits import FUZZ_LIMITS
from difftest.model.values import witness
from difftest.mutation.mutator import Dice, Mutator

_OPCODE_GROUPS = (
    opcodes.INTEGER_BINARY,
    opcodes.FLOAT_BINARY,
    ("sext", "zext"),
    ("sitofp", "uitofp"),
    ("fptosi", "fptoui"),
)
_OFTEN_UNDEFINED = ("sdiv", "udiv", "srem", "urem", "shl", "lshr", "ashr")
_KEEPS_ITS_FLAGS = ("call", "phi", "cmpxchg")
_UNIFORM = [it for it in INTRINSICS.values() if it.params and {*it.params, it.result} == {"T"}]


class _Place(NamedTuple):
    function: Function
    block: Block
    instruction: Instruction


class LlvmMutator(Mutator[Module, _Place]):
    def __init__(self, case: Case[Module]) -> None:
        self._module = case.program
        seen = trace(case, FUZZ_LIMITS).values
        self.places = [
            _Place(function, block, it)
            for function in case.program.functions.values()
            for block in function.blocks
            for it in block.instructions
        ]
        self.places_run = [place for place in self.places if place.instruction in seen]
        operands = [operand for place in self.places for operand in place.instruction.operands]
        values = [(source.type, witness(value)) for source, values in seen.items() for value in values]
        values += [(it.type, bits) for it in operands if (bits := llvm.bits_of(it)) is not None]
        self.literals = [Literal(type_.shape, bits) for type_, bits in values if _is_number(type_)]

    def edited(self, places: Iterable[_Place], count: int, dice: Dice) -> Module:
        twins = llvm.Substitution()
        module = llvm.clone_module(self._module, twins)
        for function, block, instruction in places:
            twin = twins.values[instruction]
            assert isinstance(twin, Instruction)
            place = _Place(module.functions[function.name], twins.blocks[block], twin)
            if not (count := count - _Edit(module, place, dice).make()):
                break
        return module


class _Edit:
    """Each method changes the copy in place, and says whether it could."""

    def __init__(self, module: Module, place: _Place, dice: Dice) -> None:
        self.module = module
        self.function, self.block, self.it = place
        self.dice, self.choices = dice, dice.choices
        self.numbers = _free_operands(self.it)  # positions

    def make(self) -> bool:
        edits = [(self.operator, 6), (self.intrinsic, 6), (self.detail, 6), (self.constant, 6)]
        edits += [(self.flag, 2), (self.swap, 2), (self.reuse, 2), (self.wrap, 3)]
        return bool(self.dice.first_that_applies(edits))

    def operator(self) -> bool:
        it = self.it
        group = next((group for group in _OPCODE_GROUPS if it.opcode in group), ())
        opcode = self.dice.other(filter(self.dice.allows, group), it.opcode)
        if opcode:
            it.opcode, it.flags = opcode, it.flags.intersection(opcodes.FLAGS.get(opcode, ()))
        return bool(opcode)

    def intrinsic(self) -> bool:
        it, old = self.it, called_intrinsic(self.it)
        if not isinstance(it, llvm.Call) or not old or it.type is llvm.VOID:
            return False
        overloads = old.overloads([arg.type for arg in it.args], it.type)
        alike = [
            new for new in INTRINSICS.values() if _form(new) == _form(old) and self.can_call(new, *overloads)
        ]
        new = self.dice.other(alike, old)
        if new:
            it.callee = self.module.declare_intrinsic(new.name, *overloads)
        return bool(new)

    def detail(self) -> bool:
        it, other = self.it, self.dice.other
        if isinstance(it, llvm.Compare):
            predicates = opcodes.INTEGER_PREDICATES if it.opcode == "icmp" else opcodes.FLOAT_PREDICATES
            it.predicate = other(predicates, it.predicate) or it.predicate
        elif isinstance(it, llvm.AtomicRMW) and _is_number(it.type):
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

    def flag(self) -> bool:
        it = self.it
        is_fixed = it.opcode in _KEEPS_ITS_FLAGS or (it.opcode == "select" and not it.type.is_float)
        flag = None if is_fixed else self.dice.other(opcodes.FLAGS.get(it.opcode, ()))
        it.flags ^= {flag} if flag else set()
        return bool(flag)

    def constant(self) -> bool:
        operands = self.it.operands
        literals = [(at, bits) for at in self.numbers if (bits := llvm.bits_of(operands[at])) is not None]
        if not literals:
            return False
        at, bits = self.choices.pick(literals)
        operands[at] = llvm.from_bits(operands[at].type, self.dice.other_bits(operands[at].type.shape, bits))
        return True

    def swap(self) -> bool:
        operands = self.it.operands
        pairs = [(a, b) for a, b in combinations(self.numbers, 2) if operands[a].type is operands[b].type]
        if not pairs or isinstance(self.it, llvm.Phi):
            return False
        a, b = self.choices.pick(pairs)
        operands[a], operands[b] = operands[b], operands[a]
        return True

    def reuse(self) -> bool:
        if not self.numbers or isinstance(self.it, llvm.Phi):
            return False
        at = self.choices.pick(self.numbers)
        self.it.operands[at] = self.value_like(self.it.operands[at])
        return True

    def wrap(self) -> bool:
        """Puts an operand through a further operation."""
        if not self.numbers or isinstance(self.it, llvm.Phi):
            return False
        at = self.choices.pick(self.numbers)
        wrapper = self.operation_on(self.it.operands[at])
        if wrapper:
            self.block.instructions.insert(self.block.instructions.index(self.it), wrapper)
            self.it.operands[at] = wrapper
        return bool(wrapper)

    def operation_on(self, value: Value) -> Instruction | None:
        intrinsic = self.dice.other(it for it in _UNIFORM if self.can_call(it, value.type))
        if intrinsic and self.choices.chance(0.4):
            callee = self.module.declare_intrinsic(intrinsic.name, value.type)
            others = [self.value_like(value) for _ in intrinsic.params[1:]]
            return llvm.Call(callee.signature, callee, [value, *others])
        group = opcodes.FLOAT_BINARY if value.type.is_float else opcodes.INTEGER_BINARY
        opcode = self.dice.other(it for it in group if it not in _OFTEN_UNDEFINED and self.dice.allows(it))
        return llvm.Binary(opcode, value, self.value_like(value)) if opcode else None

    def value_like(self, old: Value) -> Value:
        """Another of its type that can be used here."""
        earlier = self.block.instructions[: self.block.instructions.index(self.it)]
        known = [*self.function.args, *earlier, *self.it.operands]
        found = self.dice.other((it for it in known if it.type is old.type), old)
        if found and self.choices.chance(0.6):
            return found
        return llvm.from_bits(old.type, self.dice.pool.draw(old.type.shape))

    def can_call(self, intrinsic: Intrinsic, *overloads: Type) -> bool:
        return intrinsic.accepts(*overloads) and self.dice.allows(f"llvm.{intrinsic.name}", intrinsic.feature)


def _is_number(type_: Type) -> bool:
    return type_.is_integer or type_.is_float


def _form(intrinsic: Intrinsic) -> object:
    return intrinsic.params, intrinsic.result, len(intrinsic.domains), intrinsic.immediates


def _free_operands(it: Instruction) -> list[int]:
    """The positions of the numbers that may be any value: no field's index, and no intrinsic's literal."""
    fixed: set[int] = set()
    if isinstance(it, llvm.GetElementPtr):
        fixed = {at for at, (index, _) in enumerate(it.terms(), 1) if index is None}
    elif intrinsic := called_intrinsic(it):
        fixed = {at + 1 for at in intrinsic.immediates}
    return [at for at, operand in enumerate(it.operands) if _is_number(operand.type) and at not in fixed]


MUTATOR = LlvmMutator
