"""Of the cases that hold a planted faulty operator, how many expose it? README.md explains the method."""

import argparse
import re
from collections import Counter

from difftest.campaign.plan import plan_of
from difftest.campaign.settings import Settings
from difftest.ir.language import IR_NAMES, language
from difftest.model.cases import Case
from difftest.model.errors import InputError
from difftest.model.limits import FUZZ_LIMITS
from difftest.model.verdicts import Agreement
from difftest.routes.compare import compare
from difftest.routes.specs import OracleSpec

# RIGHT=WRONG. Each is a near miss: the two agree on many operands.
FAULTS = {
    "wasm": """
        i32.shr_s=i32.shr_u i64.shr_s=i64.shr_u i32.div_s=i32.div_u i64.rem_s=i64.rem_u i32.rotl=i32.rotr
        i32.lt_s=i32.lt_u i64.le_u=i64.lt_u i32.ge_s=i32.gt_s i32.clz=i32.ctz i64.or=i64.xor
        i64.extend_i32_s=i64.extend_i32_u i32.extend8_s=i32.extend16_s i32.load8_s=i32.load8_u
        i64.load32_u=i64.load32_s i64.store16=i64.store32 f64.min=f64.max f32.nearest=f32.trunc
        f64.floor=f64.trunc f64.convert_i64_u=f64.convert_i64_s f32.lt=f32.le f64.ge=f64.gt
        i32.trunc_sat_f32_u=i32.trunc_sat_f32_s i8x16.min_s=i8x16.min_u i16x8.add_sat_s=i16x8.add
        i32x4.shr_s=i32x4.shr_u i64x2.le_s=i64x2.lt_s f32x4.pmin=f32x4.min f64x2.ceil=f64x2.nearest
        i16x8.extract_lane_s=i16x8.extract_lane_u i8x16.narrow_i16x8_s=i8x16.narrow_i16x8_u
        i32x4.extmul_low_i16x8_s=i32x4.extmul_low_i16x8_u v128.load8x8_s=v128.load8x8_u
        i32.atomic.rmw.or=i32.atomic.rmw.xor i31.get_s=i31.get_u array.get_s=array.get_u""",
    "llvm": """
        ashr=lshr lshr=ashr sdiv=udiv urem=srem xor=or slt=ult sle=slt sgt=sge olt=ole oeq=ueq sext=zext
        sitofp=uitofp fsub=fadd llvm.smin=llvm.umin llvm.umax=llvm.smax llvm.ctlz=llvm.cttz
        llvm.fshl=llvm.fshr llvm.sadd.sat=llvm.uadd.sat llvm.floor=llvm.trunc llvm.round=llvm.roundeven
        llvm.minimum=llvm.maximum llvm.smul.with.overflow=llvm.umul.with.overflow
        llvm.fptosi.sat=llvm.fptoui.sat llvm.vector.reduce.smax=llvm.vector.reduce.umax""",
    "dialect": """
        arith.shrsi=arith.shrui arith.shrui=arith.shrsi arith.divsi=arith.divui arith.remui=arith.remsi
        arith.floordivsi=arith.divsi arith.ceildivui=arith.divui arith.xori=arith.ori slt=ult sle=slt sgt=sge
        olt=ole oeq=ueq arith.extsi=arith.extui arith.sitofp=arith.uitofp arith.minsi=arith.minui
        arith.maxui=arith.maxsi arith.index_cast=arith.index_castui arith.mulsi_extended=arith.mului_extended
        arith.subf=arith.addf arith.minimumf=arith.maximumf math.ctlz=math.cttz math.floor=math.trunc
        math.round=math.roundeven""",
}


def with_fault(text: str, fault: str) -> str:
    right, wrong = fault.split("=")
    lines = re.sub(rf"(?<![\w.]){re.escape(right)}\b", wrong, text).split("\n")
    # The wrong intrinsic may have been declared already.
    return "\n".join(
        it for at, it in enumerate(lines) if not it.startswith("declare") or it not in lines[:at]
    )


def measure(name: str, options: argparse.Namespace) -> None:
    ir, faults = language(name), FAULTS[name].split()
    plan = plan_of(
        Settings(options.seed, (name,), (OracleSpec("wasmtime" if name == "wasm" else "llvmlite"),))
    )
    held: Counter[str] = Counter()
    exposed: Counter[str] = Counter()
    for index in range(options.cases):
        wanted = [fault for fault in faults if held[fault] < options.per_fault]
        if not wanted:
            break
        case = plan.case_at(index).case
        text, reference = ir.format_program(case.program), None
        for fault in wanted:
            if (faulty := with_fault(text, fault)) == text:
                continue
            try:
                program = ir.parse(faulty).program
                ir.verify(program)
            except InputError:  # the wrong operator does not take one of the right one's flags
                continue
            reference = reference or ir.interpret(case, FUZZ_LIMITS)
            verdict = compare(reference, ir.interpret(Case(name, program, case.calls), FUZZ_LIMITS))
            held[fault] += 1
            exposed[fault] += verdict.agreement is Agreement.DIVERGE
    for fault in faults if options.each else ():
        print(f"  {fault:66}{exposed[fault]:4} of {held[fault]}")
    print(
        f"{name}: {exposed.total() / max(held.total(), 1):.0%} exposed, {exposed.total()} of {held.total()};"
        f" {len(+exposed)} of {len(faults)} faults were caught, and {len(faults) - len(held)} never held",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ir", action="append", choices=IR_NAMES, help="only this one; it can be repeated")
    parser.add_argument("--per-fault", type=int, default=20, help="cases that hold each fault")
    parser.add_argument("--cases", type=int, default=1000, help="the most to generate for each IR")
    parser.add_argument("--each", action="store_true", help="show every fault")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    for name in options.ir or IR_NAMES:
        measure(name, options)


if __name__ == "__main__":
    main()
