import gc
import random
import re
import subprocess
import sys
import threading

import pytest
from hypothesis import HealthCheck, Phase, find, given, reproduce_failure, seed, settings
from hypothesis import strategies as st

import difftest
from difftest import dialect_modules, llvm_functions, wasm_modules
from difftest.ir import wasm

UNTIMED = settings(database=None, deadline=None, suppress_health_check=[HealthCheck.too_slow])
SMALL = wasm_modules(features=[], size=20)


def has(word, case):
    return any(word in name for name in case.operators)


def last_failure(check, *strategies, number=0, **options):
    """The arguments with which the test failed in the end, what was raised, and how often it was called."""
    seen = []

    @seed(number)
    @settings(UNTIMED, **options)
    @given(st.tuples(*strategies))
    def test(args):
        seen.append(args)
        check(*args)

    with pytest.raises((AssertionError, ExceptionGroup)) as failure:
        test()
    return seen[-1], failure.value, len(seen)


def has_no_division(case):
    assert not has("div", case)


@pytest.mark.parametrize("strategy", [wasm_modules, llvm_functions, dialect_modules])
@pytest.mark.parametrize("number", [0, *(pytest.param(it, marks=pytest.mark.slow) for it in range(1, 5))])
def test_a_failing_example_is_small_runnable_and_shown_as_text(strategy, number):
    (case,), error, _ = last_failure(has_no_division, strategy(size=100 if number else 20), number=number)
    assert has("div", case)
    assert case.size <= 8
    assert difftest.reduce(case, test=lambda it: has("div", it)) == case
    assert [result.status in ("returned", "trapped") for result in difftest.run(case)] == [True]
    report = "\n".join(error.__notes__)
    assert all(line in report for line in repr(case).splitlines())
    assert "any other generated value" not in report


@pytest.mark.slow
def test_other_arguments_shrink_too():
    def check(before, one, other, after):
        assert before < 5 or not (has("add", one) and has("mul", other)) or after < 7

    (before, one, other, after), _, _ = last_failure(check, st.integers(0), SMALL, SMALL, st.integers(0))
    assert (before, after) == (5, 7)
    assert max(one.size, other.size) <= 8


@pytest.mark.slow
def test_each_distinct_error_gets_a_small_example():
    def check(case):
        assert case.size < 12 or not has("add", case), case.size
        assert not has("add", case), case.size

    _, error, _ = last_failure(check, SMALL)
    sizes = sorted(int(re.match(r"\d+", str(each))[0]) for each in error.exceptions)
    assert sizes[0] <= 8
    assert sizes[1] <= 14


IN_A_NEW_PROCESS = """
from hypothesis import Phase, given, settings
from hypothesis.database import DirectoryBasedExampleDatabase
import difftest

@settings(database=DirectoryBasedExampleDatabase("examples"), derandomize=False, deadline=None,
          phases=[Phase.reuse, Phase.generate, Phase.shrink], max_examples=1)
@given(difftest.wasm_modules(features=[], size=20))
def test(case):
    print(case.size)
    assert not case.size

test()
"""


def test_the_database_gives_the_small_example_to_a_process_that_never_reduced_it(tmp_path):
    (tmp_path / "script.py").write_text(IN_A_NEW_PROCESS)
    first, second = (
        subprocess.run(
            [sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True
        ).stdout.split()
        for _ in range(2)
    )
    assert int(first[-1]) <= 2 < len(first)
    assert set(second) == {first[-1]}


@pytest.mark.slow
def test_tests_with_one_seed_each_get_their_own_small_example():
    for word in ("add", "mul", "const", "add"):

        def check(case, word=word):
            assert not has(word, case)

        (case,), _, _ = last_failure(check, SMALL)
        assert has(word, case)
        assert case.size <= 8


@st.composite
def nested(draw):
    return draw(st.one_of(st.none(), SMALL).filter(bool))


@pytest.mark.slow
def test_it_shrinks_inside_other_strategies_and_the_blob_reproduces_it():
    def check(cases):
        assert not any(has("mul", case) for case in cases)

    strategy = st.lists(nested(), max_size=3)
    (cases,), error, _ = last_failure(check, strategy, print_blob=True)
    assert [case.size <= 8 for case in cases] == [True]
    version, blob = re.search(r"@reproduce_failure\('(.*)', b'(.*)'\)", "".join(error.__notes__)).groups()

    @reproduce_failure(version, blob.encode())
    @settings(UNTIMED)
    @given(strategy)
    def again(replayed):
        assert replayed != cases

    with pytest.raises(AssertionError):
        again()


@pytest.mark.parametrize("number", [0, *(pytest.param(it, marks=pytest.mark.slow) for it in range(1, 10))])
def test_a_reduced_example_is_not_given_up_for_a_new_program(number):
    sizes = []

    def check(case):
        sizes.append(case.size)
        assert not case.size

    options = {"max_examples": 1, "phases": [Phase.generate, Phase.shrink]}
    last_failure(check, wasm_modules(features=[], size=60), number=number, **options)
    assert max(sizes[sizes.index(min(filter(None, sizes))) :]) <= 8


def test_a_test_may_wreck_the_program_that_it_gets():
    def check(case):
        case.program.functions.clear()
        assert not has("add", case)

    (case,), _, _ = last_failure(check, llvm_functions(features=[], size=20))
    assert has("add", case)
    assert case.size <= 8


def test_find_shrinks_within_the_features_and_leaves_no_thread():
    threads = set(threading.enumerate())
    case = find(SMALL.map(lambda it: it), lambda it: it.size > 2, settings=UNTIMED, random=random.Random(0))
    assert 2 < case.size <= 8
    assert not wasm.features_of(case.program)
    gc.collect()
    for thread in set(threading.enumerate()) - threads:
        thread.join(5)
        assert not thread.is_alive()
