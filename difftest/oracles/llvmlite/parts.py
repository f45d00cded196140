"""The parts of LLVM whose code a guided campaign watches: its source files, most of which are one pass."""

import re

_OTHER_TARGETS = (
    "AArch64|AMDGPU|ARM|AVR|BPF|BTF|CSKY|DXIL|GCN|Hexagon|Lanai|LoongArch|M68k|MVE|Mips|MSP430|NVPTX|NVVM|PPC"
    "|R600|RISCV|SI[A-Z]|SME|SPIRV|SVE|Sparc|SystemZ|Thumb|VE[A-Z]|WebAssembly|XCore|Xtensa|aarch"
)
# Object files, debug information, profiles, instrumentation, linking and the support library.
_NOT_OF_COMPILING = (
    "COFF|ELF|MachO|XCOFF|GOFF|Wasm|Win[A-Z]|Windows|Object|Archive|DWARF|Dwarf|CodeView|YAML|Bitcode|Bitstream"
    "|Remark|Prof|PGO|GCOV|Sanitizer|Demangle|JIT|Link|Dyld|Platform|Execution|Symbol|TextStub|Record|Stream"
    "|Reader|Writer|InstPrinter|AsmParser|CommandLine|FileSystem|JSON|ObjC|Coro|OMP"
)
_UNWATCHED = re.compile(rf"^({_OTHER_TARGETS})|{_NOT_OF_COMPILING}")


def part_of(source_file: str) -> str:
    is_watched = source_file.endswith(".cpp") and not _UNWATCHED.search(source_file)
    return source_file.removesuffix(".cpp") if is_watched else ""
