import pytest

from difftest.ir import wasm
from difftest.ir.wasm import F32, I32, I64, FuncType, Label, Typing, block, instr
from difftest.model.cases import Call, Case
from difftest.model.errors import InvalidError, UnsupportedError

TEXT = """(memory 1) (global (mut i32) (i32.const 0)) (export "g" (global 0))
    (func (param i32) (if (local.get 0) (then (global.set 0 (i32.load (i32.const 4)))) (else (br 1))))
    (func nop)"""


@pytest.fixture
def module():
    return wasm.parse_module(TEXT)


def test_the_order_of_callbacks(module):
    events = []

    class Log(wasm.Visitor):
        def start_instr_seq(self, seq, owner):
            events.append("(")

        def end_instr_seq(self, seq, owner):
            events.append(")")

        def visit_instr(self, node):
            events.append(node.op.name)

        def visit_load(self, node):
            events.append("a-load")

        def visit_if(self, node):
            events.append("an-if")

        def visit_memory_id(self, index):
            events.append(f"memory-{index}")

    wasm.dfs_in_order(Log(), module.functions[0].body)
    assert (
        " ".join(events)
        == "( local.get if an-if ( i32.const i32.load a-load memory-0 global.set ) else ( br ) )"
    )


def test_rewriting_shares_what_it_leaves_alone(module):
    class Change(wasm.Rewriter):
        def visit_global_id(self, index):
            return index + 1

        def visit_load(self, node):
            return [node, instr("i32.eqz")]

    before = wasm.encode(module)
    changed = wasm.rewrite_module(Change(), module)
    old_if, new_if = module.functions[0].body[1], changed.functions[0].body[1]
    assert [(node.op.name, *node.args) for node in new_if.body[2:]] == [("i32.eqz",), ("global.set", 1)]
    assert changed.exports[0].item == 1
    assert new_if.label is old_if.label
    assert new_if.arms[0] is old_if.arms[0]
    assert changed.functions[1] is module.functions[1]
    assert wasm.encode(module) == before


def test_operator_visitor_sees_the_same_in_bytes_and_nodes(module):
    class Log(wasm.OperatorVisitor):
        def __init__(self):
            self.seen = []

        def visit_br(self, depth):
            self.seen.append(f"out {depth}")

        def visit_operator(self, op, *immediates):
            self.seen.append((op.name, *immediates))

    from_nodes, from_bytes = Log(), Log()
    wasm.visit_operators(from_nodes, module.functions[0])
    wasm.visit_operators(from_bytes, next(wasm.function_bodies(wasm.encode(module))))
    assert from_nodes.seen == from_bytes.seen
    assert from_bytes.seen[3:] == [
        ("i32.load", (0, 2, 0)),
        ("global.set", 0),
        ("else",),
        "out 1",
        ("end",),
        ("end",),
    ]
    with pytest.raises(UnsupportedError, match="nop"):
        wasm.visit_operators(wasm.OperatorVisitor(), module.functions[1])


def test_operand_types_in_live_and_dead_code():
    module = wasm.parse_module(
        "(func i64.const 0 i32.const 0 (if (param i64) (result i64) (then)) return f32.neg drop drop)"
    )
    typings = wasm.operand_types(wasm.Context(module), module.functions[0])
    assert [typings[node] for node in module.functions[0].body[2:]] == [
        Typing((I64, I32), (I64,), 2, True),
        Typing((), (), 1, True),
        Typing((None,), (F32,), 0, False),
        Typing((F32,), (), 1, False),
        Typing((None,), (), 0, False),
    ]


def test_equivalent_types_have_one_id():
    group = "(rec (type (sub (struct (field (ref null {0}))))) (type (sub {0} (struct (field (ref {0}))))))"
    context = wasm.Context(
        wasm.parse_module(group.format(0) + group.format(2) + "(type (sub (struct (field (ref null 4)))))")
    )
    assert context.type_ids[:2] == context.type_ids[2:4]
    assert context.is_subtype(wasm.RefType(3), wasm.RefType(0))
    assert not context.is_subtype(wasm.RefType(4), wasm.RefType(0))


def module_of(type_, *body):
    exports = (wasm.Export("f", wasm.ExternKind.FUNC, 0),)
    return wasm.Module(types=(wasm.TypeDef(type_),), functions=(wasm.Function(0, (), body),), exports=exports)


@pytest.mark.parametrize(
    "node",
    [
        instr("br", Label()),
        instr("i32.const", -1),
        instr("local.get"),
        instr("end"),
        block("block", Label(), FuncType(), (), wasm.arm("else", ())),
    ],
)
def test_a_badly_built_tree_is_invalid(node):
    with pytest.raises(InvalidError):
        wasm.validate(module_of(FuncType(), node, instr("unreachable")))


@pytest.mark.parametrize("depth", [3_000, pytest.param(50_000, marks=pytest.mark.slow)])
def test_a_function_nested_past_the_recursion_limit(depth):
    outermost, gives_i32 = Label(), FuncType((), (I32,))
    body = [instr("i32.const", 7), instr("br", outermost)]
    for level in range(1, depth + 1):
        body = [block("block", outermost if level == depth else Label(), gives_i32, body)]
    binary = wasm.encode(module_of(gives_i32, *body))
    module = wasm.decode(binary)

    class Count(wasm.Visitor):
        blocks = 0

        def visit_block(self, node):
            self.blocks += 1

    class Increment(wasm.Rewriter):
        def visit_const(self, node):
            return [instr("i32.const", node.args[0] + 1)]

    count = Count()
    wasm.dfs_in_order(count, module.functions[0].body)
    assert count.blocks == depth
    wasm.validate(module)
    changed = wasm.rewrite_module(Increment(), module)
    assert wasm.interpret(Case("wasm", changed, (Call("f"),))).calls[0].values == (8,)
    assert wasm.encode(wasm.parse_module(wasm.format_module(module))) == binary
