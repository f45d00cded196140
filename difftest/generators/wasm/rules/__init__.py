"""The rules that make values and statements. Each module lists its own, by topic."""

from collections.abc import Iterable
from typing import TypeVar

from difftest.generators.wasm.kinds import Topic
from difftest.generators.wasm.rules import (
    aggregates,
    allocations,
    arithmetic,
    barriers,
    calls,
    collection,
    control,
    dead_code,
    dispatch,
    effects,
    exceptions,
    extremes,
    hosts,
    leaves,
    liveness,
    loops,
    memory,
    peepholes,
    references,
    segments,
    tables,
    twins,
    variables,
    vectors,
    wide,
    widths,
)
from difftest.generators.wasm.rules.rule import StatementRule, Use, ValueRule
from difftest.generators.wasm.scope import Grammar
from difftest.generators.wasm.swarm import Swarm
from difftest.ir.wasm import NumType
from difftest.model.choices import Choices

_MODULES = (
    arithmetic,
    vectors,
    variables,
    memory,
    control,
    calls,
    tables,
    references,
    aggregates,
    collection,
    exceptions,
    wide,
    effects,
    twins,
    dispatch,
)
_VALUES: list[ValueRule] = [rule for module in _MODULES for rule in module.VALUES]
_STATEMENTS: list[StatementRule] = [
    rule
    for module in (
        *_MODULES,
        loops,
        peepholes,
        allocations,
        liveness,
        segments,
        extremes,
        hosts,
        widths,
        dead_code,
        barriers,
    )
    for rule in module.STATEMENTS
]
_INDISPENSABLE = (Topic.ALWAYS, Topic.COLLECTION, Topic.EXCEPTIONS)
_CHIEF_WEIGHT = 24  # of the topic that a theme is named for
_Rule = TypeVar("_Rule", ValueRule, StatementRule)


def _weighted(choices: Choices, swarm: Swarm, rules: Iterable[_Rule]) -> list[_Rule]:
    """A case may leave out some rules of its topics, so that a common bug in one hides no bug in the rest."""
    taken = [
        rule
        for rule in rules
        if rule.topic in swarm.topics
        and swarm.operators.issuperset(rule.needs.split())
        and (
            rule.topic in _INDISPENSABLE
            or swarm.topics[rule.topic] >= _CHIEF_WEIGHT
            or not choices.chance(swarm.omission_chance)
        )
    ]
    return [rule for rule in taken for _ in range(rule.weight * swarm.topics[rule.topic])]


def grammar_of(choices: Choices, swarm: Swarm) -> Grammar:
    values, statements = _weighted(choices, swarm, _VALUES), _weighted(choices, swarm, _STATEMENTS)
    return Grammar(
        leaf=leaves.leaf,
        changing=leaves.changing,
        throw=exceptions.throw,
        tail_call=calls.tail_call,
        dead_code=dead_code.dead_code,
        take_risk=control.take_risk,
        numbers={type_: [rule.make for rule in values if type_ in rule.numbers] for type_ in NumType},
        references=[rule.make for rule in values if rule.references],
        statements=[rule.make for rule in statements if rule.use is not Use.RISKY],
        risky=[rule.make for rule in statements if rule.use is not Use.SAFE],
    )
