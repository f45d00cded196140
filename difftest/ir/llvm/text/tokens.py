"""The tokens of a file, and a cursor over them."""

import re
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager
from typing import TypeVar

from difftest.ir.llvm.spelling import read_name
from difftest.model.errors import InputError, MalformedError, TooLargeError

MAX_NESTING = 100  # of types and constants
END = "end of file"  # no token has a bare space
_TOKEN = re.compile(
    r"""[,=()\[\]{}<>*]
      | [%@!$c]?"[^"]*":?                      # a string, or a quoted name or label
      | [-+]?\d+\.\d*[eE][-+]?\d+(?![-\w$.:])  # a float with an exponent
      | \d+(?=x\s)                             # the count in `<4x i8>`
      | [%@!\#+]?[-\w$.]+:?                    # a word, a number, a name or a label
      | ;.*
      | \S""",
    re.VERBOSE,
)
_DEBUG_LINE = re.compile(r"\s*(?:#dbg_|(!\d+) = (?:distinct )?!DI[^=]*\)\s*$|\^\d+ = |uselistorder)")
_CLOSERS = {"(": ")", "[": "]", "{": "}", "<": ">"}
Item = TypeVar("Item")


def name_of(token: str) -> str:
    """Of a token such as `%x` or `@"a b"`."""
    return read_name(token[1:]) if token[1:2] == '"' else token[1:]


class TokenReader:
    def __init__(self, text: str) -> None:
        self._text_lines = text.removeprefix("\ufeff").split("\n")
        self.tokens: list[str] = []
        self.lines: list[int] = []  # of each token
        self.position = 0
        self.debug_nodes: list[str] = []  # the names of those whose lines were left out
        self._depth = 0
        for number, line in enumerate(self._text_lines, 1):
            if skipped := _DEBUG_LINE.match(line):
                self.debug_nodes += filter(None, skipped.groups())
            elif found := _TOKEN.findall(line):
                if found[-1][0] == ";":
                    found.pop()
                self.tokens += found
                self.lines += [number] * len(found)
        self.tokens += [END] * 4  # so that looking ahead needs no check
        self.lines += [len(self._text_lines)] * 4

    def peek(self, ahead: int = 0) -> str:
        return self.tokens[self.position + ahead]

    def take(self) -> str:
        token = self.tokens[self.position]
        if token is END:
            raise self.error("the file ends too soon")
        self.position += 1
        return token

    def accept(self, token: str) -> bool:
        if self.tokens[self.position] != token:
            return False
        self.position += 1
        return True

    def expect(self, token: str) -> None:
        if self.tokens[self.position] != token:
            raise self.expected(repr(token))
        self.position += 1

    def accept_one_of(self, tokens: Container[str]) -> str:
        """The token, or "" if the next is none of them."""
        return self.take() if self.tokens[self.position] in tokens else ""

    def one_of(self, tokens: Container[str], what: str) -> str:
        if self.tokens[self.position] not in tokens:
            raise self.expected(what)
        return self.take()

    def number(self) -> int:
        token = self.peek()
        if not (token.isascii() and token.isdigit() and len(token) <= 20):
            raise self.expected("a number")
        return int(self.take())

    def signed_number(self) -> int:
        if not re.fullmatch(r"-?[0-9]{1,20}", self.peek()):
            raise self.expected("a number")
        return int(self.take())

    def offset_range(self) -> tuple[int, int]:
        self.expect("(")
        low = self.signed_number()
        self.expect(",")
        high = self.signed_number()
        self.expect(")")
        return low, high

    def string(self) -> str:
        if len(self.peek()) < 2 or self.peek()[0] != '"' or self.peek()[-1] != '"':
            raise self.expected("a string")
        return read_name(self.take())

    def items_until(self, closer: str, read: Callable[[], Item]) -> list[Item]:
        """Reads a list with commas, and what closes it."""
        if self.accept(closer):
            return []
        items = [read()]
        while self.accept(","):
            items.append(read())
        self.expect(closer)
        return items

    def skip_group(self) -> None:
        """Skips one token, or a bracket with all that it holds."""
        closers = []
        while True:
            token = self.take()
            if token in _CLOSERS:
                closers.append(_CLOSERS[token])
            elif closers and token == closers[-1]:
                closers.pop()
            if not closers:
                return

    def skip_metadata(self) -> None:
        """`!3`, `!{...}` or `!DIExpression(...)`."""
        self.accept("distinct")
        if self.peek()[0] != "!":
            raise self.expected("metadata")
        if self.take() == "!" or self.peek() == "(":
            self.skip_group()

    @contextmanager
    def nested(self, position: int | None = None) -> Iterator[None]:
        """One level deeper. With a position, it reads there and then comes back."""
        if self._depth >= MAX_NESTING:
            raise self.too_deep()
        self._depth += 1
        before, self.position = self.position, self.position if position is None else position
        yield
        self._depth -= 1
        if position is not None:
            self.position = before

    def too_deep(self) -> InputError:
        return self.error(f"types or constants nest more than {MAX_NESTING} deep", kind=TooLargeError)

    def expected(self, what: str) -> InputError:
        found = self.peek()
        return self.error(f"expected {what}, found {'the ' + END if found is END else repr(found[:40])}")

    def error(self, cause: str, at: int | None = None, kind: type[InputError] = MalformedError) -> InputError:
        position = self.position if at is None else at
        line = self.lines[position]
        starts = [found.start() for found in _TOKEN.finditer(self._text_lines[line - 1])]
        ordinal = position - self.lines.index(line)
        return kind(cause, f"{line}:{starts[ordinal] + 1 if ordinal < len(starts) else 1}")
