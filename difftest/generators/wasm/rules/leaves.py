"""The values at the bottom of an expression."""

from difftest.generators.wasm.expressions import Expr, read
from difftest.generators.wasm.kinds import Topic
from difftest.generators.wasm.numeric import convert, literal
from difftest.generators.wasm.objects import fresh, variable_of
from difftest.generators.wasm.operands import opaque
from difftest.generators.wasm.rules.memory import plain_load
from difftest.generators.wasm.rules.variables import global_value
from difftest.generators.wasm.rules.vectors import from_scalar
from difftest.generators.wasm.scope import Scope
from difftest.ir.wasm import V128, NumType, RefType, ValType, shape_of
from difftest.model.values import Shape

_PARAMS_OF_ONE_TYPE = 3


def leaf(scope: Scope, type_: ValType, view: Shape | None) -> Expr:
    if isinstance(type_, RefType):
        return variable_of(scope, type_) or fresh(scope, type_, 0)
    if scope.choices.chance(scope.swarm.literal_chance):
        return literal(scope, type_, view)
    return changing(scope, type_, view)


def changing(scope: Scope, type_: NumType, view: Shape | None) -> Expr:
    choices = scope.choices
    if choices.chance(scope.swarm.load_chance) and scope.budget > -20 and (load := plain_load(scope, type_)):
        return load
    if type_ is V128 and choices.chance(0.1) and (vector := from_scalar(scope, V128, 1)):
        return vector
    if Topic.GLOBALS in scope.swarm.topics and choices.chance(0.1):
        return global_value(scope, type_, 0)
    fitting = [each for each in scope.variables if each.type is type_]
    unobserved = [each for each in fitting if each.unobserved]
    if unobserved and choices.chance(0.6):
        return read(choices.pick(unobserved))
    if scope.spare_params and choices.below(_PARAMS_OF_ONE_TYPE) >= len(fitting):
        scope.spare_params -= 1
        return read(scope.add_param(type_))
    if fitting:
        return read(choices.pick(fitting))
    numbers = [each for each in scope.variables if isinstance(each.type, NumType)]
    if numbers:
        return convert(scope, read(choices.pick(numbers)), type_)
    return opaque(scope, type_, scope.draft.pool.literal(view or shape_of(type_)))
