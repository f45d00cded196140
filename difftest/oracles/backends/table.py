"""The targets. Each is one row, and needs its data layout in `ir/triples.py`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from difftest.oracles.backends.deviations import NEON_SUBNORMALS, QUAD_NANS, X87_RESULTS, Deviation
from difftest.process.emulators import AARCH64, Guest


class Selector(StrEnum):
    AUTO = "auto"  # the one that llc takes at that level
    DAG = "dag"
    FAST = "fast"
    GLOBAL = "global"


class Cpu(NamedTuple):
    name: str = ""  # for -mcpu
    features: str = ""  # for -mattr
    runs: bool = True  # whether qemu 7.2, or wasmtime, has all its instructions
    vector_bits: int = 128  # that the emulator gives its vector registers, where that can be chosen
    flags: tuple[str, ...] = ()  # of llc
    provides: str = ""  # features of the IR for which it needs no library


@dataclass(frozen=True, eq=False)
class BackEnd:
    triple: str
    cpus: Mapping[str, Cpu]  # by their names as options, the plainest first
    selectors: tuple[Selector, ...] = (Selector.DAG,)
    unoptimised_selector: Selector = Selector.FAST  # what llc takes at -O0
    global_levels: str = "20"  # those at which GlobalISel is tried, unless the user names it
    global_hangs_on: str = ""  # features of the IR on which a campaign tries it only if the user names it
    guest: Guest | None = None
    models: tuple[str, ...] = ("max",)  # for qemu's -cpu: the first that it knows is taken
    lacks: str = ""  # features of the IR that it does not support
    has: str = ""  # those that only a few targets support
    library_lacks: str = ""  # those that it compiles to calls which its runtime libraries lack
    avoids: str = ""  # operators, and `tailcc`, that it does not support, although it has their features
    deviations: tuple[Deviation, ...] = ()
    flags: tuple[str, ...] = ()  # that make llvmlite as a fresh llc is, whatever the last CPU's flags were
    emits_objects: bool = True
    is_verifier_clean: bool = True  # as its TargetMachine says
    weight: int = 2  # in a draw among all targets

    @property
    def runs_on_wasmtime(self) -> bool:
        return self.triple.startswith("wasm32")

    @property
    def runs(self) -> bool:
        return self.guest is not None or self.runs_on_wasmtime

    @property
    def is_position_independent(self) -> bool:
        """A case runs as a shared library."""
        return "linux" in self.triple

    def levels_of(self, selector: Selector) -> str:
        return {Selector.FAST: "0", Selector.GLOBAL: self.global_levels}.get(selector, "20")

    def cpu(self, written: str) -> Cpu:
        """A listed one; or LLVM's name for one, with features as in `neoverse-v2+sme+no-bf16`."""
        name, *features = written.split("+")
        listed = self.cpus.get(name) or Cpu(name)
        more = (f"-{it.removeprefix('no-')}" if it.startswith("no-") else f"+{it}" for it in features)
        return listed._replace(features=",".join(filter(None, [listed.features, *more])))


_DAG, _FAST, _GLOBAL = Selector.DAG, Selector.FAST, Selector.GLOBAL
_ALL = (_DAG, _FAST, _GLOBAL)
_ARMV86 = "+v8.6a,+fullfp16,+dotprod,+i8mm,+bf16"
_RVGC, _RVB = "+m,+a,+f,+d,+c", "+zba,+zbb,+zbc,+zbs"
_RISCV_VECTORS = "vlen={bits},rvv_ta_all_1s=true,rvv_ma_all_1s=true"  # so that an agnostic lane is spoilt
_NO_C_LIBRARY = "libc constructors indirectbr exceptions thread_locals"
_NO_STACK_SIZES = "dynamic_alloca lifetime_intrinsics pointer_intrinsics"
_NOT_IN_SPIRV = (
    "llvm.sadd.with.overflow llvm.ssub.with.overflow llvm.ushl.sat llvm.sshl.sat llvm.umul.fix.sat"
    " llvm.smul.fix.sat llvm.lrint llvm.llrint llvm.minimumnum llvm.maximumnum llvm.memcpy.inline"
)


def _sve(features: str, bits: int) -> Cpu:
    """Fixed vectors go into its registers only if their size is known."""
    return Cpu("", features, vector_bits=bits, flags=(f"-aarch64-sve-vector-bits-min={bits}",))


def _named(running: str, compiled_only: str = "") -> dict[str, Cpu]:
    return {name: Cpu(name, runs=name in running.split()) for name in f"{running} {compiled_only}".split()}


# fmt: off
BACK_ENDS = {
    "x86_64": BackEnd(
        "x86_64-unknown-linux-gnu",
        _named("x86-64 x86-64-v2 x86-64-v3 x86-64-v4", "znver5 diamondrapids"),
        _ALL, guest=Guest("x86_64", "amd64", "x86_64-linux-gnu"), global_hangs_on="vectors", weight=4,
    ),
    "aarch64": BackEnd(
        "aarch64-unknown-linux-gnu",
        {"neon": Cpu(), "v8.6": Cpu("", _ARMV86),
         "sve": Cpu("", "+sve", vector_bits=256), "sve2": Cpu("", f"{_ARMV86},+sve2"),
         "sve-256": _sve("+sve", 256), "sve2-512": _sve(f"{_ARMV86},+sve2", 512),
         "v9.4": Cpu("", "+v9.4a,+sve2p1,+cssc,+mops", runs=False), **_named("", "apple-m4")},
        _ALL, _GLOBAL, guest=AARCH64, models=("max,pauth-impdef=on,sve-default-vector-length={bytes}",),
        flags=("-aarch64-sve-vector-bits-min=0",), deviations=(QUAD_NANS,), weight=8,
    ),
    "riscv64": BackEnd(
        "riscv64-unknown-linux-gnu",
        {"gc": Cpu("", _RVGC), "zb": Cpu("", f"{_RVGC},{_RVB},+zbkb"), "v": Cpu("", f"{_RVGC},+v"),
         "v-256": Cpu("", f"{_RVGC},{_RVB},+v,+zvl256b", vector_bits=256),
         "v-zfh": Cpu("", f"{_RVGC},{_RVB},+v,+zfh", vector_bits=512, provides="half"),
         "rva23": Cpu("", "+rva23u64,+zvfh", runs=False), "i": Cpu(runs=False)},
        (_DAG, _GLOBAL), guest=Guest("riscv64", "riscv64", "riscv64-linux-gnu"),
        models=(f"max,{_RISCV_VECTORS}", f"rv64,v=true,vext_spec=v1.0,zbkb=true,Zfh=true,{_RISCV_VECTORS}"),
        library_lacks="half", avoids="tailcc", weight=8,
    ),
    "armv7": BackEnd(
        "armv7-unknown-linux-gnueabihf",
        {"vfp": Cpu("", "-neon"), "neon": Cpu("", "+neon"), "thumb": Cpu("cortex-a15", "+thumb-mode"),
         "v8.2": Cpu("cortex-a55")},
        _ALL, guest=Guest("arm", "armhf", "arm-linux-gnueabihf"),
        library_lacks="fp128", deviations=(NEON_SUBNORMALS,), weight=4,
    ),
    "i686": BackEnd(  # its GlobalISel fails on a sum of i64, a global, and a float as a result
        "i686-unknown-linux-gnu",
        # Without SSE2 it computes with too many bits, as the LangRef admits.
        {"sse2": Cpu("pentium4"), "sse4": Cpu("nehalem"), "avx2": Cpu("haswell"),
         "avx512": Cpu("icelake-server", runs=False), "x87": Cpu("i686", runs=False)},
        _ALL, guest=Guest("i386", "i386", "i686-linux-gnu"), deviations=(X87_RESULTS,),
        global_levels="", weight=4,
    ),
    "ppc64le": BackEnd(
        "powerpc64le-unknown-linux-gnu",
        {**_named("pwr8 pwr9 pwr10"), "scalar": Cpu("pwr8", "-altivec,-vsx")},
        _ALL, guest=Guest("ppc64le", "ppc64el", "powerpc64le-linux-gnu"), models=("power10",),
        library_lacks="half", weight=4,
    ),
    "s390x": BackEnd(
        "s390x-unknown-linux-gnu",
        _named("z10 z196 z13 z14 z15", "z17"),
        guest=Guest("s390x", "s390x", "s390x-linux-gnu"), library_lacks="half",
        flags=("-argext-abi-check=0",), weight=4,  # llc turns that check off too
    ),
    "wasm32": BackEnd(
        "wasm32-unknown-wasip1",
        {"generic": Cpu(), "mvp": Cpu("mvp"), "simd": Cpu("", "+simd128"),
         "relaxed-simd": Cpu("", "+simd128,+relaxed-simd,+tail-call,+wide-arithmetic"),
         **_named("", "bleeding-edge")},
        (_DAG, _FAST), lacks="exceptions tail_calls", weight=4,
    ),
    "aarch64_be": BackEnd("aarch64_be-unknown-linux-gnu", {"neon": Cpu(), "v8.6": Cpu("", _ARMV86)}),
    "armeb": BackEnd("armebv7-unknown-linux-gnueabihf", {"neon": Cpu("", "+neon")}, weight=1),
    "thumbv6m": BackEnd("thumbv6m-unknown-none-eabi", _named("cortex-m0"), weight=1),
    "thumbv8m": BackEnd("thumbv8.1m.main-unknown-none-eabihf", _named("cortex-m55 cortex-m85")),
    "riscv32": BackEnd(
        "riscv32-unknown-linux-gnu",
        {"gc": Cpu("", _RVGC), "i": Cpu(), "v": Cpu("", f"{_RVGC},{_RVB},+v"),
         "zve32x": Cpu("", "+m,+zve32x")},
        (_DAG, _GLOBAL), avoids="tailcc", weight=3,
    ),
    "ppc64": BackEnd("powerpc64-unknown-linux-gnu", _named("ppc64 pwr7 pwr9 pwr10"), (_DAG, _FAST)),
    "ppc": BackEnd("powerpc-unknown-linux-gnu", _named("ppc g4"), weight=1),
    "mips": BackEnd(  # above -O0, its GlobalISel crashes on the plainest function
        "mips-unknown-linux-gnu", _named("mips32r2 mips32r6"), _ALL, global_levels="0"
    ),
    "mips64el": BackEnd(
        "mips64el-unknown-linux-gnuabi64", {**_named("mips64r2 mips64r6"), "msa": Cpu("mips64r5", "+msa")}
    ),
    "loongarch64": BackEnd(
        "loongarch64-unknown-linux-gnu",
        {"scalar": Cpu("", "+d,-lsx"), "lsx": Cpu("", "+d,+lsx"), "lasx": Cpu("la664")},
        avoids="tailcc", weight=3,
    ),
    "sparc": BackEnd("sparc-unknown-linux-gnu", _named("v8 v9"), weight=1),
    "sparcv9": BackEnd("sparcv9-unknown-linux-gnu", _named("v9 niagara4"), weight=1),
    "hexagon": BackEnd(
        "hexagon-unknown-linux-musl",
        {**_named("hexagonv68"), "hvx": Cpu("hexagonv73", "+hvxv73,+hvx-length128b")},
    ),
    "wasm64": BackEnd(
        "wasm64-unknown-unknown", {"generic": Cpu(), "simd": Cpu("", "+simd128")},
        (_DAG, _FAST), lacks="exceptions tail_calls", weight=1,
    ),
    "amdgcn": BackEnd(
        "amdgcn-amd-amdhsa", _named("gfx900 gfx942 gfx1030 gfx1200"), (_DAG, _GLOBAL),
        lacks=f"{_NO_C_LIBRARY} {_NO_STACK_SIZES} fp128 tail_calls", has="address_spaces", weight=3,
    ),
    "nvptx64": BackEnd(
        "nvptx64-nvidia-cuda", {"sm_75": Cpu("sm_75", "+ptx78"), "sm_100": Cpu("sm_100", "+ptx87")},
        lacks=f"{_NO_C_LIBRARY} fp128 tail_calls aliases", emits_objects=False, is_verifier_clean=False,
    ),
    "spirv64": BackEnd(
        "spirv64-unknown-unknown", {"generic": Cpu()}, (_GLOBAL,), _GLOBAL,
        lacks=f"{_NO_C_LIBRARY} {_NO_STACK_SIZES} fp128 tail_calls wide_integers odd_widths vectors",
        avoids=_NOT_IN_SPIRV, weight=1,
    ),
    "bpf": BackEnd(
        "bpfel-unknown-none", _named("v1 v3 v4"), (_DAG, _GLOBAL),
        lacks=f"{_NO_C_LIBRARY} floats wide_integers vectors aggregates dynamic_alloca tail_calls", weight=1,
    ),
    "avr": BackEnd(
        "avr-unknown-unknown", _named("atmega328p atmega2560"),
        lacks=f"{_NO_C_LIBRARY} pointer_intrinsics tail_calls", has="address_spaces", weight=1,
    ),
    "msp430": BackEnd("msp430-unknown-none-elf", _named("msp430"), lacks="libc atomics tail_calls", weight=1),
    "lanai": BackEnd(
        "lanai-unknown-unknown", _named("v11"), lacks="tail_calls", is_verifier_clean=False, weight=1
    ),
    "ve": BackEnd("ve-unknown-linux-gnu", {"scalar": Cpu()}, is_verifier_clean=False, weight=1),
    "xcore": BackEnd(
        "xcore-unknown-unknown", {"generic": Cpu()}, lacks="tail_calls", emits_objects=False, weight=1
    ),
}
# fmt: on
X86_64 = "x86_64"
_TRIPLE_IN_COMMAND = re.compile(r"(?<!\S)--?(?:mtriple|target)[= ]([\w.]+(?:-[\w.]+)*)")


def triple_in(command: str) -> str:
    """The one that a command gives to llc or clang; "" if it gives none."""
    return next(iter(_TRIPLE_IN_COMMAND.findall(command)), "")


def back_end_of(triple: str) -> BackEnd | None:
    """That of the same architecture."""
    architecture = triple.partition("-")[0]
    rows = (it for name, it in BACK_ENDS.items() if architecture in (name, it.triple.partition("-")[0]))
    return next(rows, None)
