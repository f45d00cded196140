"""Turns the recipes into a rule for each numeric operator."""

from difftest.ir import llvm, wasm
from difftest.ir.llvm import I1, I32, IntType, Value
from difftest.lowerings.wasm_to_llvm.body import Body
from difftest.lowerings.wasm_to_llvm.code import Code
from difftest.lowerings.wasm_to_llvm.representation import lanes_of
from difftest.lowerings.wasm_to_llvm.rules import floats, integers
from difftest.lowerings.wasm_to_llvm.rules.forms import Form, Recipe
from difftest.lowerings.wasm_to_llvm.rules.registry import Rule, lowers, names_in


def _extract_lane(code: Code, form: Form, vector: Value, lane: int) -> Value:
    value = code.extractelement(vector, lane)
    return code.resize(value, I32, signed=form.signed) if form.sign else value


_MOVES: dict[str, Recipe] = {
    "reinterpret": lambda code, form, value: code.bitcast(value, form.shape),
    "splat": lambda code, form, value: code.splat(code.trunc(value, form.shape.scalar), form.shape.lanes),
    "extract_lane": _extract_lane,
    "replace_lane": lambda code, form, vector, value, lane: code.insertelement(
        vector, code.trunc(value, form.shape.scalar), lane
    ),
}


def _operand(body: Body, form: Form, value: Value) -> Value:
    if not value.type.lanes:
        return value
    vector = body.view(value, form.source)
    return body.shufflevector(vector, None, form.lanes) if form.lanes else vector


def _whole(body: Body, form: Form, result: Value) -> Value:
    lanes = result.type.lanes
    if lanes and result.type.scalar is I1:
        return body.sext(result, lanes_of(IntType(form.shape.scalar.bits)))
    return (
        body.shufflevector(result, llvm.zero(result.type), range(2 * lanes))
        if lanes and form.pads
        else result
    )


def _rule(form: Form, recipe: Recipe) -> Rule:
    def rule(body: Body, node: wasm.Instr) -> None:
        operands = [_operand(body, form, value) for value in body.take(len(node.op.params))]
        body.push(_whole(body, form, recipe(body, form, *operands, *node.args)))

    return rule


def _register() -> None:
    for name in names_in(wasm.Family.NUMERIC):
        form = Form.of(name)
        recipes = floats.RECIPES if form.shape.is_float else integers.RECIPES
        if recipe := recipes.get(form.verb) or _MOVES.get(form.verb):
            lowers(name)(_rule(form, recipe))


_register()
