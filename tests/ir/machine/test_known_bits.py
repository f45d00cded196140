"""Integer operations on open operands, against every choice of the operands' open bits."""

import itertools
import random

import pytest

from difftest.ir.machine import values
from difftest.ir.machine.meanings import prepare
from difftest.ir.machine.scalars import to_bits
from difftest.ir.machine.sites import Site
from difftest.ir.machine.stops import Undefined, Undetermined
from difftest.ir.machine.values import (
    Frozen,
    Undef,
    Witnesses,
    is_poison,
    mask_of,
    may_be,
    may_be_poison,
    poison,
    undef,
)
from difftest.model.values import Kind, Open, Shape, witness

WIDTH = 4
INT, BIT = Shape(Kind.INT, WIDTH), Shape(Kind.INT, 1)
BINARY = """add; add nsw; add nuw; sub; sub nsw; sub nuw; mul; mul nsw; mul nuw; and; or; or disjoint; xor;
    shl; shl nsw; shl nuw; lshr; lshr exact; ashr; ashr exact; udiv; udiv exact; sdiv; sdiv exact; urem; srem;
    ceildivui; floordivsi; llvm.umin; llvm.umax; llvm.smin; llvm.smax; llvm.uadd.sat; llvm.usub.sat;
    llvm.sadd.sat; llvm.ssub.sat; llvm.ushl.sat; llvm.sshl.sat; llvm.scmp"""


def operation(text, operands=(INT, INT), result=INT, literals=()):
    name, *flags = text.split()
    return prepare(Site(name, operands, result, frozenset(flags), literals))


def overflows(name):
    both = operation(f"llvm.{name}.with.overflow", result=BIT)
    return lambda left, right: both(left, right)[1]


def select(condition, *arms):
    return operation("select", (BIT, INT, INT))(operation("trunc", (INT,), BIT)(condition), *arms)


OPERATIONS = {
    **{text.strip(): (operation(text), 2) for text in BINARY.split(";")},
    **{
        f"icmp {predicate} {flag}": (operation(f"icmp {flag}", result=BIT, literals=[predicate]), 2)
        for predicate in ("eq", "ne", "ult", "uge", "sle", "sgt")
        for flag in ("", "samesign")
    },
    **{name: (overflows(name), 2) for name in ("sadd", "uadd", "ssub", "usub", "smul", "umul")},
    **{
        f"{name} {edge}": (operation(f"llvm.{name}", (INT,), literals=[edge]), 1)
        for name in ("abs", "ctlz", "cttz")
        for edge in (0, 1)
    },
    **{name: (operation(name, (INT,)), 1) for name in ("llvm.ctpop", "llvm.bitreverse")},
    **{
        name: (operation(name, (INT,), Shape(Kind.INT, 2)), 1) for name in ("trunc", "trunc nsw", "trunc nuw")
    },
    **{name: (operation(name, (INT,), Shape(Kind.INT, 6)), 1) for name in ("sext", "zext", "zext nneg")},
    "fshl": (operation("llvm.fshl", (INT,) * 3), 3),
    "select": (select, 3),
    "extractelement": (
        lambda a, index: operation("extractelement", (INT._replace(lanes=3), INT))((a, 5, 6), index),
        2,
    ),
    "insertelement": (
        lambda a, index: operation("insertelement", result=INT._replace(lanes=3))((1, 2, 3), a, index)[1],
        2,
    ),
}


def choices(value):
    return [bits for bits in range(1 << WIDTH) if may_be(value, bits)]


def outcome(function, operands):
    try:
        result = function(*operands)
    except Undefined:
        return "undefined"
    return "poison" if is_poison(result) else result


def check(function, operands):
    """The result must cover every execution, and what it is sure of must be true of the one it follows."""
    try:
        result = outcome(function, operands)
    except Undetermined:
        return
    free = (choices(each) if type(each) is Undef else [witness(each)] for each in operands)
    real = {outcome(function, chosen) for chosen in itertools.product(*free)}
    assert (result if isinstance(result, str) else witness(result)) in real, operands
    if type(result) is Undef:
        assert {bits for bits in range(64) if result.allows(bits)} <= real, operands
    if not isinstance(result, str):
        for chosen in itertools.product(*map(choices, operands)):
            actual = outcome(function, chosen)
            assert actual != "undefined", operands
            assert may_be_poison(result) if actual == "poison" else may_be(result, actual), operands


@pytest.mark.parametrize("most_tried", [1, 32], ids=["by rule", "by trying"])
@pytest.mark.parametrize("name", OPERATIONS)
def test_results_cover_all_executions_and_claim_only_real_ones(name, most_tried, monkeypatch):
    monkeypatch.setattr(values, "_MOST_TRIED", most_tried)  # wide operands have too many choices to try
    (function, arity), draws = OPERATIONS[name], random.Random(name)

    def draw():
        bits, mask = draws.getrandbits(draws.choice([2, WIDTH])), draws.getrandbits(4) & draws.getrandbits(4)
        return draws.choice([Open, Undef])(bits, mask) if mask else bits

    for _ in range(150):
        check(function, [draw() for _ in range(arity)])


@pytest.mark.parametrize("name", ["add", "sub", "mul"])
def test_carries_are_bounded_for_all_operands_of_three_bits(name):
    small = Shape(Kind.INT, 3)
    function = operation(name, (small, small), small)
    every = [Open(bits, mask) if mask else bits for bits in range(8) for mask in range(8) if not bits & mask]
    for operands in itertools.product(every, repeat=2):
        check(function, operands)


WORD = Shape(Kind.INT, 32)


def on_words(text, *operands, predicate=None):
    return operation(text, (WORD,) * len(operands), WORD, [predicate])(*operands)


@pytest.mark.parametrize(
    ("text", "left", "right", "mask"),
    [
        ("add", Undef(0x900, 0xFF), 0x100, 0xFF),
        ("add nuw", Undef(0x900, 0xFF), 0x100, 0xFF),
        ("sub", Undef(0x900, 0xFF), 0x300, 0xFF),
        ("add", Undef(0, 0xFF000000), 77, 0xFF000000),
        ("mul", Undef(0x900, 0xFF), 4, 0x3FC),
        ("udiv", Undef(0x900, 0xFF), 16, 0xF),
        ("urem", undef(32), 16, 0xF),
        ("llvm.umax", Undef(0, 0xFF), 0x100, 0),
        ("llvm.uadd.sat", Undef(0x900, 0xFF), 0x100, 0xFF),
        ("lshr", 0xFF, Undef(0, 0x1F), 0xFF),
    ],
)
def test_known_bits_survive(text, left, right, mask):
    result = on_words(text, left, right)
    assert mask_of(result) == mask and not may_be_poison(result)


def test_a_choice_that_gives_poison_is_sure_only_where_it_is_free():
    frozen = on_words("freeze", undef(32))
    assert is_poison(on_words("shl", 1, undef(32)))
    doubtful = on_words("shl", 1, frozen)
    assert may_be_poison(doubtful) and not is_poison(doubtful)
    assert may_be_poison(on_words("and", doubtful, 0))
    assert not may_be_poison(on_words("freeze", doubtful))


def test_a_frozen_value_is_one_value_and_undef_is_not():
    x, y = on_words("freeze", undef(32)), on_words("freeze", undef(32))
    assert type(x) is Frozen
    assert on_words("sub", x, x) == on_words("xor", x, x) == 0
    assert on_words("and", x, on_words("xor", x, 2**32 - 1)) == 0
    assert on_words("sub", on_words("add", x, 7), x) == 7
    assert on_words("sub", on_words("shl", x, 1), on_words("add", x, x)) == 0
    assert on_words("icmp", x, x, predicate="sle") == 1
    assert on_words("icmp", on_words("add", x, 1), x, predicate="eq") == 0
    assert mask_of(on_words("icmp", on_words("add", x, 1), x, predicate="ugt"))
    assert mask_of(on_words("sub", x, y)) and mask_of(on_words("sub", undef(32), undef(32)))
    assert witness(on_words("add", undef(32), undef(32))) % 2


def test_an_outcome_tells_a_frozen_lane_from_an_undef_one():
    lanes = on_words("freeze", undef(32)), undef(32), 7, on_words("mul", undef(32), 6)
    outcome = to_bits(WORD._replace(lanes=4), lanes)
    assert (outcome.frozen, outcome.undef) == (0xFFFFFFFF, 0xFFFFFFFF << 32)


def test_variants_choose_other_witnesses_and_a_concrete_run_gets_numbers():
    def frozen_twice(variant):
        freeze = prepare(Site("freeze", (WORD,), WORD, concrete=True, witnesses=Witnesses(variant)))
        return freeze(poison(32)), freeze(poison(32))

    assert frozen_twice(0) == (0, 0) and frozen_twice(1) == (2**32 - 1,) * 2
    assert frozen_twice(2) == frozen_twice(2) and len(set(frozen_twice(2))) == 2


def test_expressions_in_a_frozen_value_hold_for_each_value_of_it():
    names = ["add", "sub", "mul", "xor", "and", "or", "sub nsw", "shl", "llvm.umax"]
    draws = random.Random(0)
    for _ in range(400):
        steps = [(draws.choice(names), draws.randrange(3 + at), draws.randrange(3 + at)) for at in range(5)]
        constant = draws.randrange(16)

        def run(x, steps=steps, constant=constant):
            known = [x, constant, 15]
            for name, left, right in steps:
                known.append(OPERATIONS[name][0](known[left], known[right]))
            return known

        bounds = run(operation("freeze", (INT,))(undef(WIDTH)))
        for x in range(16) if not any(map(is_poison, bounds)) else ():
            for bound, actual in zip(bounds, run(x), strict=True):
                assert may_be_poison(bound) if is_poison(actual) else may_be(bound, actual), steps
