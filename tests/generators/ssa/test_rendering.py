from difftest.generators.llvm import grammar_for
from difftest.generators.llvm.frame import Style
from difftest.generators.llvm.modules import render
from difftest.generators.profile import Profile
from difftest.generators.ssa import sketch
from difftest.generators.ssa.cases import draw_case
from difftest.generators.ssa.sketch import Block, Edge, Jump
from difftest.ir import llvm
from difftest.ir.llvm.language import LANGUAGE
from difftest.model.choices import SeededChoices


def test_a_branch_that_allocates_leaves_nothing_to_do_at_the_return(monkeypatch):
    monkeypatch.setattr(Style, "wants", lambda _, variation, share=0: variation == "dynamic stack")
    flag, after = sketch.Value(sketch.integer(1)), Block()
    slot = sketch.Array(sketch.ADDRESS, sketch.integer(8), 1)
    arm = Block([], [sketch.Operation("allocate", [], slot)], Jump([Edge(after, [])]), reached=True)
    choice = sketch.Flow(sketch.Structure.CHOICE, Jump([Edge(arm, []), Edge(after, [])], flag), [arm], after)
    program = sketch.Sketch([sketch.Function("f", sketch.Role.EXPORT, [flag], [choice])])
    module = render(program, [], SeededChoices(1), Profile(LANGUAGE.features))
    assert "stacksave" in LANGUAGE.format_program(module)
    llvm.verify(module)


def test_a_call_passes_pointers_that_are_known_to_be_as_aligned_as_its_callee_assumes():
    grammar = grammar_for(Profile(LANGUAGE.features))
    programs = [draw_case(SeededChoices(seed), grammar, "memory.reloads", 60)[0] for seed in range(20)]
    alignments = [
        (given.alignment, param.alignment)
        for program in programs
        for function in program.functions
        for call in sketch.walk(function.statements)
        if isinstance(call, sketch.Invocation)
        for given, param in zip(call.operands, call.callee.params, strict=True)
        if isinstance(param, sketch.Array)
    ]
    assert alignments and all(known >= assumed for known, assumed in alignments)
