"""Writes `repro.py` for an engine: the case, the engine's driver and a judge, in one file."""

import ast
import pprint
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from difftest.model.outcomes import COMPILE_STEP, FIRST_CALL_STEP
from difftest.model.values import Open, Value
from difftest.model.verdicts import Difference, Part

_JUDGE = Path(__file__).with_name("repro_judge.py")
_OWN_IMPORT = re.compile(r"^from difftest\.oracles\.([\w.]+) import (?:\([^)]*\)|.*)", re.MULTILINE)
_PLAIN_LINES = re.compile(r"[\n -\[\]-~]*")  # printable ASCII, but no backslash

_SCRIPT = '''\
"""Shows a bug in {requirement}. It needs {needs}

Exit status 0: the engine is right. 10: the bug shows. Anything else: it could not tell.
"""

{prologue}PROGRAM = {program}

REQUEST = {request}

# Step 0 compiles, step 1 starts, and each later step is a call. A value is (bits, open bits, alternatives).
EXPECTED = {expected}


# ---- Driving the engine ----

{driver}

# ---- Judging what it did ----

{judge}

if __name__ == "__main__":
    sys.exit(main(run, dict(REQUEST, program=PROGRAM), EXPECTED))
'''


def standalone_script(
    requirement: str,
    driver: Path,
    request: Mapping[str, Any],
    difference: Difference,
    needs: str = "",
    prologue: str = "",
) -> str:
    """Unless `needs` says otherwise, `requirement` is one for pip. `prologue` is code that runs first."""
    settings = {key: value for key, value in request.items() if key != "program"}
    settings["compile_only"] = difference.step == COMPILE_STEP
    if "calls" in settings:
        settings["calls"] = settings["calls"][: max(0, difference.step - FIRST_CALL_STEP + 1)]
    return _SCRIPT.format(
        requirement=requirement,
        needs=needs or f"that package alone: pip install {requirement}",
        prologue=prologue and f"{prologue}\n",
        program=text_literal(request["program"]),
        request=_data_literal(settings),
        expected=_data_literal(_expectation(difference)),
        driver=_code_of(driver, set()),
        judge=_code_of(_JUDGE, set()),
    )


def text_literal(text: str) -> str:
    """Python source for any text, which reads like the text itself where that is safe."""
    if _PLAIN_LINES.fullmatch(text) and "'''" not in text and text.endswith("\n"):
        return f"'''\\\n{text}'''"
    return "(\n" + "".join(f"    {line!a}\n" for line in text.splitlines(keepends=True) or [""]) + ")"


def _data_literal(data: object) -> str:
    return pprint.pformat(data, width=100, sort_dicts=False, compact=True)


def _code_of(path: Path, copied: set[Path]) -> str:
    """A file's source without its docstring, and with each module of ours in place of its first import."""
    if path in copied:
        return ""
    copied.add(path)
    source = path.read_text(encoding="utf-8")
    code = "\n".join(source.split("\n")[ast.parse(source).body[0].end_lineno :]).lstrip("\n")
    return _OWN_IMPORT.sub(
        lambda it: _code_of(_JUDGE.parent / f"{it[1].replace('.', '/')}.py", copied) + "\n", code
    )


def _expectation(difference: Difference) -> dict[str, Any]:
    result = difference.expected
    expected: dict[str, Any] = {"step": difference.step, "status": result.status.value}
    expected |= {"values": [_plain(value) for value in result.values]} if result.values else {}
    expected |= {"traps": [trap.value for trap in result.traps]} if result.traps else {}
    if result.state and result.state.grown:
        sizes = {name: region.size for name, region in result.state.memories.items()}
        expected["grown"] = {name: sizes.get(name, 0) for name in sorted(result.state.grown)}
    if result.state and difference.part is Part.HOST_CALLS:
        expected["host_calls"] = [(name, list(map(_plain, args))) for name, args in result.state.host_calls]
    elif result.state and difference.part is Part.OUTPUT:
        expected["output"] = result.state.output
    elif difference.expected_value is not None and difference.part is not Part.VALUE:
        expected[difference.part.value] = (
            difference.name,
            difference.index,
            _plain(difference.expected_value),
        )
    return expected


def _plain(value: Value) -> tuple[int, int, list[list[tuple[int, int]]]]:
    if not isinstance(value, Open):
        return value, 0, []
    return value.bits, value.mask, [[(bits, fixed) for bits, fixed in group] for group in value.alternatives]
