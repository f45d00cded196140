"""The calls of a .ll or .mlir case, which are comments: `; run: @f(1, -2) == 9`."""

import re
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from difftest.ir.array_literals import (
    format_array_argument,
    format_array_result,
    nested_items,
    parse_array_argument,
    parse_array_result,
)
from difftest.ir.language import Language
from difftest.ir.literals import format_value, parse_value
from difftest.ir.world_lines import (
    SYMBOL,
    WorldReader,
    WorldWriter,
    items_of,
    spell_symbol,
    symbol_named,
    with_block_names,
)
from difftest.model.arrays import ArrayShape, result_shapes
from difftest.model.cases import Call, Case, Program
from difftest.model.errors import MalformedError
from difftest.model.outcomes import Result, Status, Trap, with_reported_trap
from difftest.model.values import Shape, Signature, Value
from difftest.model.world import EMPTY_WORLD, World

_CALL = re.compile(rf'({SYMBOL})\s*\(((?:[^()"]|"(?:[^"\\]|\\.)*")*)\)\s*(?:==(.*))?')
_ENDING = re.compile(r"(trap|exit)\((.*)\)")
_THROW = "throw"


class RunLineLanguage(Language[Program]):
    """One whose case is its program's text, and then run lines."""

    @abstractmethod
    def parse_program(self, text: str) -> Program: ...

    def parse(self, text: str) -> Case[Program]:
        return self.case_of(self.parse_program(text), text)

    def case_of(self, program: Program, text: str) -> Case[Program]:
        """With the calls in the text's comments."""
        calls = parse_run_lines(text, self.comment, self.exports(program), has_worlds=self.has_worlds)
        return Case(self.name, program, calls)

    def format_case(self, case: Case[Program]) -> str:
        calls = format_run_lines(case.calls, self.comment, self.exports(case.program))
        return self.format_program(case.program) + (calls and f"\n{calls}")


def parse_run_lines(
    text: str, comment: str, exports: Mapping[str, Signature], *, has_worlds: bool = False
) -> tuple[Call, ...]:
    """`given:` lines start an episode, and describe its world."""
    episodes: list[tuple[WorldReader, list[Call]]] = [(WorldReader(), [])]
    verbs = "run|given" if has_worlds else "run"
    # Prose may start with "given:" too, but not go on in this way.
    directive = re.compile(
        rf"\s*(?:{re.escape(comment)})+\s*({verbs}):((?<=run:).*|\s*(?:[@&].*|nothing\s*))$"
    )
    for number, line in enumerate(text.split("\n"), 1):
        if not (found := directive.match(line)):
            continue
        if found[1] == "given" and (episodes[-1][1] or len(episodes) == 1):
            episodes.append((WorldReader(), []))
        reader, calls = episodes[-1]
        try:
            if found[1] == "given":
                reader.line(found[2].strip())
            else:
                calls.append(_parse_call(found[2].strip(), exports, reader))
        except ValueError as error:
            place = f"{number}:{found.start(2) + 1}"
            raise MalformedError(f"in a {found[1]} line: {error}", place) from None
    return tuple(
        replace(call, world=reader.world) if not at and (index or reader.world != EMPTY_WORLD) else call
        for index, (reader, calls) in enumerate(episodes)
        for at, call in enumerate(calls)
    )


def _parse_call(text: str, exports: Mapping[str, Signature], reader: WorldReader) -> Call:
    found = _CALL.fullmatch(text)
    if not found:
        raise ValueError("expected @name(arguments), and optionally == results")
    name = symbol_named(found[1])
    if name not in exports:
        raise ValueError(f"@{name} is not a public function of this program")
    args = tuple(
        parse_array_argument(text, shape.form) if isinstance(shape, ArrayShape) else reader.input(text, shape)
        for text, shape in _paired(found[2], exports[name].params, "arguments")
    )
    shapes = result_shapes(args, exports[name])
    return Call(name, args, None if found[3] is None else _parse_result(found[3].strip(), shapes, reader))


def _parse_values(text: str, shape: Shape, reader: WorldReader) -> Sequence[Value]:
    if isinstance(shape, ArrayShape):
        return parse_array_result(text, shape.form)
    return [parse_value(reader.with_addresses(text, shape), shape)]


def _parse_result(text: str, shapes: Sequence[Shape], reader: WorldReader) -> Result:
    if text == _THROW:
        return Result(Status.THREW)
    ending = _ENDING.fullmatch(text)
    if not ending:
        has_arrays = any(isinstance(shape, ArrayShape) for shape in shapes)
        pairs = _paired(text, shapes, "results and buffers" if has_arrays else "results")
        return Result(values=tuple(value for pair in pairs for value in _parse_values(*pair, reader)))
    if ending[1] == "exit":
        return Result(Status.EXITED, (int(ending[2]),))
    if ending[2].strip() not in list(Trap):
        raise ValueError(f"unknown trap {ending[2]!r}; choose from {', '.join(Trap)}")
    return Result(Status.TRAPPED, traps=(Trap(ending[2].strip()),))


def _paired(text: str, shapes: Sequence[Shape], what: str) -> Iterator[tuple[str, Shape]]:
    items = nested_items(text) if "[" in text and '"' not in text else items_of(text)
    if len(items) != len(shapes):
        raise ValueError(f"the function has {len(shapes)} {what}, but the line has {len(items)}")
    return zip(items, shapes, strict=True)


def format_run_lines(calls: Iterable[Call], comment: str, exports: Mapping[str, Signature]) -> str:
    """One line per call, after any that describe its world. Each has its line end."""
    lines, world = [], EMPTY_WORLD
    for call in calls:
        if call.world is not None:
            world = call.world
            lines += [f"given: {line}" for line in WorldWriter(world).lines()]
        lines.append(f"run: {_format_line(call, exports[call.function], world)}")
    return "".join(f"{comment} {line}\n" for line in lines)


def format_call(call: Call, signature: Signature, world: World = EMPTY_WORLD) -> str:
    args = (
        format_array_argument(arg, shape.form)
        if isinstance(shape, ArrayShape)
        else WorldWriter(world).input(arg, shape)
        for arg, shape in zip(call.args, signature.params, strict=False)
    )
    return f"{spell_symbol(call.function)}({', '.join(args)})"


def _format_line(call: Call, signature: Signature, world: World) -> str:
    expected = call.expected and _format_result(
        with_reported_trap(call.expected), result_shapes(call.args, signature)
    )
    return format_call(call, signature, world) + (f" == {expected}" if expected else "")


def _format_result(result: Result, shapes: Sequence[Shape]) -> str:
    if result.status is Status.RETURNED:
        return format_values(result.values, shapes)
    if result.status is Status.TRAPPED and result.traps:
        return f"trap({result.traps[0]})"
    if result.status is Status.EXITED and isinstance(result.values[0], int):
        return f"exit({result.values[0]})"
    return _THROW if result.status is Status.THREW else ""


def format_values(values: Sequence[Value], shapes: Sequence[Shape]) -> str:
    rest = iter(values)
    return ", ".join(
        format_array_result(rest, shape.form)
        if isinstance(shape, ArrayShape)
        else with_block_names(format_value(next(rest, 0), shape), shape)
        for shape in shapes
    )
