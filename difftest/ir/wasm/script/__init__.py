"""The specification's test scripts: running them, and cutting them into cases."""

from difftest.ir.wasm.script.cutting import CutScript, ScriptCase, cut_script
from difftest.ir.wasm.script.runner import ScriptProblem, ScriptReport, run_script

__all__ = ["CutScript", "ScriptCase", "ScriptProblem", "ScriptReport", "cut_script", "run_script"]
