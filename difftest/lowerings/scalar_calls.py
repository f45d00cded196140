"""Makes a case of the dialect IR one whose calls pass only scalars and vectors.

Each call with a tensor or a buffer gets a function of its own, which builds the arguments, makes the call,
and hands every number of the outcome to a host function.
"""

from dataclasses import replace

from difftest.ir import dialect
from difftest.ir.dialect import I8, Builder, MemRefType, Module, Operation, Strided, TensorType, Type, Value
from difftest.ir.dialect.dialects.slices import mixed_options
from difftest.ir.dialect.interpreter.arguments import BLOCK_ALIGNMENT, Argument, arranged
from difftest.ir.dialect.interpreter.boundary import exports, is_array
from difftest.ir.dialect.shaped import AnyMemRefType, RankedType
from difftest.ir.dialect.types import element_count
from difftest.lowerings.lowering import Lowered
from difftest.model.arrays import has_arrays
from difftest.model.cases import Call, Case
from difftest.model.errors import UnsupportedError
from difftest.model.hosts import HOST_PREFIX
from difftest.model.outcomes import Outcome, Result, Status
from difftest.model.values import Kind, Signature

REPORTER = f"{HOST_PREFIX}result_"
_WRAPPER = "difftest_call_"


def with_scalar_calls(case: Case[Module]) -> Lowered[Module]:
    """The case itself if its calls have no array. Its functions keep their types, and stay public."""
    signatures = exports(case.program)
    if not any(has_arrays(signatures[call.function]) for call in case.calls):
        return Lowered(case, lambda outcome: outcome)
    wrappers = _Wrappers(dialect.clone(case.program))
    calls = tuple(
        wrappers.add(call, signature) if has_arrays(signature := signatures[call.function]) else call
        for call in case.calls
    )
    return Lowered(replace(case, program=wrappers.module, calls=calls), _read_back)


def _read_back(outcome: Outcome) -> Outcome:
    return replace(outcome, results=tuple(map(_with_reported_values, outcome.results)))


def _with_reported_values(result: Result) -> Result:
    if not result.state:
        return result
    calls = result.state.host_calls
    reported = [call.args[0] for call in calls if call.name.startswith(REPORTER)]
    others = tuple(call for call in calls if not call.name.startswith(REPORTER))
    values = (*result.values, *reported) if result.status is Status.RETURNED else result.values
    return replace(result, values=values, state=replace(result.state, host_calls=others))


class _Wrappers:
    def __init__(self, module: Module) -> None:
        self.module = module
        self._symbols = module.symbols()
        self._top = self._code = Builder(module.body)
        self._reporters: dict[Type, Operation] = {}
        self._count = 0
        if any(name.startswith((_WRAPPER, REPORTER)) for name in self._symbols):
            raise UnsupportedError("a program with a name that the wrappers of its calls need")

    def _name(self, prefix: str) -> str:
        self._count += 1
        return f"{prefix}{self._count}"

    def add(self, call: Call, signature: Signature) -> Call:
        callee = self._symbols[call.function]
        params = callee["function_type"].params
        plain = [type_ for type_ in params if not is_array(type_)]
        wrapper = self._top.function(self._name(_WRAPPER), plain, ())
        self._code = Builder(wrapper.regions[0].entry)
        scalars, (values, sizes) = iter(self._code.block.arguments), arranged(call.args, params)
        blocks = {
            block: self._code.value("memref.alloc", to=MemRefType((size,), I8), alignment=BLOCK_ALIGNMENT)
            for block, size in sizes.items()
        }
        args = [
            self._argument(value, type_, blocks) if is_array(type_) else next(scalars)
            for value, type_ in zip(values, params, strict=True)
        ]
        for result in self._code.call(callee, *args):
            self._report_whole(result)
        arrays = [(arg, value) for arg, value in zip(args, values, strict=True) if type(value) is Argument]
        for arg, argument in arrays:
            if argument.array.is_buffer:
                self._report_whole(self._with_rank(arg, len(argument.array.sizes)))
        self._code.op("func.return")
        pairs = zip(call.args, signature.params, strict=True)
        return Call(wrapper["sym_name"], tuple(arg for arg, shape in pairs if shape.kind is not Kind.ARRAY))

    def _argument(self, argument: Argument, type_: Type, blocks: dict[int, Value]) -> Value:
        (array, block, base, offset, strides), element, code = argument, dialect.element_of(type_), self._code
        if isinstance(element, dialect.VectorType):
            raise UnsupportedError("an argument whose elements are vectors, outside the interpreter")
        content = dialect.DenseAttr(tuple(array.elements), TensorType(array.sizes, element))
        if not isinstance(type_, AnyMemRefType):
            return self._cast(code.value("arith.constant", to=content.type, value=content), type_)
        room = max(0, ((element_count(blocks[block].type) or 0) - base) // element.layout.stride)
        row = code.value(
            "memref.view", blocks[block], code.index_constant(base), to=MemRefType((room,), element)
        )
        # MLIR takes no stride of zero in a type.
        view = MemRefType(array.sizes, element, Strided(tuple(stride or None for stride in strides), offset))
        layout = mixed_options(
            offsets=[offset], sizes=array.sizes, strides=[it or code.index_constant(0) for it in strides]
        )
        buffer = code.grouped("memref.reinterpret_cast", source=[row], results=[view], **layout).result
        if array.elements:
            code.op("memref.copy", self._constant(content, MemRefType(array.sizes, element)), buffer)
        if type_.space:
            buffer = code.value("memref.memory_space_cast", buffer, to=replace(view, space=type_.space))
        return self._cast(buffer, type_)

    def _constant(self, content: dialect.DenseAttr, type_: Type) -> Value:
        name = self._name(f"{_WRAPPER}input_")
        self._top.op(
            "memref.global",
            sym_name=name,
            sym_visibility="private",
            type=type_,
            initial_value=content,
            constant=True,
        )
        return self._code.value("memref.get_global", to=type_, name=name)

    def _cast(self, value: Value, type_: Type) -> Value:
        kind = "memref" if isinstance(type_, AnyMemRefType) else "tensor"
        return value if value.type is type_ else self._code.value(f"{kind}.cast", value, to=type_)

    def _with_rank(self, buffer: Value, rank: int) -> Value:
        type_, unknown = buffer.type, (None,) * rank
        if isinstance(type_, RankedType) or not isinstance(type_, AnyMemRefType):
            return buffer
        return self._cast(buffer, MemRefType(unknown, type_.element, Strided(unknown, None), type_.space))

    def _report(self, code: Builder, value: Value) -> None:
        if value.type not in self._reporters:
            self._reporters[value.type] = self._top.declare(self._name(REPORTER), [value.type], ())
        code.call(self._reporters[value.type], value)

    def _report_whole(self, value: Value) -> None:
        type_, code = value.type, self._code
        if not is_array(type_):
            self._report(code, value)
            return
        if not isinstance(type_, RankedType):
            raise UnsupportedError("a result with no rank, outside the interpreter")
        sizes = [
            code.value(f"{type_.keyword}.dim", value, code.index_constant(at))
            for at in range(len(type_.shape))
        ]
        for number in (code.index_constant(len(sizes)), *sizes):
            self._report(code, number)
        zero, one, bodies = code.index_constant(0), code.index_constant(1), []
        for size in sizes:
            bodies.append(code.for_(zero, size, one).regions[0].entry)
            code = code.at(bodies[-1])
        read = "memref.load" if isinstance(type_, MemRefType) else "tensor.extract"
        self._report(code, code.value(read, value, *(body.arguments[0] for body in bodies)))
        for body in bodies:
            code.at(body).op("scf.yield")
