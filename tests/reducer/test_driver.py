import pytest

from difftest.reducer.driver import deletions, reduce
from difftest.reducer.problem import Budget, Problem, Ranking

LISTS = Ranking(render=lambda items: repr(items).encode(), weight=len)
TIERS = [[lambda items: deletions(items, list)]]


def holds(*needed):
    return lambda items, _: set(needed) <= set(items)


@pytest.mark.parametrize("jobs", [1, 3])
def test_finds_the_few_items_that_matter_in_few_tests(jobs):
    problem = Problem(list(range(1000)), LISTS, holds(17, 600), jobs=jobs)
    assert reduce(problem, TIERS)
    assert problem.best == [17, 600]
    assert problem.tests < 60 * jobs


def test_no_content_is_tested_twice():
    tested = []
    reduce(
        Problem(list(range(40)), LISTS, lambda items, text: tested.append(text) or {3, 4, 30} <= {*items}),
        TIERS,
    )
    assert len(tested) == len(set(tested))


def test_invalid_candidates_are_never_tested():
    ranking = Ranking(LISTS.render, len, is_valid=lambda items: 5 in items)
    problem = Problem(list(range(20)), ranking, lambda items, _: items.index(5) >= 0)
    reduce(problem, TIERS)
    assert problem.best == [5]


def test_the_budget_ends_it_with_the_best_so_far():
    problem = Problem(list(range(1000)), LISTS, holds(600), Budget(tests=3))
    assert not reduce(problem, TIERS)
    assert problem.tests == 3
    assert 600 in problem.best and len(problem.best) < 1000
