"""Making, testing and casting references."""

from difftest.ir import llvm, wasm
from difftest.ir.llvm import Value, const
from difftest.lowerings.wasm_to_llvm import heap
from difftest.lowerings.wasm_to_llvm.body import Body
from difftest.lowerings.wasm_to_llvm.representation import HOST_TAG, I31_TAG, REFERENCE, TAG_MASK
from difftest.lowerings.wasm_to_llvm.rules.registry import lowers
from difftest.model.outcomes import Trap

_TOPS = (wasm.Heap.ANY, wasm.Heap.FUNC, wasm.Heap.EXTERN, wasm.Heap.EXN)
_COMPOSITES: dict[wasm.Heap, type] = {wasm.Heap.STRUCT: wasm.StructType, wasm.Heap.ARRAY: wasm.ArrayType}


@lowers("ref.null", "ref.func")
def _constant(body: Body, node: wasm.Instr) -> None:
    body.push(
        const(REFERENCE, body.instance.survey.handles[node.args[0]] if node.op.name == "ref.func" else 0)
    )


@lowers("ref.is_null")
def _is_null(body: Body, node: wasm.Instr) -> None:
    body.push(body.icmp("eq", body.pop(), 0))


@lowers("ref.as_non_null")
def _as_non_null(body: Body, node: wasm.Instr) -> None:
    body.non_null(body.stack[-1])


@lowers("ref.eq")
def _equal(body: Body, node: wasm.Instr) -> None:
    left, right = body.take(2)
    body.push(body.icmp("eq", left, right))


@lowers("any.convert_extern", "extern.convert_any")
def _convert(body: Body, node: wasm.Instr) -> None:
    """Both hierarchies have the same bits."""


@lowers("ref.i31")
def _i31(body: Body, node: wasm.Instr) -> None:
    body.push(body.or_(body.shl(body.pop(), 1), I31_TAG))


@lowers("i31.get_s", "i31.get_u")
def _i31_get(body: Body, node: wasm.Instr) -> None:
    body.push(body.binary("ashr" if node.op.name.endswith("_s") else "lshr", body.non_null(body.pop()), 1))


@lowers("br_on_null")
def _br_on_null(body: Body, node: wasm.Instr) -> None:
    reference = body.pop()
    body.branch_if(body.icmp("eq", reference, 0), body.edge_to_label(node.args[0]))
    body.push(reference)


@lowers("br_on_non_null")
def _br_on_non_null(body: Body, node: wasm.Instr) -> None:
    body.branch_if(body.icmp("ne", body.stack[-1], 0), body.edge_to_label(node.args[0]))
    body.pop()


@lowers("br_on_cast", "br_on_cast_fail")
def _br_on_cast(body: Body, node: wasm.Instr) -> None:
    label, _, target = node.args
    fits = _has_type(body, body.stack[-1], target)
    body.branch_if(fits if node.op.name == "br_on_cast" else body.not_(fits), body.edge_to_label(label))


@lowers("ref.test_non_null", "ref.test_nullable")
def _test(body: Body, node: wasm.Instr) -> None:
    body.push(_has_type(body, body.pop(), _target_of(node)))


@lowers("ref.cast_non_null", "ref.cast_nullable")
def _cast(body: Body, node: wasm.Instr) -> None:
    body.fail_if(body.not_(_has_type(body, body.stack[-1], _target_of(node))), Trap.CAST_FAILURE)


def _target_of(node: wasm.Instr) -> wasm.RefType:
    return wasm.RefType(node.args[0], nullable=node.op.name.endswith("_nullable"))


def _has_type(body: Body, reference: Value, type_: wasm.RefType) -> Value:
    fits = _is_instance(body, reference, type_.heap)
    return body.or_(fits, body.icmp("eq", reference, 0)) if type_.nullable else fits


def _is_instance(body: Body, reference: Value, type_: wasm.HeapType) -> Value:
    """Null is an instance of nothing."""
    survey, types = body.instance.survey, body.instance.source.types
    if isinstance(type_, int):
        if isinstance(types[type_].composite, wasm.FuncType):
            return _is_within(body, reference, survey.handles_of_type(type_))
        return _is_within(body, _type_number(body, reference), survey.type_numbers[type_])
    if type_ in _COMPOSITES:
        return _is_within(body, _type_number(body, reference), survey.numbers_of_kind[_COMPOSITES[type_]])
    if type_ is wasm.Heap.I31:
        return body.icmp("ne", body.and_(reference, I31_TAG), 0)
    if type_ is wasm.Heap.EQ:
        return body.and_(
            body.icmp("ne", reference, 0), body.icmp("ne", body.and_(reference, TAG_MASK), HOST_TAG)
        )
    return body.icmp("ne", reference, 0) if type_ in _TOPS else llvm.FALSE


def _type_number(body: Body, reference: Value) -> Value:
    """0 for what is not an object."""
    is_untagged = body.icmp("eq", body.and_(reference, TAG_MASK), 0)
    return heap.header_of(body, body.select(is_untagged, reference, 0))


def _is_within(body: Body, number: Value, numbers: range) -> Value:
    if len(numbers) == 1:
        return body.icmp("eq", number, numbers.start)
    return body.icmp("ult", body.sub(number, numbers.start), len(numbers))
