"""Steps, results and differences in words."""

import math
from collections.abc import Sequence
from typing import Any

from difftest.ir.language import language
from difftest.ir.literals import format_value
from difftest.ir.run_lines import format_call, format_values
from difftest.ir.world_lines import WorldWriter, with_block_names
from difftest.model.arrays import ArrayShape, buffers_among, result_shapes, take_array
from difftest.model.cases import Case
from difftest.model.outcomes import FIRST_CALL_STEP, Result, Status
from difftest.model.state import State
from difftest.model.values import Kind, Open, Shape, Value
from difftest.model.verdicts import WORD_BYTES, Difference, Part
from difftest.model.world import EMPTY_WORLD

_OUTPUT_SHOWN = 200
_ARGUMENTS_SHOWN = 6
_POINTER = Shape(Kind.ADDRESS, 64)


class Narrator:
    """Knows a case's signatures, so that it can show each value by its type."""

    def __init__(self, case: Case[Any]) -> None:
        self._calls = case.calls
        self._worlds = [it.world or EMPTY_WORLD for it in case.episodes() for _ in it.calls]
        self._exports = language(case.ir).exports(case.program)

    def step(self, step: int) -> str:
        if step < FIRST_CALL_STEP:
            return ("compile", "start")[step]
        call = self._calls[step - FIRST_CALL_STEP]
        return format_call(call, self._exports[call.function], self._worlds[step - FIRST_CALL_STEP])

    def givens(self, step: int) -> list[str]:
        """The lines that describe a call's world, if it has anything in it."""
        world = self._worlds[step - FIRST_CALL_STEP] if step >= FIRST_CALL_STEP else EMPTY_WORLD
        return [f"given: {line}" for line in WorldWriter(world).lines()] if world != EMPTY_WORLD else []

    def history(self, step: int) -> list[str]:
        """The world and the calls up to a step, as the lines of a file with one episode."""
        calls = (f"run: {self.step(earlier)}" for earlier in range(FIRST_CALL_STEP, step + 1))
        return [*self.givens(step), *calls]

    def result(self, step: int, result: Result) -> str:
        if result.status is Status.TRAPPED:
            return f"trap({' or '.join(result.traps)})"
        if result.status is Status.EXITED:
            return f"exit({_bits(result.values[0])})"
        if result.status is not Status.RETURNED:
            return f"{result.status}: {result.reason}".removesuffix(": ")
        if not result.values:
            return "ok"
        shapes = self._shapes(step)
        if not any(isinstance(shape, ArrayShape) for shape in shapes):
            return _typed(result.values, shapes)
        text = format_values(result.values, shapes)
        return text if len(text) <= _OUTPUT_SHOWN else f"{text[:_OUTPUT_SHOWN]}..."

    def _shapes(self, step: int) -> Sequence[Shape]:
        call = self._calls[step - FIRST_CALL_STEP]
        return result_shapes(call.args, self._exports[call.function])

    def _element(self, difference: Difference) -> tuple[str, Shape] | None:
        """The name and the shape of the value that differs, if it is one of many in an array."""
        if difference.part is not Part.VALUE or difference.expected.status is not Status.RETURNED:
            return None
        call, values = self._calls[difference.step - FIRST_CALL_STEP], difference.expected.values
        signature, rest, start = self._exports[call.function], iter(values), 0
        names = [f"result {at + 1}" for at in range(len(signature.results))]
        names += (f"argument {at + 1}" for at in buffers_among(call.args, signature))
        for name, shape in zip(names, self._shapes(difference.step), strict=True):
            sizes, elements = take_array(rest) if isinstance(shape, ArrayShape) else (None, [next(rest, 0)])
            start += 0 if sizes is None else 1 + len(sizes)
            if (
                sizes
                and isinstance(shape, ArrayShape)
                and 0 <= (at := difference.index - start) < len(elements)
            ):
                indices = [at // math.prod(sizes[axis + 1 :]) % size for axis, size in enumerate(sizes)]
                return f"element {indices} of {name} after ", shape.form.element
            start += len(elements)
        return None

    def place(self, difference: Difference) -> str:
        within = {
            Part.GLOBAL: f"global {difference.name!r} after ",
            Part.MEMORY: f"{difference.name!r} at byte {difference.index} after ",
            Part.MEMORY_SIZE: f"the size of {difference.name!r} after ",
            Part.HOST_CALLS: f"host call {difference.index + 1} of ",
            Part.OUTPUT: "the output of ",
            Part.VOLATILE: "the volatile accesses of ",
            Part.RETURNED_MEMORY: f"byte {difference.index} behind {difference.name} of ",
        }
        element = self._element(difference)
        return (element[0] if element else within.get(difference.part, "")) + self.step(difference.step)

    def sides(self, difference: Difference) -> tuple[str, str]:
        """What was expected at the place of a difference, and what was observed."""
        return (
            self._side(difference, difference.expected, difference.expected_value),
            self._side(difference, difference.observed, difference.observed_value),
        )

    def _side(self, difference: Difference, result: Result, value: Value | None) -> str:
        state = result.state or State()
        if difference.part is Part.VOLATILE:
            return "the same accesses" if result is difference.expected else difference.name
        pointees = (state.insight and state.insight.pointees) or {}
        pointee = pointees.get((difference.part, difference.name, difference.index))
        if pointee and difference.part is not Part.HOST_CALLS:
            return f"a pointer to {pointee}"
        if value is not None and (element := self._element(difference)):
            return _with_bits(value, element[1])
        if difference.part in (Part.STATUS, Part.VALUE):
            return self.result(difference.step, result)
        if difference.part is Part.OUTPUT:
            return repr(state.output[:_OUTPUT_SHOWN].decode(errors="backslashreplace"))
        if difference.part is Part.HOST_CALLS:
            calls = state.host_calls[difference.index : difference.index + 1]
            text = next((f"{name}({_around(value, args)})" for name, args in calls), "none")
            return f"{text} with {pointee}" if pointee else text
        if value is None and difference.part is Part.MEMORY and difference.name in state.memories:
            value = state.memories[difference.name].load(difference.index, WORD_BYTES)
        return "missing" if value is None else _bits(value)


def _around(value: Value | None, args: Sequence[Value]) -> str:
    """A declared function's arguments are followed by the words that it read, which may be many."""
    shown = [with_block_names(_bits(arg), _POINTER) for arg in args[:_ARGUMENTS_SHOWN]]
    if len(args) > _ARGUMENTS_SHOWN:
        shown += (
            ["...", _bits(value), "..."]
            if value is not None and value in args[_ARGUMENTS_SHOWN:]
            else ["..."]
        )
    return ", ".join(shown)


def _typed(values: Sequence[Value], shapes: Sequence[Shape]) -> str:
    if len(values) != len(shapes):
        return ", ".join(map(_bits, values))
    return ", ".join(
        _bits(value)
        if isinstance(value, Open) and shape.kind is Kind.UNTYPED_VECTOR
        else _with_bits(value, shape)
        for value, shape in zip(values, shapes, strict=True)
    )


def _with_bits(value: Value, shape: Shape) -> str:
    text = with_block_names(format_value(value, shape), shape)
    return _bits(value) if text == "?" else text


def _bits(value: Value) -> str:
    if isinstance(value, Open):
        return (
            f"{value.bits:#x} ({'poison' if value.poison else 'open'} bits {value.poison or value.mask:#x})"
        )
    return f"{value:#x}" if value > 9 else str(value)
