"""How soon hypothesis fails a property, and how small it ends: python benchmarks/strategies.py [SEEDS [WORD]]

WORD picks the properties whose name holds it.
"""

import sys
import time

from hypothesis import HealthCheck, given, seed, settings
from wrong_rules import RULES

import difftest

STRATEGIES = {
    "wasm": difftest.wasm_modules,
    "llvm": difftest.llvm_functions,
    "dialect": difftest.dialect_modules,
}


def has_no_division(case):
    assert not any("div" in name for name in case.operators)


def survives_a_loop_or_branch(case):
    """A pass that forgot control flow."""
    for name in case.operators:
        if name in ("loop", "phi", "scf.for"):
            raise KeyError(name)


def properties():
    for ir, rules in RULES.items():
        yield ir, "has no div", has_no_division
        yield ir, "an exception", survives_a_loop_or_branch
        for name, rule in rules.items():
            yield ir, name, lambda case, rule=rule: difftest.assert_equivalent(case, rule(case.program))


def measure(ir, check, number):
    """The examples up to the first failure, the test's calls in all, and the last failure's size."""
    sizes = []

    @seed(number)
    @settings(database=None, deadline=None, suppress_health_check=list(HealthCheck), max_examples=500)
    @given(STRATEGIES[ir]())
    def test(case):
        sizes.append(case.size)
        check(case)
        sizes[-1] = None

    try:
        test()
    except (AssertionError, KeyError):
        first = next(index for index, size in enumerate(sizes) if size is not None)
        return (
            f"example {first + 1}: {sizes[first]} -> {sizes[-1]} instructions in {len(sizes) - first} calls"
        )
    return "missed"


def main(seeds="3", word=""):
    for ir, name, check in properties():
        for number in range(int(seeds)) if word in f"{ir} {name}" else ():
            started = time.process_time()
            result = measure(ir, check, number)
            print(
                f"{ir:8}{name:32}seed {number}, {result}, {time.process_time() - started:.1f} s", flush=True
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
