"""The rule that lowers each operator."""

from collections.abc import Callable
from typing import TypeAlias, TypeVar

from difftest.ir import wasm
from difftest.lowerings.wasm_to_llvm.body import Body

Rule: TypeAlias = Callable[[Body, wasm.Instr], None]
_AnyRule = TypeVar("_AnyRule", bound=Rule)

RULES: dict[str, Rule] = {}


def lowers(*operators: str | wasm.Family) -> Callable[[_AnyRule], _AnyRule]:
    """Registers a rule for operators, by name or by family."""

    def register(rule: _AnyRule) -> _AnyRule:
        for given in operators:
            for name in names_in(given) if isinstance(given, wasm.Family) else [wasm.OPERATORS[given].name]:
                if RULES.setdefault(name, rule) is not rule:
                    raise ValueError(f"{name} has two rules")
        return rule

    return register


def names_in(family: wasm.Family) -> list[str]:
    return [name for name, op in wasm.OPERATORS.items() if op.family is family]
