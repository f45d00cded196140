"""The linker, the libraries and the emulator that run a target's code here."""

import functools
import platform
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from difftest.model.errors import UsageError
from difftest.oracles.backends.deviations import QUAD_PRODUCTS, Deviation
from difftest.oracles.backends.table import BACK_ENDS, BackEnd
from difftest.process.emulators import Guest
from difftest.process.tools import newest

OLDEST_LLD = 19  # older ones lack s390x, and some relocations of RISC-V and Wasm
_GCC = 12  # which every current Debian and Ubuntu has. Any other that is installed will do
_CARRYING_COMPILER_RT = 20
_OBJECTS = "{objects}"
_WASI = Path("/usr/lib/wasm32-wasi")
_WASM_STACK_BYTES = 1 << 30  # it comes first, and a world's blocks lie in the part of it that is never used
_ONE_INSTRUCTION = ("-one-insn-per-tb", "-singlestep")  # qemu's name for it, and its name before 8.1
# What each level adds to the one before, as Linux names it.
_X86_LEVELS = {
    "x86-64-v2": {"cx16", "lahf_lm", "popcnt", "sse4_1", "sse4_2", "ssse3"},
    "x86-64-v3": {"abm", "avx", "avx2", "bmi1", "bmi2", "f16c", "fma", "movbe", "xsave"},
    "x86-64-v4": {"avx512bw", "avx512cd", "avx512dq", "avx512f", "avx512vl"},
}


@functools.cache
def runnable_x86_levels() -> list[str]:
    listing = Path("/proc/cpuinfo")
    flags = set(listing.read_text(encoding="utf-8").split()) if listing.exists() else set()
    levels = ["x86-64"]
    for level, needed in _X86_LEVELS.items():
        if not needed <= flags:
            break
        levels.append(level)
    return levels


def runs_natively(back_end: BackEnd) -> bool:
    return back_end.triple.startswith("x86_64") and platform.machine() == "x86_64"


@dataclass(frozen=True)
class Toolchain:
    """In a command of the linker, the driver replaces `{objects}`."""

    link: list[str]  # makes what runs a case
    link_program: list[str]  # makes the runner
    runner: list[str]  # the words before the runner's own
    other_runners: dict[str, list[str]]  # by how each is described. They should all give the same results
    emulation: str  # for a report; "" if the code runs on this machine's own processor
    stock: str  # commands that link and run {out.o}, which has a `main`
    deviations: tuple[Deviation, ...] = ()  # of these releases of the libraries


@functools.cache
def _lld() -> str | None:
    tool = newest("ld.lld")
    return tool.path if tool and tool.release >= [OLDEST_LLD] else None


def _release_in(path: Path) -> int:
    """By its folder, such as `12` or `14.0.6`."""
    majors = (part.partition(".")[0] for part in path.parts)
    return next((int(it) for it in majors if it.isdigit()), 0)


def _newest(pattern: str) -> Path | None:
    return max(Path("/usr/lib").glob(pattern), key=_release_in, default=None)


def _wasm_builtins() -> Path | None:
    return _newest("llvm-*/lib/clang/*/lib/wasi/libclang_rt.builtins-wasm32.a")


def _libraries(guest: Guest) -> Path | None:
    folders = (guest.root / "lib", Path("/usr/lib", guest.gnu))
    return next((it for it in folders if (it / "Scrt1.o").exists()), None)


def _libgcc(guest: Guest) -> Path | None:
    return _newest(f"gcc*/{guest.gnu}/*/libgcc.a")


def packages_for(targets: Sequence[str]) -> list[str]:
    """Those that are missing. `all` stands for every target that runs."""
    running = [name for name, it in BACK_ENDS.items() if it.runs]
    if unknown := [it for it in targets if it not in (*BACK_ENDS, "all")]:
        raise UsageError(f"unknown target {unknown[0]!r}; those that run are {', '.join(running)}")
    chosen = (BACK_ENDS[it] for it in running if it in targets or "all" in targets)
    return list(dict.fromkeys(name for it in chosen for name in missing_packages(it)))


def missing_packages(back_end: BackEnd) -> list[str]:
    return _missing_packages(back_end.guest, runs_natively(back_end))


@functools.cache
def _missing_packages(guest: Guest | None, is_native: bool) -> list[str]:
    found: dict[str, object] = {f"lld-{OLDEST_LLD}": _lld()}
    if guest is None:
        found |= {"wasi-libc": (_WASI / "libc.a").exists(), "libclang-rt-dev-wasm32": _wasm_builtins()}
    else:
        cross = "" if guest.gnu.startswith(platform.machine()) else f"-{guest.debian}-cross"
        found |= {
            "qemu-user": is_native or guest.emulator,
            f"libc6-dev{cross}": _libraries(guest),
            f"libgcc-{_GCC}-dev{cross}": _libgcc(guest),
        }
    return [name for name, it in found.items() if not it]


def toolchain_of(back_end: BackEnd, vector_bits: int) -> Toolchain:
    """No package may be missing."""
    if back_end.guest is None:
        return _for_wasm()
    return _for_linux(back_end.guest, back_end.models, vector_bits, runs_natively(back_end))


@functools.cache
def _for_wasm() -> Toolchain:
    exports = ["--no-entry", "--export=difftest.play", "--export=__wasm_call_ctors"]
    stack = ["--stack-first", "-z", f"stack-size={_WASM_STACK_BYTES}"]
    builtins = _wasm_builtins()
    assert builtins is not None
    libraries = [str(_WASI / "libc.a"), str(builtins)]
    link = [str(_lld()), "-flavor", "wasm", "--strip-debug", *exports, *stack, _OBJECTS, *libraries]
    clang = "clang --target=wasm32-wasi --sysroot=/usr {out.o} -o {out.wasm}"
    stock = f"{clang} && wasmtime -W wide-arithmetic {{out.wasm}}"
    deviations = (QUAD_PRODUCTS,) if _release_in(builtins) < _CARRYING_COMPILER_RT else ()
    others = {"wasmtime's interpreter": ["pulley64"]}
    return Toolchain(link, [], [], others, "run on wasmtime", stock, deviations)


@functools.cache
def _for_linux(guest: Guest, models: tuple[str, ...], vector_bits: int, is_native: bool) -> Toolchain:
    folder = _libraries(guest)
    assert folder is not None
    loader = str(min(folder.glob("ld*.so.[0-9]")))
    shared = [
        str(it) for name in ("libm.so.6", "libatomic.so.1", "libc.so.6") if (it := folder / name).exists()
    ]
    libraries = [str(_libgcc(guest)), "--as-needed", *shared, loader]
    link = [str(_lld()), "-shared", "-Bsymbolic", "--no-relax", "-z", "defs", _OBJECTS, *libraries]
    program = [
        str(_lld()),
        "-pie",
        f"--dynamic-linker={loader}",
        str(folder / "Scrt1.o"),
        _OBJECTS,
        *libraries,
    ]
    native = [loader, "--inhibit-cache", "--library-path", str(folder)]
    clang = f"clang --target={guest.gnu} -fuse-ld=lld -static {{out.o}} -o {{out.exe}} -lm -latomic"
    if is_native:
        return Toolchain(link, program, native, {}, "", f"{clang} && {{out.exe}}")
    choices = (
        [str(guest.emulator), "-cpu", it.format(bits=vector_bits, bytes=vector_bits // 8)] for it in models
    )
    qemu = _first_that_runs([*choices], loader) or [str(guest.emulator)]
    stepping = _first_that_runs([[*qemu, it] for it in _ONE_INSTRUCTION], loader)
    others = {
        "this machine's own processor": _first_that_runs([[]], loader) is not None and native,
        "qemu with one instruction at a time": stepping and [*stepping, *native],
    }
    emulation = f"emulated by qemu-{guest.qemu} {guest.emulator_release}"
    stock = f"{clang} && {' '.join([Path(qemu[0]).name, *qemu[1:]])} {{out.exe}}"
    return Toolchain(
        link, program, [*qemu, *native], {name: it for name, it in others.items() if it}, emulation, stock
    )


def _first_that_runs(commands: list[list[str]], loader: str) -> list[str] | None:
    for words in commands:
        try:
            if not subprocess.run([*words, loader, "--version"], capture_output=True, check=False).returncode:
                return words
        except OSError:  # a program of another machine
            continue
    return None
