"""What passes know about a case, and the copy of it that their edits work on."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cached_property
from typing import TypeAlias, TypeVar

from difftest.ir import llvm
from difftest.ir.llvm import Argument, Block, Function, Instruction, Module, Substitution, Symbol, Value, cfg
from difftest.ir.llvm.editing import used_symbols
from difftest.ir.llvm.interpreter.cases import trace
from difftest.ir.llvm.module import called_intrinsic
from difftest.model.cases import Case
from difftest.model.limits import Limits
from difftest.model.values import witness
from difftest.reducer.driver import Edits, Stride, in_place

V = TypeVar("V", bound=Value)
Edit: TypeAlias = Callable[["Draft"], None]
Proposals: TypeAlias = Edits[Case[Module], Edit]


class View:
    def __init__(self, case: Case[Module], limits: Limits) -> None:
        self.case = case
        self.module = case.program
        self.functions = [function for function in self.module.functions.values() if function.blocks]
        self._limits = limits

    @cached_property
    def places(self) -> dict[Instruction, tuple[Function, Block]]:
        return {
            it: (function, block)
            for function in self.functions
            for block in function.blocks
            for it in block.instructions
        }

    @cached_property
    def live(self) -> set[Value]:
        return needed_by(filter(has_effect, self.places))

    @cached_property
    def used(self) -> set[Symbol]:
        return used_symbols(self.module)

    @cached_property
    def entries(self) -> list[Function]:
        """The functions that only the case's calls can reach. Their signatures are free to change."""
        flat = (function for function in self.functions if all(arg.type.bits for arg in function.args))
        return [function for function in flat if function not in self.used]

    @cached_property
    def trace(self) -> dict[Argument | Instruction, list[int]]:
        """The first few values of whatever ran."""
        values = trace(self.case, self._limits).values if self.case.calls else {}
        return {
            source: [] if source.type.scalar.is_pointer else list(map(witness, seen))
            for source, seen in values.items()
        }

    def proposing(self, edits: Iterable[Edit], stride: Stride = Stride.GROWING) -> Proposals:
        return in_place(edits, lambda: Draft(self), Draft.finished, stride)


class Draft:
    """Edits name the values and blocks of the original, and find their copies with `twin` and `block`."""

    def __init__(self, view: View) -> None:
        self._view = view
        self._twins = Substitution()
        self.module = llvm.clone_module(view.module, self._twins)
        self.calls = list(view.case.calls)
        self.sweeps = True  # whether values that lose their last use go too
        self._replacements: dict[Value, Value] = {}

    def twin(self, value: V) -> V:
        return self._twins.value(value)  # type: ignore[return-value]  # a copy has its original's class

    def block(self, block: Block) -> Block:
        return self._twins.blocks[block]

    def replace(self, old: Value, new: Value) -> None:
        """Takes values of the copy. An instruction that is replaced goes; the first replacement wins."""
        if self._resolved(new) is not old:
            self._replacements.setdefault(old, new)

    def set_terminator(self, block: Block, terminator: llvm.Terminator) -> None:
        for lost in set(block.successors) - set(terminator.successors):
            for phi in lost.phis:
                phi.remove_incoming(block)
        block.instructions[-1] = terminator

    def change_arguments(
        self, function: Function, change: Callable[[tuple[int, ...]], Iterable[int]]
    ) -> None:
        self.calls = [
            replace(it, args=tuple(change(it.args))) if it.function == function.name else it
            for it in self.calls
        ]

    def finished(self) -> Case[Module]:
        for function in self.module.functions.values():
            self._drop_unreachable(function)
        self._drop_instructions(lambda instruction: instruction in self._replacements)
        Substitution({old: self._resolved(old) for old in self._replacements}).apply_to_module(self.module)
        if self.sweeps:
            self._sweep()
        calls = (call for call in self.calls if call.function in self.module.functions)
        return replace(self._view.case, program=self.module, calls=tuple(calls))

    def _resolved(self, value: Value) -> Value:
        while value in self._replacements:
            value = self._replacements[value]
        return value

    def _drop_unreachable(self, function: Function) -> None:
        reachable = set(cfg.reverse_postorder(function)) if function.blocks else set()
        for block in function.blocks:
            if block not in reachable:
                self.set_terminator(block, llvm.Unreachable())
        function.blocks = [block for block in function.blocks if block in reachable]

    def _drop_instructions(self, goes: Callable[[Instruction], bool]) -> None:
        for function in self.module.functions.values():
            for block in function.blocks:
                block.instructions = [
                    instruction for instruction in block.instructions if not goes(instruction)
                ]

    def _sweep(self) -> None:
        """What was unused before stays: a bug may depend on it, and another pass tries dropping it."""
        view = self._view
        idle = {self.twin(instruction) for instruction in view.places if instruction not in view.live}
        live = needed_by(it for it in self.module.instructions() if has_effect(it) or it in idle)
        self._drop_instructions(lambda instruction: instruction not in live)
        orphans = {self.twin(symbol) for symbol in view.used} - used_symbols(self.module)
        self.drop_symbols(
            it for it in orphans if not it.is_public or (isinstance(it, Function) and it.is_declaration)
        )

    def drop_symbols(self, symbols: Iterable[Symbol]) -> None:
        for symbol in symbols:
            self.module.functions.pop(symbol.name, None)
            self.module.globals.pop(symbol.name, None)


def has_effect(instruction: Instruction) -> bool:
    if isinstance(instruction, llvm.Call):
        return instruction.type is llvm.VOID or not called_intrinsic(instruction)
    return instruction.type is llvm.VOID or isinstance(
        instruction, llvm.AtomicRMW | llvm.CmpXchg | llvm.VaArg
    )


def needed_by(roots: Iterable[Instruction]) -> set[Value]:
    pending: list[Value] = list(roots)
    needed = set(pending)
    for value in pending:  # it grows as it is read
        for operand in value.operands if isinstance(value, Instruction) else ():
            if isinstance(operand, Instruction | Argument) and operand not in needed:
                needed.add(operand)
                pending.append(operand)
    return needed


def nothing(type_: llvm.Type) -> Value:
    """What stands for a value that is dropped."""
    return llvm.Poison(type_) if type_ is llvm.VOID else llvm.zero(type_)
