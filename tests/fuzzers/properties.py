"""What must hold of a reader on any bytes. A broken property is an exception. This needs no atheris."""

import functools
import re

import wasmtime

from difftest.ir import dialect
from difftest.ir.language import language
from difftest.model.errors import InputError, TooLargeError, UnsupportedError
from difftest.routes.case_files import dump_case, load_case

# wasmtime's switches for the proposals that both validators have, and for those that only it has.
_SHARED_PROPOSALS = """bulk_memory exceptions function_references gc memory64 multi_memory multi_value
    reference_types relaxed_simd simd tail_call threads wide_arithmetic"""
_ITS_OWN_PROPOSALS = "compact_imports component_model custom_page_sizes stack_switching"
_OUR_OWN_PROPOSALS = {"legacy_exceptions", "memory_control", "shared_everything_threads"}
_ITS_LIMITS = re.compile(r"exceeds (the )?limit|size (is )?out of bounds|too many locals")


class BrokenPropertyError(Exception):
    """The first argument names the fault's kind, and the others show this instance of it."""


def check(data, suffix):
    """Whether the bytes are accepted."""
    try:
        case = load_case(data, suffix)
    except (InputError, UnsupportedError) as refusal:
        if not str(refusal).isprintable():
            raise BrokenPropertyError("a message is not one plain line", str(refusal)) from refusal
        if suffix == ".wasm" and not isinstance(refusal, TooLargeError) and not _wasmtime_objection(data):
            raise BrokenPropertyError(f"wasmtime accepts: {_kind_of(refusal)}", str(refusal)) from refusal
        return False
    ir = language(case.ir)
    ir.exports(case.program)
    features = ir.features_of(case.program)
    if suffix == ".wasm" and not features & _OUR_OWN_PROPOSALS:
        objection = _wasmtime_objection(data)
        if objection and not _ITS_LIMITS.search(objection):
            raise BrokenPropertyError(f"wasmtime refuses: {_without_particulars(objection)}", objection)
    _check_round_trips(case, ir)
    return True


def _check_round_trips(case, ir):
    text = ir.format_case(case)
    forms = [("text", text.encode(), ir.case_suffix)]
    if case.ir == "wasm":
        forms.append(("binary", dump_case(case, ".wasm"), ".wasm"))
    if case.ir == "dialect":
        forms.append(("generic form", dialect.format_module(case.program, generic=True).encode(), ".mlir"))
    for name, data, suffix in forms:
        try:
            again = load_case(data, suffix)
        except (InputError, UnsupportedError) as refusal:
            raise BrokenPropertyError(f"its {name} is refused: {_kind_of(refusal)}", data) from refusal
        if name == "text":
            before, after = text, ir.format_case(again)
        else:
            before, after = ir.format_program(case.program), ir.format_program(again.program)
        if before != after:
            raise BrokenPropertyError(f"its {name} changes: {_first_change(before, after)}", before, after)
        if ir.count_operators(again.program) != ir.count_operators(case.program):
            raise BrokenPropertyError(f"its {name} has other instructions", before)


def _first_change(before, after):
    pairs = zip([*before.split("\n"), ""], [*after.split("\n"), ""], strict=False)
    line = next((old or new for old, new in pairs if old != new), "")
    return " ".join(re.findall(r"(?<![%@$^#!\w.])[a-z][a-z_.]+", line)[:1])


def _kind_of(refusal):
    return _without_particulars(refusal.cause if isinstance(refusal, InputError) else refusal.construct)


def _without_particulars(message):
    return re.sub(r"""'.*'|".*"|[%@$]\S*|\w*\d\w*""", "_", message.strip().split("\n")[-1].strip())[:80]


def _wasmtime_objection(data):
    try:
        wasmtime.Module.validate(_engine(), data)
    except wasmtime.WasmtimeError as error:
        return str(error)
    return ""


@functools.cache
def _engine():
    config = wasmtime.Config()
    switches = dict.fromkeys(_SHARED_PROPOSALS.split(), True) | dict.fromkeys(
        _ITS_OWN_PROPOSALS.split(), False
    )
    for name, is_on in switches.items():
        getattr(wasmtime._ffi, f"wasmtime_config_wasm_{name}_set")(config.ptr(), is_on)
    config.parallel_compilation = False
    return wasmtime.Engine(config)
