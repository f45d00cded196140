"""Wide arithmetic, as arithmetic on i128."""

from difftest.ir import wasm
from difftest.ir.llvm import I64, IntType, Value, const
from difftest.lowerings.wasm_to_llvm.body import Body
from difftest.lowerings.wasm_to_llvm.rules.registry import lowers

_I128 = IntType(128)
_HALF = const(_I128, 64)


def _joined(body: Body, low: Value, high: Value) -> Value:
    return body.binary("or", body.zext(low, _I128), body.binary("shl", body.zext(high, _I128), _HALF))


def _push_halves(body: Body, whole: Value) -> None:
    body.push(body.trunc(whole, I64))
    body.push(body.trunc(body.binary("lshr", whole, _HALF), I64))


@lowers("i64.add128", "i64.sub128")
def _add_or_subtract(body: Body, node: wasm.Instr) -> None:
    halves = body.take(4)
    opcode = "add" if node.op.name == "i64.add128" else "sub"
    _push_halves(body, body.binary(opcode, _joined(body, *halves[:2]), _joined(body, *halves[2:])))


@lowers("i64.mul_wide_s", "i64.mul_wide_u")
def _multiply(body: Body, node: wasm.Instr) -> None:
    left, right = (body.resize(each, _I128, signed=node.op.name.endswith("_s")) for each in body.take(2))
    _push_halves(body, body.binary("mul", left, right))
