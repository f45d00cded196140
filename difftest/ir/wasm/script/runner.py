"""Runs a `.wast` script on our own decoder, validator and interpreter."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from difftest.ir.wasm.interpreter.linking import LinkError, instantiate, invoke
from difftest.ir.wasm.interpreter.running import inward, result_of
from difftest.ir.wasm.interpreter.steps import Slot
from difftest.ir.wasm.interpreter.store import (
    Aggregate,
    Extern,
    FunctionInstance,
    GlobalInstance,
    Instance,
    Store,
    outward,
)
from difftest.ir.wasm.meanings.signals import Stop
from difftest.ir.wasm.module import Import, Item, Module
from difftest.ir.wasm.text.cases import format_value, is_command
from difftest.ir.wasm.text.commands import (
    Literal,
    identifier,
    read_action,
    read_name,
    read_results,
    subject,
    trap_kinds,
)
from difftest.ir.wasm.text.modules import parse_module, read_module
from difftest.ir.wasm.text.sexpr import Form, Source
from difftest.ir.wasm.types import Heap, RefType, ValType
from difftest.ir.wasm.validation import validate
from difftest.model.errors import DifftestError, InputError, InvalidError, MalformedError, UnsupportedError
from difftest.model.limits import MEBIBYTE, RUN_LIMITS, Limits
from difftest.model.outcomes import Result, Status
from difftest.model.values import NULL_REFERENCE, SOME_REFERENCE, Open, witness

SCRIPT_LIMITS = replace(RUN_LIMITS, memory_bytes=1024 * MEBIBYTE)

_SPECTEST = """
(func (export "print"))
(func (export "print_i32") (param i32))
(func (export "print_i64") (param i64))
(func (export "print_f32") (param f32))
(func (export "print_f64") (param f64))
(func (export "print_i32_f32") (param i32 f32))
(func (export "print_f64_f64") (param f64 f64))
(global (export "global_i32") i32 (i32.const 666))
(global (export "global_i64") i64 (i64.const 666))
(global (export "global_f32") f32 (f32.const 666.6))
(global (export "global_f64") f64 (f64.const 666.6))
(table (export "table") 10 20 funcref)
(table (export "table64") i64 10 20 funcref)
(memory (export "memory") 1 2)
(memory (export "shared_memory") 1 2 shared)
"""


class ScriptProblem(NamedTuple):
    line: int
    message: str


@dataclass(slots=True)
class ScriptReport:
    passed: int = 0  # assertions
    failures: list[ScriptProblem] = field(default_factory=list)  # assertions, and other commands that failed
    skips: list[ScriptProblem] = field(default_factory=list)

    @property
    def failed(self) -> int:
        return len(self.failures)

    @property
    def skipped(self) -> int:
        return len(self.skips)


class _Failure(DifftestError):
    pass


def run_script(text: str, limits: Limits = SCRIPT_LIMITS) -> ScriptReport:
    """The fuel is for each command. Raises MalformedError if the text is not a list of S-expressions."""
    source = Source(text)
    whole = source.parse()
    runner, report = _Runner(source, limits), ScriptReport()
    is_script = any(map(is_command, whole.forms))
    for command in whole.forms if is_script else [whole]:
        line = source.position(command.start)[0]
        try:
            runner.run(command, command.head if is_script else "module")
        except UnsupportedError as error:
            report.skips.append(ScriptProblem(line, str(error)))
        except DifftestError as error:
            report.failures.append(ScriptProblem(line, str(error)))
        except Stop as stop:
            report.failures.append(ScriptProblem(line, _describe(result_of(stop))))
        else:
            report.passed += command.head.startswith("assert_")
    return report


def _describe(result: Result) -> str:
    cause = " or ".join(result.traps) or result.reason
    return f"it {result.status}" + (f" ({cause})" if cause else "")


class _Runner:
    def __init__(self, source: Source, limits: Limits) -> None:
        self.source = source
        self.store = Store(limits, deterministic=True)
        self.definitions: dict[str, Module] = {}  # by identifier; "" is the latest
        self.instances: dict[str, Instance] = {}
        self.registered: dict[str, Instance] = {}
        self.registered["spectest"] = instantiate(self.store, parse_module(_SPECTEST), self.resolve)
        self.commands: dict[str, Callable[[Form], object]] = {
            "module": self.module,
            "register": self.register,
            "invoke": self.act,
            "get": self.act,
            "assert_return": self.assert_return,
            "assert_trap": self.assert_trap,
            "assert_uninstantiable": self.assert_trap,
            "assert_exception": lambda command: self.assert_status(command, Status.THREW),
            "assert_exhaustion": self.assert_exhaustion,
            "assert_malformed": lambda command: self.assert_refused(command, MalformedError, "malformed"),
            "assert_invalid": lambda command: self.assert_refused(command, InvalidError, "invalid"),
            "assert_unlinkable": self.assert_unlinkable,
        }

    def run(self, command: Form, head: str) -> None:
        if head not in self.commands:
            raise UnsupportedError("a script command", head)
        self.store.fuel = self.store.limits.fuel
        self.commands[head](command)

    def resolve(self, instance: Instance, name: Import, item: Item) -> Extern | None:
        return self.registered[name.module].exports.get(name.name) if name.module in self.registered else None

    def valid_module(self, form: Form) -> Module:
        if form.atoms[:1] == ["instance"]:
            name = "".join(form.atoms[2:3])
            if name not in self.definitions:
                raise _Failure(f"there is no module {name}".strip())
            return self.definitions[name]
        module = read_module(self.source, form)
        validate(module)
        return module

    def module(self, form: Form) -> None:
        names, mode = {"", identifier(form)}, form.atoms[:1]
        if mode != ["definition"]:
            for name in names:  # so that calls never reach an older module if this one fails
                self.instances.pop(name, None)
        module = self.valid_module(form)
        if mode != ["instance"]:
            self.definitions.update(dict.fromkeys(names, module))
        if mode != ["definition"]:
            self.instances.update(dict.fromkeys(names, instantiate(self.store, module, self.resolve)))

    def instance(self, name: str) -> Instance:
        if name not in self.instances:
            raise _Failure(f"there is no instance {name}".strip())
        return self.instances[name]

    def register(self, form: Form) -> None:
        self.registered[read_name(self.source, form)] = self.instance(identifier(form))

    def act(self, form: Form) -> tuple[Module, Sequence[Slot], Sequence[ValType]]:
        action = read_action(self.source, form)
        instance = self.instance(action.instance)
        export, module = instance.exports.get(action.export), instance.context.module
        if action.verb == "get" and isinstance(export, GlobalInstance):
            return module, [export.value], [export.type.type]
        if action.verb == "get" or not isinstance(export, FunctionInstance):
            raise _Failure(f"there is no export {action.export!r} to {action.verb}")
        params, given = export.type.params, action.arguments
        if len(given) != len(params) or not all(map(Literal.fits, given, params)):
            raise _Failure(f"{action.export!r} takes ({' '.join(map(str, params))})")
        arguments = [inward(witness(each.value), type_) for each, type_ in zip(given, params, strict=True)]
        return module, invoke(self.store, export, arguments), export.type.results

    def assert_return(self, command: Form) -> None:
        expected = read_results(self.source, command)
        module, slots, types = self.act(subject(self.source, command))
        if len(expected) != len(slots) or not all(map(self.matches, expected, slots, types)):
            wanted = " ".join(
                " ".join(self.source.text[each.start : each.end].split()) for each in command.forms[1:]
            )
            found = " ".join(_show(module, *pair) for pair in zip(slots, types, strict=True))
            raise _Failure(f"expected {wanted or 'nothing'}, but it returned {found or 'nothing'}")

    def matches(self, options: list[Literal], slot: Slot, type_: ValType) -> bool:
        found = witness(outward(slot, type_))
        for option in (each for each in options if each.fits(type_)):
            if isinstance(type_, RefType) and option.value == SOME_REFERENCE:
                if found != NULL_REFERENCE and self.is_of_kind(slot, option.kind):
                    return True
            elif option.value.allows(found) if isinstance(option.value, Open) else option.value == found:
                return True
        return False

    def is_of_kind(self, reference: Slot, kind: str) -> bool:
        if kind in ("extern", "host", "any", "exn"):
            return not isinstance(reference, FunctionInstance)
        if isinstance(reference, Aggregate | FunctionInstance):
            return self.store.registry.is_below(reference.type_id, Heap(kind))
        return isinstance(reference, int | Open) and kind in (Heap.I31, Heap.EQ)

    def assert_status(self, command: Form, status: Status) -> Result:
        form, result = subject(self.source, command), Result()
        try:
            if form.head == "module":
                instantiate(self.store, self.valid_module(form), self.resolve)
            else:
                self.act(form)
        except Stop as stop:
            result = result_of(stop)
        if result.status is not status:
            raise _Failure(f"{command.head}, but {_describe(result)}")
        return result

    def assert_trap(self, command: Form) -> None:
        message, result = read_name(self.source, command), self.assert_status(command, Status.TRAPPED)
        if not set(result.traps) & set(trap_kinds(message)):
            raise _Failure(f"expected the trap {message!r}, but {_describe(result)}")

    def assert_exhaustion(self, command: Form) -> None:
        result = self.assert_status(command, Status.EXHAUSTED)
        if result.reason != "stack":
            raise _Failure(f"expected the stack to run out, but {_describe(result)}")

    def assert_refused(self, command: Form, kind: type[InputError], adjective: str) -> None:
        form = subject(self.source, command)
        try:
            self.valid_module(form)
        except InputError as error:
            if not isinstance(error, kind):
                raise _Failure(
                    f"expected the module to be {adjective}, but it fails otherwise: {error}"
                ) from None
        else:
            raise _Failure(f"expected the module to be {adjective}, but it is valid")

    def assert_unlinkable(self, command: Form) -> None:
        try:
            instantiate(self.store, self.valid_module(subject(self.source, command)), self.resolve)
        except LinkError:
            return
        raise _Failure("expected the module not to link, but it does")


def _show(module: Module, slot: Slot, type_: ValType) -> str:
    """The type may be another module's, so a reference's own type index is of no use."""
    if isinstance(type_, RefType) and isinstance(type_.heap, int):
        type_ = RefType(Heap.FUNC if isinstance(slot, FunctionInstance) else Heap.ANY)
    return format_value(module, witness(outward(slot, type_)), type_) or "an exception"
