"""What is true of every value that a parameter, an argument or a result had."""

from collections.abc import Iterator, Sequence
from functools import partial, reduce
from operator import and_, or_

from difftest.generators.promises.promise import Copy, Promise, Proposer, attribute, metadata
from difftest.ir import llvm
from difftest.ir.llvm import Attributes, Instruction, Type, const
from difftest.ir.llvm.interpreter.data import Datum
from difftest.ir.llvm.metadata import Node
from difftest.ir.llvm.module import called_intrinsic
from difftest.ir.machine.allocations import Storage
from difftest.ir.machine.intervals import ALL_CLASSES, possible_classes
from difftest.ir.machine.pointers import Pointer
from difftest.ir.machine.values import is_poison
from difftest.ir.numerics.integers import ones, signed, wrap

_MOST_ALIGN = 64
_MOST_ASSUMPTIONS = 6


def of_parameters(proposer: Proposer) -> Iterator[Promise]:
    for function in proposer.run.entered:
        for arg in (it for it in function.args if not it.attributes.types):
            for name, said in _facts(proposer, arg.type, proposer.run.results[arg]):
                yield attribute(name, arg, said)


def of_arguments(proposer: Proposer) -> Iterator[Promise]:
    for call in _plain_calls(proposer):
        for at, arg in enumerate(call.args[: len(call.signature.params)]):
            seen = [operands[1 + at] for operands in proposer.run.operands.get(call, ())]
            if not (at in call.arg_attributes and call.arg_attributes[at].types):
                for name, said in _facts(proposer, arg.type, seen):
                    yield attribute(name, call, said, at)


def of_results(proposer: Proposer) -> Iterator[Promise]:
    run = proposer.run
    for function in run.entered:
        ends = (block.terminator for block in function.blocks if isinstance(block.terminator, llvm.Ret))
        seen = [value for end in ends for operands in run.operands.get(end, ()) for value in operands]
        for name, said in _facts(proposer, function.result, seen, is_result=True):
            yield attribute(name, function, said)
    for call in proposer.instructions(llvm.Call):
        if call.tail != "musttail":
            for name, said in _facts(proposer, call.type, run.results.get(call, ()), is_result=True):
                yield attribute(name, call, said)
    for load in proposer.instructions(llvm.Load) if proposer.has("metadata") else ():
        # What is said of a load that never runs is true, but is wrong once the load is speculated.
        seen = run.results.get(load) or [1] * load.type.is_integer
        for name, said in _facts(proposer, load.type, seen, is_metadata=True):
            yield metadata(name, load, {name: _node(name, said, load.type)})


def _plain_calls(proposer: Proposer) -> Iterator[llvm.Call]:
    calls = proposer.instructions(llvm.Call)
    return (it for it in calls if it.tail != "musttail" and not called_intrinsic(it))


def _node(name: str, said: Attributes, type: Type) -> Node:
    if name == "range":
        return Node(const(type.scalar, bound) for bound in said.ranges[0])
    return Node([] if said.flags else [const(llvm.I64, getattr(said, name))])


def _facts(
    proposer: Proposer,
    type: Type,
    seen: Sequence[Datum],
    *,
    is_result: bool = False,
    is_metadata: bool = False,
) -> Iterator[tuple[str, Attributes]]:
    if not seen or not type.bits or not proposer.has("attributes"):
        return
    lanes = {lane for value in seen for lane in (value if isinstance(value, tuple) else (value,))}
    if None in lanes:
        return
    is_defined = all(isinstance(lane, int | Pointer) for lane in lanes)
    if is_defined and proposer.wants():
        yield "noundef", Attributes(frozenset(["noundef"]))
    if not (lanes := {lane for lane in lanes if not is_poison(lane)}):
        return
    if isinstance(type, llvm.PointerType):
        yield from proposer.some(_of_pointers(list(lanes), is_defined=is_defined, is_lasting=not is_result))
    elif isinstance(type.scalar, llvm.FloatType):
        absent = ALL_CLASSES & ~reduce(or_, (possible_classes(it, type.scalar.format) for it in lanes))
        absent &= proposer.choices.pick((ALL_CLASSES, proposer.choices.bits(ALL_CLASSES.bit_length())))
        if absent and not is_metadata and proposer.wants("range_attributes"):
            yield "nofpclass", Attributes(nofpclass=absent)
    elif type.is_integer and all(isinstance(lane, int) for lane in lanes):
        low, high = _tightest_range(sorted(lanes), type.scalar.bits)
        if low != high and (
            proposer.wants() if is_metadata and not type.lanes else proposer.wants("range_attributes")
        ):
            yield "range", Attributes(ranges=((low, high),))


def _tightest_range(numbers: Sequence[int], width: int) -> tuple[int, int]:
    """It leaves out the widest gap, so it may wrap."""
    gaps = zip(numbers, [*numbers[1:], numbers[0]], strict=True)
    last, first = max(gaps, key=lambda gap: wrap(gap[1] - gap[0] - 1, width))
    return first, wrap(last + 1, width)


def alignment_of(pointers: Sequence[Pointer]) -> int:
    bits = reduce(or_, (it.offset | it.allocation.align for it in pointers), _MOST_ALIGN)
    return bits & -bits


def _of_pointers(
    seen: list[Datum], *, is_defined: bool, is_lasting: bool
) -> Iterator[tuple[str, Attributes]]:
    pointers = [it for it in seen if isinstance(it, Pointer) and it.is_in_bounds]
    has_null = 0 in seen
    if not pointers or len(pointers) + has_null < len(seen):
        return
    if not has_null:
        yield "nonnull", Attributes(frozenset(["nonnull"]))
    if any(it.allocation.storage is Storage.FUNCTION for it in pointers):
        return
    if (align := alignment_of(pointers)) > 1:
        yield "align", Attributes(align=align)
    # LLVM takes memory that is dereferenceable once to stay so, and a run checks only that moment.
    stays = all(it.allocation.is_live for it in pointers) or (
        is_lasting and all(it.allocation.storage is Storage.STACK for it in pointers)
    )
    if is_defined and stays and (room := min(it.allocation.size - it.offset for it in pointers)):
        if has_null:
            yield "dereferenceable_or_null", Attributes(dereferenceable_or_null=room)
        else:
            yield "dereferenceable", Attributes(dereferenceable=room)


def assumptions(proposer: Proposer) -> Iterator[Promise]:
    """About an operand just where it is used, so that they may be false on another path."""
    if not proposer.has("hint_intrinsics") or "llvm.assume" in proposer.profile.avoid:
        return
    choices, run = proposer.choices, proposer.run
    uses = [
        (it, at)
        for it in run.operands
        if not isinstance(it, llvm.LandingPad | llvm.Ret)
        for at, operand in enumerate(it.operands)
        if isinstance(operand.type, llvm.IntType) and not isinstance(operand, llvm.Constant)
    ]
    for user, at in choices.sample(uses, choices.between(1, _MOST_ASSUMPTIONS)):
        seen = {operands[at] for operands in run.operands[user]}
        if all(isinstance(it, int) for it in seen):
            fact = choices.pick(_comparisons(seen, user.operands[at].type.bits))
            yield Promise("assume", partial(_assume, user, at, *fact))


def _comparisons(seen: set[int], width: int) -> list[tuple[int, str, int]]:
    """Each is a mask, and a predicate that holds between the masked value and a bound."""
    whole, as_signed = ones(width), [signed(it, width) for it in seen]
    always = reduce(and_, seen)
    known = always | whole & ~reduce(or_, seen)
    found = [(whole, "ule", max(seen)), (whole, "uge", min(seen)), (known, "eq", always)]
    found += [(whole, "sle", max(as_signed)), (whole, "sge", min(as_signed))]
    return found + [(whole, "ne", it) for it in (0, wrap(max(seen) + 1, width)) if it not in seen]


def _assume(user: Instruction, at: int, mask: int, predicate: str, bound: int, copy: Copy) -> None:
    value = copy.of(user).operands[at]
    if mask != ones(value.type.bits):
        value = llvm.Binary("and", value, const(value.type, mask))
        copy.insert_before(user, value)
    condition = llvm.Compare("icmp", predicate, value, const(value.type, bound))
    copy.insert_before(user, condition, copy.call("assume", condition))
