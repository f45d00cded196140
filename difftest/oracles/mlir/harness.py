"""Gives a case a `main` for `mlir-runner`, which makes the calls and prints what `transcript` reads.

It is written in MLIR's ordinary dialects and lowered with the program, so the file serves in a bug report.
"""

import re

from difftest.ir.dialect import I64, Module, Operation, clone
from difftest.ir.dialect.syntax.printer import Printer
from difftest.ir.dialect.types import spell_results, spell_types
from difftest.model.cases import Case
from difftest.model.errors import UnsupportedError
from difftest.model.outcomes import FIRST_CALL_STEP
from difftest.model.verdicts import WORD_BYTES, Difference, Part
from difftest.oracles.mlir.block_text import C_FUNCTIONS, HOST_STATE, BlockText, symbol_of
from difftest.oracles.mlir.transcript import Record, host_functions, observed_globals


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
    declarations = "".join(f"llvm.func @{name}{type_}\n" for name, type_ in C_FUNCTIONS.items())
    return _with_main(case.program, main, declarations, reports_host_calls=True)


def self_checking(case: Case[Module], difference: Difference, *, checks: bool) -> str | None:
    """It makes the calls up to a difference, prints the value at that place, and asserts the right one."""
    symbols, main, results = case.program.symbols(), BlockText(), []
    for call in case.calls[: max(0, difference.step - FIRST_CALL_STEP + 1)]:
        if checks or difference.part is not Part.STATUS:
            results = main.call(symbols[call.function], call)
    if difference.part is not Part.STATUS:
        if difference.expected_value is None or difference.part not in (Part.VALUE, Part.MEMORY):
            return None
        if difference.part is Part.VALUE:
            name, type_ = results[difference.index]
        else:
            size = min(WORD_BYTES, observed_globals(case.program)[difference.name] - difference.index)
            name, type_ = main.load(symbols[difference.name], difference.index, size)
        main.check(name, type_, difference.expected_value, asserts=checks)
    return _with_main(case.program, main, "", reports_host_calls=False)


def _with_main(program: Module, main: BlockText, declarations: str, *, reports_host_calls: bool) -> str:
    entry, hosts = entry_point(program), host_functions(program)
    if hosts:
        program = clone(program)
        for declaration in host_functions(program).values():
            declaration.detach()
        declarations += HOST_STATE
    definitions = (_host(it, number, reports_host_calls) for number, it in enumerate(hosts.values()))
    added = f"{declarations}{''.join(definitions)}func.func @{entry}() {{\n{main}  return\n}}\n"
    text = Printer(generic=False).module(program)  # which is not valid until the hosts are added
    end = text.rindex("}") if re.search(r"^module\b", text, re.MULTILINE) else len(text)
    return text[:end] + added + text[end:]


def _host(declaration: Operation, number: int, is_reported: bool) -> str:
    signature, body = declaration["function_type"], BlockText()
    params = [(f"%arg{at}", type_) for at, type_ in enumerate(signature.params)]
    if is_reported:
        body.print_record(Record.HOST_CALL, [(body.constant(I64, number), I64), *params])
    answers = ", ".join(map(body.host_answer, signature.results))
    header = ", ".join(f"{name}: {type_}" for name, type_ in params)
    results = f" -> {spell_results(signature.results)}" if answers else ""
    returned = f" {answers} : {spell_types(signature.results)}" if answers else ""
    return (
        f"{declaration.name} {symbol_of(declaration)}({header}){results} {{\n"
        f"{body}  {declaration.definition.dialect}.return{returned}\n}}\n"
    )
