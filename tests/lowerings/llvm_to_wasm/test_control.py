import pytest

from difftest.ir import llvm
from difftest.ir.language import language
from difftest.ir.llvm import I32
from difftest.lowerings.llvm_to_wasm import LOWERING
from difftest.model.cases import Call, Case
from difftest.model.choices import SeededChoices
from tests.lowerings.llvm_to_wasm.checking import assert_agrees


def random_graph(module, name, choices):
    """Each block mixes its number into a hash, which picks the next block until the steps run out."""
    function = module.add_function(name, llvm.FunctionType(I32, [I32]))
    b = llvm.Builder(module, function)
    entry, blocks = b.block, [b.add_block() for _ in range(choices.between(2, 14))]
    phis = {}
    for block in blocks:
        b.block = block
        phis[block] = b.phi(I32), b.phi(I32)

    def leave(state, steps):
        targets = [choices.pick(blocks) for _ in range(choices.between(1, 5))]
        if len(targets) == 2:
            b.cond_br(b.icmp("slt", state, 0), *targets)
        else:
            spread = choices.pick([1, 40])
            key = b.mul(b.lshr(state, 29), spread)
            b.switch(key, targets[0], [(spread * i, target) for i, target in enumerate(targets[1:], 2)])
        for target in dict.fromkeys(targets):
            for phi, value in zip(phis[target], (state, steps), strict=True):
                phi.add_incoming(value, b.block)

    b.block = entry
    leave(function.args[0], llvm.const(I32, 30))
    for number, block in enumerate(blocks):
        b.block, done, onward = block, b.add_block(), b.add_block()
        state, steps = b.mul(b.add(phis[block][0], number + 1), 0x9E3779B1), b.sub(phis[block][1], 1)
        b.cond_br(b.icmp("eq", steps, 0), done, onward)
        b.block = done
        b.ret(state)
        b.block = onward
        leave(state, steps)
    for block in blocks:
        if not phis[block][0].blocks:  # nothing leads here
            llvm.replace_uses(function, dict.fromkeys(phis[block], llvm.const(I32, 0)))
            del block.instructions[:2]


def test_any_graph_takes_the_same_path():
    module, choices = llvm.Module(), SeededChoices(1)
    for index in range(25):
        random_graph(module, f"f{index}", choices)
    language("llvm").verify(module)
    calls = tuple(Call(name, (choices.bits(32),)) for name in module.functions for _ in range(3))
    assert_agrees(Case("llvm", module, calls))


@pytest.mark.parametrize("is_irreducible", [False, True])
def test_loops_nested_past_the_recursion_limit(is_irreducible):
    module = llvm.Module()
    function = module.add_function("f", llvm.FunctionType(I32, [I32]))
    b = llvm.Builder(module, function)
    heads, left, right = [b.add_block() for _ in range(1200)], b.add_block(), b.add_block()
    never = b.icmp("eq", function.args[0], 0)
    for head in heads:
        b.br(head)
        b.block = head
    b.cond_br(never, left, right)
    b.block = left
    b.br(right)
    b.block = right
    for head in [*[left] * is_irreducible, *reversed(heads)]:
        following = b.add_block()
        b.cond_br(never, head, following)
        b.block = following
    b.ret(7)
    lowered = LOWERING.lower(Case("llvm", module, (Call("f", (1,)),))).case
    language("wasm").verify(lowered.program)
    assert language("wasm").count_operators(lowered.program)["loop"] == 1200 + is_irreducible


def test_phis_are_assigned_all_at_once_and_only_on_their_edge():
    assert_agrees("""
        ; run: @f(1) == 12
        ; run: @f(2) == 21
        ; run: @f(3) == 12
        define i32 @f(i32 %n) {
        entry:
          br label %loop
        loop:
          %a = phi i32 [1, %entry], [%b, %loop]
          %b = phi i32 [2, %entry], [%a, %loop]
          %i = phi i32 [%n, %entry], [%next, %loop]
          %next = sub i32 %i, 1
          %again = icmp ne i32 %next, 0
          br i1 %again, label %loop, label %done
        done:
          %tens = mul i32 %a, 10
          %r = add i32 %tens, %b
          ret i32 %r
        }""")


@pytest.mark.parametrize("width", [3, 32, 64, 100])
def test_a_table_looks_at_every_bit_of_the_key(width):
    assert_agrees(f"""
        ; run: @f(0) == 0
        ; run: @f(1) == 1
        ; run: @f(2) == 0
        ; run: @f(3) == 1
        ; run: @f(4) == 2
        ; run: @f({(1 << width - 1) + 1}) == 0
        define i32 @f(i{width} %key) {{
        entry:
          switch i{width} %key, label %done [
            i{width} 1, label %odd  i{width} 3, label %odd  i{width} 4, label %four]
        odd:
          br label %done
        four:
          br label %done
        done:
          %r = phi i32 [0, %entry], [1, %odd], [2, %four]
          ret i32 %r
        }}""")


def test_indirectbr():
    assert_agrees("""
        ; run: @f(0) == 10
        ; run: @f(1) == 20
        @targets = constant [2 x ptr] [ptr blockaddress(@f, %a), ptr blockaddress(@f, %b)]
        define i32 @f(i64 %i) {
        entry:
          %slot = getelementptr ptr, ptr @targets, i64 %i
          %target = load ptr, ptr %slot
          indirectbr ptr %target, [label %a, label %b]
        a:
          br label %b
        b:
          %r = phi i32 [10, %a], [20, %entry]
          ret i32 %r
        }""")


def test_a_load_stays_before_a_later_store():
    assert_agrees("""
        ; run: @f() == 6
        ; run: @f() == 10
        @g = global i32 5
        define i32 @f() {
          %old = load i32, ptr @g
          %r = add i32 %old, 1
          store i32 9, ptr @g
          ret i32 %r
        }""")
