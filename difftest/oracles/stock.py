"""How a project's own tools do what an oracle does, for a report that its maintainers can run."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Stock:
    """Each command is written as for `--transform`: with placeholders, and programs joined by `&&`.

    A program has its plain name, as `opt`. Where only `opt-22` is installed, that is found.
    """

    version: str = ""  # of what the oracle has inside, if its own name does not say: "LLVM 22.1.0"
    rewrite: str = ""  # gives the program after the passes, for an oracle that runs nothing itself
    compile: str = ""  # compiles the program, and prints any assembly
    run: str = ""  # runs a form of the case that checks itself, and fails if a check does
    script: str = ""  # that form, unless it is the usual `.ll` or `.wast` one of `oracles.cmd`
    control: str = ""  # `script` without its checks. If that fails too, the tool cannot run the case
    triple: str = ""  # the machine that `run` is for, if not this one
