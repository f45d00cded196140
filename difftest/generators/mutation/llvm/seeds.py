"""Makes a seed of one part of an LLVM file that has no calls of its own."""

from collections.abc import Sequence
from functools import cached_property

from difftest.generators.mutation.llvm.opt_commands import OptCommand, commands_in
from difftest.generators.mutation.llvm.pieces import Pieces
from difftest.generators.mutation.llvm.repair import (
    CPU_ATTRIBUTES,
    add_loop_hints,
    complete_loop_hints,
    repair,
    return_where_unreachable,
    shorten_loops,
)
from difftest.ir import llvm
from difftest.ir.llvm import Module
from difftest.ir.llvm.attributes import attribute_argument, keyed_attribute, without_attributes
from difftest.ir.llvm.editing import used_symbols
from difftest.ir.llvm.module import LOCAL_LINKAGES
from difftest.model.choices import Choices
from difftest.model.errors import UnsupportedError

_X86_64 = "x86_64-unknown-linux-gnu"
_LEVELS = ("x86-64", "x86-64-v2", "x86-64-v3", "x86-64-v4")
_ASK_A_TARGET = (
    "vector",
    "loop-reduce",
    "unroll",
    "idiom",
    "mergeicmps",
    "default<",
)  # parts of passes' names

# An edit may break rules of theirs that passes rely on, and that no verifier knows.
_WITH_UNVERIFIED_RULES = {
    "llvm.coro.": "coroutines",
    "llvm.experimental.gc.": "statepoints",
    "__kmpc_": "OpenMP's runtime",
}


class LlvmSeeds:
    def __init__(self, text: str) -> None:
        self._text, self._pieces = text, Pieces(text)
        self.groups = self._pieces.groups

    @cached_property
    def commands(self) -> list[OptCommand]:
        return commands_in(self._text)

    def program(self, functions: Sequence[str], choices: Choices, *, keeps_target: bool) -> Module:
        """A valid one that exports what it can of these. Raises InputError or UnsupportedError."""
        command = choices.pick(self.commands or [OptCommand()])
        text = self._pieces.text(functions, has_constructors=choices.chance(0.7), has_target=keeps_target)
        if keeps_target and command.triple:  # it comes last, and so overrides the file's, as the option does
            text += f'target triple = "{command.triple}"\n'
        module = llvm.parse_module(text)
        llvm.verify(module)
        for prefix, construct in _WITH_UNVERIFIED_RULES.items():
            if any(name.startswith(prefix) for name in module.functions):
                raise UnsupportedError(construct)
        _export(module, [name[1:] for name in functions])
        _aim(module, command, choices, keeps_target=keeps_target)
        repair(module)
        complete_loop_hints(module)
        add_loop_hints(module, command.loop_hints)
        return_where_unreachable(module)
        if choices.chance(0.85):
            shorten_loops(module)
        return module


def _export(module: Module, names: Sequence[str]) -> None:
    """Those that nothing calls. A local function with a caller stays local, for the passes that need that."""
    called = used_symbols(module)
    functions = [module.functions[name] for name in names if name in module.functions]
    hidden = [it for it in functions if not it.is_public]
    for function in [it for it in hidden if it not in called] or hidden[: len(hidden) == len(functions)]:
        if function not in called:
            function.convention = ""
        if function.linkage not in LOCAL_LINKAGES:
            function.comdat = None
        function.linkage = "external"


def _aim(module: Module, command: OptCommand, choices: Choices, *, keeps_target: bool) -> None:
    """With no target, a pass that asks what pays does next to nothing."""
    features = ",".join(it if it[0] in "+-" else f"+{it}" for it in command.cpu_features.split(",") if it)
    stated = {"target-cpu": command.cpu, "target-features": features} if keeps_target else {}
    needs_target = not keeps_target or any(word in command.pipeline for word in _ASK_A_TARGET)
    if not module.triple and needs_target and module.target.is_x86_64_abi and not module.data_layout:
        module.triple, stated, keeps_target = _X86_64, {"target-cpu": choices.pick(_LEVELS)}, False
    elif not module.triple:
        stated = {}
    for function in module.functions.values():
        # clang -O0 tells every pass to keep out.
        unwanted = ["optnone", "noinline"] * ("optnone" in function.attributes)
        function.attributes = without_attributes(
            function.attributes, [*unwanted, *CPU_ATTRIBUTES * (not keeps_target)]
        )
        for key, value in stated.items() if function.blocks else ():
            if value and attribute_argument(function.attributes, key) is None:
                function.attributes |= {keyed_attribute(key, value)}
