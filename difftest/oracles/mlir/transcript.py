"""What a harness prints under `mlir-runner`, and the results that it stands for.

Each step prints the program's own output and its host calls, then each global's bytes, then what it returned.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum

from difftest.ir.dialect import Module, Operation
from difftest.ir.dialect.interpreter.boundary import exports, is_public
from difftest.ir.dialect.traits import FUNCTION
from difftest.ir.dialect.types import shapes_of
from difftest.ir.numerics.integers import wrap
from difftest.model.cases import Case
from difftest.model.hosts import HOST_PREFIX
from difftest.model.outcomes import Result
from difftest.model.state import HostCall, Region, State
from difftest.model.values import Shape

WORD_BITS = 64


class Record(StrEnum):
    HOST_CALL = "called"  # the function's number, then its arguments
    BYTES = "holds"  # the next global's bytes follow its line
    RETURNED = "returned"


def heading(record: str) -> str:
    return f"difftest {record}: "


_LINE = re.compile(f"{heading('(' + '|'.join(Record) + ')')}([-0-9, ]*)\n".encode())


def observed_globals(program: Module) -> dict[str, int]:
    """The size of each, in bytes."""
    described = (
        (name, symbol.definition.variable(symbol))
        for name, symbol in program.symbols().items()
        if symbol.definition.variable and is_public(symbol)
    )
    return {name: it.size for name, it in described if it and not it.is_constant}


def host_functions(program: Module) -> dict[str, Operation]:
    declared = ((name, it) for name, it in program.symbols().items() if it.has(FUNCTION))
    return {name: it for name, it in declared if name.startswith(HOST_PREFIX) and not it.regions[0].blocks}


def word_places(shape: Shape) -> list[tuple[int, int]]:
    """For each word in which a value is printed: its lowest bit in the value, and how many it holds."""
    width = shape.lane_bits
    return [
        (lane + at, min(WORD_BITS, width - at))
        for lane in range(0, shape.bits, width)
        for at in range(0, width, WORD_BITS)
    ]


def finished_steps(case: Case[Module], printed: bytes) -> list[Result]:
    """The start's result and each call's, as far as the program got."""
    signatures, hosts = exports(case.program), list(host_functions(case.program).items())
    sizes = observed_globals(case.program)
    steps: list[Result] = []
    position, output, host_calls, regions = 0, b"", list[HostCall](), list[Region]()
    while len(steps) <= len(case.calls) and (line := _LINE.search(printed, position)):
        output += printed[position : line.start()]
        position, words = line.end(), map(int, re.findall(rb"-?\d+", line[2]))
        match Record(line[1].decode()):
            case Record.HOST_CALL:
                name, function = hosts[next(words)]
                host_calls.append(
                    HostCall(name, _values(words, shapes_of(function["function_type"].params) or ()))
                )
            case Record.BYTES:
                size = list(sizes.values())[len(regions)]
                regions.append(Region.of(printed[position : position + size]))
                position += size
            case Record.RETURNED:
                shapes = signatures[case.calls[len(steps) - 1].function].results if steps else ()
                state = State({}, dict(zip(sizes, regions, strict=True)), tuple(host_calls), output)
                steps.append(Result(values=_values(words, shapes), state=state))
                output, host_calls, regions = b"", [], []
    return steps


def _values(words: Iterator[int], shapes: Sequence[Shape]) -> tuple[int, ...]:
    return tuple(_joined(word_places(shape), words) for shape in shapes)


def _joined(places: Iterable[tuple[int, int]], words: Iterator[int]) -> int:
    return sum(wrap(word, size) << start for (start, size), word in zip(places, words, strict=False))
