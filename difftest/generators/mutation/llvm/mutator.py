"""LLVM's mutator. It finds new calls for each mutant, unless the original's own still suit it."""

from collections.abc import Callable, Iterable
from functools import partial

from difftest.generators.inputs.calls import quickly_searched
from difftest.generators.mutation.llvm import rewrites
from difftest.generators.mutation.llvm.edits import LlvmMutation
from difftest.generators.mutation.llvm.splicing import spliced
from difftest.generators.mutation.mutator import Draws
from difftest.generators.mutation.ssa import SsaMutator
from difftest.generators.promises import add_promises
from difftest.ir import llvm
from difftest.ir.llvm import Instruction, Module
from difftest.ir.llvm.module import exports
from difftest.ir.llvm.ssa.view import LlvmView
from difftest.model.cases import Case
from difftest.model.choices import SeededChoices
from difftest.model.errors import InputError
from difftest.model.limits import FUZZ_LIMITS

_CALLS_STUDIED = 2  # of each function
_CALLS_IN_ALL, _LEAST_CALLS = 20, 6
_MOST_FUNCTIONS = 6
_SHARE_REWRITTEN = 0.4
_SHARE_PROMISING = 0.3


class LlvmMutator(SsaMutator[Module]):
    """Of a case whose calls any mutant can take: they need no world, and no edit changes a signature."""

    def __init__(self, case: Case[Module]) -> None:
        super().__init__(LlvmView(case, FUZZ_LIMITS), LlvmMutation)

    def finished(self, mutant: Case[Module], draws: Draws) -> Case[Module]:
        is_promising = draws.choices.chance(_SHARE_PROMISING)
        return add_promises(mutant, draws.choices, draws.profile) if is_promising else mutant


class SearchingMutator(LlvmMutator):
    """An edit changes what memory a function needs, so the original's worlds would seldom fit."""

    def __init__(self, module: Module) -> None:
        """Raises InputError if no function has a defined call."""
        choices = SeededChoices("study")
        names = choices.sample(exports(module), _MOST_FUNCTIONS)
        self._found = quickly_searched(module, _CALLS_STUDIED, dict.fromkeys(names, ()), choices)
        if not self._found.case.calls:
            reason = self._found.obstacle.removeprefix("reference ")
            raise InputError(f"no call of it can be judged ({reason})" if names else "it exports no function")
        super().__init__(self._found.case)

    def edited(self, sites: Iterable[Instruction], count: int, draws: Draws) -> Module:
        if not draws.donor and not draws.choices.chance(_SHARE_REWRITTEN):
            return super().edited(sites, count, draws)
        module = (
            super().edited(sites, count - 1, draws) if count > 1 else llvm.clone_module(self.case.program)
        )
        try:
            llvm.verify(module)
        except InputError:  # the caller will try again
            return module
        edits: list[tuple[Callable[[Module, Draws], Module | None], int]] = [
            (rewrites.retyped, 4),
            (rewrites.with_other_constant, 3),
            (rewrites.without_a_decoration, 2),
            (rewrites.with_an_attribute, 2),
        ]
        weighted = [(partial(edit, module, draws), weight) for edit, weight in edits]
        if draws.donor and (merged := spliced(llvm.clone_module(module), draws.donor, draws)):
            return merged
        return draws.first_that_applies(weighted) or module

    def with_calls(self, program: Module, draws: Draws) -> Case[Module]:
        starts = self._found.decisions
        count = max(_LEAST_CALLS, _CALLS_IN_ALL // len(starts))
        return quickly_searched(program, count, starts, draws.choices).case
