"""A peephole optimiser for Wasm. One of its rules is wrong, on purpose."""

from difftest.ir import wasm

IDENTITIES = {"add": 0, "sub": 0, "or": 0, "xor": 0, "shl": 0, "mul": 1}  # x + 0 is x
SHIFTS = {"mul": "shl", "div_u": "shr_u", "div_s": "shr_s"}  # x * 8 is x << 3
OPPOSITES = {"eq": "ne", "ne": "eq", "lt_s": "ge_s", "lt_u": "ge_u"}  # not (x < y) is x >= y


def simplify(first: wasm.Instr, second: wasm.Instr) -> list[wasm.Instr] | None:
    """What can stand in place of two neighbouring instructions, if anything."""
    type_, _, before = first.op.name.partition(".")
    if type_ not in ("i32", "i64"):
        return None
    if before in OPPOSITES and second.op.name == "i32.eqz":
        return [wasm.instr(f"{type_}.{OPPOSITES[before]}")]
    if before != "const":
        return None
    (constant,), name = first.args, second.op.name.removeprefix(f"{type_}.")
    if IDENTITIES.get(name) == constant:
        return []
    if name in SHIFTS and constant.bit_count() == 1:
        return [wasm.instr(first.op.name, constant.bit_length() - 1), wasm.instr(f"{type_}.{SHIFTS[name]}")]
    if name == "rem_u" and constant.bit_count() == 1:
        return [wasm.instr(first.op.name, constant - 1), wasm.instr(f"{type_}.and")]
    return None


class Peephole(wasm.Rewriter):
    def end_instr_seq(self, seq: wasm.InstrSeq, owner: object) -> list[wasm.Instr]:
        code: list[wasm.Instr] = []
        for node in seq:
            code.append(node)
            if len(code) > 1 and (simpler := simplify(*code[-2:])) is not None:
                code[-2:] = simpler
        return code


def optimise(module: wasm.Module) -> wasm.Module:
    return wasm.rewrite_module(Peephole(), module)
