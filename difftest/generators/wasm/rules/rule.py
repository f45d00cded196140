"""How a module of rules lists them."""

from collections.abc import Collection
from enum import Enum, auto
from typing import NamedTuple

from difftest.generators.wasm.kinds import Topic
from difftest.generators.wasm.scope import MakeStatement, MakeValue
from difftest.ir.wasm import NumType


class ValueRule(NamedTuple):
    topic: Topic
    make: MakeValue
    weight: int
    needs: str = ""  # operators that the case must be allowed
    numbers: Collection[NumType] = tuple(NumType)  # those that it can make
    references: bool = False


class Use(Enum):
    SAFE = auto()
    EITHER = auto()  # safe, unless the scope is reckless
    RISKY = auto()  # for a reckless scope only


class StatementRule(NamedTuple):
    topic: Topic
    make: MakeStatement
    weight: int
    needs: str = ""
    use: Use = Use.SAFE
