import llvmlite.binding
import pytest

from difftest.ir import llvm
from difftest.ir.llvm import cfg
from difftest.ir.llvm.editing import split_edge
from difftest.ir.target import TARGET
from difftest.model.errors import InvalidError, UnsupportedError


def factorial():
    module = llvm.Module()
    function = module.add_function("factorial", llvm.FunctionType(llvm.I32, [llvm.I32]))
    builder = llvm.Builder(module, function)
    entry, loop, done = builder.block, builder.add_block("loop"), builder.add_block("loop")
    builder.br(loop)
    builder.block = loop
    count, product = builder.phi(llvm.I32, [(1, entry)]), builder.phi(llvm.I32, [(1, entry)])
    count.add_incoming(builder.add(count, 1), loop)
    product.add_incoming(builder.mul(product, count, "nuw"), loop)
    builder.cond_br(builder.icmp("ult", count, function.args[0]), loop, done)
    builder.block = done
    builder.ret(builder.intrinsic("umin", product.operands[1], 1000))
    return module, function


def result_of(module, name, *args):
    llvm.verify(module)
    return (
        llvm.ExecutionEngine(llvm.parse_module(llvm.format_module(module))).run_function(name, *args).values
    )


def test_a_built_function_runs_and_a_clone_is_edited_apart():
    module, function = factorial()
    twins = llvm.Substitution()
    clone = llvm.clone_module(module, twins)
    copy = twins.values[function]
    llvm.replace_uses(copy, {copy.args[0]: llvm.const(llvm.I32, 3)})
    split_edge(copy, copy.blocks[1], 0)
    assert (result_of(module, "factorial", 5), result_of(clone, "factorial", 5)) == ((120,), (6,))


def test_control_flow_helpers():
    entry, loop, done = (function := factorial()[1]).blocks
    assert cfg.predecessors(function) == {entry: [], loop: [entry, loop], done: [loop]}
    assert cfg.dominators(function).parent == {loop: entry, done: loop}


def test_the_verifier_sees_what_edits_break():
    module, function = factorial()
    del function.blocks[1].instructions[3]
    with pytest.raises(InvalidError, match="@factorial, block %loop, instruction 2: phi: operand 2 is not"):
        llvm.verify(module)


def test_a_visitor_falls_back_to_the_family_and_then_refuses_by_name():
    class Kinds(llvm.InstructionVisitor):
        def visit_add(self, instruction):
            return "add"

        def visit_binary(self, instruction):
            return "binary"

        def visit_terminator(self, instruction):
            return "terminator"

    _, loop, done = factorial()[1].blocks
    _, _, add, mul, _, branch = loop.instructions
    assert list(map(Kinds().visit, (add, mul, branch))) == ["add", "binary", "terminator"]
    with pytest.raises(UnsupportedError, match=r"llvm\.umin"):
        Kinds().visit(done.instructions[0])


@pytest.mark.parametrize(
    "text",
    [
        "i1",
        "i25",
        "i65",
        "i200",
        "<3 x i32>",
        "<9 x i1>",
        "[3 x i24]",
        "{ i8, fp128, half }",
        "<{ i8, i64 }>",
    ],
)
def test_layout_is_llvms(text):
    source = f"@g = global {text} zeroinitializer"
    ours = llvm.parse_module(source).globals["g"].content
    theirs = llvmlite.binding.parse_assembly(source).get_global_variable("g").global_value_type
    layout = llvmlite.binding.create_target_data(TARGET.data_layout)
    laid_out = ours.layout(TARGET)
    assert (laid_out.stride, laid_out.align) == (
        layout.get_abi_size(theirs),
        layout.get_abi_alignment(theirs),
    )


def test_the_mini_flavour_rewrites_what_it_can():
    module = llvm.parse_module("""
    @pair = global { i8, i32 } { i8 1, i32 258 }
    define i32 @f(i32 noundef %x) {
      %p = getelementptr inbounds { i8, i32 }, ptr @pair, i32 0, i32 1
      %odd = load i32, ptr getelementptr (i8, ptr @pair, i64 1), align 1
      %v = load i32, ptr %p
      switch i32 %x, label %join [ i32 1, label %other i32 2, label %never i32 3, label %join ]
    other:
      br label %join
    never:
      unreachable
    join:
      %r = phi i32 [ %v, %0 ], [ %odd, %other ], [ %v, %0 ]
      ret i32 %r
    }""")
    text = llvm.format_mini(module)
    assert not any(word in text for word in ("switch", "unreachable", "align", "noundef", "{ i8", "target"))
    llvmlite.binding.parse_assembly(text).verify()
    assert [result_of(llvm.parse_module(text), "f", x) for x in (0, 1, 3)] == [(258,), (2 << 24,), (258,)]


def test_the_mini_flavour_refuses_the_rest_by_name():
    with pytest.raises(UnsupportedError, match="vectors in the mini flavour"):
        llvm.format_mini(llvm.parse_module("define <2 x i8> @f(<2 x i8> %v) { ret <2 x i8> %v }"))
