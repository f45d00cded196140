"""LLVM's IR passes by name, and pipelines of them: as a value of `passes`, and as `opt` takes them."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

NO_PASSES = "default"  # as a value of `passes`: those of the level `opt`
FIXPOINT_OFF = "no-verify-fixpoint"

_NAMES_BY_SCOPE = {
    "module": """
        always-inline attributor attributor-light called-value-propagation constmerge deadargelim default
        globaldce globalopt globalsplit hotcoldsplit inferattrs ipsccp iroutliner mergefunc module-inline
        elim-avail-extern openmp-opt partial-inliner rpo-function-attrs strip-dead-prototypes""",
    "cgscc": "argpromotion attributor-cgscc attributor-light-cgscc function-attrs inline openmp-opt-cgscc",
    "function": """
        adce aggressive-instcombine alignment-from-assumptions assume-builder assume-simplify bdce
        break-crit-edges callsite-splitting consthoist constraint-elimination correlated-propagation dce
        dfa-jump-threading div-rem-pairs drop-unnecessary-assumes dse early-cse expand-reductions flatten-cfg
        float2int gvn gvn-hoist gvn-sink infer-alignment instcombine instsimplify irce jump-table-to-switch
        jump-threading lcssa libcalls-shrinkwrap load-store-vectorizer loop-distribute loop-fusion
        loop-load-elim loop-simplify loop-sink loop-unroll loop-vectorize loop-versioning
        lower-constant-intrinsics lower-expect lower-switch mem2reg memcpyopt mergeicmps mergereturn
        mldst-motion move-auto-init nary-reassociate newgvn partially-inline-libcalls reassociate reg2mem
        scalarize-masked-mem-intrin scalarizer sccp separate-const-offset-from-gep simplifycfg sink
        slp-vectorizer slsr speculative-execution sroa tailcallelim vector-combine""",
    "loop": """
        canon-freeze indvars loop-bound-split loop-deletion loop-flatten loop-idiom loop-instsimplify
        loop-interchange loop-reduce loop-rotate loop-simplifycfg loop-term-fold loop-unroll-and-jam
        loop-unroll-full loop-versioning-licm simple-loop-unswitch""",
    "loop-mssa": "licm lnicm",
}
# The passes that keep a program's meaning, each with what it runs on. No other may be named: a stored file
# can hold a pipeline, and some of LLVM's passes write files or start a viewer.
SCOPES = {name: scope for scope, names in _NAMES_BY_SCOPE.items() for name in names.split()}

_HOISTING = "hoist-common-insts;sink-common-insts"
# The parameters with which the default pipelines run a pass, where they make it do more than it does alone.
_PARAMETERS = {
    "early-cse": ["memssa"],
    "gvn": ["no-pre"],
    "licm": ["no-allowspeculation"],
    "loop-unroll": ["O3"],
    "mldst-motion": ["split-footer-bb"],
    "simple-loop-unswitch": ["nontrivial"],
    "simplifycfg": [
        f"switch-range-to-icmp;{_HOISTING}",
        f"forward-switch-cond;switch-range-to-icmp;switch-to-lookup;no-keep-loops;{_HOISTING}",
        "switch-range-to-icmp;switch-to-arithmetic",
        "switch-range-to-icmp;hoist-loads-stores-with-cond-faulting;speculate-unpredictables",
    ],
    "sroa": ["preserve-cfg"],
}
# Before LLVM 21, a log calls a pass by its class. Most of those are the name without its dashes.
_OF_CLASS = {name.replace("-", ""): name for name in SCOPES} | {
    "alwaysinliner": "always-inline",
    "argumentpromotion": "argpromotion",
    "constantmerge": "constmerge",
    "correlatedvaluepropagation": "correlated-propagation",
    "deadargumentelimination": "deadargelim",
    "indvarsimplify": "indvars",
    "inferfunctionattrs": "inferattrs",
    "inliner": "inline",
    "loopfullunroll": "loop-unroll-full",
    "loopidiomrecognize": "loop-idiom",
    "looploadelimination": "loop-load-elim",
    "lowerexpectintrinsic": "lower-expect",
    "mergedloadstoremotion": "mldst-motion",
    "postorderfunctionattrs": "function-attrs",
    "promote": "mem2reg",
    "reversepostorderfunctionattrs": "rpo-function-attrs",
}
_PASS = re.compile(r"(?P<name>[a-z][a-z0-9-]*)(?:<(?P<parameters>[\w;=-]*)>)?", re.ASCII)
_ADAPTOR = re.compile(r"(?<![\w-])(module|cgscc|function|loop|loop-mssa|devirt|repeat)(<[\w;-]*>)?\(|\)")
_WITHOUT_EFFECT = re.compile(r"(verify|print|require|invalidate|no-op|aa-eval|instnamer)\b.*")
_BISECT_LINE = re.compile(r"^BISECT: running pass \((\d+)\) (.*?) on ", re.MULTILINE)


def split(value: str) -> list[str]:
    """The passes of a value of `passes`, each with its parameters."""
    return [] if value == NO_PASSES else [each.strip() for each in value.split("+")]


def name_of(written: str) -> str:
    """Without its parameters; "" unless it is one of SCOPES."""
    found = _PASS.fullmatch(written)
    return found["name"] if found and found["name"] in SCOPES else ""


def forms_of(name: str) -> list[str]:
    """The pass as it runs alone, and then as the default pipelines run it."""
    return [name, *(f"{name}<{parameters}>" for parameters in _PARAMETERS.get(name, ()))]


def pass_named(logged: str) -> str:
    """The name of a pass that a log calls by its class. Anything else stays as it is."""
    return _OF_CLASS.get(logged.removesuffix("Pass").lower(), logged)


def likeliest_for(title: str) -> list[str]:
    """Every pass, first those whose names are most like a title such as "Dead Store Elimination"."""
    names = sorted(SCOPES.keys() - {NO_PASSES})
    return sorted(names, key=lambda name: -SequenceMatcher(a=name, b=title.lower()).ratio())


def passes_logged(log: str) -> dict[int, str]:
    """By number, those that ran under -opt-bisect-limit."""
    return {int(number): name for number, name in _BISECT_LINE.findall(log)}


def passes_in(pipeline: str) -> str:
    """The value of `passes` for what follows opt's `-passes=`; "" if there is none."""
    written = (each.strip() for each in _ADAPTOR.sub("", pipeline).split(","))
    passes = [each for each in written if not _WITHOUT_EFFECT.fullmatch(each)]
    return "+".join(passes) if all(map(name_of, passes)) and passes != [NO_PASSES] else ""


def pipeline_of(passes: Sequence[str]) -> str:
    """What follows opt's `-passes=`, with no more adaptors than it needs."""
    scopes = [SCOPES[name_of(each)] for each in passes]
    # LLVM gives MemorySSA unasked only to licm, and LLVM 15 only if that has no parameters.
    if len(passes) == 1 and (scopes != ["loop-mssa"] or passes[0] == "licm"):
        return passes[0]
    parts = []
    for each, scope in zip(passes, scopes, strict=True):
        part = each if scope in ("module", "function") else f"{scope}({each})"
        needs_function = scope not in ("module", "cgscc") and not {"module", "cgscc"}.isdisjoint(scopes)
        parts.append(f"function({part})" if needs_function else part)
    return ",".join(parts)


def without_fixpoint_check(pipeline: str) -> str:
    """From LLVM 18, an `instcombine` that is named in a pipeline stops if a second run would do more."""

    def unchecked(found: re.Match[str]) -> str:
        kept = [it for it in (found[1] or "").split(";") if it and not it.endswith("verify-fixpoint")]
        return f"instcombine<{';'.join([*kept, FIXPOINT_OFF])}>"

    return re.sub(r"(?<![^\s=,(])instcombine(?:<([^>]*)>)?(?![^\s,)])", unchecked, pipeline)
