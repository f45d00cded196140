"""Generated programs, against MLIR's own tools."""

import pytest

from difftest.generators.profile import Profile, generate
from difftest.ir import dialect
from difftest.ir.dialect.language import LANGUAGE
from difftest.ir.numerics.lanes import split
from difftest.model.choices import SeededChoices
from difftest.model.limits import RUN_LIMITS
from difftest.model.outcomes import Status
from tests.ir.dialect.tools import disagreements, lanes_in, normalised, print_bits
from tests.support import needs

# MLIR rewrites affine maps as it reads them, and these take other passes to lower. See test_structured.py.
HIGHER = {"affine", "nd-vectors", "tensor", "linalg", "memref-views"}


def generated(seed, without=(), avoid=()):
    return generate(
        "dialect",
        SeededChoices("against mlir", seed),
        Profile(LANGUAGE.features - HIGHER - set(without), avoid=frozenset(avoid)),
    )


def seeds(quick, slow):
    return [*range(quick), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(quick, slow))]


@needs("mlir-opt")
@pytest.mark.parametrize("seed", seeds(3, 500))
def test_mlir_opt_accepts_it_and_we_read_back_the_same_program(seed):
    text = LANGUAGE.format_program(generated(seed).program)
    theirs = normalised(text)
    read_back = LANGUAGE.format_program(dialect.parse_module(theirs))
    # MLIR's own text loses the low bits of an f128, for MLIR as for us.
    assert normalised(read_back) == normalised(theirs) if "f128" in text else read_back == text


def printing_twin(function, module):
    """Prints its results, since on x86 LLVM returns a third float by way of the x87, which quiets a NaN."""
    twin = dialect.clone_operation(function)
    signature = dialect.FunctionType(function["function_type"].params, ())
    twin.properties.update(sym_name=f"print_{function['sym_name']}", function_type=signature)
    for ending in [each for each in dialect.walk(twin) if each.name == "func.return"]:
        builder = dialect.Builder(ending.parent, len(ending.parent.operations) - 1)
        for value in ending.operands:
            print_bits(builder, value)
        ending.operands = []
    module.body.append(twin)
    function.properties["sym_visibility"] = "private"
    return twin


@needs("mlir-opt", "mlir-runner")
@pytest.mark.parametrize("seed", seeds(2, 200))
def test_mlir_runner_gives_the_results_that_we_do(seed):
    # LLVM 22's x86 back end crashes on some programs with f128, and miscompiles vectors of odd widths.
    without = ["host-calls", "f128", "odd-widths" if seed % 2 else "vectors"]
    # MLIR 22 lowers floordivsi wrongly past 64 bits, and cuts an index_switch's selector to 32.
    case = generated(seed, without, avoid=["arith.floordivsi", "scf.index_switch"])
    results, module = LANGUAGE.interpret(case, RUN_LIMITS).calls, case.program
    assert [result.status for result in results] == [Status.RETURNED] * len(case.calls)
    functions = module.symbols()
    twins = {name: printing_twin(functions[name], module) for name in LANGUAGE.exports(module)}
    main = dialect.Builder(dialect.Builder(module.body).function("main", (), ()).regions[0].entry)
    expected = []
    for call, result in zip(case.calls, results, strict=True):
        signature = functions[call.function]["function_type"]
        args = [
            main.constant(type_, split(bits, dialect.width_of(type_), lanes_in(type_)))
            for type_, bits in zip(signature.params, call.args, strict=True)
        ]
        main.call(twins[call.function], *args)
        expected += [(*pair, call) for pair in zip(signature.results, result.values, strict=True)]
    main.op("func.return")
    assert not disagreements(module, expected)
