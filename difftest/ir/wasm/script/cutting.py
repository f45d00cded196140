"""Cuts a script into cases that stand alone, so that any oracle or lowering can be tested on it."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from difftest.ir.wasm.module import ExternKind, Function, Import, Module
from difftest.ir.wasm.operators import Family, Imm
from difftest.ir.wasm.text.cases import read_call
from difftest.ir.wasm.text.commands import CALL_COMMANDS, identifier, read_name, subject
from difftest.ir.wasm.text.modules import read_module
from difftest.ir.wasm.text.sexpr import Form, Source
from difftest.ir.wasm.types import NumType, member_types
from difftest.model.cases import Call, Case

_PURE = Family.CONST, Family.NUMERIC, Family.WIDE


class ScriptCase(NamedTuple):
    line: int
    case: Case[Module]
    call_lines: tuple[int, ...]


class CutScript(NamedTuple):
    cases: tuple[ScriptCase, ...]  # one for each instance that has calls
    left_out: int  # assertions about running that need several instances, a global's value or a full stack


@dataclass(slots=True)
class _Instance:
    line: int
    module: Module
    stands_alone: bool
    calls: dict[int, Call] = field(default_factory=dict)  # by where they are in the text


def cut_script(text: str) -> CutScript:
    """Each case's module imports at most the functions of `spectest`. Raises InputError."""
    cutter = _Cutter(Source(text))
    for command in cutter.source.parse().forms:
        cutter.take(command)
    cases = (
        ScriptCase(
            each.line,
            Case("wasm", each.module, tuple(each.calls.values())),
            tuple(cutter.source.position(offset)[0] for offset in each.calls),
        )
        for each in cutter.made
        if each.calls
    )
    return CutScript(tuple(cases), cutter.left_out)


class _Cutter:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.made: list[_Instance] = []
        self.definitions: dict[str, Module] = {}  # by identifier; "" is the latest
        self.instances: dict[str, _Instance] = {}
        self.registered: dict[str, _Instance] = {}
        self.left_out = 0

    def take(self, command: Form) -> None:
        if command.head == "module":
            self.module(command)
        elif command.head == "register" and identifier(command) in self.instances:
            self.registered[read_name(self.source, command)] = self.instances[identifier(command)]
        elif command.head in CALL_COMMANDS and not self.call(command):
            self.left_out += command.head != "invoke"

    def module(self, form: Form) -> None:
        names, mode = {"", identifier(form)}, form.atoms[:1]
        module = self.read(form)
        if mode != ["instance"]:
            self.definitions.update(dict.fromkeys(names, module))
        if mode != ["definition"]:
            module = self.with_imports_copied(module)
            self.made.append(_Instance(self.source.position(form.start)[0], module, self.link(module)))
            self.instances.update(dict.fromkeys(names, self.made[-1]))

    def read(self, form: Form) -> Module:
        if form.atoms[:1] != ["instance"]:
            return read_module(self.source, form)
        if (name := "".join(form.atoms[2:3])) not in self.definitions:
            raise self.source.error("there is no such module", form.start)
        return self.definitions[name]

    def with_imports_copied(self, module: Module) -> Module:
        """If every imported function is pure, the module with copies of them in their place."""
        functions = []
        for function in module.functions:
            found = self.pure_function(function.imported) if function.imported else function
            if found is None:
                return module
            functions.append(replace(found, type=function.type))
        return replace(module, functions=tuple(functions))

    def pure_function(self, name: Import) -> Function | None:
        if name.module not in self.registered:
            return None
        exporter = self.registered[name.module].module
        index = exporter.exported(ExternKind.FUNC).get(name.name)
        if index is None or (function := exporter.functions[index]).imported:
            return None
        types = (*member_types(exporter.func_type(function.type)), *function.locals)
        is_pure = all(node.op.family in _PURE or Imm.LOCAL in node.op.immediates for node in function.body)
        return function if is_pure and all(isinstance(each, NumType) for each in types) else None

    def link(self, module: Module) -> bool:
        """Whether the module stands alone. Those that it imports from then do not: it may change them."""
        for name, _, _ in module.imports():
            if name.module in self.registered:
                self.registered[name.module].stands_alone = False
        return all(
            name.module == "spectest" and kind is ExternKind.FUNC for name, kind, _ in module.imports()
        )

    def call(self, command: Form) -> bool:
        action = subject(self.source, command)
        if action.head == "module":
            self.link(self.with_imports_copied(self.read(action)))
        instance = self.instances.get(identifier(action))
        if (
            action.head != "invoke"
            or command.head == "assert_exhaustion"
            or not (instance and instance.stands_alone)
        ):
            return False
        exports = instance.module.exported(ExternKind.FUNC)
        instance.calls[command.start] = read_call(self.source, command, instance.module, exports)
        return True
