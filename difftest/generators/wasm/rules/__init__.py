"""The rules that make values and statements. Each module lists its own, by topic."""

from collections.abc import Iterable
from typing import TypeVar

from difftest.generators.wasm.rules import (
    aggregates,
    arithmetic,
    calls,
    control,
    exceptions,
    leaves,
    loops,
    memory,
    references,
    tables,
    variables,
)
from difftest.generators.wasm.rules.rule import StatementRule, ValueRule
from difftest.generators.wasm.scope import Grammar
from difftest.generators.wasm.swarm import Swarm
from difftest.ir.wasm import NumType

_MODULES = (arithmetic, variables, memory, control, calls, tables, references, aggregates, exceptions)
_VALUES: list[ValueRule] = [rule for module in _MODULES for rule in module.VALUES]
_STATEMENTS: list[StatementRule] = [rule for module in (*_MODULES, loops) for rule in module.STATEMENTS]
_Rule = TypeVar("_Rule", ValueRule, StatementRule)


def _taken(swarm: Swarm, rules: Iterable[_Rule]) -> list[_Rule]:
    return [
        rule
        for rule in rules
        if rule.topic in swarm.topics and swarm.operators.issuperset(rule.needs.split())
    ]


def _weighted(swarm: Swarm, rules: Iterable[_Rule]) -> list[_Rule]:
    return [rule for rule in rules for _ in range(rule.weight * swarm.topics[rule.topic])]


def grammar_of(swarm: Swarm) -> Grammar:
    values, statements = _weighted(swarm, _taken(swarm, _VALUES)), _taken(swarm, _STATEMENTS)
    return Grammar(
        leaf=leaves.leaf,
        changing=leaves.changing,
        throw=exceptions.throw,
        numbers={type_: [rule.make for rule in values if type_ in rule.numbers] for type_ in NumType},
        references=[rule.make for rule in values if rule.references],
        statements=[rule.make for rule in _weighted(swarm, statements)],
        risky=[rule.make for rule in statements if rule.risky],
    )
