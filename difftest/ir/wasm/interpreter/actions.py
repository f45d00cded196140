"""An action is a Python function from an instruction's operands to its result, bound to one instance."""

from collections.abc import Callable
from typing import TypeAlias

from difftest.ir.wasm.interpreter.steps import Slot
from difftest.ir.wasm.meanings.openness import fixed
from difftest.ir.wasm.meanings.signals import Trapped
from difftest.ir.wasm.operators import OPERATORS, Family, Operator
from difftest.model.outcomes import Trap
from difftest.model.values import Value

Action: TypeAlias = Callable[..., Slot]
Binder: TypeAlias = Callable[..., Action]  # takes the instance, the operator and the immediates


class Binders(dict[Operator, Binder]):
    def of(self, *keys: str | Family) -> Callable[[Binder], Binder]:
        """A decorator that enters a binder for operators, by name or by family."""

        def enter(binder: Binder) -> Binder:
            for key in keys:
                if isinstance(key, Family):
                    self.update((op, binder) for op in OPERATORS.values() if op.family is key)
                else:
                    self[OPERATORS[key]] = binder
            return binder

        return enter


def span(start: Value, count: Value, size: int, trap: Trap) -> slice:
    """A range within something of the given size."""
    first = fixed(start, "address")
    stop = first + fixed(count, "length")
    if stop > size:
        raise Trapped(trap)
    return slice(first, stop)


def non_null(reference: Slot) -> Slot:
    if reference is None:
        raise Trapped(Trap.NULL_REFERENCE)
    return reference
