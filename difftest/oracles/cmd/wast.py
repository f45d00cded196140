"""A Wasm case as a script that checks itself."""

import itertools
import re
import struct
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from difftest.ir import wasm
from difftest.ir.wasm import PAGE_BYTES, ExternKind, Module, ValType
from difftest.ir.wasm.operators import EMBEDDER, LIBC
from difftest.ir.wasm.text.cases import format_value
from difftest.ir.wasm.text.commands import TRAP_MESSAGES
from difftest.ir.wasm.text.literals import format_string
from difftest.model.errors import UnsupportedError
from difftest.model.outcomes import FIRST_CALL_STEP, START_STEP, Result, Status, Trap
from difftest.model.state import Region, State
from difftest.model.values import Value
from difftest.model.verdicts import WORD_BYTES
from difftest.oracles.cmd import wast_hosts
from difftest.oracles.cmd.scripts import Aspect, Check, Script, fixed_bits
from difftest.oracles.cmd.wast_hosts import HOST, ITEMS, LOG, LOG_END, Host
from difftest.oracles.wasm_requests import provider_of

LINKING, _GLOBALS, _TRAP_WORDS = "register", "get", "trap messages"
_SEVERAL_RESULTS = "calls of several results that state none"
_CASE = "case"
_WORDS_A_STEP = 16  # of those that a step changes in one memory; the digests at the end cover the others
_MOST_PAGES, _MOST_OPEN_WORDS = 16, 64  # to digest in one memory, and to blank in one page for that
_EMPTY = Region(0, {})

# Code that ends in each trap for which the specification's scripts have only one wording.
_TRAPPING = {
    Trap.UNREACHABLE: "unreachable",
    Trap.DIVIDE_BY_ZERO: "(drop (i32.div_u (i32.const 1) (i32.const 0)))",
    Trap.INTEGER_OVERFLOW: "(drop (i32.div_s (i32.const 0x80000000) (i32.const -1)))",
    Trap.INVALID_CONVERSION: "(drop (i32.trunc_f32_s (f32.const nan)))",
    Trap.MEMORY_OUT_OF_BOUNDS: "(drop (i32.load (i32.const 0)))",
    Trap.NULL_TABLE_ENTRY: "(call_indirect (i32.const 1))",
    Trap.SIGNATURE_MISMATCH: "(call_indirect (param i32) (i32.const 0) (i32.const 0))",
}


def _returning(types: str, code: str, expected: str, params: str = "", args: str = "") -> str:
    function = f'(func $f (export "f") (param {params}) (result {types}) {code})'
    return f'(module {function})\n(assert_return (invoke "f" {args}) {expected})\n'


# The ways to write a value that some commands lack. Each is named by a pattern of its text.
_VALUE_SYNTAX = {
    r"\(either": _returning("i32", "(i32.const 2)", "(either (i32.const 1) (i32.const 2))"),
    r"nan:(canonical|arithmetic)": _returning("f32", "(f32.const nan)", "(f32.const nan:arithmetic)"),
    r"\(ref\.(null (func|extern)|extern \d)": _returning(
        "funcref externref",
        "(local.get 0) (local.get 1)",
        "(ref.null func) (ref.extern 1)",
        "funcref externref",
        "(ref.null func) (ref.extern 1)",
    ),
    r"\(ref\.func\)": _returning("funcref", "(ref.func $f)", "(ref.func)"),
    r"\(ref\.(null (?!func|extern)|eq|any|host|extern\))": _returning(
        "anyref anyref eqref externref",
        "(local.get 0) (local.get 1) (ref.i31 (i32.const 0)) (extern.convert_any (ref.i31 (i32.const 0)))",
        "(ref.null none) (ref.host 1) (ref.eq) (ref.extern)",
        "anyref anyref",
        "(ref.null any) (ref.host 1)",
    ),
}
_SAMPLES = _VALUE_SYNTAX | {
    LINKING: """\
(module $case (memory (export "m") 1) (func (export "f") (i64.store (i32.const 0) (i64.const 7))))
(register "case" $case)
"""
    + wast_hosts.view_module("$view", _CASE, "m", wasm.Memory(1))
    + '(invoke $case "f")\n(assert_return (invoke $view "digest" (i32.const 0)) (i64.const 7))\n',
    _GLOBALS: '(module (global (export "g") i32 (i32.const 7)))\n(assert_return (get "g") (i32.const 7))\n',
    _SEVERAL_RESULTS: """(module (func (export "f") (result i32 i64) unreachable))
(assert_trap (invoke "f") "")
""",
    _TRAP_WORDS: "".join(
        f'(module (memory 0) (table 2 funcref) (elem (i32.const 0) $f) (func $f (export "f") {code}))\n'
        f'(assert_trap (invoke "f") "{TRAP_MESSAGES[trap][0]}")\n'
        for trap, code in _TRAPPING.items()
    ),
}


class _View(NamedTuple):
    id: str
    module: str
    name: str
    memory: wasm.Memory

    def call(self, function: str, address: int, mask: int | None = None) -> str:
        masked = "" if mask is None else f" (i64.const {mask:#x})"
        return f'(invoke {self.id} "{function}" ({self.memory.address}.const {address}){masked})'

    def size_is(self, region: Region) -> str:
        pages = region.size // PAGE_BYTES
        return f'(assert_return (invoke {self.id} "size") ({self.memory.address}.const {pages}))'


class WastScript(Script):
    samples = _SAMPLES
    never = frozenset({LIBC, EMBEDDER})
    trivial_case = _returning("i32", "(i32.const 7)", "(i32.const 7)")

    def _checks(self) -> list[Check]:
        self._module: Module = self.case.program
        self._host = Host(self._module)
        self._has_imports = any(self._module.imports())
        if self._has_imports and LINKING not in self.abilities:
            raise UnsupportedError("an import, on a command without `register`")
        exported = self._module.exported(ExternKind.MEMORY) if LINKING in self.abilities else {}
        self._views = [
            _View(f"$memory{position}", _CASE, name, self._module.memories[index])
            for position, (name, index) in enumerate(exported.items())
        ]
        self._instance = f" ${_CASE}" if self._views or self._has_imports else ""
        start = self.expected[START_STEP]
        if start.status is Status.RETURNED:
            self.expected = self.expected[: FIRST_CALL_STEP + self._count_sayable_calls()]
            return list(self._step_checks())
        if start.status is not Status.TRAPPED:
            raise UnsupportedError("a start function that throws")
        self._views = []
        module = wasm.format_module(wast_hosts.importing_by_position(self._module))
        return [Check(START_STEP, Aspect.RESULT, f"(assert_trap\n{module}{self._trap_words(start)})")]

    def text(self, checks: Sequence[Check]) -> str:
        parts = []
        if self._host.is_needed:
            parts += _registered(self._host.module(), HOST)
            parts.append(wast_hosts.view_module(*self._log_view))
        if any(kind is not ExternKind.FUNC for _, kind, _ in self._module.imports()):
            parts += _registered(provider_of(self._module), ITEMS)
        if self.expected[START_STEP].status is not Status.RETURNED:
            parts.append("(module)\n")  # a script cannot be empty
        elif self._instance:
            parts += _registered(wast_hosts.importing_by_position(self._module), _CASE)
        else:
            parts.append(wasm.format_module(self._module))
        parts += [wast_hosts.view_module(*view) for view in self._views]
        return "".join(parts) + "".join(f"{check.code}\n" for check in checks)

    def growth_checks(self, failed: Check) -> Sequence[Check] | None:
        result = self.expected[failed.step]
        if not result.state or not result.state.grown:
            return ()
        views = [view for view in self._views if view.name in result.state.grown]
        if len(views) < len(result.state.grown):
            return None
        sizes = [view.size_is(result.state.memories[view.name]) for view in views]
        call = [self._call(failed.step, checks_values=False)] if failed.step > START_STEP else []
        if not all(call):
            return None
        earlier = [check for check in self.checks if check.step < failed.step]
        return earlier + [Check(failed.step, Aspect.MEMORY_SIZE, code) for code in (*call, *sizes)]

    @property
    def _log_view(self) -> _View:
        return _View("$log", HOST, LOG, self._host.memory)

    def _count_sayable_calls(self) -> int:
        steps = range(FIRST_CALL_STEP, len(self.expected))
        return len(list(itertools.takewhile(self._call, steps)))

    def _step_checks(self) -> Iterator[Check]:
        before, log_before = State(), self._host.log(())
        for step, result in enumerate(self.expected[START_STEP:], START_STEP):
            assert result.state is not None
            state, log = result.state, self._host.log(result.state.host_calls)
            codes = {
                Aspect.RESULT: [self._call(step)] if step > START_STEP else [],
                Aspect.HOST_CALLS: self._host_calls_are(log, log_before),
                Aspect.GLOBAL: self._globals_are(state),
                Aspect.MEMORY_SIZE: [view.size_is(state.memories[view.name]) for view in self._views],
                Aspect.MEMORY: [
                    code
                    for view in self._views
                    for code in _changes(
                        view, state.memories[view.name], before.memories.get(view.name, _EMPTY)
                    )
                ],
            }
            yield from (Check(step, aspect, code) for aspect in codes for code in codes[aspect])
            before, log_before = state, log
        last = len(self.expected) - 1
        for code in _digests(self._log_view, log_before) if self._host.is_needed else ():
            yield Check(last, Aspect.HOST_CALLS, code)
        for view in self._views:
            yield from (Check(last, Aspect.MEMORY, it) for it in _digests(view, before.memories[view.name]))

    def _call(self, step: int, *, checks_values: bool = True) -> str:
        """Empty if the command has no way to say it."""
        call, result = self.case.calls[step - FIRST_CALL_STEP], self.expected[step]
        type_ = self._module.type_of_function(self._module.exported(ExternKind.FUNC)[call.function])
        args = self._values(call.args, type_.params)
        if args is None:
            return ""
        invoke = f"(invoke{self._instance} {format_string(call.function)}{args})"
        has_values = checks_values and result.status is Status.RETURNED
        if has_values and (values := self._values(result.values, type_.results)) is not None:
            return f"(assert_return {invoke}{values})"
        if len(type_.results) > 1 and _SEVERAL_RESULTS not in self.abilities:
            return ""
        if result.status is Status.TRAPPED:
            return f"(assert_trap {invoke} {self._trap_words(result)})"
        return f"(assert_exception {invoke})" if result.status is Status.THREW else invoke

    def _values(self, values: Sequence[Value], types: Sequence[ValType]) -> str | None:
        """None if the format or the command has no way to say one of them."""
        texts = [format_value(self._module, *pair) for pair in zip(values, types, strict=True)]
        joined = "".join(f" {text}" for text in texts)
        is_lacking = any(re.search(it, joined) for it in _VALUE_SYNTAX if it not in self.abilities)
        return joined if all(texts) and not is_lacking else None

    def _trap_words(self, result: Result) -> str:
        """A command compares them with the start of its own message, so none match any trap."""
        trap, *others = result.traps
        is_sure = trap in _TRAPPING and not others and _TRAP_WORDS in self.abilities
        return format_string(TRAP_MESSAGES[trap][0] if is_sure else "")

    def _globals_are(self, state: State) -> list[str]:
        exported = self._module.exported(ExternKind.GLOBAL) if _GLOBALS in self.abilities else {}
        return [
            f"(assert_return (get{self._instance} {format_string(name)}){value})"
            for name, index in exported.items()
            if (value := self._values([state.globals[name]], [self._module.globals[index].type]))
        ]

    def _host_calls_are(self, log: Region, before: Region) -> list[str]:
        if not self._host.is_needed:
            return []
        end = f'(assert_return (get ${HOST} "{LOG_END}") (i32.const {log.size}))'
        return [end] * (_GLOBALS in self.abilities) + _changes(self._log_view, log, before)


def _registered(module: Module, name: str) -> list[str]:
    return [
        wasm.format_module(module).replace("(module", f"(module ${name}", 1),
        f'(register "{name}" ${name})\n',
    ]


def _changes(view: _View, region: Region, before: Region) -> list[str]:
    addresses = region.words_unlike(before, WORD_BYTES)
    stride = -(-len(addresses) // _WORDS_A_STEP) or 1
    words = ((at, *fixed_bits(region.load(at, WORD_BYTES), 64)) for at in addresses[::stride])
    return [
        f"(assert_return {view.call('load', at, mask)} (i64.const {bits:#x}))" for at, bits, mask in words
    ]


def _digests(view: _View, region: Region) -> Iterator[str]:
    """Of the first page, the last, and those that hold something. It clears open bits, so it comes last."""
    sums = dict.fromkeys([0, (region.size - 1) // PAGE_BYTES] if region.size else [], 0)
    for offset, chunk in sorted(region.chunks.items()):
        words = enumerate(struct.unpack(f"<{len(chunk) // WORD_BYTES}Q", chunk))
        terms = (wast_hosts.digest_term(offset + WORD_BYTES * index, word) for index, word in words if word)
        sums[offset // PAGE_BYTES] = sums.get(offset // PAGE_BYTES, 0) + sum(terms)
    open_words = sorted({address - address % WORD_BYTES for address in region.open_bits})
    for page, total in list(sums.items())[:_MOST_PAGES]:
        blanked = [address for address in open_words if address // PAGE_BYTES == page]
        if len(blanked) > _MOST_OPEN_WORDS:
            continue
        for address in blanked:
            bits, mask = fixed_bits(region.load(address, WORD_BYTES), 64)
            whole = int.from_bytes(region.read(address, WORD_BYTES), "little")
            total += wast_hosts.digest_term(address, bits) - wast_hosts.digest_term(address, whole)
            yield view.call("keep", address, mask)
        yield f"(assert_return {view.call('digest', page * PAGE_BYTES)} (i64.const {total % (1 << 64):#x}))"
