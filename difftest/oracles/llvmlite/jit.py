"""Compiles difftest's own few native routines, in a worker of any engine."""

import functools
from pathlib import Path
from string import Template
from typing import Any

from difftest.oracles.llvmlite.driver import initialise, llvm


@functools.cache  # which also keeps the code alive
def compiled(source: Path, **constants: object) -> Any:
    """Each `$name` in the IR stands for a constant. The result has `get_function_address`."""
    initialise()
    text = Template(source.read_text(encoding="utf-8")).substitute(constants)
    cpu, features = llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()
    machine = llvm.Target.from_default_triple().create_target_machine(cpu, features, opt=1, jit=True)
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(text), machine)
    engine.finalize_object()
    return engine
