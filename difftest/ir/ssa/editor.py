"""Changing a copy of a case of either SSA IR."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import replace
from functools import partial
from typing import Any, Generic

from difftest.ir.language import language
from difftest.ir.ssa.view import Block, Operation, Symbol, Type, Value, View
from difftest.model.cases import Case, Program


class Editor(ABC, Generic[Program]):
    """Its methods take nodes of the copy, which `twin` finds. The result may be invalid: verify it.

    Values do not know their uses, so what is replaced or erased stays in place until the end.
    """

    module: Program  # the copy
    first_call_argument: int  # its position among a call's operands

    def __init__(self, view: View[Program]) -> None:
        self.view = view
        self.calls = list(view.case.calls)
        self.keeps_statements = False  # from being swept when they lose their last use
        self._replacements: dict[Value, Value] = {}
        self._erased: set[Operation] = set()
        self._new_parameters: list[tuple[Symbol, Value]] = []

    def replace(self, old: Value, new: Value) -> None:
        """An operation goes with the last of its results. The first replacement wins."""
        if self._resolved(new) is not old:
            self._replacements.setdefault(old, new)

    def is_replaced(self, value: Value) -> bool:
        return value in self._replacements

    def make_constant(self, value: Value, bits: int = 0) -> None:
        if not self.is_replaced(value):
            self.replace(value, self.constant(value.type, bits, near=value))

    def make_parameter(self, value: Value, function: Symbol, bits: int) -> None:
        if not self.is_replaced(value):
            self.replace(value, self.add_parameter(function, value.type, bits))

    def erase(self, operation: Operation) -> None:
        for result in self.view.results(operation):
            self.make_constant(result)
        self._erased.add(operation)

    def is_erased(self, operation: Operation) -> bool:
        results = self.view.results(operation)
        return operation in self._erased or (bool(results) and all(map(self.is_replaced, results)))

    def drop_flag(self, operation: Operation, flag: str) -> None:
        operation.flags -= {flag}

    def swap_arms(self, comparison: Operation) -> bool:
        """Those of all that an integer comparison decides between, if it can, and if it has no other use."""
        return False

    def add_parameter(self, function: Symbol, type_: Type, bits: int) -> Value:
        """The case's calls pass `bits`."""
        parameter = self._append_parameter(function, type_)
        self._new_parameters.append((function, parameter))
        self._change_argument(function, parameter, lambda _: [bits])
        return parameter

    def drop_parameter(self, function: Symbol, parameter: Value, calls: Iterable[Operation] = ()) -> None:
        at = self.first_call_argument + self.view.parameters(function).index(parameter)
        for call in calls:
            del call.operands[at : at + 1]
        self._change_argument(function, parameter, lambda _: [])
        self.view.parameters(function).remove(parameter)

    def retype(self, retyped: Callable[[Type], Type], convert: Callable[[Type, int], int]) -> None:
        """Everywhere at once. `convert` gets the old type and the bits of each literal and argument."""
        view = self.view
        changed = {type_ for type_ in view.number_types if retyped(type_) is not type_}
        for function in map(self.twin, view.functions):
            for parameter in (it for it in view.parameters(function) if it.type in changed):
                self._change_argument(function, parameter, partial(map, partial(convert, parameter.type)))
        for value in view.values:
            self.twin(value).type = retyped(value.type)
        for operation in view.places:
            for position, old, _, bits in (it for it in view.literals(operation) if it.type in changed):
                self.set_literal(self.twin(operation), position, retyped(old), convert(old, bits))

    def finished(self) -> Case[Program]:
        """With no change but those that were asked for."""
        self._rewire({old: self._resolved(old) for old in self._replacements})
        return self._case()

    def swept(self) -> Case[Program]:
        """Finishes, and drops what the edits left unused. What was unused before stays: a bug may need it."""
        view = self.view
        kept = [it for it in (*view.statements, *view.incoming) if it not in view.live]
        self._drop_unreachable_blocks()
        self._rewire({old: self._resolved(old) for old in self._replacements})
        live = self._sweep({*map(self.twin, (*kept, *view.statements) if self.keeps_statements else kept)})
        for function, parameter in reversed(self._new_parameters):
            if parameter not in live:
                self.drop_parameter(function, parameter)
        return self._case()

    def _case(self) -> Case[Program]:
        for function in self.view.functions:
            self._update_signature(function)
        exports = language(self.view.case.ir).exports(self.module)
        case = replace(self.view.case, program=self.module, calls=tuple(self.calls))
        kept = (
            it.with_episode(call for call in it.calls if call.function in exports) for it in case.episodes()
        )
        return replace(case, calls=tuple(call for episode in kept for call in episode.calls))

    def _resolved(self, value: Value) -> Value:
        while value in self._replacements:
            value = self._replacements[value]
        return value

    def _change_argument(
        self, function: Symbol, parameter: Value, change: Callable[[tuple[int, ...]], Iterable[int]]
    ) -> None:
        """In the case's calls, where an aggregate takes several numbers."""
        parameters, name = self.view.parameters(function), self.view.name(function)
        start = sum(self.view.leaf_count(it.type) for it in parameters[: parameters.index(parameter)])
        stop = start + self.view.leaf_count(parameter.type)
        for at, call in enumerate(self.calls):
            if call.function == name:
                args = (*call.args[:start], *change(call.args[start:stop]), *call.args[stop:])
                self.calls[at] = replace(call, args=args)

    @abstractmethod
    def twin(self, node: Any) -> Any:
        """The copy of a node of the original. Anything else is its own twin."""

    @abstractmethod
    def constant(self, type_: Type, bits: int, near: Value | Operation) -> Value:
        """One that can be used wherever `near` can. Only a number takes bits other than zero."""

    @abstractmethod
    def set_literal(self, operation: Operation, position: int, type_: Type, bits: int) -> None: ...

    @abstractmethod
    def replace_literal(self, operation: Operation, position: int, new: Value) -> None: ...

    @abstractmethod
    def set_operator(self, operation: Operation, name: str) -> None:
        """It keeps the flags that the new one takes."""

    @abstractmethod
    def set_variant(self, operation: Operation, word: str) -> None: ...

    @abstractmethod
    def set_mask(self, operation: Operation, mask: Sequence[int]) -> None: ...

    @abstractmethod
    def jump(self, block: Block, position: int) -> None:
        """Makes the block go always to one of its successors, unless it has only one by now."""

    @abstractmethod
    def bypass(self, block: Block, position: int, onward: int) -> None:
        """Sends one edge past its target, to that target's successor number `onward`."""

    @abstractmethod
    def absorb_successor(self, block: Block) -> None:
        """Its only successor must have no other predecessor."""

    @abstractmethod
    def return_before(self, function: Symbol, block: Block, operation: Operation, value: Value) -> None:
        """The value becomes the function's only result."""

    @abstractmethod
    def drop_call_result(self, call: Operation, position: int) -> None: ...

    @abstractmethod
    def inline(self, function: Symbol, call: Operation, caller: Symbol, block: Block) -> None:
        """Moves the body to the call, which is in that block, and drops the function."""

    @abstractmethod
    def export(self, function: Symbol) -> None: ...

    @abstractmethod
    def drop_symbol(self, symbol: Symbol) -> None:
        """Its address becomes null."""

    @abstractmethod
    def rename_symbols(self, names: Mapping[str, str]) -> None:
        """In the module, and not in the case's calls."""

    @abstractmethod
    def _append_parameter(self, function: Symbol, type_: Type) -> Value: ...

    @abstractmethod
    def _rewire(self, replacements: Mapping[Value, Value]) -> None:
        """And drops the erased operations."""

    @abstractmethod
    def _drop_unreachable_blocks(self) -> None: ...

    @abstractmethod
    def _sweep(self, kept: Set[Operation | Value]) -> Set[Operation | Value]:
        """Gives what effects and `kept` need. Drops the rest, and local symbols that lost their last use."""

    @abstractmethod
    def _update_signature(self, original: Symbol) -> None:
        """Of its twin and the calls to that, from the parameters and from what is returned."""
