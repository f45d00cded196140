"""The command of `wasmtime wast` that does what the oracle does."""

from collections.abc import Collection

from difftest.oracles.oracle import Options
from difftest.oracles.stock import Stock

_NO_GUARDS = "-O memory-reservation=0,memory-guard-size=0"
_AVX512 = ["avx512bitalg", "avx512dq", "avx512vl", "avx512vbmi", "avx512f"]
_AVX = [*_AVX512, "avx2", "fma", "avx", "bmi1", "bmi2", "lzcnt"]
_CPU_LACKS = {"avx2": _AVX512, "sse4": _AVX, "sse2": [*_AVX, "popcnt", "sse42", "sse41", "ssse3", "sse3"]}
_FLAGS = {
    "backend=winch": "-C compiler=winch",
    "backend=pulley": "--target pulley64",
    "opt=none": "-O opt-level=0",
    "opt=size": "-O opt-level=s",
    "verify=on": "-C cranelift-debug-verifier,cranelift-regalloc-checker=true",
    "bounds=checked": _NO_GUARDS,
    "bounds=no-signals": f"{_NO_GUARDS},signals-based-traps=n",
    "heap=small": "-O memory-reservation=1048576,memory-may-move=n,memory-reservation-for-growth=0",
    "regalloc=single-pass": "-O regalloc-algorithm=single-pass",
    "nan=canonical": "-W nan-canonicalization",
    "relaxed=deterministic": "-W relaxed-simd-deterministic",
    "fuel=on": "-W fuel=1000000000",
    "epoch=on": "-W epoch-interruption",
    "allocator=pooling": "-O pooling-allocator",
    "images=off": "-O memory-init-cow=n",
} | {
    f"cpu={cpu}": "-C " + ",".join(f"cranelift-has-{it}=false" for it in lacking)
    for cpu, lacking in _CPU_LACKS.items()
}
# Those that are off unless they are asked for.
_PROPOSALS = {
    "threads": ["threads", "shared-memory"],
    "function_references": ["function-references"],
    "gc": ["function-references", "gc"],
    "exceptions": ["exceptions"],
}


def stock_commands(settings: Options, features: Collection[str]) -> list[Stock]:
    """In the flags of today's releases. `settings` leaves out the defaults.

    There is none for what only a program that embeds wasmtime can do.
    """
    chosen = [f"{key}={value}" for key, value in settings.items()]
    if "embedder" in features or not all(it in _FLAGS for it in chosen):
        return []
    proposals = ",".join(dict.fromkeys(it for key in _PROPOSALS if key in features for it in _PROPOSALS[key]))
    flags = [*map(_FLAGS.__getitem__, chosen), *[f"-W {proposals}"] * bool(proposals)]
    flags += ["-O memory-reservation-for-growth=0"] * ("bounds" in settings and "threads" not in features)
    return [Stock(run=" ".join(["wasmtime wast", *flags, "{in.wast}"]))]
