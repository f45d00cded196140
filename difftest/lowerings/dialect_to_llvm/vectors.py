"""What expansion leaves of the vector dialect. A vector of any rank is one row of lanes.

`vector.print` becomes a call of `printf`.
"""

from difftest.ir import dialect, llvm
from difftest.ir.dialect import Operation
from difftest.ir.dialect.dialects.vector.shared import shape_of
from difftest.ir.dialect.strings import to_bytes
from difftest.ir.llvm import DOUBLE, I32, I64, PTR, Value
from difftest.ir.machine.intrinsics.vectors import FLOAT_EXTREMES
from difftest.ir.numerics.floats import F64, format_of
from difftest.lowerings import counterparts
from difftest.lowerings.dialect_to_llvm.emitter import Emitter, Results, result_type
from difftest.model.errors import UnsupportedError

_REDUCTIONS = {kind: name for name, kind in counterparts.OF_REDUCTION.items() if name not in ("fadd", "fmul")}
_PUNCTUATION = {"newline": b"\n", "comma": b", ", "open": b"( ", "close": b" )", "no_punctuation": b""}
_PRINTF = llvm.FunctionType(I32, [PTR], variadic=True)


def lane_mask(operation: Operation) -> list[int | None]:
    return [None if lane < 0 else lane for lane in operation["mask"]]


class VectorLowering(Emitter):
    def visit_vector_broadcast(self, operation: Operation) -> Value:
        return self.builder.splat(self.values[operation.operands[0]], result_type(operation).lanes or 0)

    def visit_vector_shape_cast(self, operation: Operation) -> Value:
        return self.values[operation.operands[0]]

    def visit_vector_extract(self, operation: Operation) -> Value:
        vector, *dynamic = self.operands(operation)
        return self.builder.extractelement(vector, dynamic[0] if dynamic else operation["static_position"][0])

    def visit_vector_insert(self, operation: Operation) -> Value:
        lane, vector, *dynamic = self.operands(operation)
        return self.builder.insertelement(
            vector, lane, dynamic[0] if dynamic else operation["static_position"][0]
        )

    def visit_vector_shuffle(self, operation: Operation) -> Value:
        """LLVM wants two vectors of one length, so the shorter is padded."""
        first, second = self.operands(operation)
        split = first.type.lanes or 0
        length = max(split, second.type.lanes or 0)
        mask = [
            lane if lane is None or lane < split else lane - split + length for lane in lane_mask(operation)
        ]
        return self.builder.shufflevector(self._padded(first, length), self._padded(second, length), mask)

    def _padded(self, vector: Value, length: int) -> Value:
        count = vector.type.lanes or 0
        if count == length:
            return vector
        return self.builder.shufflevector(vector, None, [*range(count), *[None] * (length - count)])

    def visit_vector_interleave(self, operation: Operation) -> Value:
        first, second = self.operands(operation)
        count = first.type.lanes or 0
        mask = [lane // 2 + lane % 2 * count for lane in range(2 * count)]
        return self.builder.shufflevector(first, second, mask)

    def visit_vector_bitcast(self, operation: Operation) -> Value:
        return self.builder.bitcast(self.values[operation.operands[0]], result_type(operation))

    def visit_vector_from_elements(self, operation: Operation) -> Value:
        return self.vector(result_type(operation), self.operands(operation))

    def visit_vector_to_elements(self, operation: Operation) -> Results:
        return self.lanes(self.values[operation.operands[0]])

    def visit_vector_step(self, operation: Operation) -> Value:
        type = result_type(operation)
        return llvm.AggregateConstant(
            type, tuple(llvm.const(type.scalar, lane) for lane in range(type.lanes or 0))
        )

    def visit_vector_fma(self, operation: Operation) -> Value:
        return self.intrinsic("fmuladd", operation, *self.operands(operation))

    def visit_vector_reduction(self, operation: Operation) -> Value:
        (vector, *start), kind, type = self.operands(operation), operation["kind"], result_type(operation)
        if type.is_float and kind in ("add", "mul"):
            neutral = llvm.const(type, format_of(type.shape).one if kind == "mul" else 0)
            return self.intrinsic(f"vector.reduce.f{kind}", operation, start[0] if start else neutral, vector)
        reduction = _REDUCTIONS[kind]
        combine = FLOAT_EXTREMES.get(reduction, reduction)
        if vector.type.lanes == 1:  # nothing is computed, so a NaN keeps its bits
            result: Value = self.builder.extractelement(vector, 0)
        else:
            result = self.intrinsic(f"vector.reduce.{reduction}", operation, vector)
        if not start:
            return result
        if combine in llvm.INTRINSICS:
            return self.intrinsic(combine, operation, start[0], result)
        return self.builder.binary(combine, start[0], result)

    def visit_vector_print(self, operation: Operation) -> None:
        ending = _PUNCTUATION[operation["punctuation"]]
        if operation["stringLiteral"] is not None:
            text = to_bytes(operation["stringLiteral"])
            self._printf(text.replace(b"%", b"%%").replace(b"\0", b"%c"), [0] * text.count(0))
        elif not operation.operands:
            self._printf(ending, [])
        else:
            value, type = self.values[operation.operands[0]], operation.operands[0].type
            template, is_vector = _conversion(dialect.element_of(type)), isinstance(type, dialect.VectorType)
            for size in reversed(shape_of(operation.operands[0]) or [1] * is_vector):
                template = b"( " + b", ".join([template] * size) + b" )"
            self._printf(
                template + ending, [*map(self._promoted, self.lanes(value) if is_vector else [value])]
            )

    def _promoted(self, number: Value) -> Value:
        build, type = self.builder, number.type
        if type.is_integer:
            return build.resize(number, I64, signed=type is not llvm.I1)
        if type is DOUBLE:
            return number
        # Widening a NaN leaves its sign open, and the sign is printed.
        is_negative = build.icmp("slt", build.bitcast(number, llvm.IntType(type.bits)), 0)
        nan = build.select(is_negative, llvm.const(DOUBLE, F64.nan | F64.sign_bit), F64.nan)
        return build.select(build.fcmp("uno", number, number), nan, build.fpext(number, DOUBLE))

    def _printf(self, template: bytes, args: list[Value | int]) -> None:
        module = self.builder.module
        name = f".format.{template.hex()}"  # one global for each text
        if name not in module.globals:
            module.add_global(name, llvm.byte_string(template + b"\0"), constant=True, linkage="private")
        self.call_library("printf", _PRINTF, [module.globals[name], *args])


def _conversion(element: dialect.Type) -> bytes:
    if element is dialect.INDEX:
        return b"%lu"
    if not isinstance(element, dialect.IntegerType | dialect.FloatType) or element.width > 64:
        raise UnsupportedError("vector.print of such a type", element.text)
    return b"%g" if isinstance(element, dialect.FloatType) else b"%ld"
