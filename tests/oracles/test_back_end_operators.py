"""Each operator and pure intrinsic on boundary values, on each target that runs."""

import functools
from dataclasses import replace
from fnmatch import fnmatchcase

import pytest

from difftest.corpus.entries import shipped_corpus
from difftest.ir import llvm
from difftest.ir.llvm.usage import features_of
from difftest.model.cases import Case
from difftest.model.limits import RUN_LIMITS
from difftest.model.outcomes import Status
from difftest.oracles.backends.table import BACK_ENDS, X86_64
from difftest.routes.route import Route
from difftest.routes.specs import OracleSpec
from difftest.routes.trial import ReferenceRun
from tests.ir.llvm.test_operators import defined_calls, disagreements, module_of

TYPES = [
    *map(llvm.IntType, (1, 8, 16, 25, 32, 64, 128)),
    *(llvm.HALF, llvm.FLOAT, llvm.DOUBLE, llvm.FP128),
    *(
        llvm.VectorType(lane, 128 // lane.bits)
        for lane in (llvm.I8, llvm.I32, llvm.I64, llvm.FLOAT, llvm.DOUBLE)
    ),
    llvm.VectorType(llvm.I16, 3),
]
# Each target's plainest CPU for scalars, and its richest one for every type.
RICHEST = {
    "aarch64": "sve2-512",
    "riscv64": "v-zfh",
    "armv7": "v8.2",
    "i686": "avx2",
    "ppc64le": "pwr10",
    "s390x": "z15",
    "wasm32": "relaxed-simd",
}
# By the case in corpus/llvmlite that shows each bug: where it shows, as "TARGET CPU TYPE OPERATOR".
BUGS = {
    "aarch64-fp128-minimum": ["aarch64 * fp128 m??imum()", "ppc64le pwr8 fp128 m??imum()"],
    "frexp-two-doubles": ["* <2 x double> frexp()"],
    "lround-i64-on-32-bits": ["armv7 * lround()", "armv7 * lrint()", "i686 * lround()", "i686 * lrint()"],
    "arm-double-minimum": ["armv7 *double* *m??imum()"],
    "arm-scalar-minimum-flushes": ["armv7 v8.2 float m??imum()"],
    "arm-vector-canonicalize": ["armv7 * <* canonicalize()"],
    "ppc-i1-ucmp": ["ppc64le * i1 ucmp()"],
    "ppc-i1-fixed-point-product": ["ppc64le * i1 ?mul.fix.sat(0)"],
    "ppc-fptoui-sat-signalling-nan": ["ppc64le *double* fptoui.sat()"],
    "wasm-lround-i64": ["wasm32 * lround()", "wasm32 * lrint()"],
    "wasm-fp128-minimum": ["wasm32 * fp128 m??imum()", "wasm32 * fp128 m??imumnum()"],
    "wasm-vector-canonicalize": ["wasm32 * <* canonicalize()"],
    "wasm-relaxed-minnum": ["wasm32 relaxed-simd <* m??num()", "wasm32 relaxed-simd <* m??imumnum()"],
    "wasm-wide-saturating-add": ["wasm32 relaxed-simd i128 u???.sat()"],
    "wasm-unrolled-lshr": ["wasm32 * <3 x i16> lshr", "wasm32 * <3 x i16> fshr()", "wasm32 * <* ushl.sat()"],
}
# What the runtime libraries lack, or the emulator fails on.
UNTESTABLE = [
    *(
        "armv7 * i128 ?itofp.*",
        "i686 * i128 ?itofp.*",
        "i686 * fp128 fpto?i.i128",
        "riscv64 * i128 ?itofp.half",
    ),
    *(
        "armv7 vfp half fma()",
        "armv7 vfp double fptrunc.half",
        "* fp128 fptrunc.half",
        "wasm32 * fp128 roundeven()",
    ),
    "riscv64 v-zfh <* fpto?i.*",  # on qemu 7.2
]


@functools.cache
def case_for(type, byte_order):
    module = module_of(type)
    module.triple = BACK_ENDS["s390x" if byte_order == "big" else X86_64].triple
    return module, tuple(defined_calls(module))


def only(case, names):
    module = llvm.clone_module(case.program)
    module.functions = {key: it for key, it in module.functions.items() if key in names or not it.blocks}
    used = llvm.editing.used_symbols(module)
    module.functions = {key: it for key, it in module.functions.items() if it.blocks or it in used}
    return Case("llvm", module, tuple(call for call in case.calls if call.function in names))


def failures(spec, case, names):
    """By function. A failure of the whole module is traced to its functions by halving."""
    part = only(case, names)
    outcome = spec.oracle.run(part, spec.options, RUN_LIMITS, compile_only=False)
    if (last := outcome.results[-1]).status is not Status.RETURNED:
        if len(names) == 1:
            return {names[0]: (last.status, f"{last.reason} {last.detail[:300]}")}
        return failures(spec, case, names[: len(names) // 2]) | failures(spec, case, names[len(names) // 2 :])
    found = {}
    for call, result in zip(part.calls, outcome.calls, strict=True):
        if call.function not in found and (wrong := disagreements([call], [result])):
            alone = replace(only(part, [call.function]), calls=(call,))
            if ReferenceRun(alone, RUN_LIMITS).follow(Route((), spec)).verdict.difference:  # and no excuse
                found[call.function] = Status.MISMATCHED, wrong[0][1:]
    return found


def matches(place, patterns):
    return any(fnmatchcase(place.replace("[", "(").replace("]", ")"), it) for it in patterns)


@pytest.mark.slow
@pytest.mark.parametrize("type", TYPES, ids=str)
@pytest.mark.parametrize("target", RICHEST)
def test_a_target_gives_what_the_reference_allows(target, type):
    back_end, unexplained = BACK_ENDS[target], {}
    module, calls = case_for(type, "big" if target == "s390x" else "little")
    module = llvm.clone_module(module)
    module.triple = back_end.triple
    case = Case("llvm", module, calls)
    for cpu in dict.fromkeys([RICHEST[target], *list(back_end.cpus)[: not type.lanes]]):
        spec = OracleSpec.parse(f"llvmlite:target={target},cpu={cpu},opt=none", check=False)
        if conflict := spec.oracle.conflict(spec.options):
            pytest.skip(conflict)
        names = [name for name, it in module.functions.items() if it.blocks]
        lacking = {"half", "fp128"} - spec.features
        names = (
            [it for it in names if not lacking & features_of(only(replace(case, calls=()), [it]).program)]
            if lacking
            else names
        )
        for name, (status, what) in (failures(spec, case, names) if names else {}).items():
            place = f"{target} {cpu} {type} {name.removeprefix('f.')}"
            known = (
                UNTESTABLE if status is Status.UNSUPPORTED else [it for each in BUGS.values() for it in each]
            )
            if not matches(place, known):
                unexplained[place] = what
    assert not unexplained, "\n".join(f"{place}: {what}" for place, what in unexplained.items())


def test_each_difference_is_a_bug_in_the_corpus():
    assert {path.stem for path in (shipped_corpus() / "llvmlite").iterdir()} >= BUGS.keys()
    assert set(RICHEST) == {name for name, it in BACK_ENDS.items() if it.runs} - {X86_64}
