"""Flags that make poison. The reference's own operations say whether one holds."""

from collections.abc import Iterator
from itertools import islice

from difftest.generators.promises.promise import Promise, Proposer, setting
from difftest.generators.promises.roots import users_in
from difftest.ir import llvm
from difftest.ir.llvm import Instruction, Value, opcodes
from difftest.ir.llvm.interpreter.data import Datum
from difftest.ir.llvm.interpreter.operations import Operations
from difftest.ir.llvm.interpreter.process import Process
from difftest.ir.llvm.usage import flag_feature
from difftest.ir.machine.memory import Memory
from difftest.ir.machine.pointers import Pointer
from difftest.ir.machine.stops import Stop
from difftest.model.errors import UnsupportedError
from difftest.model.limits import FUZZ_LIMITS

UNUSED_POISON = "unused-poison"
_FLAGGED = (llvm.Binary, llvm.Cast, llvm.Compare, llvm.GetElementPtr)
_NO_PROMISES = frozenset(opcodes.FAST_MATH) - {"nnan", "ninf"}  # these are licences
_DEEPEST_USE = 3


def true_flags(proposer: Proposer) -> Iterator[Promise]:
    """Any flag is true of code that never runs, and must not go along if that code is speculated."""
    memory = Memory(FUZZ_LIMITS.memory_bytes, concrete=False, target=proposer.run.module.target)
    operations = Operations(Process(memory, FUZZ_LIMITS, None, {}))
    for it in proposer.instructions(*_FLAGGED):
        for flag in proposer.some(_possible_flags(proposer, it)):
            if _holds(proposer, operations, it, flag):
                yield setting(flag, it, "flags", frozenset([flag]).union)


def unused_poison(proposer: Proposer) -> Iterator[Promise]:
    """A flag that may well be false, on a value that is not always chosen."""
    for function in proposer.run.entered:
        users = users_in(function)
        candidates = [it for it in function.instructions() if isinstance(it, _FLAGGED)]
        shielded = (it for it in proposer.choices.sample(candidates, 40) if _is_shielded(it, users))
        for it in islice(shielded, 1):
            for flag in proposer.choices.sample(_possible_flags(proposer, it), 1):
                yield setting(UNUSED_POISON, it, "flags", frozenset([flag]).union)


def _possible_flags(proposer: Proposer, it: Instruction) -> list[str]:
    flags = (flag for flag in opcodes.FLAGS.get(it.opcode, ()) if flag not in it.flags | _NO_PROMISES)
    # `inbounds` implies `nusw`, and the two are never written together.
    return [flag for flag in flags if flag != "nusw" and proposer.has(flag_feature(it.opcode, flag))]


def _holds(proposer: Proposer, operations: Operations, it: Instruction, flag: str) -> bool:
    twin = it.copy()
    twin.flags |= {flag}
    runs = zip(proposer.run.operands.get(it, ()), proposer.run.results.get(it, ()), strict=False)
    try:
        operation = operations.visit(twin)
        return all(
            None not in operands and _is_same(operation(*operands), result)
            for operands, result in dict(runs).items()
        )
    except (Stop, UnsupportedError):
        return False


def _is_same(one: Datum, other: Datum) -> bool:
    if type(one) is tuple:
        return all(map(_is_same, one, other))
    return type(other) is Pointer if type(one) is Pointer else bool(one == other)


def _is_shielded(value: Value, users: dict[Value, list[Instruction]], depth: int = 0) -> bool:
    def shields(user: Instruction) -> bool:
        if isinstance(user, llvm.Select):
            return user.condition is not value
        if isinstance(user, llvm.Phi | llvm.ShuffleVector | llvm.ExtractElement):
            return True
        is_total = isinstance(user, _FLAGGED) and not user.opcode.endswith(("div", "rem"))
        return is_total and depth < _DEEPEST_USE and _is_shielded(user, users, depth + 1)

    return value in users and all(map(shields, users[value]))
