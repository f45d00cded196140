"""What makes two divergences the same failure, before either is reduced."""

import re
from dataclasses import dataclass

from difftest.model.outcomes import COMPILE_STEP
from difftest.model.verdicts import Difference, Failure

# Each names the place where an engine gave up, most exact first.
_SITES = [
    re.compile(pattern)
    for pattern in (
        r"panicked at (?:'[^\n]*?[\s\S]*?', )?(?:\S*/)?([\w-]+/[\w-]+\.rs:\d+)",
        r"(?:\S*/)?(\S+:\d+): .*Assertion .* failed",
        r"\*\*\* (Bad machine code: [^\n]*?) \*\*\*",
        r"UNREACHABLE executed at (?:\S*/)?(\S+:\d+)",
        r"Cannot select: [^=\n]*= (\S+)",
        r"(?s)Stack dump:.*(Running pass [\"'][^\"'\n]+)",
        # Python's innermost frame, but for the helper through which xDSL's parser raises most errors.
        r"(?s).*File \"(?:[^\"\n]*/)?([^\"\n]+\", line \d+, in (?!raise_error\b)\S+)",
    )
]
_PARTICULARS = re.compile(
    r"0x[0-9a-fA-F]+|\b(?=[a-f]*\d)[0-9a-f]{6,}\b"  # addresses and offsets
    r"|[%@$^][\w.]+|'[^'\n]*'|\"[^\"\n]*\"|`[^`\n]*`"  # names
    r"|(?<=\w<)[^<>]*(?=>)"  # what is inside MLIR's types
    r"|\b[a-z]?\d+(x\d+)?\b|\d+"  # types and numbers
)
# LLVM's tools begin every crash in this way, and what follows it names the command and not the place.
_BANNER = re.compile(r"(?s)PLEASE submit a bug report.*")
# wasmtime begins every error in a call with this, and gives the cause after it.
_BACKTRACE = re.compile(r"(?s)\Aerror while executing at wasm backtrace:.*?Caused by:")
_WARNING = re.compile(r"(?im)^.*\b(warning|remark):.*\n")
# llvmlite, opt and wasm-opt verify what their passes made, and stop as in a crash if it is invalid.
_OWN_OUTPUT_REFUSED = re.compile(r"optimiser made invalid IR|Broken (module|function) found|error after opts")
_MESSAGE_LENGTH = 80


@dataclass(frozen=True)
class Symptom:
    failure: Failure
    site: str = ""  # where it crashed or why it refused; "" if only the reduced case can tell bugs apart
    is_signal: bool = False  # so that reducing a silent segfault never ends at a silent refusal


def symptom_of(difference: Difference) -> Symptom:
    failure, observed = difference.failure, difference.observed
    if failure in (Failure.REJECTED, Failure.INVALID_OUTPUT):
        return Symptom(failure, _general(observed.reason or observed.detail))
    if failure is Failure.CRASH:
        return Symptom(failure, crash_site(observed.detail), observed.reason.startswith("SIG"))
    if failure is Failure.HANG and difference.step == COMPILE_STEP:
        return Symptom(failure, "while compiling")
    # One wrong value shows as a wrong trap in one program, and as a wrong result in the next.
    return Symptom(Failure.WRONG_RESULT if failure is Failure.WRONG_TRAP else failure)


def is_invalid_output(difference: Difference) -> bool:
    """Whether by difftest's verifier or by the tool's own."""
    said = f"{difference.observed.reason}\n{difference.observed.detail}"
    return difference.failure is Failure.INVALID_OUTPUT or bool(_OWN_OUTPUT_REFUSED.search(said))


def crash_site(message: str) -> str:
    """Empty for a bare signal, which names no place: many different bugs end in the same one."""
    sites = (found[1].replace('"', "") for pattern in _SITES if (found := pattern.search(message)))
    return next(sites, None) or _general(_WARNING.sub("", _BANNER.sub("", _BACKTRACE.sub("", message))))


def _general(message: str) -> str:
    """A message's first line without the names and numbers that differ from case to case."""
    return _PARTICULARS.sub("_", message.strip().partition("\n")[0])[:_MESSAGE_LENGTH]
