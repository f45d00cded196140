"""Translates calls into the lowered program's terms, and what it does back into Wasm's."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from difftest.ir import llvm, wasm
from difftest.lowerings.wasm_to_llvm.code import Exhaustion
from difftest.lowerings.wasm_to_llvm.hosts import host_symbol
from difftest.lowerings.wasm_to_llvm.instance import Instance
from difftest.lowerings.wasm_to_llvm.representation import HOST_TAG, REFERENCE, TAG_BITS, TAG_MASK
from difftest.lowerings.wasm_to_llvm.spans import Span
from difftest.lowerings.wasm_to_llvm.start import START
from difftest.model.cases import Call
from difftest.model.errors import UnsupportedError
from difftest.model.outcomes import (
    FIRST_CALL_STEP,
    START_STEP,
    STATUS_GLOBAL,
    Outcome,
    Result,
    Status,
    with_reported_trap,
)
from difftest.model.state import HostCall, Region, State
from difftest.model.values import NULL_REFERENCE, SOME_REFERENCE, Value, witness

_REASONS = {int(code): code.name.lower() for code in Exhaustion}
_HOLDING_HOST_REFERENCES = (wasm.Heap.ANY, wasm.Heap.EXTERN)


class Boundary:
    def __init__(self, instance: Instance, calls: Sequence[Call], *, has_start: bool) -> None:
        source = instance.source
        self._instance, self._has_start = instance, has_start
        self._imports = {
            host_symbol(source, i): i for i, each in enumerate(source.functions) if each.imported
        }
        self._globals = source.exported(wasm.ExternKind.GLOBAL)
        self._memories = source.exported(wasm.ExternKind.MEMORY)
        functions = source.exported(wasm.ExternKind.FUNC)
        callees = [functions[call.function] for call in calls]
        self._types = [source.type_of_function(index) for index in callees]
        self.calls = (
            *([Call(START)] if has_start else []),
            *(
                _lowered_call(call, instance.functions[index].name, type_)
                for call, index, type_ in zip(calls, callees, self._types, strict=True)
            ),
        )

    def read_back(self, outcome: Outcome) -> Outcome:
        steps = list(outcome.results)
        if self._has_start and len(steps) > START_STEP and steps[START_STEP].status is Status.RETURNED:
            del steps[START_STEP]
        results: list[Result] = []
        for step, result in enumerate(steps[: FIRST_CALL_STEP + len(self._types)]):
            types = self._types[step - FIRST_CALL_STEP].results if step >= FIRST_CALL_STEP else ()
            results.append(self._result(result, types))
            if results[-1].ends_run or (step == START_STEP and results[-1].status is not Status.RETURNED):
                break
        return replace(outcome, results=tuple(results))

    def _result(self, result: Result, types: Sequence[wasm.ValType]) -> Result:
        if result.state is None:
            return replace(result, values=_raised(result.values, types))
        status = result.state.memories.get(STATUS_GLOBAL)
        if (
            status
            and result.status is Status.RETURNED
            and (reason := _REASONS.get(witness(status.load(0, 4))))
        ):
            return Result(Status.EXHAUSTED, reason=reason)
        state, result = self._state(result.state), with_reported_trap(result)
        return replace(result, values=_raised(result.values, types), state=state)

    def _state(self, state: State) -> State:
        """What the state lacks is left out, for the comparison to notice."""
        instance, regions = self._instance, state.memories
        globals_ = {
            name: _raised_value(
                region.load(0, variable.content.default_layout.size), instance.source.globals[index].type
            )
            for name, index in self._globals.items()
            if (region := regions.get((variable := instance.globals[index]).name))
        }
        memories = {
            name: region
            for name, index in self._memories.items()
            if (region := _memory(instance.memories[index].span, state))
        }
        return replace(state, globals=globals_, memories=memories, host_calls=(*self._host_calls(state),))

    def _host_calls(self, state: State) -> Iterable[HostCall]:
        source = self._instance.source
        for call in state.host_calls:
            if (index := self._imports.get(call.name)) is not None:
                args = _raised(call.args, source.type_of_function(index).params)
                yield HostCall(str(source.functions[index].imported), args)
            else:
                yield call


def _memory(span: Span, state: State) -> Region | None:
    """Without the spare room, which stays zero."""
    assert isinstance(span.base, llvm.GlobalVariable)
    region, size = state.memories.get(span.base.name), llvm.bits_of(span.length)
    if isinstance(span.length, llvm.GlobalVariable) and (length := state.memories.get(span.length.name)):
        size = witness(length.load(0, length.size))
    return None if region is None or size is None else replace(region, size=size)


def _lowered_call(call: Call, symbol: str, type_: wasm.FuncType) -> Call:
    args = tuple(map(_lowered_value, call.args, type_.params))
    expected = call.expected
    if expected and expected.values and any(isinstance(result, wasm.RefType) for result in type_.results):
        expected = None  # the bits of a reference are the lowering's own
    return Call(symbol, args, expected and replace(expected, state=None))


def _lowered_value(bits: int, type_: wasm.ValType) -> int:
    if not isinstance(type_, wasm.RefType) or bits == NULL_REFERENCE:
        return bits
    if type_.heap not in _HOLDING_HOST_REFERENCES or bits >> REFERENCE.bits - TAG_BITS:
        raise UnsupportedError("an argument that is neither null nor a small host reference")
    return bits << TAG_BITS | HOST_TAG


def _raised(values: Sequence[Value], types: Sequence[wasm.ValType]) -> tuple[Value, ...]:
    return (*map(_raised_value, values, types), *values[len(types) :])


def _raised_value(value: Value, type_: wasm.ValType) -> Value:
    if not isinstance(type_, wasm.RefType) or not isinstance(value, int) or not value:
        return value
    is_host = type_.heap in _HOLDING_HOST_REFERENCES and value & TAG_MASK == HOST_TAG
    return value >> TAG_BITS if is_host else SOME_REFERENCE
