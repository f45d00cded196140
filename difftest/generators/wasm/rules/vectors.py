"""The ways between scalars and vectors, which engines merge with what is around them."""

from difftest.generators.wasm.catalog import OPCODES, STRICT_OPCODES, VECTOR_VIEWS, Opcode, lane_prefix
from difftest.generators.wasm.expressions import Code, Expr
from difftest.generators.wasm.kinds import Topic
from difftest.generators.wasm.numeric import apply, compute
from difftest.generators.wasm.observe import observe
from difftest.generators.wasm.rules.rule import StatementRule, ValueRule
from difftest.generators.wasm.scope import Scope
from difftest.ir.wasm import F32, F64, I32, I64, V128, ValType
from difftest.model.values import Shape


def _by_view(*stems: str) -> dict[Shape, list[Opcode]]:
    opcodes = [opcode for opcode in STRICT_OPCODES if opcode.stem in stems]
    return {
        view: [opcode for opcode in opcodes if opcode.row.name.startswith((lane_prefix(view), "v128"))]
        for view in VECTOR_VIEWS
    }


_MAKERS = _by_view("splat", "replace")
_READERS = _by_view("extract", "all", "any", "bitmask")


def _pick(scope: Scope, opcodes: dict[Shape, list[Opcode]]) -> Opcode | None:
    view = scope.choices.pick([view for view in scope.swarm.views if view.lanes] or VECTOR_VIEWS)
    opcode = scope.choices.pick(opcodes[view])
    return opcode if scope.swarm.has(opcode.row.name) else None


def from_scalar(scope: Scope, type_: ValType, depth: int) -> Expr | None:
    opcode = _pick(scope, _MAKERS)
    if opcode is None:
        return None
    return apply(scope, opcode, [scope.operand(param, depth) for param in opcode.row.params])


def to_scalar(scope: Scope, vector: Expr) -> Expr:
    opcode = _pick(scope, _READERS)
    return apply(scope, opcode, [vector]) if opcode else vector


def _from_vector(scope: Scope, type_: ValType, depth: int) -> Expr | None:
    opcode = _pick(scope, _READERS)
    return compute(scope, opcode, depth) if opcode and opcode.row.results == (type_,) else None


def _shuffle(scope: Scope, type_: ValType, depth: int) -> Expr:
    """It has a topic of its own, since engines have more patterns for it than for any other operator."""
    return compute(scope, OPCODES["i8x16.shuffle"], depth)


def _show_shuffle(scope: Scope) -> Code:
    return observe(scope, _shuffle(scope, V128, 1))


def _show_lane(scope: Scope) -> Code | None:
    opcode = _pick(scope, _READERS)
    return observe(scope, compute(scope, opcode, 2)) if opcode else None


VALUES = (
    ValueRule(Topic.SHUFFLES, _shuffle, 4, "i8x16.shuffle", numbers=(V128,)),
    ValueRule(Topic.ALWAYS, from_scalar, 3, "v128.const", numbers=(V128,)),
    ValueRule(Topic.ALWAYS, _from_vector, 4, "v128.const", numbers=(I32, I64, F32, F64)),
)
STATEMENTS = (
    StatementRule(Topic.ALWAYS, _show_lane, 1, "v128.const"),
    StatementRule(Topic.SHUFFLES, _show_shuffle, 2, "i8x16.shuffle"),
)
