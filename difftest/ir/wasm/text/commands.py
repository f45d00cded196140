"""Reads the actions and the expected results of a `.wast` file."""

from typing import NamedTuple

from difftest.ir.numerics.floats import FORMAT_OF_WIDTH
from difftest.ir.wasm.meanings.floating import arithmetic_nan, canonical_nan
from difftest.ir.wasm.meanings.openness import join, one_of
from difftest.ir.wasm.text.literals import parse_float, parse_integer, parse_string
from difftest.ir.wasm.text.sexpr import Form, Source
from difftest.ir.wasm.types import NumType, RefType, ValType
from difftest.model.outcomes import Result, Status, Trap
from difftest.model.values import FIRST_HOST_REFERENCE, NULL_REFERENCE, SOME_REFERENCE, Open, Pattern, Value

# The specification's words. We write the first.
TRAP_MESSAGES = {
    Trap.UNREACHABLE: ("unreachable",),
    Trap.DIVIDE_BY_ZERO: ("integer divide by zero",),
    Trap.INTEGER_OVERFLOW: ("integer overflow",),
    Trap.INVALID_CONVERSION: ("invalid conversion to integer",),
    Trap.MEMORY_OUT_OF_BOUNDS: ("out of bounds memory access",),
    Trap.TABLE_OUT_OF_BOUNDS: ("out of bounds table access", "undefined element"),
    Trap.NULL_TABLE_ENTRY: ("uninitialized element",),
    Trap.SIGNATURE_MISMATCH: ("indirect call type mismatch",),
    Trap.NULL_REFERENCE: (
        "null reference",
        *(f"null {kind} reference" for kind in ("function", "structure", "array", "i31", "exception")),
    ),
    Trap.CAST_FAILURE: ("cast failure",),
    Trap.ARRAY_OUT_OF_BOUNDS: ("out of bounds array access",),
    Trap.UNALIGNED_ATOMIC: ("unaligned atomic",),
    Trap.UNSHARED_WAIT: ("expected shared memory",),
    Trap.HOST_ERROR: ("host error",),
}
CALL_COMMANDS = ("invoke", "assert_return", "assert_trap", "assert_exception", "assert_exhaustion")
NOT_NULL = Open(SOME_REFERENCE, 0xFFFF_FFFF, 0, (tuple(Pattern(1 << bit, 1 << bit) for bit in range(32)),))

_ANY_REFERENCE = ("extern", SOME_REFERENCE), ("any", SOME_REFERENCE)
_VECTOR_SHAPES = ("i8x16", "i16x8", "i32x4", "i64x2", "f32x4", "f64x2")
_REFERENCE_KINDS = ("null", "extern", "host", "func", "any", "eq", "i31", "struct", "array", "exn")


class Literal(NamedTuple):
    kind: str  # a number type, or what follows `ref.`
    value: Value

    def fits(self, type_: ValType) -> bool:
        return self.kind in _REFERENCE_KINDS if isinstance(type_, RefType) else self.kind == type_


class Action(NamedTuple):
    verb: str  # "invoke" or "get"
    instance: str  # its identifier, or "" for the latest
    export: str
    arguments: tuple[Literal, ...]


def identifier(form: Form) -> str:
    return next((atom for atom in form.atoms if atom.startswith("$")), "")


def read_name(source: Source, form: Form) -> str:
    """The form's first string."""
    token = next((atom for atom in form.atoms if atom.startswith('"')), None)
    if token is None:
        raise source.error(f"{form.head} needs a string", form.start)
    try:
        return parse_string(token).decode()
    except ValueError as error:
        raise source.error(f"cannot read the string: {error}", form.start) from None


def subject(source: Source, command: Form) -> Form:
    """The action or the module that a command is about."""
    if not command.head.startswith("assert_"):
        return command
    if not command.forms:
        raise source.error(f"{command.head} needs an action or a module", command.start)
    return command.forms[0]


def read_action(source: Source, form: Form) -> Action:
    if form.head not in ("invoke", "get"):
        raise source.error("expected invoke or get", form.start)
    arguments = tuple(_read_literal(source, each) for each in form.forms)
    if not all(isinstance(each.value, int) for each in arguments):
        raise source.error("an argument cannot be a NaN pattern", form.start)
    return Action(form.head, identifier(form), read_name(source, form), arguments)


def read_results(source: Source, command: Form) -> list[list[Literal]]:
    """For each result of `assert_return`, the options."""
    results = []
    for form in command.forms[1:]:
        options = [each for each in form.descendants() if each.head != "either"][::-1]
        if not options:
            raise source.error("either needs an option", form.start)
        results.append([_read_literal(source, each) for each in options])
    return results


def trap_kinds(message: str) -> tuple[Trap, ...]:
    """A script may give the start of a message, or add an index to it."""
    return tuple(
        kind
        for kind, known in TRAP_MESSAGES.items()
        if any(each.startswith(message) or message.startswith(each) for each in known)
    )


def expected_result(source: Source, command: Form) -> Result | None:
    """What one of CALL_COMMANDS says of its call. A trap's message in other words allows any kind."""
    if command.head == "assert_return":
        results = read_results(source, command)
        return Result(values=tuple(map(_any_of, results)))
    if command.head == "assert_trap":
        return Result(Status.TRAPPED, traps=trap_kinds(read_name(source, command)) or tuple(TRAP_MESSAGES))
    return Result(Status.THREW) if command.head == "assert_exception" else None


def _any_of(options: list[Literal]) -> Value:
    # These two patterns take the host's references as well as the program's own.
    values = [NOT_NULL if each in _ANY_REFERENCE else each.value for each in options]
    return values[0] if len(values) == 1 else one_of(*values)


def _read_literal(source: Source, form: Form) -> Literal:
    family, _, member = form.head.partition(".")
    try:
        if family == "ref" and member in _REFERENCE_KINDS:
            return Literal(member, _reference(member, form.atoms))
        if member == "const" and family in tuple(NumType) and not form.forms:
            return Literal(family, _number(family, form.atoms))
    except ValueError:
        raise source.error(f"cannot read this {form.head}", form.start) from None
    raise source.error("expected a constant", form.start)


def _reference(kind: str, words: list[str]) -> int:
    if kind in ("extern", "host") and words:
        return FIRST_HOST_REFERENCE + parse_integer(words[0], 32)
    return NULL_REFERENCE if kind == "null" else SOME_REFERENCE


def _number(type_name: str, words: list[str]) -> Value:
    if type_name != NumType.V128:
        (word,) = words
        return _scalar(type_name, word)
    shape, *lanes = words
    lane_type, _, count = shape.partition("x")
    if shape not in _VECTOR_SHAPES or len(lanes) != int(count):
        raise ValueError(shape)
    return join([_scalar(lane_type, lane) for lane in lanes], 128 // len(lanes))


def _scalar(type_name: str, word: str) -> Value:
    width = int(type_name[1:])
    if type_name.startswith("i"):
        return parse_integer(word, width)
    form = FORMAT_OF_WIDTH[width]
    if word in ("nan:canonical", "nan:arithmetic"):
        return canonical_nan(form) if word == "nan:canonical" else arithmetic_nan(form)
    return parse_float(word, form)
