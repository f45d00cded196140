"""A finding in one line: the pass, the failure and the operations."""

import re

from difftest.findings.finding import Finding
from difftest.oracles.registry import names_a_command
from difftest.process.command_lines import program_of
from difftest.process.stock_commands import STOCK_TOOLS
from difftest.routes.pipelines import stock_tool_of

_FAILURES = {
    "rejected": "rejects a valid program",
    "crash": "crashes",
    "hang": "hangs",
    "invalid-output": "makes an invalid program",
    "undefined": "makes a defined program undefined",
    "wrong-trap": "traps differently",
    "wrong-result": "gives a wrong result",
}
_OPERATIONS_NAMED = 3


def tool_of(finding: Finding) -> str:
    if finding.blame == finding.transform:
        return stock_tool_of(finding.transform) or "the transform"
    if names_a_command(finding.blame):
        program = program_of(finding.blame.partition("=")[2])
        return program if program in STOCK_TOOLS else "the command"
    return f"{finding.blame} {finding.releases.get(finding.blame, '')}".strip()


def title_of(finding: Finding) -> str:
    """Such as "llvmlite 0.50.0: instcombine gives a wrong result on fsub and fneg"."""
    return f"{tool_of(finding)}: {subject_of(finding)}" if finding.blamed_part else subject_of(finding)


def subject_of(finding: Finding) -> str:
    """For the tool's own tracker, which need not be told the tool if there is a pass to name."""
    culprit = finding.blamed_part.removeprefix("a required pass of ") or tool_of(finding)
    shown = finding.demonstration
    kind = shown.kind if shown else finding.kind
    sentence = f"{culprit} {_FAILURES.get(kind, kind)}"
    if not finding.is_reduced:
        return f"{sentence} (not reduced)"
    *others, last = (shown.operations if shown else finding.shape[:_OPERATIONS_NAMED]) or [""]
    joint = ", " if "and" in (*others, last) else " and "
    operations = f"{', '.join(others)}{joint}{last}" if others else last
    return f"{sentence} {'with' if 'program' in sentence else 'on'} {operations}" if last else sentence


def kind_in_title(text: str) -> str:
    """The kind of failure, if the text is a sentence that `title_of` made; else ""."""
    culprit, ending = r"(the transform|the command|\S+( \d\S*)?)(: .+)?", r"( (on|with) .+| \(not reduced\))?"
    return next(
        (kind for kind, says in _FAILURES.items() if re.match(rf"{culprit} {says}{ending}\.$", text)), ""
    )
