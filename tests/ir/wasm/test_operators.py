"""Each row of the table, against wasmtime's assembler and engine, and against itself on open values."""

import random

import pytest
import wasmtime

from difftest.ir import wasm
from difftest.ir.numerics import lanes
from difftest.ir.numerics.floats import F32, F64
from difftest.ir.wasm import OPERATORS, Family, Imm, MemArg, instr
from difftest.ir.wasm.meanings.openness import one_of
from difftest.ir.wasm.meanings.signals import Trapped, Undetermined
from difftest.model.values import Open, witness

NUMERIC = [op for op in OPERATORS.values() if op.family in (Family.NUMERIC, Family.WIDE)]


def interesting_lane(rng, width):
    top = 1 << width - 1
    choices = [
        0,
        1,
        2,
        17,
        top - 1,
        top,
        top + 1,
        2 * top - 1,
        rng.getrandbits(width),
        rng.getrandbits(width),
    ]
    if form := {32: F32, 64: F64}.get(width):
        floats = [form.nan, form.nan | 5, form.infinity, form.infinity | 1, form.one, form.from_ratio(5, 2)]
        floats += [form.from_integer(1 << power) - rng.randrange(2) for power in (31, 32, 63, 64)]
        choices += [bits | rng.choice([0, top]) for bits in floats]
    return rng.choice(choices)


def interesting(rng, type_):
    if type_ is not wasm.V128:
        return interesting_lane(rng, type_.bits)
    width = rng.choice([8, 16, 32, 64])
    return lanes.join([interesting_lane(rng, width) for _ in range(128 // width)], width)


def lane_immediates(rng, op):
    if Imm.LANES in op.immediates:
        return (tuple(rng.randrange(32) for _ in range(16)),)
    return (rng.randrange(op.lanes),) if op.lanes else ()


def covers(value, bits):
    return value.allows(bits) if isinstance(value, Open) else value == bits


def test_the_table_has_every_operator_once():
    assert len(OPERATORS) == 585
    assert len({(op.prefix, op.opcode) for op in OPERATORS.values()}) == 585
    assert all(hasattr(wasm.OperatorVisitor, op.visitor_method) for op in OPERATORS.values())


def test_every_operator_encodes_as_the_assembler_reads_its_text():
    label, empty = wasm.Label(), wasm.FuncType()
    samples = {
        Imm.LABEL: label,
        Imm.LABELS: (label, label),
        Imm.VALUE_TYPES: (wasm.EXTERNREF,),
        Imm.HEAP_TYPE: wasm.Heap.I31,
        Imm.REF_TYPE: wasm.RefType(0, nullable=False),
        Imm.MEMARG: MemArg(70000, 0, 1),
        Imm.LANES: tuple(range(16)),
    }
    structured = [
        wasm.block("block", wasm.Label(), empty, ()),
        wasm.block("loop", wasm.Label(), empty, ()),
        wasm.block("if", wasm.Label(), empty, (), wasm.arm("else", ())),
        wasm.block("try", wasm.Label(), empty, (), wasm.arm("catch", (), 1), wasm.arm("catch_all", ())),
        wasm.block("try", wasm.Label(), empty, (), wasm.arm("delegate", (), label)),
        wasm.block(
            "try_table",
            wasm.Label(),
            empty,
            (),
            catches=[wasm.Catch(1, label, True), wasm.Catch(None, label)],
        ),
    ]
    covered = {node.op for node in wasm.walk(structured)}
    plain = [
        # Indices differ by position, so that a swapped pair shows.
        wasm.Instr(op, tuple(samples.get(kind, 1 - at % 2) for at, kind in enumerate(op.immediates)))
        for op in OPERATORS.values()
        if op not in covered
    ]
    module = wasm.Module(
        types=(wasm.TypeDef(empty), wasm.TypeDef(wasm.FuncType((wasm.I32,)))),
        functions=(wasm.Function(0), wasm.Function(0, (), (*structured, *plain), label)),
        tables=(wasm.Table(),) * 2,
        memories=(wasm.Memory(),) * 2,
        globals=(wasm.Global(wasm.I32, init=(instr("i32.const", 0),)),) * 2,
        tags=(wasm.Tag(0),) * 2,
        elements=(wasm.Element(wasm.FUNCREF, ()),) * 2,
        datas=(wasm.Data(b""),) * 2,
    )
    binary = wasm.encode(module)
    assert bytes(wasmtime.wat2wasm(wasm.format_module(module))).startswith(binary)  # names follow
    assert set(wasm.count_operators(wasm.decode(binary))) == set(OPERATORS)
    assert wasm.encode(wasm.decode(binary)) == binary


@pytest.mark.parametrize("deterministic", [False, True])
def test_meanings_allow_what_wasmtime_computes(deterministic):
    rng = random.Random(1)
    operators = [op for op in NUMERIC if op.meaning.deterministic or not deterministic]
    immediates = {op: lane_immediates(rng, op) for op in operators}

    def function(op):
        body = [instr("i32.const", 48)]
        for position, type_ in enumerate(op.params):
            body += instr("i32.const", 16 * position), instr(f"{type_}.load", MemArg())
        body.append(wasm.Instr(op, immediates[op]))
        if op.family is Family.WIDE:
            body += instr("local.set", 0), instr("i64.store", MemArg())
            body += instr("i32.const", 56), instr("local.get", 0)
        return wasm.Function(0, (wasm.I64,), (*body, instr(f"{op.results[0]}.store", MemArg())))

    exports = [wasm.Export(op.name, wasm.ExternKind.FUNC, at) for at, op in enumerate(operators)]
    module = wasm.Module(
        types=(wasm.TypeDef(wasm.FuncType()),),
        functions=tuple(map(function, operators)),
        memories=(wasm.Memory(1),),
        exports=(*exports, wasm.Export("memory", wasm.ExternKind.MEMORY, 0)),
    )
    config = wasmtime.Config()
    config.parallel_compilation = False
    config.wasm_relaxed_simd_deterministic = deterministic
    store = wasmtime.Store(wasmtime.Engine(config))
    engine = wasmtime.Instance(store, wasmtime.Module(store.engine, wasm.encode(module)), []).exports(store)
    memory = engine["memory"].get_buffer_ptr(store, 64)
    for op in operators:
        meaning = op.meaning.deterministic if deterministic else op.meaning
        for _ in range(30):
            operands = [interesting(rng, type_) for type_ in op.params]
            memory[:] = lanes.join(operands, 128).to_bytes(64, "little")
            try:
                expected = meaning(*operands, *immediates[op])
            except Trapped:
                assert op.can_trap
                with pytest.raises(wasmtime.Trap):
                    engine[op.name](store)
                continue
            engine[op.name](store)
            assert covers(expected, int.from_bytes(bytes(memory)[48:], "little")), (op, operands)
            assert op.can_be_open or isinstance(expected, int)


def loosened(rng, type_):
    """An open value, and one of its members."""
    member = interesting(rng, type_)
    kind = rng.randrange(5)
    if kind == 0:
        return member, member
    if kind == 1:
        return one_of(interesting(rng, type_), member), member
    payloads = lanes.splat(0x803FFFFF, 32, 4) if type_.bits != 64 else 0x8007FFFFFFFFFFFF
    mask = [1 << rng.randrange(type_.bits), payloads, rng.getrandbits(128) | 1][kind - 2] & (
        1 << type_.bits
    ) - 1
    return Open(member ^ rng.getrandbits(128) & mask, mask), member


def test_an_open_result_covers_the_result_of_every_member():
    rng = random.Random(2)
    for op in NUMERIC:
        for _ in range(15):
            values, members = zip(*(loosened(rng, type_) for type_ in op.params), strict=True)
            immediates = lane_immediates(rng, op)
            try:
                result = op.meaning(*values, *immediates)
            except Undetermined:
                assert op.can_trap
                continue
            except Trapped as trap:
                with pytest.raises(Trapped) as also:
                    op.meaning(*members, *immediates)
                assert also.value.kinds[0] in trap.kinds
                continue
            exact = op.meaning(*members, *immediates)
            flipped = [exact.bits ^ exact.mask & rng.getrandbits(128)] if isinstance(exact, Open) else []
            assert all(covers(result, bits) for bits in [witness(exact), *flipped] if covers(exact, bits)), (
                op,
                values,
            )
            assert witness(result) == witness(op.meaning(*map(witness, values), *immediates)), (op, values)
            assert covers(result, witness(result))
            assert witness(result) >> sum(type_.bits for type_ in op.results) == 0
