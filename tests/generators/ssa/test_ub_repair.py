"""The repairer repairs what the calls need, and nothing more."""

import pytest

from difftest.generators.llvm.grammar import grammar_for
from difftest.generators.llvm.modules import render
from difftest.generators.profile import Profile
from difftest.generators.ssa.guards import with_guards
from difftest.generators.ssa.sketch import (
    BOOL,
    I8,
    I32,
    Constant,
    Function,
    Operation,
    Role,
    Sketch,
    Value,
    integer,
)
from difftest.generators.ssa.swarm import Swarm
from difftest.generators.ssa.ub_repair import UBRepairer
from difftest.ir.language import language
from difftest.ir.numerics.floats import F32
from difftest.model.cases import Call, Case
from difftest.model.limits import FUZZ_LIMITS
from difftest.model.values import Kind, Shape
from tests.generators.byte_choices import ByteChoices

FLOAT = Shape(Kind.FLOAT, 32)
PROFILE = Profile(language("llvm").features)


class Play:
    def __init__(self, *shapes):
        self.function = Function("f", Role.EXPORT, [Value(shape) for shape in shapes])
        self.params = self.function.params
        self.sketch = Sketch([self.function])
        swarm = Swarm(ByteChoices(b""), grammar_for(PROFILE), PROFILE.size)
        swarm.stray_poison = True
        self.repairer = UBRepairer(self.sketch, swarm)

    def add(self, name, operands, shape=None, flags=(), variant=""):
        """The function returns the result of the last operation."""
        result = Value(shape or operands[-1].shape)
        self.function.statements.append(
            Operation(name, list(operands), result, variant, flags=frozenset(flags))
        )
        self.function.results = [result]
        return self.function.statements[-1]

    def attempt(self, *arguments, repairing=True):
        return self.repairer.attempt(self.function, arguments, 100, repairing=repairing)

    def interpret(self, *arguments):
        self.function.statements = with_guards(self.function.statements, grammar_for(PROFILE))
        case = Case("llvm", render(self.sketch, (), ByteChoices(b""), PROFILE), (Call("f", arguments),))
        return language("llvm").interpret(case, FUZZ_LIMITS).calls[0].values


def test_only_the_flag_that_fails_is_dropped():
    play = Play(I8, I8)
    add = play.add("add", play.params, flags=("nsw", "nuw"))
    assert play.attempt(100, 100)
    assert add.flags == {"nuw"}


def test_poison_in_the_arm_not_taken_stays():
    play = Play(BOOL, I8)
    condition, x = play.params
    add = play.add("add", [x, x], flags=["nsw"])
    play.add("select", [condition, add.result, x])
    assert play.attempt(0, 100) and add.flags == {"nsw"}
    assert play.attempt(1, 100) and not add.flags


def test_a_refused_call_repairs_nothing():
    play = Play(I8, I8)
    division = play.add("sdiv", play.params)
    assert not play.attempt(1, 0, repairing=False)
    assert play.attempt(1, 2, repairing=False)
    assert not division.guards


@pytest.mark.parametrize(
    ("name", "shapes", "arguments", "guard", "result"),
    [
        ("sdiv", (I8, I8, I8), (7, 0), "zero", 7),
        ("sdiv", (I8, I8, I8), (0x80, 0xFF), "overflow", 0x80),
        ("shl", (integer(11),) * 3, (1, 13), "wrap", 4),
        ("fptosi", (FLOAT, I32), (F32.from_integer(1 << 31),), "range", 0),
        ("fptoui", (FLOAT, I8), (F32.from_integer(-1),), "range", 0),
    ],
)
def test_a_guard_defines_the_call(name, shapes, arguments, guard, result):
    play = Play(*shapes[:-1])
    operation = play.add(name, play.params, shapes[-1])
    assert play.attempt(*arguments)
    assert operation.guards == {guard}
    assert play.interpret(*arguments) == (result,)


def test_the_range_guard_lets_the_least_integer_through():
    play = Play(FLOAT)
    play.add("fptosi", play.params, I32)
    assert play.attempt(F32.nan)
    assert play.interpret(F32.from_integer(-(1 << 31))) == (1 << 31,)


def test_a_nan_is_made_canonical_only_where_its_bits_would_show():
    play = Play(FLOAT)
    quotient = play.add("fdiv", play.params * 2)
    assert play.attempt(0) and not quotient.guards
    play.add("bitcast", [quotient.result], I32)
    assert play.attempt(0)
    assert play.interpret(0) == (F32.nan,)


def test_a_call_with_an_open_result_is_dropped():
    play = Play(FLOAT, FLOAT)
    play.add("minnum", play.params)
    assert not play.attempt(0, F32.sign_bit)
    assert play.attempt(0, F32.one)


def test_an_echo_takes_the_first_value_seen():
    play = Play(I8)
    square = play.add("mul", play.params * 2).result
    bound = Constant(I8, 0, echo=square, nudge=1)
    play.add("icmp", [square, bound], BOOL, variant="ult")
    assert play.attempt(5) and play.attempt(6)
    assert bound.bits == 26
