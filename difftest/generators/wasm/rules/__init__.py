"""The rules that make values and statements. Each module lists its own, by topic."""

from collections.abc import Iterable
from typing import TypeVar

from difftest.generators.wasm.rules import (
    aggregates,
    arithmetic,
    calls,
    collection,
    control,
    exceptions,
    leaves,
    loops,
    memory,
    references,
    tables,
    variables,
    vectors,
)
from difftest.generators.wasm.rules.rule import StatementRule, Use, ValueRule
from difftest.generators.wasm.scope import Grammar
from difftest.generators.wasm.swarm import Swarm
from difftest.ir.wasm import NumType

_MODULES = (
    arithmetic,
    vectors,
    variables,
    memory,
    control,
    calls,
    collection,
    tables,
    references,
    aggregates,
    collection,
    exceptions,
)
_VALUES: list[ValueRule] = [rule for module in _MODULES for rule in module.VALUES]
_STATEMENTS: list[StatementRule] = [rule for module in (*_MODULES, loops) for rule in module.STATEMENTS]
_Rule = TypeVar("_Rule", ValueRule, StatementRule)


def _weighted(swarm: Swarm, rules: Iterable[_Rule]) -> list[_Rule]:
    allowed = (rule for rule in rules if swarm.operators.issuperset(rule.needs.split()))
    return [rule for rule in allowed for _ in range(rule.weight * swarm.topics.get(rule.topic, 0))]


def grammar_of(swarm: Swarm) -> Grammar:
    values, statements = _weighted(swarm, _VALUES), _weighted(swarm, _STATEMENTS)
    return Grammar(
        leaf=leaves.leaf,
        changing=leaves.changing,
        throw=exceptions.throw,
        tail_call=calls.tail_call,
        take_risk=control.take_risk,
        numbers={type_: [rule.make for rule in values if type_ in rule.numbers] for type_ in NumType},
        references=[rule.make for rule in values if rule.references],
        statements=[rule.make for rule in statements if rule.use is not Use.RISKY],
        risky=[rule.make for rule in statements if rule.use is not Use.SAFE],
    )
