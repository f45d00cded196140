"""Every operation on every kind of type, on boundary values, against the LLVM interpreter."""

import operator

import pytest

from difftest.generators.values import ValuePool, boundary_arguments
from difftest.ir import llvm, wasm
from difftest.ir.language import language
from difftest.ir.llvm import DOUBLE, FLOAT, FP128, HALF, I1, I8, I32, I64, IntType, VectorType
from difftest.ir.llvm.features import UNGENERATED_FEATURES
from difftest.ir.llvm.opcodes import FLOAT_BINARY, FLOAT_PREDICATES, INTEGER_BINARY, INTEGER_PREDICATES
from difftest.lowerings.llvm_to_wasm import operations
from difftest.model.cases import Call, Case
from difftest.model.choices import SeededChoices
from tests.lowerings.llvm_to_wasm.checking import BOTH, assert_agrees, lowered

FLOATS = [HALF, FLOAT, DOUBLE, FP128]
INTEGERS = [IntType(bits) for bits in (1, 2, 7, 8, 16, 31, 32, 33, 48, 64, 65, 96, 128, 129, 192, 333)]
SHAPES = [(1, 1), (1, 3), (1, 8), (1, 20), (8, 3), (8, 16), (16, 8), (16, 11), (32, 2), (32, 4), (32, 7)]
SHAPES += [(64, 2), (64, 3), (5, 4), (72, 2)]
VECTORS = [VectorType(IntType(bits), count) for bits, count in SHAPES]
VECTORS += [VectorType(*shape) for shape in [(HALF, 3), (FLOAT, 4), (FLOAT, 5), (DOUBLE, 2), (DOUBLE, 3)]]
QUICK = ["i7", "i65", "half", "double", "fp128", "<3 x i1>", "<3 x i8>", "<5 x float>"]


class Functions:
    """A module with one function for each operation."""

    def __init__(self):
        self.module = llvm.Module()

    def add(self, name, params, build):
        name = self.module.unused_name(f"{name} {' '.join(map(str, params))}")
        function = self.module.add_function(name, llvm.FunctionType(llvm.VOID, params))
        builder = llvm.Builder(self.module, function)
        result = build(builder, *function.args)
        function.result = result.type
        builder.ret(result)

    def case(self, count):
        language("llvm").verify(self.module)
        choices, calls = SeededChoices(count), []
        for name, signature in language("llvm").exports(self.module).items():
            for _ in range(count):
                uniform = tuple(choices.bits(shape.bits) for shape in signature.params)
                boundary = boundary_arguments(choices, signature.params, ValuePool(choices))
                calls.append(Call(name, uniform if choices.chance(0.2) else tuple(boundary)))
        return Case("llvm", self.module, tuple(calls))


def binary(opcode):
    def build(b, x, y):
        if opcode in ("shl", "lshr", "ashr") and x.type.scalar.bits > 1:
            y = b.urem(y, x.type.scalar.bits)
        elif opcode in ("udiv", "urem", "sdiv", "srem"):
            least = 1 << x.type.scalar.bits - 1
            if opcode[0] == "s":
                x = b.select(b.icmp("eq", x, least), llvm.const(x.type, 0), x)
            y = b.select(b.icmp("eq", y, 0), llvm.const(x.type, 1), y)
        return b.binary(opcode, x, y)

    return build


def add_instructions(functions, type):
    add, is_integer = functions.add, type.is_integer
    for opcode in INTEGER_BINARY if is_integer else FLOAT_BINARY:
        add(opcode, [type, type], binary(opcode))
    for predicate in INTEGER_PREDICATES if is_integer else FLOAT_PREDICATES:
        add(predicate, [type, type], lambda b, x, y, p=predicate: (b.icmp if is_integer else b.fcmp)(p, x, y))
    add("select", [type.with_scalar(I1), type, type], lambda b, *args: b.select(*args))
    if not is_integer:
        add("fneg", [type], lambda b, x: b.fneg(x))
        return
    width = type.scalar.bits
    for opcode in ("shl", "lshr", "ashr"):
        for count in {0, width // 2, width - 1, min(64, width - 1)}:
            add(f"{opcode} {count}", [type], lambda b, x, o=opcode, n=count: b.binary(o, x, n))
    add("rotate", [type, type], lambda b, x, n: b.intrinsic("fshl", x, x, n))
    add("by constants", [type], lambda b, x: b.sub(b.mul(b.sub(llvm.const(type, 5), x), -3), 1 << width // 2))


def add_casts(functions, type):
    for scalar in [*FLOATS, *map(IntType, (1, 8, 13, 32, 40, 64, 130))]:
        other, is_wider = type.with_scalar(scalar), scalar.bits > type.scalar.bits
        opcodes = {
            (True, True): ["zext", "sext"] if is_wider else ["trunc"],
            (True, False): ["sitofp", "uitofp"],
            (False, True): ["fptosi", "fptoui"],
            (False, False): ["fpext" if is_wider else "fptrunc"],
        }[type.is_integer, other.is_integer]
        for opcode in opcodes:
            functions.add(f"{opcode} {other}", [type], lambda b, x, o=opcode, t=other: b.cast(o, x, t))
    sizes = [size for size in (1, 8, 32) if type.bits % size == 0]
    for other in [IntType(type.bits), *(VectorType(IntType(size), type.bits // size) for size in sizes)]:
        functions.add("bitcast", [type], lambda b, x, t=other: b.bitcast(x, t))
        functions.add("bitcast back", [other], lambda b, x: b.bitcast(x, type))


def add_intrinsics(functions, type):
    seconds = [type.with_scalar(IntType(bits)) for bits in (9, 32, 64, 100)]
    for row in (it for it in llvm.INTRINSICS.values() if it.feature not in UNGENERATED_FEATURES):
        if not row.domains or {"ptr", "void"} & {*row.params, row.result} or row.name.startswith("masked"):
            continue
        for overloads in [(type, second) for second in seconds] if len(row.domains) > 1 else [(type,)]:
            if not row.accepts(*overloads):
                continue
            signature = row.signature(*overloads)
            params = [param for i, param in enumerate(signature.params) if i not in row.immediates]
            literals = [(1 << bit,) for bit in range(10)] + [(3,)] if row.name == "is.fpclass" else [(0,)]
            if "scale" in row.immediates.values():
                literals += [(type.scalar.bits // 2,), (row.literal_limit(type.shape) - 1,)]
            for literal in literals if row.immediates else [()]:
                functions.add(
                    row.name,
                    params,
                    lambda b, *args, r=row, t=signature.result, n=literal: b.intrinsic(
                        r.name, *args, *n, result=t
                    ),
                )


def add_lane_moves(functions, type):
    add, count, choices = functions.add, type.lanes, SeededChoices(str(type))
    add("extract", [type, I8], lambda b, x, i: b.extractelement(x, b.urem(i, count)))
    add("insert", [type, type.scalar, I64], lambda b, x, y, i: b.insertelement(x, y, b.urem(i, count)))
    add("insert last", [type, type.scalar], lambda b, x, y: b.insertelement(x, y, count - 1))
    add("splat", [type.scalar], lambda b, x: b.splat(x, count))
    for length in (1, 2, count, 2 * count + 1):
        mask = [None if choices.chance(0.1) else choices.below(2 * count) for _ in range(length)]
        add("shuffle", [type, type], lambda b, x, y, m=mask: b.shufflevector(x, y, m))
    if type.is_integer and type.scalar.bits > 1:
        bits = type.scalar.bits
        add("shift by splat", [type, type.scalar], lambda b, x, n: b.ashr(x, b.splat(b.urem(n, bits), count)))


def add_memory(functions, type):
    """The value sits between two bytes that a store must leave alone."""
    variable = functions.module.add_global("g", llvm.byte_string(b"\xa5" * (type.default_layout.size + 2)))

    def build(b, x):
        b.store(x, b.offset(variable, 1), align=1)
        return b.load(type, b.offset(variable, 1), align=1)

    functions.add("store and load", [type], build)


def operations_on(type):
    functions = Functions()
    for add in (
        add_instructions,
        add_casts,
        add_intrinsics,
        add_memory,
        *[add_lane_moves] * bool(type.lanes),
    ):
        add(functions, type)
    return functions


TYPES = {str(type): type for type in (*INTEGERS, *FLOATS, *VECTORS)}


@pytest.mark.parametrize("name", QUICK)
def test_operations_agree(name):
    assert_agrees(operations_on(TYPES[name]).case(6), ["wasmtime"])


@pytest.mark.slow
@pytest.mark.parametrize("name", TYPES)
def test_operations_agree_on_many_values(name):
    assert_agrees(operations_on(TYPES[name]).case(5 if TYPES[name].lanes else 40), BOTH)


def test_a_wrong_operation_is_noticed(monkeypatch):
    monkeypatch.setitem(operations._OPERATIONS, "ashr", operator.rshift)
    functions = Functions()
    functions.add("ashr", [I8, I8], binary("ashr"))
    with pytest.raises(AssertionError, match="wrong-result"):
        assert_agrees(functions.case(20))


def test_vectors_that_fit_become_simd():
    case = lowered("""
        define <4 x i32> @f(<4 x i32> %a, <4 x i32> %b) {
          %less = icmp slt <4 x i32> %a, %b
          %sum = add <4 x i32> %a, %b
          %r = select <4 x i1> %less, <4 x i32> %sum, <4 x i32> %b
          ret <4 x i32> %r
        }""")
    operators = set(language("wasm").count_operators(case.program))
    assert operators == {"local.get", "i32x4.lt_s", "i32x4.add", "v128.bitselect"}


def test_a_module_holds_only_what_it_uses():
    module = lowered("define i32 @f(i32 %a) {\n  %r = mul i32 %a, 3\n  ret i32 %r\n}").program
    (function,) = module.functions
    assert [node.op.name for node in wasm.walk(function.body)] == ["local.get", "i32.const", "i32.mul"]
    assert not (module.memories or module.globals or module.tables or function.locals)


def test_poison_does_not_trap():
    functions = Functions()
    for type in (I8, I32, I64, IntType(200)):
        functions.add("fptosi", [DOUBLE], lambda b, x, t=type: b.and_(b.freeze(b.fptosi(x, t)), 0))
        functions.add("shl", [type, type], lambda b, x, n: b.and_(b.freeze(b.shl(x, n)), 0))
    assert_agrees(functions.case(10))
