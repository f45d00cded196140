"""Writes `repro.py` for a command: the self-checking case, and what runs it."""

import pprint

from difftest.oracles.cmd.pipeline import Pipeline
from difftest.oracles.repro import text_literal

_FOLDER = "{folder}"
_SCRIPT = '''\
"""Runs COMMANDS on a case that checks itself. It needs nothing else.

Exit status 0: the engine is right. 10: the bug shows. Anything else: it could not tell.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

COMMANDS = {commands}

CASE = {case}

with tempfile.TemporaryDirectory() as folder:
    Path(folder, "in{suffix}").write_text(CASE, encoding="utf-8")
    try:
        for words in COMMANDS:
            subprocess.run([word.replace("{folder}", folder) for word in words], check=True, timeout=60)
    except subprocess.SubprocessError as error:
        print(error)
        sys.exit(10)
'''


def repro_script(pipeline: Pipeline, case: str) -> str:
    commands = pipeline.line.commands_in(_FOLDER)
    return _SCRIPT.format(
        commands=pprint.pformat(commands, width=100),
        case=text_literal(case),
        suffix=pipeline.suffix,
        folder=_FOLDER,
    )
