"""The commands of `opt`, `llc` and `lli` that do what llvmlite does."""

import shlex

from difftest.oracles.llvmlite.linking import BASE_CPU
from difftest.oracles.stock import Stock


def stock_commands(version: str, passes: str, codegen: str | None, cpu: str) -> list[Stock]:
    """`passes` is opt's flag for them, if any run. With no `codegen` level, no machine code is made."""
    mcpu = f" -mcpu={cpu}" * (cpu not in ("", BASE_CPU))
    opt = f"opt {shlex.quote(passes)}{mcpu} -S {{in.ll}}"
    if codegen is None:
        return [Stock(version, rewrite=opt)]
    first, source = (f"{opt} -o {{out.ll}} && ", "{out.ll}") if passes else ("", "{in.ll}")
    # lli's default JIT accepts a level, but always compiles at 2.
    lli = "lli" if codegen == "2" else f"lli -jit-kind=mcjit -O{codegen}"
    return [
        Stock(
            version,
            compile=f"{first}llc -O{codegen}{mcpu}{model} {source} -o -",
            run=f"{first}{lli} -mcpu={cpu or BASE_CPU}{model} {source}",  # it assumes the host's
        )
        for model in ("", " -code-model=large")  # llvmlite's, which few bugs need
    ]
