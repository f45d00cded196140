"""The ways between scalars and vectors, which engines merge with what is around them."""

from difftest.generators.wasm.catalog import FORMS, STRICT_FORMS, VECTOR_VIEWS, Form, lane_prefix
from difftest.generators.wasm.expressions import Code, Expr
from difftest.generators.wasm.numeric import apply, compute
from difftest.generators.wasm.observe import observe
from difftest.generators.wasm.rules.rule import StatementRule, ValueRule
from difftest.generators.wasm.scope import Scope
from difftest.generators.wasm.swarm import Topic
from difftest.ir.wasm import F32, F64, I32, I64, V128, ValType
from difftest.model.values import Shape


def _by_view(*stems: str) -> dict[Shape, list[Form]]:
    forms = [form for form in STRICT_FORMS if form.stem in stems]
    return {
        view: [form for form in forms if form.row.name.startswith((lane_prefix(view), "v128"))]
        for view in VECTOR_VIEWS
    }


_MAKERS = _by_view("splat", "replace")
_READERS = _by_view("extract", "all", "any", "bitmask")


def _pick(scope: Scope, forms: dict[Shape, list[Form]]) -> Form | None:
    view = scope.choices.pick([view for view in scope.swarm.views if view.lanes] or VECTOR_VIEWS)
    form = scope.choices.pick(forms[view])
    return form if scope.swarm.has(form.row.name) else None


def from_scalar(scope: Scope, type_: ValType, depth: int) -> Expr | None:
    form = _pick(scope, _MAKERS)
    if form is None:
        return None
    return apply(scope, form, [scope.operand(param, depth) for param in form.row.params])


def to_scalar(scope: Scope, vector: Expr) -> Expr:
    form = _pick(scope, _READERS)
    return apply(scope, form, [vector]) if form else vector


def _from_vector(scope: Scope, type_: ValType, depth: int) -> Expr | None:
    form = _pick(scope, _READERS)
    return compute(scope, form, depth) if form and form.row.results == (type_,) else None


def _shuffle(scope: Scope, type_: ValType, depth: int) -> Expr:
    """It has a topic of its own, since engines have more patterns for it than for any other operator."""
    return compute(scope, FORMS["i8x16.shuffle"], depth)


def _show_shuffle(scope: Scope) -> Code:
    return observe(scope, _shuffle(scope, V128, 1))


def _show_lane(scope: Scope) -> Code | None:
    form = _pick(scope, _READERS)
    return observe(scope, compute(scope, form, 2)) if form else None


VALUES = (
    ValueRule(Topic.SHUFFLES, _shuffle, 4, "i8x16.shuffle", numbers=(V128,)),
    ValueRule(Topic.ALWAYS, from_scalar, 3, "v128.const", numbers=(V128,)),
    ValueRule(Topic.ALWAYS, _from_vector, 4, "v128.const", numbers=(I32, I64, F32, F64)),
)
STATEMENTS = (
    StatementRule(Topic.ALWAYS, _show_lane, 1, "v128.const"),
    StatementRule(Topic.SHUFFLES, _show_shuffle, 2, "i8x16.shuffle"),
)
