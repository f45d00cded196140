"""Each operator and pure intrinsic on boundary values, against the machine code that LLVM makes of it."""

import itertools
import random

import pytest

from difftest.ir import llvm
from difftest.ir.llvm import opcodes
from difftest.ir.llvm.features import UNGENERATED_FEATURES
from difftest.ir.llvm.mini.expansions import EXPANSIONS
from difftest.ir.machine.sites import Effect
from difftest.ir.numerics import lanes
from difftest.ir.numerics.decimals import parse_decimal
from difftest.model.cases import Call, Case
from difftest.model.errors import InvalidError
from difftest.model.limits import RUN_LIMITS
from difftest.model.outcomes import Status
from difftest.model.values import Open
from difftest.oracles.registry import load_oracle

CALLS_PER_FUNCTION = 24
DECIMALS = ("0", "0.5", "1", "1.5", "2.5", "0.1", "127.5", "256", "2147483648", "9.3e18", "inf")
# LLVM 22's code generator crashes on the intrinsics, but for the fixed-point product, which it saturates
# wrongly. It gives a finite half where the conversions overflow.
BUGS_IN_LLVM_22 = {
    "i200": ("fshl", "fshr", "sitofp.half", "uitofp.half", "umul.fix.sat[200]"),
    "fp128": ("minimum[", "maximum["),
}
QUICK_TYPES = [llvm.IntType(25), llvm.FLOAT]
OTHER_TYPES = [
    *map(llvm.IntType, (1, 2, 8, 16, 32, 64, 128, 200)),
    llvm.VectorType(llvm.I16, 3),
    *(llvm.HALF, llvm.DOUBLE, llvm.FP128),
    *(llvm.VectorType(lane, 4) for lane in (llvm.I1, llvm.I64, llvm.FLOAT)),
]


def boundary_value(type, chance):
    if type.lanes:
        return lanes.join([boundary_value(type.scalar, chance) for _ in range(type.lanes)], type.scalar.bits)
    top = 1 << (type.bits - 1)
    if type.is_float:
        form = type.format
        special = [
            1,
            form.infinity - 1,
            form.nan,
            form.nan | 5,
            form.infinity | 1,
            chance.getrandbits(type.bits - 1),
        ]
        return chance.choice(special + [parse_decimal(text, form) for text in DECIMALS]) | chance.choice(
            (0, top)
        )
    special = [
        0,
        1,
        2,
        3,
        -1,
        -2,
        top,
        top - 1,
        top + 1,
        type.bits,
        type.bits - 1,
        chance.getrandbits(type.bits),
    ]
    return chance.choice(special) % (2 * top)


def recipes(type):
    """A name, parameter types, and how to build the result from the arguments. Some are ill-typed."""
    for opcode in opcodes.INTEGER_BINARY + opcodes.FLOAT_BINARY:
        yield opcode, [type] * 2, lambda b, x, y, opcode=opcode: b.binary(opcode, x, y)
    yield "fneg", [type], lambda b, x: b.fneg(x)
    for predicate in opcodes.FLOAT_PREDICATES if type.is_float else opcodes.INTEGER_PREDICATES:
        compare = llvm.Builder.fcmp if type.is_float else llvm.Builder.icmp
        yield (
            f"cmp.{predicate}",
            [type] * 2,
            lambda b, x, y, p=predicate, compare=compare: compare(b, p, x, y),
        )
    targets = [type.with_scalar(lane) for lane in (llvm.I8, llvm.I64, llvm.HALF, llvm.DOUBLE)]
    for opcode, target in itertools.product(opcodes.CASTS, [*targets, llvm.IntType(type.bits)]):
        yield f"{opcode}.{target}", [type], lambda b, x, opcode=opcode, to=target: b.cast(opcode, x, to)
    for row in (it for it in llvm.INTRINSICS.values() if it.feature not in UNGENERATED_FEATURES):
        other = llvm.I64 if row.name.startswith(("ll", "lr")) else llvm.I32  # as in C
        second = other if "scalar int" in row.domains else type.with_scalar(other)
        overloads = (type, second)[: len(row.domains)]
        if row.domains and not isinstance(row.meaning, Effect) and row.accepts(*overloads):
            yield from intrinsic_recipes(row, row.signature(*overloads))


def intrinsic_recipes(row, signature):
    literals = [[0], [1]] if row.immediates else [[]]
    if row.name == "is.fpclass":
        literals = [[1], [0x2A6], [0x158]]
    elif row.literal_limit:
        limit = row.literal_limit(signature.result.shape)
        literals = [[0], [limit // 2], [limit - 1]]
    for literal in literals:

        def build(builder, *args, literal=literal):
            return builder.intrinsic(row.name, *args, *literal, result=signature.result)

        yield f"{row.name}{literal}", signature.params[: len(signature.params) - len(literal)], build


def add_function(module, name, params, build):
    function = module.add_function(name, llvm.FunctionType(llvm.VOID, params))
    builder = llvm.Builder(module, function)
    function.result = builder.ret(build(builder, *function.args)).value.type


def module_of(type, wanted=lambda name: True):
    module = llvm.Module()
    for name, params, build in recipes(type):
        alone = llvm.Module()
        add_function(alone, name, params, build)
        try:
            llvm.verify(alone)
        except InvalidError:
            continue
        if wanted(name) and f"f.{name}" not in module.functions:
            add_function(module, f"f.{name}", params, build)
    return module


def defined_calls(module):
    chance, engine = random.Random(1), llvm.ExecutionEngine(module, concrete=False)
    for function in [each for each in module.functions.values() if each.blocks]:
        for _ in range(CALLS_PER_FUNCTION):
            args = tuple(boundary_value(arg.type, chance) for arg in function.args)
            result = engine.run_function(function.name, *args)
            assert result.status is Status.RETURNED or "division" in result.reason
            if result.status is Status.RETURNED:
                yield Call(function.name, args, result)


def allows(ours, theirs):
    if isinstance(theirs, Open):
        return isinstance(ours, Open) and not theirs.poison & ~ours.poison and ours.allows(theirs.bits)
    return ours.allows(theirs) if isinstance(ours, Open) else ours == theirs


def disagreements(calls, results):
    return [
        (call.function, [hex(arg) for arg in call.args], call.expected.values, result.values)
        for call, result in zip(calls, results, strict=True)
        if result.status is not Status.RETURNED or not all(map(allows, call.expected.values, result.values))
    ]


@pytest.mark.parametrize(
    "type", [*QUICK_TYPES, *(pytest.param(type, marks=pytest.mark.slow) for type in OTHER_TYPES)], ids=str
)
def test_native_code_gives_what_the_interpreter_allows(type):
    module = module_of(type, lambda name: not name.startswith(BUGS_IN_LLVM_22.get(str(type), ())))
    calls = tuple(defined_calls(module))
    oracle = load_oracle("llvmlite")
    options = oracle.with_defaults({"opt": "none", "codegen": "1"})
    outcome = oracle.run(Case("llvm", module, calls), options, RUN_LIMITS, compile_only=False)
    assert outcome.results[0].status is Status.RETURNED, outcome.results[0]
    assert disagreements(calls, outcome.calls) == []
    closed = [call for call in calls if isinstance(call.expected.values[0], int)]
    assert len(closed) > len(calls) / 2


@pytest.mark.parametrize("type", [llvm.I1, llvm.I16, llvm.I64, llvm.DOUBLE], ids=str)
def test_the_mini_flavour_refines_each_operator(type):
    module = module_of(type, lambda name: name.startswith("cmp") or name.partition("[")[0] in EXPANSIONS)
    calls = list(defined_calls(module))
    engine = llvm.ExecutionEngine(llvm.parse_module(llvm.format_mini(module)), concrete=False)
    assert disagreements(calls, [engine.run_function(call.function, *call.args) for call in calls]) == []


def fixed_point_product(name, scale):
    module = llvm.parse_module(f"""define i8 @f(i8 %a, i8 %b) {{
      %r = call i8 @llvm.{name}.fix.sat.i8(i8 %a, i8 %b, i32 {scale})
      ret i8 %r
    }}""")
    llvm.verify(module)
    return llvm.ExecutionEngine(module, concrete=False)


@pytest.mark.parametrize(
    ("name", "scale", "args", "allowed"),
    [
        ("smul", 4, (0x18, -0x20), {-0x30}),
        ("smul", 4, (0x01, -0x08), {-1, 0}),
        ("smul", 4, (-0x80, 0x7F), {-0x80}),
        ("smul", 7, (-0x80, -0x80), {0x7F}),
        ("umul", 8, (0xFF, 0x80), {0x7F, 0x80}),
        ("umul", 1, (0xFF, 0x03), {0xFF}),
    ],
)
def test_a_fixed_point_product_saturates_and_may_round_either_way(name, scale, args, allowed):
    (value,) = fixed_point_product(name, scale).run_function("f", *args).values
    assert {bits for bits in range(256) if allows(value, bits)} == {number % 256 for number in allowed}


@pytest.mark.parametrize(("name", "scale"), [("smul", 8), ("umul", 9)])
def test_a_scale_must_fit_the_type(name, scale):
    with pytest.raises(InvalidError, match="argument 3 is too large"):
        fixed_point_product(name, scale)
