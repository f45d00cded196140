"""The data layout that LLVM 22 gives a module that has only a triple."""

import re

from difftest.model.errors import UnsupportedError

_X86_SPACES = "p270:32:32-p271:32:32-p272:64:64"
_GPU_VECTORS = "v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048"
_APPLE = "-[^-]*-(darwin|macos|ios|tvos|watchos|xros|driverkit|bridgeos).*|-.*-.*-.*macho"
_WINDOWS = "-[^-]*-(windows|win32|uefi)(?!.*elf$).*"
_X86_64, _X86, _ARM64 = "(x86_64h?|amd64)", "i[3-9]86", "(aarch64|arm64e?)"
_ARM, _ARM_BIG = "(arm|thumb)(v[^-]*)?", "(arm|thumb)(eb[^-]*|v[^-]*eb)"
_POWER64 = "(powerpc64|ppc64)"
_REST = "(-.*)?"

# The first pattern that matches the whole triple decides. `{m}` is how the system mangles names.
_LAYOUTS = {
    f"{_X86_64}-.*-.*-(gnu|musl)x32": f"e-m:e-p:32:32-{_X86_SPACES}-i64:64-i128:128-f80:128-n8:16:32:64-S128",
    f"{_X86_64}{_REST}": f"e-{{m}}-{_X86_SPACES}-i64:64-i128:128-f80:128-n8:16:32:64-S128",
    f"{_X86}({_APPLE})": f"e-m:o-p:32:32-{_X86_SPACES}-i128:128-f64:32:64-f80:128-n8:16:32-S128",
    f"{_X86}-[^-]*-windows-(gnu|cygnus|itanium)": (
        f"e-m:x-p:32:32-{_X86_SPACES}-i64:64-i128:128-f80:32-n8:16:32-a:0:32-S32"
    ),
    f"{_X86}{_WINDOWS}": f"e-m:x-p:32:32-{_X86_SPACES}-i64:64-i128:128-f80:128-n8:16:32-a:0:32-S32",
    f"{_X86}{_REST}": f"e-m:e-p:32:32-{_X86_SPACES}-i128:128-f64:32:64-f80:32-n8:16:32-S128",
    f"arm64_32({_APPLE})": f"e-m:o-p:32:32-{_X86_SPACES}-i64:64-i128:128-n32:64-S128-Fn32",
    f"{_ARM64}({_APPLE})": f"e-m:o-{_X86_SPACES}-i64:64-i128:128-n32:64-S128-Fn32",
    f"{_ARM64}{_WINDOWS}": f"e-m:w-{_X86_SPACES}-p:64:64-i32:32-i64:64-i128:128-n32:64-S128-Fn32",
    f"{_ARM64}{_REST}": f"e-m:e-{_X86_SPACES}-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32",
    f"aarch64_be{_REST}": f"E-m:e-{_X86_SPACES}-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32",
    f"{_ARM_BIG}{_REST}": "E-m:e-p:32:32-Fi8-i64:64-v128:64:128-a:0:32-n32-S64",
    f"(arm|thumb)v7k({_APPLE})": "e-m:o-p:32:32-Fi8-i64:64-a:0:32-n32-S128",
    f"(arm|thumb)(v[^-m]*)?({_APPLE})": "e-m:o-p:32:32-Fi8-f64:32:64-v64:32:64-v128:32:128-a:0:32-n32-S32",
    f"{_ARM}{_REST}": "e-{m}-p:32:32-Fi8-i64:64-v128:64:128-a:0:32-n32-S64",
    f"(riscv|loongarch)32{_REST}": "e-m:e-p:32:32-i64:64-n32-S128",
    f"((riscv|loongarch)64|bpf|bpfel){_REST}": "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128",
    f"bpfeb{_REST}": "E-m:e-p:64:64-i64:64-i128:128-n32:64-S128",
    f"{_POWER64}le-[^-]*-linux.*": "e-m:e-Fn32-i64:64-i128:128-n32:64-S128-v256:256:256-v512:512:512",
    f"{_POWER64}le{_REST}": "e-m:e-Fn32-i64:64-i128:128-n32:64",
    f"{_POWER64}-[^-]*-aix.*": "E-m:a-Fi64-i64:64-i128:128-n32:64-f64:32:64-S128-v256:256:256-v512:512:512",
    f"{_POWER64}-[^-]*-linux.*": "E-m:e-Fi64-i64:64-i128:128-n32:64-S128-v256:256:256-v512:512:512",
    f"{_POWER64}{_REST}": "E-m:e-Fi64-i64:64-i128:128-n32:64",
    "(powerpc|ppc)-[^-]*-aix.*": "E-m:a-p:32:32-Fi32-i64:64-n32-f64:32:64",
    f"(powerpc|ppc){_REST}": "E-m:e-p:32:32-Fn32-i64:64-n32",
    f"(s390x|systemz)(?!.*zos){_REST}": "E-m:e-i1:8:16-i8:8:16-i64:64-f128:64-v128:64-a:8:16-n32:64",
    "wasm32-[^-]*-emscripten": "e-m:e-p:32:32-p10:8:8-p20:8:8-i64:64-i128:128-f128:64-n32:64-S128-ni:1:10:20",
    f"wasm32{_REST}": "e-m:e-p:32:32-p10:8:8-p20:8:8-i64:64-i128:128-n32:64-S128-ni:1:10:20",
    f"wasm64(?!.*emscripten){_REST}": "e-m:e-p:64:64-p10:8:8-p20:8:8-i64:64-i128:128-n32:64-S128-ni:1:10:20",
    f"mips{_REST}": "E-m:m-p:32:32-i8:8:32-i16:16:32-i64:64-n32-S64",
    f"mipsel{_REST}": "e-m:m-p:32:32-i8:8:32-i16:16:32-i64:64-n32-S64",
    f"mips64(?!.*n32){_REST}": "E-m:e-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128",
    f"mips64el(?!.*n32){_REST}": "e-m:e-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128",
    f"sparc{_REST}": "E-m:e-p:32:32-i64:64-i128:128-f128:64-n32-S64",
    f"sparc(v9|64){_REST}": "E-m:e-i64:64-i128:128-n32:64-S128",
    f"amdgcn{_REST}": (
        "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32"
        f"-p8:128:128:128:48-p9:192:256:256:32-i64:64-{_GPU_VECTORS}-n32:64-S32-A5-G1-ni:7:8:9"
    ),
    f"r600{_REST}": f"e-m:e-p:32:32-i64:64-{_GPU_VECTORS}-n32:64-S32-A5-G1",
    f"nvptx{_REST}": "e-p:32:32-p6:32:32-p7:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64",
    f"nvptx64{_REST}": "e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64",
    f"hexagon{_REST}": (
        "e-m:e-p:32:32:32-a:0-n16:32-i64:64:64-i32:32:32-i16:16:16-i1:8:8-f32:32:32-f64:64:64-v32:32:32"
        "-v64:64:64-v512:512:512-v1024:1024:1024-v2048:2048:2048"
    ),
    f"lanai{_REST}": "E-m:e-p:32:32-i64:64-a:0:32-n32-S64",
    f"ve{_REST}": "e-m:e-i64:64-n32:64-S128-" + "-".join(f"v{64 << step}:64:64" for step in range(9)),
    f"spirv64{_REST}": f"e-i64:64-{_GPU_VECTORS.removesuffix('-v2048:2048')}-n8:16:32:64-G1",
    f"avr{_REST}": "e-P1-p:16:8-i8:8-i16:8-i32:8-i64:8-f32:8-f64:8-n8:16-a:8",
    f"msp430{_REST}": "e-m:e-p:16:16-i32:16-i64:16-f32:16-f64:16-a:8-n8:16-S16",
    f"xcore{_REST}": "e-m:e-p:32:32-i1:8:32-i8:8:32-i16:16:32-i64:32-f64:32-a:0:32-n32",
    f"(unknown)?{_REST}": "",  # no machine, so LLVM's defaults
}


def data_layout_of(triple: str) -> str:
    system = triple[len(triple.partition("-")[0]) :]
    mangling = "m:o" if re.fullmatch(_APPLE, system) else "m:w" if re.fullmatch(_WINDOWS, system) else "m:e"
    for pattern, layout in _LAYOUTS.items():
        if re.fullmatch(pattern, triple):
            return layout.format(m=mangling)
    raise UnsupportedError("a triple whose data layout is neither given nor known", triple)
