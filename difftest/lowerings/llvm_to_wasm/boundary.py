"""Carries calls into a lowered module, and restates what comes out in the source's terms."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from difftest.ir import llvm
from difftest.ir.llvm.types import leaf_types
from difftest.ir.machine.scalars import to_bits
from difftest.ir.machine.values import field, pack
from difftest.lowerings.llvm_to_wasm.representation import (
    VECTOR_BITS,
    is_mask,
    packed_width,
    word_bits,
    word_types,
)
from difftest.lowerings.llvm_to_wasm.scalars.limbs import LIMB_BITS
from difftest.lowerings.llvm_to_wasm.unit import Unit
from difftest.model.cases import Call
from difftest.model.outcomes import FIRST_CALL_STEP, Outcome, Result, Status, Trap
from difftest.model.state import HostCall, Region, State
from difftest.model.values import Value


def _leaf_types(types: Iterable[llvm.Type]) -> list[llvm.Type]:
    return [leaf for type in types for leaf in leaf_types(type)]


def lower_call(module: llvm.Module, call: Call) -> Call:
    function = module.functions[call.function]
    args = _spread(_leaf_types(function.signature.params), call.args)
    return Call(call.function, (*args, *[0] * function.variadic), _lower_expected(function, call.expected))


def _spread(types: Sequence[llvm.Type], values: Sequence[int]) -> tuple[int, ...]:
    return tuple(word for pair in zip(types, values, strict=True) for word in word_bits(*pair))


def _lower_expected(function: llvm.Function, expected: Result | None) -> Result | None:
    """It is kept where it fixes every bit of the Wasm results, and no address is among them."""
    if expected is None or expected.status is not Status.RETURNED:
        return None
    types = _leaf_types([function.result])
    closed = [value for value in expected.values if isinstance(value, int)]
    if len(closed) != len(types) or any(
        type.is_pointer or packed_width(type) * (type.lanes or 1) % VECTOR_BITS for type in types
    ):
        return None
    return Result(values=_spread(types, closed))


def _join(type: llvm.Type, words: Sequence[Value]) -> Value:
    """A scalar keeps any stray bits above its width, so that an engine that sets one is caught."""
    if type.lanes is None:
        return words[0] if len(words) == 1 else pack(words, LIMB_BITS)
    if width := packed_width(type):
        whole = pack(words, VECTOR_BITS)
        # Of a mask, the bit that Wasm's own `bitmask` reads.
        first = width - 1 if is_mask(type) else 0
        lanes = [field(whole, i * width + first, type.scalar.bits) for i in range(type.lanes)]
    else:
        lanes = list(_gather([type.scalar] * type.lanes, words))
    return to_bits(type.shape, lanes)


def _gather(types: Sequence[llvm.Type], words: Sequence[Value]) -> tuple[Value, ...]:
    counts = [len(word_types(type)) for type in types]
    if sum(counts) != len(words):
        return tuple(words)  # a wrong answer stays wrong
    remaining = iter(words)
    return tuple(
        _join(type, list(islice(remaining, count))) for type, count in zip(types, counts, strict=True)
    )


class Reader:
    def __init__(self, unit: Unit, calls: Sequence[Call]) -> None:
        functions = unit.module.functions
        results = [llvm.VOID] * FIRST_CALL_STEP + [functions[call.function].result for call in calls]
        self._results = [_leaf_types([type]) for type in results]
        self._hosts = {logged: (name, _leaf_types(params)) for logged, (name, params) in unit.hosts.items()}
        self._memory_name = unit.assembly.memory_name
        self._globals = {
            name: (unit.layout.addresses[variable], variable.content.default_layout.size)
            for name, variable in unit.module.globals.items()
            if variable.is_observed
        }

    def read_back(self, outcome: Outcome) -> Outcome:
        return replace(outcome, results=tuple(self._read_results(outcome.results)), coverage=None)

    def _read_results(self, results: Sequence[Result]) -> Iterator[Result]:
        cuts: dict[int, dict[str, Region]] = {}  # oracles often share a snapshot between steps
        for result, types in zip(results, self._results, strict=False):
            state = result.state and self._read_state(result.state, cuts)
            values = _gather(types, result.values) if result.status is Status.RETURNED else result.values
            # Only `abort` reaches an `unreachable` in a program whose behaviour is defined.
            traps = tuple(Trap.ABORT if trap is Trap.UNREACHABLE else trap for trap in result.traps)
            restated = replace(result, values=values, traps=traps, state=state)
            yield restated
            if restated.ends_run:
                return

    def _read_state(self, state: State, cuts: dict[int, dict[str, Region]]) -> State:
        memory = state.memories.get(self._memory_name)
        if id(memory) not in cuts:
            cuts[id(memory)] = {name: memory.cut(*span) for name, span in self._globals.items() if memory}
        host_calls = tuple(map(self._read_host_call, state.host_calls))
        return State(memories=cuts[id(memory)], host_calls=host_calls, output=state.output)

    def _read_host_call(self, call: HostCall) -> HostCall:
        if call.name not in self._hosts:
            return call
        name, types = self._hosts[call.name]
        return HostCall(name, _gather(types, call.args))
