"""Turns the recipes into a rule for each numeric operator."""

from difftest.ir import llvm, wasm
from difftest.ir.llvm import I1, I32, IntType, Value
from difftest.lowerings.wasm_to_llvm.body import Body
from difftest.lowerings.wasm_to_llvm.code import Code
from difftest.lowerings.wasm_to_llvm.representation import lanes_of
from difftest.lowerings.wasm_to_llvm.rules import floats, integers
from difftest.lowerings.wasm_to_llvm.rules.opcodes import Opcode, Recipe
from difftest.lowerings.wasm_to_llvm.rules.registry import Rule, lowers, names_in


def _extract_lane(code: Code, op: Opcode, vector: Value, lane: int) -> Value:
    value = code.extractelement(vector, lane)
    return code.resize(value, I32, signed=op.signed) if op.sign else value


_MOVES: dict[str, Recipe] = {
    "reinterpret": lambda code, op, value: code.bitcast(value, op.shape),
    "splat": lambda code, op, value: code.splat(code.trunc(value, op.shape.scalar), op.shape.lanes),
    "extract_lane": _extract_lane,
    "replace_lane": lambda code, op, vector, value, lane: code.insertelement(
        vector, code.trunc(value, op.shape.scalar), lane
    ),
}


def _operand(body: Body, op: Opcode, value: Value) -> Value:
    if not value.type.lanes:
        return value
    vector = body.view(value, op.source)
    return body.shufflevector(vector, None, op.lanes) if op.lanes else vector


def _whole(body: Body, op: Opcode, result: Value) -> Value:
    lanes = result.type.lanes
    if lanes and result.type.scalar is I1:
        return body.sext(result, lanes_of(IntType(op.shape.scalar.bits)))
    return (
        body.shufflevector(result, llvm.zero(result.type), range(2 * lanes)) if lanes and op.pads else result
    )


def _rule(op: Opcode, recipe: Recipe) -> Rule:
    def rule(body: Body, node: wasm.Instr) -> None:
        operands = [_operand(body, op, value) for value in body.take(len(node.op.params))]
        body.push(_whole(body, op, recipe(body, op, *operands, *node.args)))

    return rule


def _register() -> None:
    for name in names_in(wasm.Family.NUMERIC):
        op = Opcode.of(name)
        recipes = floats.RECIPES if op.shape.is_float else integers.RECIPES
        if recipe := recipes.get(op.verb) or _MOVES.get(op.verb):
            lowers(name)(_rule(op, recipe))


_register()
