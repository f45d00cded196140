import subprocess
import sys

USE_WASM = """
import sys
import difftest.cli.main
from difftest.model.choices import SeededChoices
from difftest.generators.mutation.mutants import Original, mutate
from difftest.generators.profile import Profile, generate
from difftest.reducer.passes.catalogue import passes_for

profile = Profile(frozenset(), size=20)
mutate(Original.of("mine", generate("wasm", SeededChoices(0), profile)), SeededChoices(0), profile)
passes_for("wasm")
print(*(ir for ir in ("wasm", "llvm", "dialect") if f"difftest.ir.{ir}" in sys.modules))
"""


def test_work_on_wasm_loads_no_other_ir():
    assert subprocess.check_output([sys.executable, "-c", USE_WASM], text=True).split() == ["wasm"]
