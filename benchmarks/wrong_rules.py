"""Rewrites that look right and are not, written with the IRs' public names alone."""

from difftest.ir import dialect, llvm, wasm


class _Window(wasm.Rewriter):
    def __init__(self, rule, width):
        self.rule, self.width = rule, width

    def end_instr_seq(self, seq, owner):
        code = []
        for node in seq:
            code.append(node)
            window = code[-self.width :]
            if len(window) == self.width and (new := self.rule(*window)) is not None:
                code[-self.width :] = new
        return code


def wasm_rule(rule):
    return lambda module: wasm.rewrite_module(_Window(rule, rule.__code__.co_argcount), module)


def llvm_rule(rule):
    def apply(module):
        for function in module.functions.values():
            for block in function.blocks:
                for index, old in enumerate(block.instructions):
                    if new := rule(old):
                        block.instructions[index] = new
                        llvm.replace_uses(function, {old: new})
        return module

    return apply


def dialect_rule(rule):
    def apply(module):
        for old in list(dialect.walk(module)):
            if old.parent and (
                new := rule(old, dialect.Builder(old.parent, old.parent.operations.index(old)))
            ):
                dialect.replace_uses(module, {old.result: new})
                old.detach()
        return module

    return apply


def _is_power_of_two(bits):
    return isinstance(bits, int) and bits.bit_count() == 1


def _constant_then(constant, user, name):
    return constant.op.name.endswith(".const") and user.op.name == constant.op.name.replace("const", name)


@wasm_rule
def signed_division_is_a_shift(constant, user):
    if _constant_then(constant, user, "div_s") and _is_power_of_two(constant.args[0]):
        amount = wasm.instr(constant.op.name, constant.args[0].bit_length() - 1)
        return [amount, wasm.instr(user.op.name.replace("div", "shr"))]
    return None


@wasm_rule
def signed_remainder_is_a_mask(constant, user):
    if _constant_then(constant, user, "rem_s") and _is_power_of_two(constant.args[0]):
        return [wasm.instr(constant.op.name, constant.args[0] - 1), wasm.instr(f"{user.op.name[:3]}.and")]
    return None


@wasm_rule
def adding_float_zero_does_nothing(constant, user):
    return (
        []
        if _constant_then(constant, user, "add") and user.op.name[0] == "f" and not constant.args[0]
        else None
    )


@wasm_rule
def float_comparisons_have_opposites(comparison, negation):
    opposites = {"lt": "ge", "le": "gt", "gt": "le", "ge": "lt"}
    type_, _, name = comparison.op.name.partition(".")
    if type_ in ("f32", "f64") and name in opposites and negation.op.name == "i32.eqz":
        return [wasm.instr(f"{type_}.{opposites[name]}")]
    return None


@wasm_rule
def shifts_add_up(first, shift, second, again):
    if _constant_then(first, shift, "shl") and _constant_then(second, again, "shl"):
        return [wasm.instr(first.op.name, (first.args[0] + second.args[0]) % 256), shift]
    return None


@llvm_rule
def sdiv_is_ashr(old):
    if old.opcode == "sdiv" and not old.type.lanes and _is_power_of_two(bits := llvm.bits_of(old.right)):
        return llvm.Binary("ashr", old.left, llvm.const(old.type, bits.bit_length() - 1))
    return None


@llvm_rule
def subtracting_is_adding_with_the_same_flags(old):
    if old.opcode == "sub" and not old.type.lanes and (bits := llvm.bits_of(old.right)):
        return llvm.Binary("add", old.left, llvm.const(old.type, -bits), old.flags)
    return None


@llvm_rule
def select_of_false_is_and(old):
    if old.opcode == "select" and old.type == llvm.I1 and llvm.bits_of(old.if_false) == 0:
        return llvm.Binary("and", old.condition, old.if_true)
    return None


@llvm_rule
def equal_floats_are_the_same(old):
    if old.opcode == "fcmp" and old.predicate == "oeq" and old.left is old.right:
        return llvm.Compare("fcmp", "true", old.left, old.right)
    return None


@dialect_rule
def divsi_is_shrsi(old, builder):
    if old.name == "arith.divsi" and _is_power_of_two(bits := dialect.constant_value(old.operands[1])):
        amount = builder.constant(old.result.type, bits.bit_length() - 1)
        return builder.value("arith.shrsi", old.operands[0], amount)
    return None


RULES = {
    "wasm": {
        "x / 2^k -> x >> k": signed_division_is_a_shift,
        "x % 2^k -> x & mask": signed_remainder_is_a_mask,
        "x + 0.0 -> x": adding_float_zero_does_nothing,
        "!(x < y) -> x >= y": float_comparisons_have_opposites,
        "x << a << b -> x << a + b": shifts_add_up,
    },
    "llvm": {
        "sdiv x, 2^k -> ashr": sdiv_is_ashr,
        "sub nuw x, C -> add nuw x, -C": subtracting_is_adding_with_the_same_flags,
        "select c, x, false -> and": select_of_false_is_and,
        "fcmp oeq x, x -> true": equal_floats_are_the_same,
    },
    "dialect": {"divsi x, 2^k -> shrsi": divsi_is_shrsi},
}
