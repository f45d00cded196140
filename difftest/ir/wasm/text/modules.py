"""Reads a module's text, by way of wasmtime's assembler."""

import re
from collections.abc import Iterator
from dataclasses import replace

from difftest.ir.wasm.binary import decode
from difftest.ir.wasm.module import Module
from difftest.ir.wasm.text.literals import parse_string
from difftest.ir.wasm.text.sexpr import Form, Source
from difftest.model.errors import InputError, MalformedError

_Edit = tuple[int, int, str]  # puts the text in place of [start:end]

_DIRECTION_MARKS = re.compile("[\u202a-\u202e\u2066-\u206c]")  # the assembler refuses these unless escaped
_ERROR_PLACE = re.compile(r"(?: at |\s*--> )<anon>:(\d+):(\d+)")
_DEFINITION = re.compile(r"\bdefinition\b")


def parse_module(text: str) -> Module:
    """Does not validate. Raises InputError."""
    source = Source(text)
    whole = source.parse()
    return read_module(source, whole.forms[0] if [form.head for form in whole.forms] == ["module"] else whole)


def read_module(source: Source, form: Form) -> Module:
    """Takes `(module ...)` in any of a script's forms, or a list of a module's fields."""
    words = [atom for atom in form.atoms if not atom.startswith("$") and atom != "definition"]
    if words[:1] not in (["binary"], ["quote"]):
        return _read_text(source, form)
    content = _strings(source, form, words[1:], b" " if words[0] == "quote" else b"")
    try:
        if words[0] == "binary":
            return decode(content)
        quoted = Source(content.decode())
        return _read_text(quoted, quoted.parse())
    except UnicodeDecodeError:
        raise source.error("the quoted text is not UTF-8", form.start) from None
    except InputError as error:
        raise type(error)(f"in its strings, at {error}", source.place(form.start)) from None


def _read_text(source: Source, form: Form) -> Module:
    binary = _assemble(source, form)
    try:
        module = decode(binary)
    except InputError as error:
        raise type(error)(error.cause, source.place(form.start)) from None
    # The names of identifiers would be stale after the first edit.
    return replace(module, customs=tuple(custom for custom in module.customs if custom.name != "name"))


def _strings(source: Source, form: Form, tokens: list[str], separator: bytes) -> bytes:
    if form.forms or not all(token.startswith('"') for token in tokens):
        raise source.error("expected only strings in this module", form.start)
    try:
        return separator.join(map(parse_string, tokens))
    except ValueError as error:
        raise source.error(str(error), form.start) from None


def _assemble(source: Source, form: Form) -> bytes:
    import wasmtime  # slow to import, and most commands read no text

    edits = [edit for each in form.descendants() if each.head == "try" for edit in _unfold_try(source, each)]
    if form.atoms[:1] == ["definition"] and (keyword := _DEFINITION.search(source.text, form.start)):
        edits.append((*keyword.span(), " " * len(keyword[0])))
    pieces: list[str] = []
    position = form.start
    for start, end, new in sorted(edits):
        pieces += source.text[position:start], new
        position = end
    text = "".join([*pieces, source.text[position : form.end]])
    if not form.items:
        text = f"(module {text}\n)"
    try:
        return bytes(wasmtime.wat2wasm(_DIRECTION_MARKS.sub(lambda mark: f"\\u{{{ord(mark[0]):x}}}", text)))
    except wasmtime.WasmtimeError as error:
        raise _placed(str(error), *source.position(form.start)) from None


def _placed(message: str, first_line: int, first_column: int) -> MalformedError:
    found = _ERROR_PLACE.search(message)
    line, column = map(int, found.groups()) if found else (1, 1)
    cause = message[: found.start() if found else None].partition("\n")[0]
    return MalformedError(cause, f"{first_line + line - 1}:{column + (first_column - 1) * (line == 1)}")


def _unfold_try(source: Source, form: Form) -> Iterator[_Edit]:
    """The assembler reads legacy `try` only when flat, but takes any operator as the head of a folded form.

    So `(try (do A) (catch $e B))` becomes `(end try A catch $e B)`, in which `end` comes last.
    """
    closer, clauses = "end", form.forms
    if clauses and clauses[-1].head == "delegate":
        closer = " ".join(["delegate", *clauses[-1].atoms])
        yield (
            clauses[-1].start,
            clauses[-1].end,
            "\n" * source.text.count("\n", clauses[-1].start, clauses[-1].end),
        )
    yield form.start, form.start + 1, f"({closer} "
    for clause in clauses:
        if clause.head in ("do", "catch", "catch_all"):
            opening = source.text.index("do", clause.start) + 2 if clause.head == "do" else clause.start + 1
            yield clause.start, opening, re.sub(".", " ", source.text[clause.start : opening])
            yield clause.end - 1, clause.end, " "
