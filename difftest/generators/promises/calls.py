"""What is true of every call of a function: of its effects, and of what it does with its pointers."""

from collections.abc import Iterator, Sequence
from functools import partial, reduce
from operator import and_, or_

from difftest.generators.promises.promise import Promise, Proposer, attribute, setting
from difftest.generators.promises.recording import Activation, Lending
from difftest.generators.promises.roots import derived_from, passed_on, users_in
from difftest.ir import llvm
from difftest.ir.llvm import Argument, Attributes, Function, Instruction, Value
from difftest.ir.llvm.attributes import (
    CAPTURES_NONE,
    Access,
    Capture,
    Captures,
    MemoryEffects,
    without_attributes,
)
from difftest.ir.llvm.module import called_intrinsic
from difftest.ir.llvm.releases import release_of
from difftest.ir.machine.allocations import Storage
from difftest.ir.machine.pointers import Pointer

_ACCESS_FLAGS = {Access.NONE: "readnone", Access.READ: "readonly", Access.WRITE: "writeonly"}
_NOT_CAPTURING = ("memory_intrinsics", "lifetime_intrinsics")


def of_functions(proposer: Proposer) -> Iterator[Promise]:
    for function, calls in proposer.run.entered.items():
        words = ["nounwind", "willreturn", "mustprogress"] * all(it.has_returned for it in calls)
        words += ["norecurse"] * (not any(it.is_recursive for it in calls))
        if proposer.run.knows_memory and not any(it.calls_out for it in calls):
            words += ["nofree", "nosync", *_effects(proposer, calls)]
        for word in proposer.some(words):
            name = word.partition("(")[0]
            yield setting(name, function, "attributes", partial(_replacing, name, word))
        if proposer.has("attributes") and not function.returned:
            for arg in proposer.choices.sample(_returned(proposer, function), 1):
                yield attribute("returned", arg, Attributes(frozenset(["returned"])))


def _replacing(name: str, word: str, old: frozenset[str]) -> frozenset[str]:
    return without_attributes(old, [name]) | {word}


def _effects(proposer: Proposer, calls: Sequence[Activation]) -> list[str]:
    """The tightest that the profile's release can read."""
    lent, other = reduce(or_, (it.on_arguments for it in calls)), reduce(or_, (it.on_other for it in calls))
    tight, loose = MemoryEffects(lent, Access.NONE, other, other), MemoryEffects(*[lent | other] * 4)
    words = [str(it) for it in (tight, loose) if min(it) is not Access.READWRITE]
    return [it for it in words if release_of(it) < 15 or proposer.has(f"llvm_{release_of(it)}_syntax")][:1]


def _returned(proposer: Proposer, function: Function) -> list[Argument]:
    """A pointer must be the very argument, since `returned` passes on what it is based on."""
    run, calls = proposer.run, proposer.run.entered[function]
    ends = [it for it in function.instructions() if isinstance(it, llvm.Ret) and it in run.operands]
    alike = [arg for arg in function.args if arg.type is function.result and not arg.attributes.types]
    if function.result.is_pointer:
        return [arg for arg in alike if ends and all(end.value is arg for end in ends)]
    return [
        arg
        for arg in alike
        if all(isinstance(it.result, int) and it.result == it.values.get(id(arg)) for it in calls)
    ]


def of_pointer_parameters(proposer: Proposer) -> Iterator[Promise]:
    if not proposer.has("attributes") or not proposer.run.knows_memory:
        return
    for function, calls in proposer.run.entered.items():
        pointers = [it for it in function.args if isinstance(it.type, llvm.PointerType)]
        users = users_in(function) if pointers else {}
        for arg in (it for it in pointers if not it.attributes.types):
            lendings = [it.lendings[arg] for it in calls if arg in it.lendings]
            captures = _captures(proposer, derived_from(arg, users), users)
            facts = list(_uses(lendings))
            if captures == CAPTURES_NONE or (captures and proposer.has("llvm_21_syntax")):
                facts.append(("captures", Attributes(captures=captures)))
            if len(lendings) == len(calls) and proposer.has("llvm_19_syntax"):
                facts += _initialised(lendings)
            yield from (attribute(name, arg, said) for name, said in proposer.some(facts))


def _uses(lendings: Sequence[Lending]) -> Iterator[tuple[str, Attributes]]:
    reads, writes = any(it.through.read for it in lendings), any(it.through.written for it in lendings)
    if word := _ACCESS_FLAGS.get(Access(reads * Access.READ | writes * Access.WRITE)):
        yield word, Attributes(frozenset([word]))
    if not any(it.through.conflicts_with(it.beside) for it in lendings):
        yield "noalias", Attributes(frozenset(["noalias"]))


def _initialised(lendings: Sequence[Lending]) -> Iterator[tuple[str, Attributes]]:
    left = reduce(and_, (it.initialised >> max(it.pointer.offset, 0) for it in lendings))
    ranges = []
    while left:
        lowest = left & -left
        run = left & ~(left + lowest)
        ranges.append((lowest.bit_length() - 1, run.bit_length()))
        left ^= run
    if ranges and all(it.pointer.offset >= 0 for it in lendings):
        yield "initializes", Attributes(initializes=tuple(ranges[:4]))


def _captures(
    proposer: Proposer, based: set[Value], users: dict[Value, list[Instruction]]
) -> Captures | None:
    """By the uses that ran. None if one of them may keep the pointer."""
    other = returned = Capture.NONE
    for value in based:
        for user in (it for it in users.get(value, ()) if it in proposer.run.operands):
            intrinsic = called_intrinsic(user)
            if isinstance(user, llvm.Compare):
                other = Capture.ADDRESS
            elif isinstance(user, llvm.Ret):
                returned = Capture.ALL
            elif isinstance(user, llvm.Load | llvm.Store):
                if value in user.operands[1:] or user.flags:
                    return None
            elif value not in passed_on(user) and not (intrinsic and intrinsic.feature in _NOT_CAPTURING):
                return None
    return Captures(other, returned | other)


def tail_calls(proposer: Proposer) -> Iterator[Promise]:
    """A pointer that reaches the callee through memory is left for the reference to find."""
    for call in proposer.some(proposer.instructions(llvm.Call)):
        passed = (it for operands in proposer.run.operands.get(call, ()) for it in operands)
        lends_stack = any(type(it) is Pointer and it.allocation.storage is Storage.STACK for it in passed)
        has_pointer = any(arg.type.is_pointer or arg.type.is_aggregate for arg in call.args)
        is_followed = not (called_intrinsic(call) and has_pointer)  # the reference checks few of those
        if call.opcode == "call" and not call.tail and not lends_stack and is_followed:
            yield setting("tail", call, "tail", lambda _: "tail")
