"""Instantiation, as a function that a case calls first."""

from difftest.ir import llvm, wasm
from difftest.ir.llvm import I64, Value, const
from difftest.lowerings.wasm_to_llvm.body import Body
from difftest.lowerings.wasm_to_llvm.instance import Instance
from difftest.lowerings.wasm_to_llvm.spans import Span
from difftest.lowerings.wasm_to_llvm.visitor import lower_code

START = "instantiate"


def lower_start(instance: Instance) -> bool:
    """Adds the function, unless the globals' initial values already say it all. Says which."""
    body = Body(instance, instance.module.add_function(START, llvm.FunctionType(llvm.VOID)))
    _evaluate_items(body)
    _copy_active_segments(body)
    if instance.source.start is not None:
        lower_code(body, (wasm.instr("call", instance.source.start),))
    if not body.function.entry.instructions:
        del instance.module.functions[START]
        return False
    body.leave([])
    body.finish()
    return True


def _evaluate(body: Body, expression: wasm.InstrSeq) -> Value:
    lower_code(body, expression)
    return body.pop()


def _evaluate_items(body: Body) -> None:
    instance, source = body.instance, body.instance.source
    for global_, variable in zip(source.globals, instance.globals, strict=True):
        if not global_.imported and not instance.static_value(global_.init):
            body.store(_evaluate(body, global_.init), variable)
    for table, store in zip(source.tables, instance.tables, strict=True):
        if table.init and llvm.bits_of(value := _evaluate(body, table.init)) != 0:
            store.span.fill(body, store.span.base, value, const(I64, table.minimum))
    for element, span in zip(source.elements, instance.elements, strict=True):
        for index, item in enumerate(element.items):
            if not instance.static_value(item):
                body.store(_evaluate(body, item), span.address(body, const(I64, index)))


def _copy_active_segments(body: Body) -> None:
    instance, source = body.instance, body.instance.source
    for element, span in zip(source.elements, instance.elements, strict=True):
        if element.offset is not None:
            _copy(body, instance.tables[element.table].span, element.offset, span, len(element.items))
    for data, span in zip(source.datas, instance.datas, strict=True):
        if data.offset is not None:
            _copy(body, instance.memories[data.memory].span, data.offset, span, len(data.content))


def _copy(body: Body, target: Span, offset: wasm.InstrSeq, segment: Span, count: int) -> None:
    address = target.locate(body, _evaluate(body, offset), count)
    if count:
        body.intrinsic(
            "memcpy", address, segment.base, const(I64, count * segment.element.default_layout.stride), 0
        )
