"""A position in the text, and the tokens that may stand there. MLIR's tokens depend on their context."""

import re
from bisect import bisect_right
from collections.abc import Callable, Container
from functools import cached_property
from typing import TypeVar

from difftest.ir.dialect.strings import BARE_NAME, unquote
from difftest.model.errors import MalformedError, TooLargeError

Item = TypeVar("Item")

MAX_DIGITS = 4000

_SPACE = re.compile(r"(?>[\s\ufeff]+|//[^\n]*)*+")
_STRING = re.compile(r'"(?:[^"\\\n]|\\.)*+"')
_INTEGER = re.compile(r"-?(?:0x[0-9A-Fa-f]+|[0-9]+)")
_BRACKET = re.compile(rf"{_STRING.pattern}|->|>=|[<>()\[\]{{}}]")
_CLOSER = {"<": ">", "(": ")", "[": "]", "{": "}"}
_NEXT_WORD = re.compile(r"\S{1,30}")


class Scanner:
    """`position` is always at the start of a token."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.position = 0
        self.move_to(0)

    def move_to(self, position: int) -> None:
        space = _SPACE.match(self.text, position)
        assert space
        self.end_of_token, self.position = position, space.end()

    @property
    def is_at_end(self) -> bool:
        return self.position >= len(self.text)

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(found.end() for found in re.finditer("\n", self.text))]

    def place(self, position: int | None = None) -> str:
        position = self.position if position is None else position
        line = bisect_right(self._line_starts, position)
        return f"{line}:{position - self._line_starts[line - 1] + 1}"

    def error(self, cause: str, position: int | None = None) -> MalformedError:
        return MalformedError(cause, self.place(position))

    def expected(self, what: str) -> MalformedError:
        word = _NEXT_WORD.match(self.text, self.position)
        return self.error(f"expected {what}, but found {repr(word[0]) if word else 'the end of the file'}")

    def sees(self, start: str | tuple[str, ...]) -> bool:
        return self.text.startswith(start, self.position)

    def accept(self, token: str) -> bool:
        """Takes this punctuation or this whole word, if it is next."""
        if not self.text.startswith(token, self.position):
            return False
        if token[0].isalpha():
            return self.accept_word((token,)) is not None
        self.move_to(self.position + len(token))
        return True

    def expect(self, *tokens: str) -> None:
        for token in tokens:
            if not self.accept(token):
                raise self.expected(f"'{token}'")

    def accept_word(self, words: Container[str]) -> str | None:
        found = BARE_NAME.match(self.text, self.position)
        if not found or found[0] not in words:
            return None
        self.move_to(found.end())
        return found[0]

    def match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        found = pattern.match(self.text, self.position)
        if found:
            self.move_to(found.end())
        return found

    def take(self, pattern: re.Pattern[str], what: str) -> str:
        found = self.match(pattern)
        if not found:
            raise self.expected(what)
        return found[0]

    def word(self) -> str:
        return self.take(BARE_NAME, "a name")

    def string(self) -> str:
        start = self.position
        try:
            return unquote(self.take(_STRING, "a string that ends on its line"))
        except ValueError:
            raise self.error("unknown escape in a string", start) from None

    def name(self) -> str:
        return self.string() if self.sees('"') else self.word()

    def integer(self) -> int:
        return self.to_integer(self.take(_INTEGER, "an integer"))

    def to_integer(self, digits: str) -> int:
        if "x" in digits:
            return int(digits, 16)
        if len(digits) > MAX_DIGITS:
            raise TooLargeError(f"a number has more than {MAX_DIGITS} digits", self.place())
        return int(digits)

    def separated(self, item: Callable[[], Item]) -> list[Item]:
        items = [item()]
        while self.accept(","):
            items.append(item())
        return items

    def enclosed(self, opener: str, item: Callable[[], Item]) -> list[Item]:
        """A list in brackets, which may be empty."""
        self.expect(opener)
        items = [] if self.sees(_CLOSER[opener]) else self.separated(item)
        self.expect(_CLOSER[opener])
        return items

    def skip_brackets(self, already_open: str = "") -> None:
        """Moves past the bracket that closes the next one, or the one that is already open."""
        start, closers = self.position, [_CLOSER[opener] for opener in already_open]
        for found in _BRACKET.finditer(self.text, start):
            # In an affine set, `>=` and `<=` stand inside parentheses and are not brackets.
            is_operator = closers[-1:] == [")"] and self.text.startswith(("<=", ">="), found.start())
            token = "" if is_operator else ">" if found[0] == ">=" else found[0]
            if token in _CLOSER:
                closers.append(_CLOSER[token])
            elif len(token) == 1 and (not closers or closers.pop() != token):
                raise self.error(f"unbalanced '{token}'", found.start())
            if not closers:
                self.move_to(found.start() + 1)
                return
        raise self.error("a bracket is never closed", start)

    def since(self, start: int) -> str:
        """The text from a position to the end of the last token taken."""
        return self.text[start : self.end_of_token].replace("\r\n", "\n")
