"""The README.md and the repro.py of a finding."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import replace

from difftest.findings.finding import Demonstration, Finding
from difftest.findings.replay import options_to_replay
from difftest.findings.titles import subject_of, tool_of
from difftest.findings.trimming import trimmed_message, trimmed_program
from difftest.model.verdicts import Failure
from difftest.oracles.registry import names_a_command
from difftest.oracles.repro import text_literal
from difftest.process.endings import is_assertion
from difftest.routes.stock import Showing

_OUTPUT_SHOWN = 5000
# A vector type is no tag, and a title is pasted as it is written.
_MARKUP = re.compile(r"(?P<type><\d+ x [a-z0-9]+>)|[\\`*\[\]<>&#|~!$@]|(?<![^\W_])_|_(?![^\W_])|:(?! )")
FENCE_LANGUAGES = {"wasm": "wat", "llvm": "llvm", "dialect": "mlir"}

_REPLAY_SCRIPT = '''\
"""Replays the finding in this folder. It needs difftest.

Exit status 0: the bug is gone. 10: it shows. Anything else: it could not tell.
"""

import subprocess
import sys
from pathlib import Path

import difftest  # if it is missing, stop here: below, that would look like the bug

OPTIONS = [{options}]
WORKING_FOLDER = Path({folder})  # where the campaign ran

command = [sys.executable, "-m", "difftest", "run", str(Path(__file__).resolve().parent)]
status = subprocess.run(command + OPTIONS, cwd=WORKING_FOLDER if WORKING_FOLDER.is_dir() else None).returncode
sys.exit(10 if status == 1 else status)
'''


def documented(finding: Finding, script: str | None = None) -> Finding:
    texts = {"README.md": bug_report(finding), "repro.py": script or _replay_script(finding)}
    return replace(finding, files=finding.files | texts)


def _replay_script(finding: Finding) -> str:
    options = ", ".join(map(text_literal, options_to_replay(finding)))
    return _REPLAY_SCRIPT.format(options=options, folder=text_literal(finding.working_folder or "."))


def facts_of(finding: Finding) -> dict[str, str]:
    facts = {
        "At": finding.place,
        "Expected": finding.expected,
        "Observed": finding.observed,
        "Oracle and options": finding.route.oracle,
        "Transform": finding.transform,
        "Stock command": " && ".join(shown.commands) if (shown := finding.demonstration) else "",
        "First caused by": finding.blamed_part,
        "Shown to need": "; ".join(finding.trigger.patterns) if finding.trigger else "",
        "Mutated from": finding.mutated_from,
        "Platform": finding.releases.get("platform", ""),
    }
    return {label: text for label, text in facts.items() if text}


def bug_report(finding: Finding) -> str:
    """Down to its rule it is for the tool's maintainers, who may never have heard of difftest."""
    shown = finding.demonstration or Demonstration(
        finding.reduced_name, finding.kind, finding.place, finding.expected, finding.observed, []
    )
    parts = [
        f"# {plain(subject_of(finding))}",
        "It did not repeat in a fresh process, so it may depend on timing or on earlier cases."
        * finding.is_flaky,
        "The case is not fully reduced. `difftest reduce` can take it further." * (not finding.is_reduced),
        f"{_where(finding, shown)} This is {code_span(shown.file)}:",
        fenced(finding.files.get(shown.file, "").replace(" == ?\n", "\n"), FENCE_LANGUAGES[finding.ir]),
        fenced("\n".join(shown.commands), "sh") if shown.commands else "",
        *_output_of(finding, shown),
        *_failure_of(finding, shown),
        *_stock_result(finding, shown),
        "---",
        *_replaying(finding),
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def _where(finding: Finding, shown: Demonstration) -> str:
    is_users = finding.transform or names_a_command(finding.blame)
    tool = shown.tool if is_users and shown.tool else tool_of(finding)
    tool = f"{shown.version}, as built into {tool}" if shown.version else tool
    return plain(f"Found in {', on '.join(filter(None, [tool, finding.releases.get('platform')]))}.")


def _output_of(finding: Finding, shown: Demonstration) -> Iterator[str]:
    stem = "after." if shown.file.startswith("before.") else "output."
    for name, text in finding.files.items():
        if name.startswith(stem):
            what, language = (
                ("code", "asm") if name.endswith(".s") else ("output", FENCE_LANGUAGES[finding.ir])
            )
            text = trimmed_program(text)
            if len(text) <= _OUTPUT_SHOWN and not name.endswith(".hex"):
                yield f"The {what}:\n\n{fenced(text, language)}"
            else:
                yield f"The {what} is in `{name}`."


def _failure_of(finding: Finding, shown: Demonstration) -> Iterator[str]:
    if shown.place != "compile":
        has_sides = any(
            name.startswith(("output.", "after.")) and name[-2:] != ".s" for name in finding.files
        )
        right, wrong = ("Before", "After") if has_sides else ("Expected", "Observed")
        lines = {"At": shown.place, right: shown.expected, wrong: shown.observed}
        yield "\n".join(f"- {label}: {code_span(text)}" for label, text in lines.items())
    message = (shown.message if finding.transform else "") or finding.message
    if message and (shown.kind != Failure.UNDEFINED or not finding.demonstration):
        yield fenced(trimmed_message(message))
    elif shown.place == "compile":
        yield f"It ends with {code_span(shown.observed)}."


def _stock_result(finding: Finding, shown: Demonstration) -> Iterator[str]:
    if shown.showing is None:
        return
    tool = plain(shown.tool) or "the installed tool"
    script = next((name for name in finding.files if name.startswith("check.")), "")
    sentence = {
        Showing.SHOWS: f"The command shows the bug on {tool}.",
        Showing.NEEDS_ASSERTIONS: f"The command needs a build with assertions. {tool} has none, and passes.",
        Showing.DOES_NOT_SHOW: f"The command does not show the bug on {tool}, where it may be fixed.",
        Showing.CANNOT_TELL: f"The command neither showed the bug on {tool} nor ruled it out.",
        Showing.NOT_INSTALLED: "The command was not tried, since its tool was not installed."
        + " It needs a build with assertions." * is_assertion(finding.message),
    }[shown.showing]
    yield f"`{script}` is the same case with checks, and fails if one does. " * bool(script) + sentence
    adds_to_it = shown.place == "compile" or shown.showing is not Showing.SHOWS
    said = trimmed_message(shown.message)
    if said and adds_to_it and said != trimmed_message(finding.message) and not finding.transform:
        yield f"There it says:\n\n{fenced(said)}"


def _replaying(finding: Finding) -> Iterator[str]:
    replay = shlex.join(["difftest", "run", ".", *options_to_replay(finding)])
    yield (
        f"Found by difftest {plain(finding.releases.get('difftest', ''))} (seed {finding.seed}, case"
        f" {finding.index}), whose interpreter gives the expected result. Either of these replays it in this"
        " folder. `repro.py` exits with 10 if the bug shows, and with 0 if not."
        + " It runs from where the campaign did."
        * bool(finding.transform and finding.working_folder)
    )
    yield fenced(f"python repro.py\n{replay}", "sh")
    facts = facts_of(finding) | {"First seen on": finding.found_on}
    labels = ("First seen on", "Shown to need", "Mutated from")
    yield "\n".join(f"- {label}: {code_span(facts[label])}" for label in labels if facts.get(label))


def plain(text: str) -> str:
    """On one line, and with nothing that Markdown or a tracker would act on."""
    return _MARKUP.sub(lambda found: found["type"] or f"\\{found[0]}", " ".join(text.split()))


def fenced(text: str, language: str = "") -> str:
    fence = _backticks(text, 3)
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"


def code_span(text: str) -> str:
    ticks, line = _backticks(text, 1), " ".join(text.split())
    return f"{ticks} {line} {ticks}" if "`" in line else f"{ticks}{line}{ticks}"


def _backticks(text: str, at_least: int) -> str:
    """More than any run in the text, which therefore stays text."""
    return "`" * max([at_least, *(len(run) + 1 for run in re.findall("`+", text))])
