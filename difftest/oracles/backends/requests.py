"""A case and its setting as plain data for the driver."""

from typing import Any

from difftest.ir.llvm import Module
from difftest.ir.llvm.editing import clone_module
from difftest.ir.llvm.retargeting import CPU_ATTRIBUTES
from difftest.ir.llvm.stripping import strip
from difftest.ir.llvm.usage import lays_out_alike
from difftest.ir.machine.intrinsics.rows import intrinsic_name
from difftest.ir.target import target_for
from difftest.model.cases import Case
from difftest.model.errors import UnsupportedError
from difftest.oracles.backends.settings import Setting
from difftest.oracles.backends.toolchain import Toolchain
from difftest.oracles.llvmlite.requests import case_request, program_request


def of_setting(setting: Setting, llc: str) -> dict[str, Any]:
    """`llc` is the program that compiles, unless llvmlite does."""
    back_end, plainest = setting.back_end, next(iter(setting.back_end.cpus.values()))
    target, first_flags = target_for(back_end.triple), () if llc else back_end.flags
    compiling = {
        "llc": llc,
        "triple": back_end.triple,
        "cpu": setting.cpu.name,
        "features": setting.cpu.features,
        "codegen": setting.level,
        "flags": [*first_flags, *setting.flags],
        "relocation": "pic" if back_end.is_position_independent else "default",
        "filetype": "obj" if back_end.emits_objects else "asm",
    }
    running = {
        "plain_flags": [*first_flags, *setting.plain_flags],
        "plainest_cpu": {"cpu": plainest.name, "features": plainest.features},
        "byte_order": target.byte_order,
        "pointer_bits": target.pointer_bits,
    }
    return compiling | running if setting.runs else compiling


def of_toolchain(toolchain: Toolchain) -> dict[str, Any]:
    return {"link": toolchain.link, "link_program": toolchain.link_program, "runner": toolchain.runner}


def of_case(case: Case[Module], setting: Setting, major: int) -> dict[str, Any]:
    program, triple = case.program, setting.back_end.triple
    if not setting.runs:
        if any(word.startswith('"t') for it in program.functions.values() for word in it.attributes):
            strip(program := clone_module(program), attributes=CPU_ATTRIBUTES)
        return program_request(program, major)
    if not lays_out_alike(program, target_for(triple)):
        raise UnsupportedError("a program in the layout of another target")
    may_trap = any(intrinsic_name(name) in ("trap", "ubsantrap") for name in program.functions)
    return case_request(case, major, triple, readable=False) | {"may_trap": may_trap}
