"""Recipes for the operators whose shape is of floats.

LLVM's arithmetic may pass on a signalling NaN and Wasm's may not, so each NaN that it makes is replaced by
the canonical one, which Wasm always allows. In a chain of arithmetic only the last replacement is used.
"""

from difftest.ir import llvm
from difftest.ir.llvm import IntType, Value, const
from difftest.lowerings.wasm_to_llvm.code import Code
from difftest.lowerings.wasm_to_llvm.rules.opcodes import Opcode, Recipe

_PREDICATES = {"eq": "oeq", "ne": "une", "lt": "olt", "gt": "ogt", "le": "ole", "ge": "oge"}


def _nan(type_: llvm.Type) -> Value:
    assert isinstance(type_.scalar, llvm.FloatType)
    return const(type_, type_.scalar.format.nan)


def _ignoring_nan_bits(recipe: Recipe) -> Recipe:
    return lambda code, op, *operands: recipe(
        code, op, *(code.unquieted.get(each, each) for each in operands)
    )


def _arithmetic(recipe: Recipe) -> Recipe:
    def quieting(code: Code, op: Opcode, *operands: Value) -> Value:
        result = recipe(code, op, *operands)
        quieted = code.select(code.fcmp("uno", result, result), _nan(result.type), result)
        code.unquieted[quieted] = result
        return quieted

    return _ignoring_nan_bits(quieting)


def _binary(opcode: str) -> Recipe:
    return _arithmetic(lambda code, op, left, right: code.binary(opcode, left, right))


def _intrinsic(name: str) -> Recipe:
    return lambda code, op, *operands: code.intrinsic(name, *operands)


def _comparison(predicate: str) -> Recipe:
    return _ignoring_nan_bits(lambda code, op, left, right: code.fcmp(predicate, left, right))


def _extremum(predicate: str, merge: str) -> Recipe:
    """LLVM 14 cannot compile llvm.minimum for x86-64. Merging equal operands' bits picks the right zero."""

    def recipe(code: Code, op: Opcode, left: Value, right: Value) -> Value:
        bits = left.type.with_scalar(IntType(left.type.scalar.bits))
        merged = code.bitcast(
            code.binary(merge, code.bitcast(left, bits), code.bitcast(right, bits)), left.type
        )
        chosen = code.select(code.fcmp(predicate, left, right), left, right)
        ordered = code.select(code.fcmp("oeq", left, right), merged, chosen)
        return code.select(code.fcmp("uno", left, right), _nan(left.type), ordered)

    return recipe


def _multiply_add(code: Code, op: Opcode, left: Value, right: Value, addend: Value) -> Value:
    """Unfused, which needs no library on any processor."""
    return code.fadd(code.fmul(code.fneg(left) if op.verb == "relaxed_nmadd" else left, right), addend)


RECIPES: dict[str, Recipe] = {
    **{verb: _binary(f"f{verb}") for verb in ("add", "sub", "mul", "div")},
    **{verb: _arithmetic(_intrinsic(verb)) for verb in ("sqrt", "ceil", "floor", "trunc")},
    **{verb: _comparison(predicate) for verb, predicate in _PREDICATES.items()},
    **dict.fromkeys(("min", "relaxed_min"), _extremum("olt", "or")),
    **dict.fromkeys(("max", "relaxed_max"), _extremum("ogt", "and")),
    **dict.fromkeys(("relaxed_madd", "relaxed_nmadd"), _arithmetic(_multiply_add)),
    "nearest": _arithmetic(_intrinsic("roundeven")),
    "abs": _intrinsic("fabs"),
    "copysign": _intrinsic("copysign"),
    "neg": lambda code, op, value: code.fneg(value),
    "pmin": lambda code, op, left, right: code.select(code.fcmp("olt", right, left), right, left),
    "pmax": lambda code, op, left, right: code.select(code.fcmp("olt", left, right), right, left),
    "convert": lambda code, op, value: code.cast(f"{op.sign}itofp", value, op.converted(value)),
    "demote": _arithmetic(lambda code, op, value: code.fptrunc(value, op.converted(value))),
    "promote": _arithmetic(lambda code, op, value: code.fpext(value, op.converted(value))),
}
