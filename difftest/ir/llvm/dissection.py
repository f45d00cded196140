"""The traits of an LLVM program."""

from collections.abc import Iterator, Sequence
from dataclasses import fields, replace
from functools import partial

from difftest.ir import llvm
from difftest.ir.dissection import (
    INTEGER_WIDTHS,
    MIRRORED,
    Alternative,
    Dissection,
    Edit,
    Part,
    Retyping,
    integer_word,
    lanes_word,
    number_part,
    resized,
    retypings_of,
)
from difftest.ir.llvm import INTRINSICS, Function, Instruction, Intrinsic, Module, Type, Value, opcodes
from difftest.ir.llvm.module import called_intrinsic, mnemonic
from difftest.ir.llvm.values import NO_ATTRIBUTES, Attributes
from difftest.ir.numerics import lanes
from difftest.ir.numerics.floats import FORMAT_OF_WIDTH
from difftest.model.cases import Case
from difftest.model.values import Kind, Shape

_PLUMBING = ("ret", "br", "call", "extractvalue", "insertvalue", "unreachable", "alloca")
_INTERCHANGEABLE = (
    ("xor", "add", *opcodes.INTEGER_BINARY),
    opcodes.FLOAT_BINARY,
    ("sext", "zext"),
    ("sitofp", "uitofp"),
    ("fptosi", "fptoui"),
)
_POISON_LANE = 255


class LlvmDissection(Dissection[Module]):
    def __init__(self, case: Case[Module]) -> None:
        self._case = replace(case, program=llvm.clone_module(case.program))
        self._module = self._case.program
        self._functions = [it for it in self._module.functions.values() if it.blocks]
        self._removed: set[Instruction] = set()
        self.parts = [part for function in self._functions for part in self._parts_of(function)]

    def finished(self) -> Case[Module]:
        stand_ins: dict[Value, Value] = {}
        for function in self._functions:
            for block in function.blocks:
                for it in filter(self._removed.__contains__, block.instructions):
                    stand_ins[it] = self._stand_in(it)
                block.instructions = [it for it in block.instructions if it not in self._removed]
        if stand_ins:
            llvm.Substitution(stand_ins).apply_to_module(self._module)
        return self._case

    def _stand_in(self, it: Instruction) -> Value:
        operands = () if isinstance(it, llvm.Phi) else it.operands
        kept = (each for each in operands if each.type is it.type and each not in self._removed)
        return next(kept, llvm.Poison(it.type) if it.type is llvm.VOID else llvm.zero(it.type))

    def _parts_of(self, function: Function) -> Iterator[Part]:
        for attribute in sorted(function.attributes):
            yield Part(f"attribute {attribute}", remove=partial(_drop, function, "attributes", attribute))
        for attributes in (function.result_attributes, *(arg.attributes for arg in function.args)):
            yield from _promises(attributes)
        for it in function.instructions():
            remove = None if isinstance(it, llvm.Terminator) else partial(self._removed.add, it)
            operator = mnemonic(it)
            yield Part(_trait(it), operator, operator in _PLUMBING, partial(self._alternatives, it), remove)
            yield from (
                Part(f"flag {flag}", remove=partial(_drop, it, "flags", flag)) for flag in sorted(it.flags)
            )
            yield from _promises(getattr(it, "attributes", NO_ATTRIBUTES))
            if ordering := getattr(it, "ordering", ""):
                yield Part(f"ordering {ordering}")
            yield from self._numbers(function, it)

    def _numbers(self, function: Function, it: Instruction) -> Iterator[Part]:
        def put(at: int, bits: int) -> None:
            it.operands[at] = llvm.from_bits(it.operands[at].type, bits)

        def hide(at: int, bits: int) -> None:
            function.args.append(llvm.Argument(it.operands[at].type))
            it.operands[at] = function.args[-1]
            calls = self._case.calls
            longer = (replace(c, args=(*c.args, bits)) if c.function == function.name else c for c in calls)
            self._case = replace(self._case, calls=tuple(longer))

        for at, operand in enumerate(it.operands):
            if not operand.type.scalar.is_pointer and (bits := llvm.bits_of(operand)) is not None:
                yield number_part(
                    "literal", operand.type.shape, bits, partial(put, at), partial(hide, at, bits)
                )
        if isinstance(it, llvm.ShuffleVector):
            mask = lanes.join((_POISON_LANE if lane is None else lane for lane in it.mask), 8)
            yield number_part("mask", Shape(Kind.INT, 8, len(it.mask)), mask, partial(_put_mask, it))

    def _alternatives(self, it: Instruction) -> Iterator[Alternative]:
        operator, types = mnemonic(it), _type_words(it)
        if isinstance(it, llvm.Compare):
            predicates = opcodes.INTEGER_PREDICATES if operator == "icmp" else opcodes.FLOAT_PREDICATES
            for new in sorted(predicates, key=lambda each: each != MIRRORED.get(it.predicate)):
                yield Alternative(f"{operator} {new} {types}", operator, partial(_compare_by, it, new))
        elif isinstance(it, llvm.AtomicRMW):
            for new in opcodes.FLOAT_UPDATES if it.type.is_float else opcodes.INTEGER_UPDATES:
                yield Alternative(
                    f"{operator} {new} {types}", operator, partial(setattr, it, "operation", new)
                )
        elif isinstance(it, llvm.Call) and (old := called_intrinsic(it)):
            for other in INTRINSICS.values():
                if (other.params, other.result, other.domains) == (old.params, old.result, old.domains):
                    name = f"llvm.{other.name}"
                    yield Alternative(f"{name} {types}", name, partial(self._redeclare, it, other))
        for new in next((group for group in _INTERCHANGEABLE if operator in group), ()):
            yield Alternative(f"{new} {types}", new, partial(_compute_by, it, new))

    def _redeclare(self, call: llvm.Call, intrinsic: Intrinsic | None) -> None:
        if intrinsic:
            overloads = intrinsic.overloads([arg.type for arg in call.args], call.type)
            if intrinsic.accepts(*overloads):
                call.callee = self._module.declare_intrinsic(intrinsic.name, *overloads)
        if isinstance(call.callee, Function):
            call.signature = call.callee.signature

    def retypings(self) -> Sequence[Edit]:
        values = (value for it in self._module.instructions() for value in (it, *it.operands))
        types = [(it.type.scalar, it.type.lanes) for it in values if _is_number(it.type)]
        return [partial(self._retype, retyping) for retyping in retypings_of(types, _other_elements)]

    def _retype(self, retyping: Retyping[Type]) -> None:
        def retyped(old: Type) -> Type:
            if isinstance(old, llvm.StructType) and not old.name:
                return llvm.StructType(map(retyped, old.fields))
            element, count = retyping(old.scalar, old.lanes) if _is_number(old) else (old, None)
            return element if count is None else llvm.VectorType(element, count)

        def converted(old: Type, bits: int) -> int:
            return bits if retyped(old) is old else resized(bits, old.shape, retyped(old).shape)

        params = {it.name: [arg.type for arg in it.args] for it in self._functions}
        calls = (
            replace(it, args=tuple(map(converted, params[it.function], it.args)))
            for it in self._case.calls
            if all(type_.bits for type_ in params[it.function])
        )
        self._case = replace(self._case, calls=tuple(calls))
        for function in self._functions:
            function.result = retyped(function.result)
            values: list[llvm.Argument | Instruction] = [*function.args, *function.instructions()]
            for value in values:
                value.type = retyped(value.type)
        for it in list(self._module.instructions()):
            for at, operand in enumerate(it.operands):
                if (bits := llvm.bits_of(operand)) is not None:
                    it.operands[at] = llvm.from_bits(retyped(operand.type), converted(operand.type, bits))
                elif isinstance(operand, llvm.Poison):
                    it.operands[at] = llvm.Poison(retyped(operand.type))
            if isinstance(it, llvm.Call):
                self._redeclare(it, called_intrinsic(it))


def _trait(it: Instruction) -> str:
    detail = getattr(it, "predicate", "") or getattr(it, "operation", "")
    return " ".join(filter(None, [mnemonic(it), detail, _type_words(it)]))


def _type_words(it: Instruction) -> str:
    """The type that it works on, and that of its result where that is free to differ."""
    inputs = [each.type for each in it.operands if _is_number(each.type)]
    if isinstance(it, llvm.Cast):
        types = [it.value.type, it.type]
    elif isinstance(it, llvm.Call):
        types = [*inputs[:1], it.type]
    elif isinstance(it, llvm.Compare | llvm.ExtractElement | llvm.ShuffleVector):
        types = [it.operands[0].type]
    else:
        types = inputs[:1] if it.type is llvm.VOID else [it.type]
    return " ".join(
        f"{lanes_word(each.lanes)} {integer_word(each.scalar.bits) if each.is_integer else each.scalar}"
        for each in types
        if each.bits
    )


def _promises(attributes: Attributes) -> Iterator[Part]:
    if attributes != NO_ATTRIBUTES:
        named = (it.name for it in fields(attributes) if it.name != "flags" and getattr(attributes, it.name))
        yield from (Part(f"attribute {name}") for name in (*sorted(attributes.flags), *named))


def _is_number(type_: Type) -> bool:
    return type_.is_integer or type_.is_float


def _other_elements(element: Type) -> list[Type]:
    if element.is_float:
        return [llvm.FloatType(width) for width in FORMAT_OF_WIDTH]
    return [*map(llvm.IntType, INTEGER_WIDTHS), llvm.PTR]


def _drop(owner: object, field: str, member: str) -> None:
    setattr(owner, field, getattr(owner, field) - {member})


def _put_mask(it: llvm.ShuffleVector, bits: int) -> None:
    it.mask = tuple(None if lane == _POISON_LANE else lane for lane in lanes.split(bits, 8, len(it.mask)))


def _compare_by(it: llvm.Compare, predicate: str) -> None:
    if predicate == MIRRORED.get(it.predicate):
        it.operands.reverse()
    it.predicate = predicate


def _compute_by(it: Instruction, opcode: str) -> None:
    it.opcode, it.flags = opcode, it.flags.intersection(opcodes.FLAGS.get(opcode, ()))
