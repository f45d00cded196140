"""Splits text into S-expressions that remember where they were."""

import bisect
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from difftest.model.errors import MalformedError

# Before Python 3.11.5, a possessive group keeps what its last, failed turn read, unless the group is atomic.
_TOKEN = re.compile(
    r'\s*+(?:;;[^\n\r]*|(\(;|[()]|(?>[^\s()";]++|"(?:[^"\\]++|\\.)*+"|;(?!;))++|"))', re.DOTALL
)
_COMMENT_EDGE = re.compile(r"\(;|;\)")


@dataclass(slots=True, eq=False, repr=False)
class Form:
    """A parenthesised list, at `text[start:end]`."""

    start: int
    end: int = 0
    items: list["Form | str"] = field(default_factory=list)

    @property
    def head(self) -> str:
        first = self.items[0] if self.items else ""
        return first if isinstance(first, str) else ""

    @property
    def forms(self) -> list["Form"]:
        return [item for item in self.items if isinstance(item, Form)]

    @property
    def atoms(self) -> list[str]:
        """Those after the head."""
        return [item for item in self.items[1:] if isinstance(item, str)]

    def descendants(self) -> Iterator["Form"]:
        pending = [self]
        while pending:
            form = pending.pop()
            yield form
            pending += form.forms


class Source:
    def __init__(self, text: str) -> None:
        self.text = text.removeprefix("\ufeff")

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text))]

    def position(self, offset: int) -> tuple[int, int]:
        line = bisect.bisect_right(self._line_starts, offset)
        return line, offset - self._line_starts[line - 1] + 1

    def place(self, offset: int) -> str:
        return "{}:{}".format(*self.position(offset))

    def error(self, cause: str, offset: int) -> MalformedError:
        return MalformedError(cause, self.place(offset))

    def parse(self) -> Form:
        """The whole text, as one form whose items are the outermost lists."""
        open_forms = [Form(0, len(self.text))]
        position = 0
        while match := _TOKEN.match(self.text, position):
            token, start, position = match[1], match.start(1), match.end()
            if token == "(":
                open_forms.append(Form(start))
            elif token == "(;":
                position = self._skip_comment(start)
            elif token == '"':
                raise self.error("this string is never closed", start)
            elif token and len(open_forms) == 1:
                raise self.error(f"expected '(', found {token[:20]!r}", start)
            elif token == ")":
                form = open_forms.pop()
                form.end = position
                if not form.head.startswith("@"):  # an annotation is the assembler's business
                    open_forms[-1].items.append(form)
            elif token:
                open_forms[-1].items.append(token)
        if len(open_forms) > 1:
            raise self.error("this '(' is never closed", open_forms[-1].start)
        return open_forms[0]

    def _skip_comment(self, start: int) -> int:
        depth = 0
        for edge in _COMMENT_EDGE.finditer(self.text, start):
            depth += 1 if edge[0] == "(;" else -1
            if not depth:
                return edge.end()
        raise self.error("this comment is never closed", start)
