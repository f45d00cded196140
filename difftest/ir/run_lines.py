"""The calls of a .ll or .mlir case, which are comments: `; run: @f(1, -2) == 9`."""

import json
import re
from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence

from difftest.ir.language import Language
from difftest.ir.literals import format_value, parse_value
from difftest.model.cases import Call, Case, Program
from difftest.model.errors import MalformedError
from difftest.model.outcomes import Result, Status, Trap, with_reported_trap
from difftest.model.values import Shape, Signature, Value, witness

_BARE_NAME = r"[-\w$.]+"
_CALL = re.compile(rf'@({_BARE_NAME}|"(?:[^"\\]|\\.)*")\s*\(([^()]*)\)\s*(?:==(.*))?')
_ITEM = re.compile(r"<[^<>]*>|[^,\s][^,]*")
_ENDING = re.compile(r"(trap|exit)\((.*)\)")
_THROW = "throw"


class RunLineLanguage(Language[Program]):
    """One whose case is its program's text, and then run lines."""

    @abstractmethod
    def parse_program(self, text: str) -> Program: ...

    def parse(self, text: str) -> Case[Program]:
        program = self.parse_program(text)
        return Case(self.name, program, parse_run_lines(text, self.comment, self.exports(program)))

    def format_case(self, case: Case[Program]) -> str:
        calls = format_run_lines(case.calls, self.comment, self.exports(case.program))
        return self.format_program(case.program) + (calls and f"\n{calls}")


def parse_run_lines(text: str, comment: str, exports: Mapping[str, Signature]) -> tuple[Call, ...]:
    calls = []
    run_line = re.compile(rf"\s*(?:{re.escape(comment)})+\s*run:(.*)")
    for number, line in enumerate(text.split("\n"), 1):
        if found := run_line.match(line):
            try:
                calls.append(_parse_call(found[1].strip(), exports))
            except ValueError as error:
                raise MalformedError(f"in a run line: {error}", f"{number}:{found.start(1) + 1}") from None
    return tuple(calls)


def _parse_call(text: str, exports: Mapping[str, Signature]) -> Call:
    found = _CALL.fullmatch(text)
    if not found:
        raise ValueError("expected @name(arguments), and optionally == results")
    name = json.loads(found[1]) if found[1].startswith('"') else found[1]
    if name not in exports:
        raise ValueError(f"@{name} is not a public function of this program")
    args = _parse_values(found[2], exports[name].params, "arguments")
    if not all(isinstance(arg, int) for arg in args):
        raise ValueError("an argument cannot be open")
    expected = None if found[3] is None else _parse_result(found[3].strip(), exports[name].results)
    return Call(name, tuple(map(witness, args)), expected)


def _parse_result(text: str, shapes: Sequence[Shape]) -> Result:
    if text == _THROW:
        return Result(Status.THREW)
    ending = _ENDING.fullmatch(text)
    if not ending:
        return Result(values=_parse_values(text, shapes, "results"))
    if ending[1] == "exit":
        return Result(Status.EXITED, (int(ending[2]),))
    if ending[2].strip() not in list(Trap):
        raise ValueError(f"unknown trap {ending[2]!r}; choose from {', '.join(Trap)}")
    return Result(Status.TRAPPED, traps=(Trap(ending[2].strip()),))


def _parse_values(text: str, shapes: Sequence[Shape], what: str) -> tuple[Value, ...]:
    items = _ITEM.findall(text)
    if len(items) != len(shapes):
        raise ValueError(f"the function has {len(shapes)} {what}, but the line has {len(items)}")
    return tuple(parse_value(item.strip(), shape) for item, shape in zip(items, shapes, strict=True))


def format_run_lines(calls: Iterable[Call], comment: str, exports: Mapping[str, Signature]) -> str:
    """One line per call, each with its line end."""
    return "".join(f"{comment} run: {_format_line(call, exports[call.function])}\n" for call in calls)


def format_call(call: Call, signature: Signature) -> str:
    name = call.function if re.fullmatch(_BARE_NAME, call.function) else json.dumps(call.function)
    return f"@{name}({_format_values(call.args, signature.params)})"


def _format_line(call: Call, signature: Signature) -> str:
    expected = call.expected and _format_result(with_reported_trap(call.expected), signature.results)
    return format_call(call, signature) + (f" == {expected}" if expected else "")


def _format_result(result: Result, shapes: Sequence[Shape]) -> str:
    if result.status is Status.RETURNED:
        return _format_values(result.values, shapes)
    if result.status is Status.TRAPPED and result.traps:
        return f"trap({result.traps[0]})"
    if result.status is Status.EXITED and isinstance(result.values[0], int):
        return f"exit({result.values[0]})"
    return _THROW if result.status is Status.THREW else ""


def _format_values(values: Sequence[Value], shapes: Sequence[Shape]) -> str:
    return ", ".join(format_value(value, shape) for value, shape in zip(values, shapes, strict=True))
