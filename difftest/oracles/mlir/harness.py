"""Gives a case a `main` for `mlir-runner`, which makes the calls and prints what `transcript` reads.

It is written in MLIR's ordinary dialects and lowered with the program, so the file serves in a bug report.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from difftest.ir.dialect import I64, Module, Operation, clone
from difftest.ir.dialect.syntax.printer import Printer
from difftest.ir.dialect.types import spell_results, spell_types
from difftest.lowerings.scalar_calls import REPORTER, with_scalar_calls
from difftest.model.cases import Case
from difftest.model.errors import UnsupportedError
from difftest.model.outcomes import FIRST_CALL_STEP
from difftest.model.verdicts import WORD_BYTES, Difference, Part
from difftest.oracles.mlir.block_text import C_FUNCTIONS, COUNTDOWN, HOST_STATE, BlockText, Typed, symbol_of
from difftest.oracles.mlir.transcript import Record, host_functions, observed_globals

_OnHostCall = Callable[[BlockText, str, Sequence[Typed]], None]  # starts a host function, by its name


def entry_point(program: Module) -> str:
    return "difftest_main" if "main" in program.symbols() else "main"


def reporting(case: Case[Module]) -> str:
    """It prints each step's results and state."""
    symbols, main = case.program.symbols(), BlockText()
    if taken := C_FUNCTIONS.keys() & symbols:
        raise UnsupportedError("a program with a function that mlir-runner's harness needs", min(taken))
    for call in (None, *case.calls):
        results = main.call(symbols[call.function], call) if call else []
        for name, size in observed_globals(case.program).items():
            main.print_bytes(symbols[name], size)
        main.print_record(Record.RETURNED, results)
        main.flush()

    def on_host_call(body: BlockText, name: str, args: Sequence[Typed]) -> None:
        number = list(host_functions(case.program)).index(name)
        body.print_record(Record.HOST_CALL, [(body.constant(I64, number), I64), *args])

    declarations = "".join(f"llvm.func @{name}{type_}\n" for name, type_ in C_FUNCTIONS.items())
    return _with_main(case.program, main, declarations, on_host_call)


def self_checking(case: Case[Module], difference: Difference, *, checks: bool) -> str | None:
    """It makes the calls up to a difference, prints the value at that place, and asserts the right one."""
    expected, calls = difference.expected_value, case.calls[: max(0, difference.step - FIRST_CALL_STEP + 1)]
    if difference.part is Part.STATUS:
        calls = calls if checks else ()
    elif expected is None or difference.part not in (Part.VALUE, Part.MEMORY):
        return None
    scalar = with_scalar_calls(replace(case, calls=calls)).case
    symbols, main, results = scalar.program.symbols(), BlockText(), []
    # A call with arrays hands its numbers to host functions, one by one.
    is_handed_over = difference.part is Part.VALUE and scalar.calls[-1] is not calls[-1]
    for call in scalar.calls:
        if is_handed_over and call is scalar.calls[-1]:
            main.start_countdown(difference.index)
        results = main.call(symbols[call.function], call)
    if expected is not None and difference.part is Part.MEMORY:
        size = min(WORD_BYTES, observed_globals(case.program)[difference.name] - difference.index)
        main.check(*main.load(symbols[difference.name], difference.index, size), expected, asserts=checks)
    elif expected is not None and difference.part is Part.VALUE and not is_handed_over:
        main.check(*results[difference.index], expected, asserts=checks)

    def on_host_call(body: BlockText, name: str, args: Sequence[Typed]) -> None:
        if expected is not None and is_handed_over and name.startswith(REPORTER):
            with body.when_counted_down():
                body.check(*args[0], expected, asserts=checks)

    return _with_main(scalar.program, main, COUNTDOWN * is_handed_over, on_host_call)


def _with_main(program: Module, main: BlockText, declarations: str, on_host_call: _OnHostCall) -> str:
    entry, hosts = entry_point(program), host_functions(program)
    if hosts:
        program = clone(program)
        for declaration in host_functions(program).values():
            declaration.detach()
    declarations += HOST_STATE * any(it["function_type"].results for it in hosts.values())
    definitions = (_host(it, on_host_call) for it in hosts.values())
    added = f"{declarations}{''.join(definitions)}func.func @{entry}() {{\n{main}  return\n}}\n"
    text = Printer(generic=False).module(program)  # which is not valid until the hosts are added
    end = text.rindex("}") if re.search(r"^module\b", text, re.MULTILINE) else len(text)
    return text[:end] + added + text[end:]


def _host(declaration: Operation, on_call: _OnHostCall) -> str:
    signature, body = declaration["function_type"], BlockText()
    params = [(f"%arg{at}", type_) for at, type_ in enumerate(signature.params)]
    on_call(body, declaration["sym_name"], params)
    answers = ", ".join(map(body.host_answer, signature.results))
    header = ", ".join(f"{name}: {type_}" for name, type_ in params)
    results = f" -> {spell_results(signature.results)}" if answers else ""
    returned = f" {answers} : {spell_types(signature.results)}" if answers else ""
    return (
        f"{declaration.name} {symbol_of(declaration)}({header}){results} {{\n"
        f"{body}  {declaration.definition.dialect}.return{returned}\n}}\n"
    )
