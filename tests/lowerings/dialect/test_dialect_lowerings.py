import subprocess
from itertools import product
from pathlib import Path

import pytest

from difftest.generators.profile import Profile, generate
from difftest.generators.values import boundary_calls
from difftest.ir import dialect, llvm
from difftest.ir.dialect.dialects.linalg.syntax import NamedSyntax
from difftest.ir.language import language
from difftest.ir.llvm.features import UNGENERATED_FEATURES
from difftest.ir.llvm.opcodes import FLOAT_UPDATES, INTEGER_UPDATES
from difftest.lowerings.lowering import lowering
from difftest.model.cases import Call, Case
from difftest.model.choices import SeededChoices
from difftest.model.errors import InvalidError, UnsupportedError
from difftest.model.limits import RUN_LIMITS
from difftest.model.outcomes import Status
from difftest.model.verdicts import Agreement
from difftest.routes.case_files import read_case
from difftest.routes.route import plan_route
from difftest.routes.specs import OracleSpec
from difftest.routes.trial import ReferenceRun
from tests.support import data_files, needs, program

PROGRAMS = sorted(Path(__file__).with_name("programs").iterdir())
OTHER = {"llvm": "dialect", "dialect": "llvm"}


def lowered(case):
    result = lowering(case.ir, OTHER[case.ir]).lower(case).case
    language(result.ir).verify(result.program)
    return result


def assert_agrees(case, *routes):
    """By default on the other IR's interpreter, and then on its own again."""
    reference = ReferenceRun(case, RUN_LIMITS)
    for oracle in routes or (f"interp-{OTHER[case.ir]}", f"interp-{case.ir}"):
        verdict = reference.follow(plan_route(case.ir, OracleSpec(oracle), [OTHER[case.ir]])).verdict
        assert verdict.agreement is Agreement.AGREE, (oracle, verdict)
    return reference.outcome


def with_defined_calls(ir, module, calls):
    """The functions have no state, so the calls that are undefined can be left out."""
    language(ir).verify(module)
    outcomes = (language(ir).interpret(Case(ir, module, (call,)), RUN_LIMITS) for call in calls)
    defined = [
        call for call, outcome in zip(calls, outcomes, strict=True) if outcome.calls[0].status.is_defined
    ]
    assert defined
    return Case(ir, module, tuple(defined))


def on_boundaries(ir, module, count):
    calls = boundary_calls(SeededChoices(1), language(ir).exports(module), count=count)
    return with_defined_calls(ir, module, calls)


@pytest.mark.parametrize("path", PROGRAMS, ids=lambda path: path.name)
def test_a_program_keeps_its_meaning(path):
    case = read_case(path)
    reference = assert_agrees(case, "interp-llvm", "interp-dialect", "llvmlite")
    for call, result in zip(case.calls, reference.calls, strict=True):
        assert not call.expected or (result.values, result.traps) == (
            call.expected.values,
            call.expected.traps,
        )


def one_dialect_operation(name, types, result=None, **properties):
    """A module whose @f is that operation."""
    module = dialect.new_module()
    function = dialect.Builder(module.body).function("f", types, [])
    body = dialect.Builder(function.regions[0].entry)
    results = body.op(name, *body.block.arguments, results=result and [result], **properties).results
    body.op("func.return", *results)
    function.properties["function_type"] = dialect.FunctionType(tuple(types), dialect.types_of(results))
    return module


def plain_uses(definition, types):
    """The valid uses of an operation on some numbers and vectors."""
    required = {each.name: getattr(each, "words", [0]) for each in definition.properties if each.is_required}
    for type, *values in product(types, *required.values()):
        alike = [[type] * count for count in (len(definition.operands), 1)]
        for operands, result in product([*alike, [dialect.element_of(type), type]], (None, *types)):
            try:
                properties = dict(zip(required, values, strict=True))
                module = one_dialect_operation(definition.name, operands, result, **properties)
                dialect.verify(module)
            except (dialect.Violation, InvalidError, UnsupportedError):
                continue
            yield module
            break


def is_plain(definition):
    """Whether it only computes, from its operands and at most a choice or a switch."""
    kinds = dialect.properties.Choice | dialect.properties.IntegerProperty
    return (
        dialect.traits.PURE in definition.traits
        and definition.dialect in ("arith", "math", "vector", "llvm", "index")
        and dialect.traits.CONSTANT not in definition.traits
        and all(isinstance(each, kinds) for each in definition.properties if each.is_required)
        and definition.feature not in ("nd-vectors", "retired-vectors")
        and definition.name not in NOT_ON_PLAIN_NUMBERS
    )


NOT_ON_PLAIN_NUMBERS = {
    *("arith.select", "llvm.select", "llvm.ptrtoint", "llvm.inttoptr", "llvm.extractelement"),
    *("llvm.insertelement", "vector.from_elements", "vector.to_elements", "math.fpowi"),
}
LEFT_OPEN = {"bufferization.clone", "bufferization.dealloc_tensor", "vector.type_cast"}
OPERATIONS = dialect.default_context().operations
NUMBERS = (dialect.I16, dialect.I32, dialect.INDEX, dialect.F32, dialect.F64)
VECTORS = (dialect.VectorType(2, dialect.I16), dialect.VectorType(2, dialect.F32))


@pytest.mark.parametrize("name", [name for name, definition in OPERATIONS.items() if is_plain(definition)])
def test_a_dialect_operation_keeps_its_meaning(name):
    modules = list(plain_uses(OPERATIONS[name], NUMBERS + VECTORS))
    assert modules
    for module in modules[:: 1 + len(modules) // 12]:
        assert_agrees(on_boundaries("dialect", module, 8), "interp-llvm")


def test_every_dialect_operation_is_lowered_by_some_test():
    seen = {name for name, definition in OPERATIONS.items() if is_plain(definition)}
    seen |= {
        name for name, it in OPERATIONS.items() if isinstance(it.syntax, NamedSyntax)
    }  # in test_linalg.py
    for case in map(read_case, PROGRAMS):
        seen.update(
            each.name for each in dialect.walk((lowered(case) if case.ir == "llvm" else case).program)
        )
    assert sorted(OPERATIONS.keys() - seen - LEFT_OPEN) == []


@pytest.mark.parametrize(
    ("name", "type", "args", "expected"),
    [
        ("math.ipowi", dialect.I8, (3, 4), 81),
        ("math.ipowi", dialect.I8, (3, 0xFF), 0),
        ("math.ipowi", dialect.I8, (0xFF, 0xFD), 0xFF),
        ("math.rsqrt", dialect.F32, (0x40800000,), 0x3F000000),
        ("math.powf", dialect.F16, (0x4000, 0x4200), 0x4800),
        ("math.log2", dialect.VectorType(2, dialect.F32), (0x40800000_40000000,), 0x40000000_3F800000),
    ],
)
def test_what_the_interpreter_lacks_is_right_natively(name, type, args, expected):
    case = lowered(Case("dialect", one_dialect_operation(name, [type] * len(args)), (Call("f", args),)))
    spec = OracleSpec("llvmlite")
    assert spec.oracle.run(case, spec.options, RUN_LIMITS, compile_only=False).calls[0].values == (expected,)


def pure_signatures(intrinsic):
    scalars = (llvm.I16, llvm.I64, llvm.HALF, llvm.DOUBLE)
    types = (*scalars, llvm.VectorType(llvm.I32, 2), llvm.VectorType(llvm.FLOAT, 2))
    for overloads in product(types, repeat=len(intrinsic.domains)):
        signature = intrinsic.signature(*overloads)
        if intrinsic.accepts(*overloads) and not any(
            t.is_pointer for t in (signature.result, *signature.params)
        ):
            yield overloads


@pytest.mark.parametrize(
    "name",
    [
        name
        for name, row in llvm.INTRINSICS.items()
        if row.feature not in UNGENERATED_FEATURES and row.domains and any(pure_signatures(row))
    ],
)
def test_an_intrinsic_keeps_its_meaning(name):
    intrinsic, module = llvm.INTRINSICS[name], llvm.Module()
    literals = (0, 1, 0b1001011011, 0b0110100110) if name == "is.fpclass" else (0,)
    literals = (0, 5, 15) if "scale" in intrinsic.immediates.values() else literals
    for overloads, literal in product(pure_signatures(intrinsic), literals):
        callee = module.declare_intrinsic(name, *overloads)
        build = llvm.Builder(module, module.add_function(module.unused_name("f"), callee.signature))
        args = [literal if at in intrinsic.immediates else arg for at, arg in enumerate(build.function.args)]
        build.ret(build.call(callee, args))
    assert_agrees(on_boundaries("llvm", module, 40 if name in ("ldexp", "frexp", "is.fpclass") else 6))


def test_ldexp_rounds_once_at_the_ends_of_the_range():
    text = """define float @f(float %x, i32 %n) {
      %r = call float @llvm.ldexp.f32.i32(float %x, i32 %n)
      ret float %r
    }"""
    numbers, powers = (1, 0x00C00001, 0x3FC00001, 0xFF7FFFFF), range(-290, 290, 3)
    calls = tuple(Call("f", (number, power % 2**32)) for number, power in product(numbers, powers))
    assert_agrees(Case("llvm", language("llvm").parse(text).program, calls), "interp-dialect")


@pytest.mark.parametrize(
    ("update", "type"), [*product(INTEGER_UPDATES, [llvm.I8]), *product(FLOAT_UPDATES, [llvm.FLOAT])], ids=str
)
def test_an_atomic_update_keeps_its_meaning(update, type):
    module = llvm.Module()
    build = llvm.Builder(module, module.add_function("f", llvm.FunctionType(type, [type, type])))
    (old, operand), cell = build.function.args, build.alloca(type)
    build.store(old, cell)
    build.atomicrmw(update, cell, operand)
    build.ret(build.load(type, cell))
    calls = [Call("f", pair) for pair in product((0, 1, 5, 0x80, 0xFF), repeat=2)]
    assert_agrees(with_defined_calls("llvm", module, calls), "interp-dialect")


def test_deep_nests_need_no_recursion():
    module = dialect.new_module()
    function = dialect.Builder(module.body).function("f", [dialect.I1], [])
    build = dialect.Builder(function.regions[0].entry)
    (condition,), ending = build.block.arguments, "func.return"
    for _ in range(1500):
        inner = build.if_(condition, has_else=False)
        build.op(ending)
        build, ending = build.at(inner.regions[0].entry), "scf.yield"
    build.op(ending)
    assert_agrees(Case("dialect", module, (Call("f", (1,)),)), "interp-llvm")


@pytest.mark.parametrize(
    ("ir", "text", "construct"),
    [
        ("dialect", 'func.func @f() {\n "own.thing"() : () -> ()\n return\n}', "own.thing"),
        (
            "llvm",
            "@p = global ptr @f\ndefine void @f(ptr %p) {\n call void (...) %p(ptr null)\n ret void\n}",
            "a call that may differ from its callee in being variadic",
        ),
        ("dialect", "func.func private @f(complex<f32>)", "a type that LLVM has no counterpart of"),
        (
            "dialect",
            "func.func @printf(%x: i32) {\n vector.print %x : i32\n return\n}",
            "a symbol that hides one of the C library",
        ),
        (
            "llvm",
            "define void @f() {\n call void @llvm.x86.sse2.pause()\n ret void\n}",
            "llvm.x86.sse2.pause",
        ),
    ],
)
def test_what_cannot_be_said_is_refused_by_name(ir, text, construct):
    with pytest.raises(UnsupportedError) as refusal:
        lowered(language(ir).parse(text))
    assert refusal.value.construct == construct


@needs("mlir-opt")
@pytest.mark.parametrize("count", [4, pytest.param(150, marks=pytest.mark.slow)])
def test_mlir_accepts_the_output(count):
    cases = [read_case(path) for path in PROGRAMS if path.suffix == ".ll"]
    cases += [
        generate("llvm", SeededChoices(n), Profile(lowering("llvm", "dialect").features, 80))
        for n in range(count)
    ]
    text = "// -----\n".join(dialect.format_module(lowered(case).program) for case in cases)
    done = subprocess.run(
        [program("mlir-opt"), "--split-input-file"], input=text, text=True, capture_output=True
    )
    assert done.returncode == 0, done.stderr


@pytest.mark.slow
@pytest.mark.parametrize("path", data_files("mini-llvm/*.ll"))
def test_a_mini_llvm_program_prints_its_answer(path):
    output = bytearray()
    result = language("dialect").execute(
        lowered(read_case(path)).program, ["main"], RUN_LIMITS, output.extend
    )
    assert (result.status, output) == (Status.EXITED, path.with_suffix(".ans").read_bytes())
