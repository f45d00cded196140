"""Each kind of case is defined, and is what its pass works on."""

import subprocess
from dataclasses import replace

import pytest

from difftest.generators.dialect import structured
from difftest.generators.llvm.grammar import grammar_for
from difftest.generators.profile import Profile, generate, kinds_of
from difftest.generators.ssa.kinds import KINDS
from difftest.generators.ssa.scenes.offsets import Offsets
from difftest.generators.ssa.sketch import (
    ADDRESS,
    I8,
    I32,
    Constant,
    Function,
    Global,
    Operation,
    Role,
    Sketch,
)
from difftest.generators.ssa.slips import slip
from difftest.generators.ssa.swarm import Swarm
from difftest.generators.ssa.ub_repair import UBRepairer
from difftest.generators.ssa.writer import Writer
from difftest.ir.language import Change, language
from difftest.model.choices import SeededChoices
from difftest.routes.route import default_features
from tests.generators.byte_choices import ByteChoices
from tests.generators.ssa.test_cases import IRS, run_defined
from tests.support import needs, program

LLVM = language("llvm")


def full_profile(ir, size=30):
    return Profile(language(ir).features, size, worlds=True, cpus=True)


def new_writer(seed):
    choices = SeededChoices(seed)
    swarm = Swarm(choices, grammar_for(full_profile("llvm")), 30)
    return Writer(choices, swarm, Sketch(), Function("f", Role.EXPORT))


def test_llvm_has_every_kind():
    assert kinds_of("llvm", full_profile("llvm")).keys() == KINDS.keys()


@pytest.mark.parametrize("ir", IRS)
def test_every_kind_is_defined(ir):
    profile = full_profile(ir)
    kinds = [kind for kind in kinds_of(ir, profile) if kind not in structured.KINDS]
    cases = [generate(ir, SeededChoices(kind), replace(profile, kind=kind)) for kind in kinds]
    for case in cases:
        run_defined(case)
    assert sum(bool(case.calls) for case in cases) > 0.9 * len(cases)


def test_every_kind_ends_when_every_draw_is_zero():
    for kind in KINDS:
        LLVM.verify(generate("llvm", ByteChoices(b""), replace(full_profile("llvm", 1), kind=kind)).program)


def test_an_unknown_kind_is_refused_with_the_known_ones():
    with pytest.raises(ValueError, match=r"loops\.sums"):
        generate("llvm", SeededChoices(0), replace(full_profile("llvm"), kind="loops.summs"))


def test_a_wrapping_offset_stays_in_its_object_on_every_call():
    for seed in range(40):
        writer = new_writer(seed)
        writer.sketch.globals.append(whole := Global(ADDRESS, I8, 16, contents=(0,) * 16))
        offsets = Offsets(writer)
        for start in (3, 8):
            place = [offsets.pointer(whole, start, 4), Constant(I32, 0)]
            writer.hidden("load", place, I32, numbers=(1,))
        repairer, params = UBRepairer(writer.sketch, writer.swarm), writer.function.params
        for row in range(3):
            arguments = [(writer.candidates[param] * 3)[row] for param in params]
            assert repairer.attempt(writer.function, arguments, 100, repairing=True)


def test_slips_vary_a_function_and_use_no_value_before_it_is_made():
    texts = set()
    for seed in range(60):
        writer = new_writer(seed)
        value = writer.param(I32)
        for name in ("add", "mul", "xor"):
            value = writer.compute(name, value, 5)
        for _ in range(3):
            slip(writer, writer.function)
        made = list(writer.function.params)
        for operation in writer.function.statements:
            assert isinstance(operation, Operation)
            assert all(isinstance(it, Constant) or it in made for it in operation.operands)
            made.append(operation.result)
        texts.add(tuple(it.name for it in writer.function.statements))
    assert len(texts) > 10


@pytest.mark.slow
@needs("opt")
@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("memcpyopt", "memory.temporaries"),
        ("inline", "calls.inlining"),
        ("loop-vectorize", "loops.sums"),
        ("dse", "memory.overwrites"),
        ("sroa", "memory.locals"),
        ("slp-vectorizer", "lanes.stores"),
        ("licm", "loops.invariants"),
        ("indvars", "loops.indices"),
        ("gvn", "memory.reloads"),
        ("ipsccp", "calls.constants"),
        ("vector-combine", "vectors.registers"),
        ("loop-idiom", "loops.fills"),
        ("loop-load-elim", "loops.forwarding"),
    ],
)
def test_a_pass_changes_most_cases_of_its_kind(name, kind):
    changes = []
    for seed in range(20):
        before = generate("llvm", SeededChoices(seed), replace(full_profile("llvm", 200), kind=kind)).program
        command, text = [program("opt"), "-S", f"-passes={name}"], LLVM.format_program(before)
        after = subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout
        changes.append(LLVM.change_between(before, LLVM.parse(after).program))
    assert changes.count(Change.SUBSTANCE) >= 10


@pytest.mark.slow
def test_a_nest_does_not_count_with_the_pointers_of_its_inner_loops():
    profile = Profile(default_features("llvm"), kind="loops.towers")
    for seed in range(250):
        LLVM.verify(generate("llvm", SeededChoices(seed), profile).program)
