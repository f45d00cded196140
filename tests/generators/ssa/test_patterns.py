"""The rows that only the SSA generator has."""

import pytest

from difftest.generators.idioms import instantiate, read_rows
from difftest.generators.ssa.patterns import PATTERNS, SOURCES, USES
from difftest.model.choices import SeededChoices
from difftest.model.values import Kind, Shape


class Everything:
    integer_widths = (8, 16, 32, 64)
    float_widths = (32, 64)

    def supports(self, operator, source, result):
        return True


def terms(row):
    shape = Shape(Kind.FLOAT if row.has_floats else Kind.INT, 32)
    made = (instantiate(SeededChoices(row.text, seed), Everything(), shape, row) for seed in range(6))
    return shape, [term for term in made if term]


def is_well_typed(term):
    shapes = [operand.shape for operand in term.operands[term.operator == "select" :]]
    return len(set(shapes)) <= 1 and all(map(is_well_typed, term.operands))


@pytest.mark.parametrize(("group", "rows"), (PATTERNS | USES).items(), ids=[*PATTERNS, *USES])
def test_every_row_has_well_typed_instances(group, rows):
    for row in read_rows(group, rows):
        _, made = terms(row)
        assert made and all(map(is_well_typed, made)), row.text


def test_a_source_has_the_shape_of_the_input_that_it_stands_for():
    for row in read_rows("sources", SOURCES):
        shape, made = terms(row)
        assert {term.shape for term in made} == {shape}, row.text
