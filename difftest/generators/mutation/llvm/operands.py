"""The values that an instruction could use."""

from difftest.ir import llvm
from difftest.ir.llvm import Block, Function, Instruction, Type, Value, cfg
from difftest.model.choices import Choices


def available_at(function: Function, block: Block, user: Instruction) -> list[Value]:
    """The parameters and results that dominate it. The nearest come last."""
    above: list[Block] = []
    if block is not function.entry and (dominators := cfg.dominators(function)).is_reachable(block):
        order = cfg.reverse_postorder(function)
        above = [it for it in order if it is not block and dominators.dominates(it, block)]
    earlier = [it for each in above for it in each.instructions[:-1]]
    earlier += block.instructions[: block.instructions.index(user)]
    return [it for it in (*function.args, *earlier) if it.type.is_sized]


def converted(value: Value, type: Type, choices: Choices) -> list[Instruction] | None:
    """The casts that give it the type, in order; None if there are none that could."""
    old = value.type
    if old is type:
        return []
    if old.is_pointer or type.is_pointer or not old.bits or not type.bits:
        return None
    if old.bits == type.bits:
        return [llvm.Cast("bitcast", value, type)]
    if old.lanes != type.lanes:
        return None
    if old.is_integer and type.is_integer:
        return [llvm.Cast("trunc" if type.bits < old.bits else choices.pick(("zext", "sext")), value, type)]
    if old.is_float and type.is_float:
        return [llvm.Cast("fptrunc" if type.bits < old.bits else "fpext", value, type)]
    return [
        llvm.Cast(choices.pick(("sitofp", "uitofp") if type.is_float else ("fptosi", "fptoui")), value, type)
    ]
