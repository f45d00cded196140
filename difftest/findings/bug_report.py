"""The README.md and the repro.py of a finding."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import replace

from difftest.findings.finding import Finding
from difftest.findings.replay import options_to_replay
from difftest.oracles.repro import text_literal
from difftest.process.command_lines import PLACEHOLDER

_TITLES = {
    "rejected": "rejects a valid program",
    "crash": "crashes",
    "hang": "hangs",
    "invalid-output": "makes an invalid program",
    "undefined": "makes a defined program undefined",
    "wrong-trap": "traps differently",
    "wrong-result": "gives a wrong result",
}
_OUTPUT_SHOWN = 3000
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


def title_of(finding: Finding) -> str:
    release = finding.releases.get(finding.blame, "")
    culprit = "the transform" if finding.blame == finding.transform else f"{finding.blame} {release}".strip()
    return f"{culprit} {_TITLES.get(finding.kind, finding.kind)}"


def kind_in_title(text: str) -> str:
    """The kind of failure, if the text is a sentence that `title_of` made; else ""."""
    is_title = re.match(r"(the transform|\S+( \d\S*)?) (?P<says>.*)\.$", text)
    return next((kind for kind, says in _TITLES.items() if is_title and is_title["says"] == says), "")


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
        "First caused by": finding.blamed_part,
        "Shown to need": "; ".join(finding.trigger.patterns) if finding.trigger else "",
        "Mutated from": finding.mutated_from,
        "Platform": finding.releases.get("platform", ""),
    }
    return {label: text for label, text in facts.items() if text}


def bug_report(finding: Finding) -> str:
    replay = shlex.join(["difftest", "run", ".", *options_to_replay(finding)])
    parts = [
        f"# {title_of(finding)}",
        "It did not repeat in a fresh process, so it may depend on timing or on earlier cases."
        * finding.is_flaky,
        fenced(finding.files.get(finding.reduced_name, ""), FENCE_LANGUAGES[finding.ir]),
        "\n".join(f"- {label}: {code_span(text)}" for label, text in facts_of(finding).items()),
        f"Its message:\n\n{fenced(finding.message)}" if finding.message else "",
        *_output_of(finding),
        "## To reproduce",
        "In this folder, either of these shows it. `repro.py` exits with 10 if it does, and with 0 if not.",
        fenced(f"python repro.py\n{replay}", "sh"),
        *_by_hand(finding),
        f"Found by difftest {finding.releases.get('difftest')}, with seed {finding.seed} at case"
        f" {finding.index}. The expected result is that of difftest's reference interpreter.",
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def _output_of(finding: Finding) -> Iterator[str]:
    for name, text in finding.files.items():
        if name.startswith("output."):
            is_short = len(text) <= _OUTPUT_SHOWN and not name.endswith(".hex")
            shown = f":\n\n{fenced(text, FENCE_LANGUAGES[finding.ir])}" if is_short else "."
            yield f"What it wrote is in `{name}`{shown}"


def _by_hand(finding: Finding) -> Iterator[str]:
    if finding.working_folder:
        yield "If the transform's name is relative, use `repro.py`: it runs from where the campaign did."
    found = next((each for each in PLACEHOLDER.finditer(finding.transform) if each["role"] == "in"), None)
    if found and finding.blame == finding.transform and " " in finding.transform:
        flavor = ["--flavor", found["flavor"]] if found["flavor"] else []
        lower = ["difftest", "lower", finding.reduced_name, "--to", finding.ir, *flavor, "-o"]
        command = PLACEHOLDER.sub(r"\g<role>\g<suffix>", finding.transform)
        yield "To run the command alone:"
        yield fenced(f"{shlex.join(lower)} in{found['suffix']}\n{shlex.join(shlex.split(command))}", "sh")


def fenced(text: str, language: str = "") -> str:
    fence = _backticks(text, 3)
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"


def code_span(text: str) -> str:
    ticks, line = _backticks(text, 1), " ".join(text.split())
    return f"{ticks} {line} {ticks}" if "`" in line else f"{ticks}{line}{ticks}"


def _backticks(text: str, at_least: int) -> str:
    """More than any run in the text, which therefore stays text."""
    return "`" * max([at_least, *(len(run) + 1 for run in re.findall("`+", text))])
