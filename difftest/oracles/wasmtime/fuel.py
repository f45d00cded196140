"""How much fuel each call should take. The interpreter finds out, on a copy of the module that counts.

wasmtime documents that most instructions cost one unit and that a few cost none. It has also charged for
entering a function, and for each item that a bulk operator handles. So there is a least and a most.
"""

import functools
import re
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from difftest.ir import wasm
from difftest.ir.wasm import (
    I64,
    OPERATORS,
    Arm,
    Block,
    ExternKind,
    Family,
    Imm,
    Instr,
    InstrSeq,
    Module,
    instr,
)
from difftest.ir.wasm.embedder import HostAct, acts_of
from difftest.model.cases import Case
from difftest.model.errors import UnsupportedError
from difftest.model.limits import RUN_LIMITS
from difftest.model.outcomes import START_STEP, Result, Status
from difftest.model.values import witness

_FREE = {OPERATORS[name] for name in ("nop", "drop", "block", "loop", "try_table", "unreachable", "return")}
_MAY_LEAVE = {
    op for op in OPERATORS.values() if op.ends_flow or op.family is Family.CALL or Imm.LABEL in op.immediates
}
_BULK = re.compile(r"(memory|table|array)\.(fill|copy|init|grow|new)")
_BULK_FUEL_PER_STEP = 256  # one step of the interpreter moves 16 items, each of up to 16 bytes
_SPARE_BULK_FUEL = 1 << 16  # for the pages of a `memory.grow`
# One global holds both counts, so that one addition does for both: the least below, and the most above.
_COUNT_BITS = 32
_COUNTS, _AT_LAST_CHECK = "difftest fuel", "difftest fuel at the last check"
_LIMITS = replace(RUN_LIMITS, fuel=5 * RUN_LIMITS.fuel)


class Fuel(NamedTuple):
    """Of one call."""

    least: int
    most: int
    checked: int  # what it has consumed, at least, when it enters a function or a loop for the last time


@functools.lru_cache(maxsize=1)  # a case runs under several options in a row
def fuel_of(case: Case[Module]) -> list[Fuel]:
    module = case.program
    outcome = wasm.interpret(replace(case, program=_counting(module)), _LIMITS)
    if not all(result.status.is_defined for result in outcome.results):
        raise UnsupportedError("a case too long to count its fuel")
    is_bulky = any(map(_BULK.match, wasm.count_operators(module)))
    bulk = is_bulky * (_BULK_FUEL_PER_STEP * outcome.fuel_used + _SPARE_BULK_FUEL)
    # wasmtime forgets some of the fuel that a function had used when it traps.
    hides_traps = HostAct.TRY_CALL in acts_of(module)
    fuels = []
    for before, after in zip(outcome.results[START_STEP:], outcome.calls, strict=False):
        start = _count(before, _COUNTS)
        most, least = divmod(_count(after, _COUNTS) - start, 1 << _COUNT_BITS)
        checked = max(0, _count(after, _AT_LAST_CHECK) - start) % (1 << _COUNT_BITS)
        is_whole = after.status is Status.RETURNED and not hides_traps
        fuels.append(Fuel(least * is_whole, most + bulk, checked * (not hides_traps)))
    return fuels


def _count(result: Result, name: str) -> int:
    assert result.state
    return witness(result.state.globals[name])


def _counting(module: Module) -> Module:
    first, zero = len(module.globals), wasm.Global(I64, True, (instr("i64.const", 0),))
    counter = _Counter(first, first + 1)
    exports = (
        wasm.Export(name, ExternKind.GLOBAL, at) for at, name in enumerate((_COUNTS, _AT_LAST_CHECK), first)
    )
    return replace(
        module,
        functions=tuple(
            it if it.imported else replace(it, body=wasm.rewrite(counter, it.body)) for it in module.functions
        ),
        globals=(*module.globals, zero, zero),
        exports=(*(it for it in module.exports if it.kind is ExternKind.FUNC), *exports),
    )


class _Counter(wasm.Rewriter):
    """Counts each stretch of straight code at its start."""

    def __init__(self, counts: int, at_last_check: int) -> None:
        self._counts, self._at_last_check = counts, at_last_check

    def end_instr_seq(self, seq: InstrSeq, owner: Block | Arm | None) -> Iterable[Instr]:
        if owner and owner.op.name == "delegate":
            return seq
        is_checked = owner is None or owner.op.name == "loop"
        code = [instr("global.get", self._counts), instr("global.set", self._at_last_check)] * is_checked
        start = 0
        for stop, node in enumerate(seq, 1):
            if node.op in _MAY_LEAVE or isinstance(node, Block):
                code += self._counted(seq[start:stop])
                start = stop
        return code + self._counted(seq[start:])

    def _counted(self, stretch: InstrSeq) -> list[Instr]:
        """The most has one more, for an `else`, an `end` or the function's entry."""
        least, most = sum(node.op not in _FREE for node in stretch), len(stretch) + 1
        count = instr("i64.const", most << _COUNT_BITS | least)
        return [
            instr("global.get", self._counts),
            count,
            instr("i64.add"),
            instr("global.set", self._counts),
            *stretch,
        ]
