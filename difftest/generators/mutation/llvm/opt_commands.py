"""What a test's `RUN:` lines ask of `opt`: passes, and a target."""

import re
from dataclasses import dataclass

from difftest.generators.mutation.lit import arguments_of

_PASS = r"[a-zA-Z][\w-]*(?:<[\w=;.-]*>)?"
_PLAIN_PIPELINE = re.compile(rf"{_PASS}(?:(?:\(|\)*,){_PASS})*\)*", re.ASCII)
_PLAIN_VALUE = re.compile(r"[\w+.,-]+", re.ASCII)
_LONGEST = 500
_LEVEL = re.compile(r"O[0-3sz]")
_COUNT = re.compile(r"[1-9][0-9]?")
_LOOP_HINTS = {
    "force-vector-width": "llvm.loop.vectorize.width",
    "force-vector-interleave": "llvm.loop.interleave.count",
    "unroll-count": "llvm.loop.unroll.count",
}
# fmt: off
# Before LLVM 13, a pass was an option of its own. Any other word there is an option of some pass.
_OLD_PASSES = {
    **{name: name for name in (
        "adce", "aggressive-instcombine", "always-inline", "argpromotion", "bdce", "constmerge",
        "constraint-elimination", "correlated-propagation", "dce", "deadargelim", "div-rem-pairs", "dse",
        "early-cse", "flattencfg", "float2int", "function-attrs", "globaldce", "globalopt", "gvn",
        "gvn-hoist", "gvn-sink", "indvars", "inline", "instcombine", "instsimplify", "ipsccp", "irce",
        "jump-threading", "lcssa", "licm", "load-store-vectorizer", "loop-deletion", "loop-distribute",
        "loop-flatten", "loop-fusion", "loop-idiom", "loop-interchange", "loop-load-elim", "loop-reduce",
        "loop-rotate", "loop-simplify", "loop-unroll", "loop-vectorize", "mem2reg", "memcpyopt",
        "mergefunc", "mergeicmps", "mldst-motion", "nary-reassociate", "newgvn", "reassociate", "scalarizer",
        "sccp", "simple-loop-unswitch", "simplifycfg", "sink", "slp-vectorizer", "slsr", "sroa",
        "tailcallelim", "vector-combine",
    )},
    "early-cse-memssa": "early-cse<memssa>", "functionattrs": "function-attrs",
}
# fmt: on


@dataclass(frozen=True)
class OptCommand:
    pipeline: str = ""  # as `opt -passes=` takes it
    triple: str = ""
    cpu: str = ""
    cpu_features: str = ""
    loop_hints: tuple[tuple[str, int], ...] = ()  # that say of one loop what its options say of all


def commands_in(text: str) -> list[OptCommand]:
    """Each different one that runs `opt`."""
    return list(dict.fromkeys(map(_command, arguments_of("opt", text))))


def pass_names(pipeline: str) -> list[str]:
    """Not those of adaptors, such as `function(...)`."""
    return re.findall(r"[\w-]+(?![\w(-])", re.sub(r"<[^>]*>", "", pipeline))


def _command(words: list[str]) -> OptCommand:
    options: dict[str, str] = {}
    old_style = []
    for word, following in zip(words, [*words[1:], ""], strict=False):
        name, has_value, value = word.lstrip("-").partition("=")
        if word.startswith("-"):
            options[name] = value if has_value else following
            if not has_value and (name in _OLD_PASSES or _LEVEL.fullmatch(name)):
                old_style.append(_OLD_PASSES.get(name, f"default<{name}>"))
    pipeline = options.get("passes", options.get("p", ",".join(old_style))).replace(" ", "")
    is_plain = len(pipeline) <= _LONGEST and _PLAIN_PIPELINE.fullmatch(pipeline)
    is_balanced = pipeline.count("(") == pipeline.count(")")
    target = (options.get(name, "") for name in ("mtriple", "mcpu", "mattr"))
    triple, cpu, features = (it if _PLAIN_VALUE.fullmatch(it) else "" for it in target)
    return OptCommand(
        pipeline if is_plain and is_balanced else "",
        triple,
        cpu,
        features,
        loop_hints=tuple(
            (hint, int(options[name]))
            for name, hint in _LOOP_HINTS.items()
            if _COUNT.fullmatch(options.get(name, ""))
        ),
    )
