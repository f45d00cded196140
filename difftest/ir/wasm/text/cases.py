"""A case as a `.wast` file: one module, and then its calls."""

from collections.abc import Sequence

from difftest.ir.numerics import lanes
from difftest.ir.numerics.floats import FORMAT_OF_WIDTH, FloatFormat
from difftest.ir.wasm.meanings.openness import MOST_PATTERNS
from difftest.ir.wasm.module import ExternKind, Module
from difftest.ir.wasm.text.commands import (
    CALL_COMMANDS,
    NOT_NULL,
    TRAP_MESSAGES,
    expected_result,
    read_action,
    read_results,
    subject,
)
from difftest.ir.wasm.text.literals import format_float, format_number, format_string
from difftest.ir.wasm.text.modules import read_module
from difftest.ir.wasm.text.printer import format_module
from difftest.ir.wasm.text.sexpr import Form, Source
from difftest.ir.wasm.types import F32, F64, V128, FuncType, Heap, NumType, RefType, ValType
from difftest.ir.wasm.validation import validate
from difftest.model.cases import Call, Case
from difftest.model.errors import InvalidError, MalformedError
from difftest.model.outcomes import Result, Status
from difftest.model.values import FIRST_HOST_REFERENCE, NULL_REFERENCE, Open, Value, witness

_NOT_A_CASE = "a case has one module and calls on it; run a script like this one with `difftest wast`"


def is_command(form: Form) -> bool:
    return form.head in ("module", "register", "invoke", "get") or form.head.startswith("assert_")


def parse_case(text: str) -> Case[Module]:
    """Reads `.wat` too. Raises InputError."""
    source = Source(text)
    whole = source.parse()
    if not whole.forms:
        raise MalformedError("there is no module in this text", "1:1")
    if not any(map(is_command, whole.forms)):
        return Case("wasm", read_module(source, whole))
    first, *commands = whole.forms
    first = subject(source, first) if first.head == "assert_trap" else first
    if first.head != "module":
        raise source.error(_NOT_A_CASE, first.start)
    for command in commands:
        if command.head not in CALL_COMMANDS or subject(source, command).head != "invoke":
            raise source.error(_NOT_A_CASE, command.start)
    module = read_module(source, first)
    exports = module.exported(ExternKind.FUNC)
    return Case("wasm", module, tuple(read_call(source, command, module, exports) for command in commands))


def read_call(source: Source, command: Form, module: Module, exports: dict[str, int]) -> Call:
    action, place = read_action(source, subject(source, command)), source.place(command.start)
    if action.export not in exports:
        raise InvalidError(f"the module exports no function {action.export!r}", place)
    type_ = _function_type(module, exports[action.export])
    sides = [("takes", [[each] for each in action.arguments], type_.params)]
    if command.head == "assert_return":
        sides.append(("gives", read_results(source, command), type_.results))
    for verb, values, types in sides:
        pairs = zip(values, types, strict=False)
        if len(values) != len(types) or not all(
            each.fits(wanted) for options, wanted in pairs for each in options
        ):
            raise InvalidError(f"{action.export!r} {verb} ({' '.join(map(str, types))})", place)
    arguments = tuple(witness(each.value) for each in action.arguments)
    return Call(action.export, arguments, expected_result(source, command))


def _function_type(module: Module, index: int) -> FuncType:
    type_index = module.functions[index].type if index < len(module.functions) else len(module.types)
    if type_index >= len(module.types) or not isinstance(module.types[type_index].composite, FuncType):
        validate(module)  # it says what is wrong
    return module.func_type(type_index)


def format_case(case: Case[Module]) -> str:
    module = case.program
    exports = module.exported(ExternKind.FUNC)
    lines = [
        _format_call(module, call, module.type_of_function(exports[call.function])) for call in case.calls
    ]
    return format_module(module) + "".join(line + "\n" for line in lines)


def _format_call(module: Module, call: Call, type_: FuncType) -> str:
    arguments = [format_value(module, *pair) or "" for pair in zip(call.args, type_.params, strict=True)]
    invoke = f"({' '.join(['invoke', format_string(call.function), *arguments])})"
    expected = call.expected or Result(Status.UNSUPPORTED)
    if expected.status is Status.THREW:
        return f"(assert_exception {invoke})"
    if expected.status is Status.TRAPPED and expected.traps and expected.traps[0] in TRAP_MESSAGES:
        any_kind = set(expected.traps) >= set(TRAP_MESSAGES)
        return (
            f"(assert_trap {invoke} {format_string('' if any_kind else TRAP_MESSAGES[expected.traps[0]][0])})"
        )
    if expected.status is Status.RETURNED and len(expected.values) == len(type_.results):
        results = [format_value(module, *pair) for pair in zip(expected.values, type_.results, strict=True)]
        if all(results):
            return f"({' '.join(['assert_return', invoke, *filter(None, results)])})"
    return invoke


def format_value(module: Module, value: Value, type_: ValType) -> str | None:
    """None if the text format has no way to say it."""
    if isinstance(type_, RefType):
        if value == NOT_NULL:
            return "(ref.extern)" if type_.heap is Heap.EXTERN else "(ref.any)"
        return _format_reference(module, value, type_) if isinstance(value, int) else None
    options = [_format_pattern(bits, mask, type_) for bits, mask in _patterns(value)]
    if not options or not all(options):
        return None
    texts = [f"({type_}.const {option})" for option in dict.fromkeys(options)]
    return texts[0] if len(texts) == 1 else f"(either {' '.join(texts)})"


def _format_reference(module: Module, value: int, type_: RefType) -> str | None:
    heap = type_.heap
    if isinstance(heap, int):
        heap = Heap.FUNC if isinstance(module.types[heap].composite, FuncType) else Heap.EQ
    if value == NULL_REFERENCE:
        return f"(ref.null {heap})"
    if value >= FIRST_HOST_REFERENCE:
        return f"(ref.{'extern' if heap is Heap.EXTERN else 'host'} {value - FIRST_HOST_REFERENCE})"
    if heap is Heap.EXN:
        return None
    return f"(ref.{heap if heap in (Heap.FUNC, Heap.EXTERN) else Heap.EQ})"


def _patterns(value: Value) -> Sequence[tuple[int, int]]:
    """Each combination of the alternatives, as bits and a mask. None at all if they are too many."""
    if not isinstance(value, Open):
        return [(value, 0)]
    patterns = [(value.bits, value.mask)]
    for group in value.alternatives:
        patterns = [
            (bits & ~each.fixed | each.bits & each.fixed, mask & ~each.fixed)
            for bits, mask in patterns
            for each in group
        ]
        if len(patterns) > MOST_PATTERNS:
            return []
    return patterns


def _format_pattern(bits: int, mask: int, type_: NumType) -> str | None:
    if not mask:
        return format_number(bits, type_)
    if type_ in (F32, F64):
        return _format_float_pattern(bits, mask, FORMAT_OF_WIDTH[type_.bits])
    for width in (64, 32) if type_ is V128 else ():
        count = 128 // width
        pairs = zip(lanes.split(bits, width, count), lanes.split(mask, width, count), strict=True)
        words = [_format_float_pattern(*pair, FORMAT_OF_WIDTH[width]) for pair in pairs]
        if all(words):
            return " ".join([f"f{width}x{count}", *filter(None, words)])
    return None


def _format_float_pattern(bits: int, mask: int, form: FloatFormat) -> str | None:
    if not mask:
        return format_float(bits, form)
    if bits & ~mask & form.nan != form.nan:
        return None
    return "nan:canonical" if form.absolute(bits | mask) == form.nan else "nan:arithmetic"
