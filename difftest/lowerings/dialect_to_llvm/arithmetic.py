"""The arith, math and ub dialects, and builtin's cast."""

from functools import partial

from difftest.ir import llvm
from difftest.ir.dialect import Operation
from difftest.ir.dialect.types import ShapedType
from difftest.ir.llvm import Value
from difftest.ir.llvm.opcodes import CASTS, FLAGS
from difftest.ir.numerics.floats import format_of
from difftest.lowerings import counterparts
from difftest.lowerings.dialect_to_llvm.emitter import Emitter, Results, result_type
from difftest.lowerings.dialect_to_llvm.types import constant_of, lower_type
from difftest.model.errors import UnsupportedError

_OPCODES = {name: opcode for opcode, name in counterparts.OF_OPCODE.items()}
_INTRINSICS = {name: intrinsic for intrinsic, name in counterparts.OF_INTRINSIC.items()}
# fmt: off
_LIBM = {"powf": "pow"} | {name: name for name in (
    "acos", "acosh", "asin", "asinh", "atan", "atan2", "atanh", "cbrt", "cos", "cosh", "erf", "erfc",
    "exp", "exp2", "expm1", "log", "log10", "log1p", "log2", "sin", "sinh", "tan", "tanh",
)}
# fmt: on
_LIBM_SUFFIXES = {32: "f", 64: "", 128: "f128"}


class ArithmeticLowering(Emitter):
    def visit_builtin_unrealized_conversion_cast(self, operation: Operation) -> Results:
        values = self.operands(operation)
        if [value.type for value in values] != [lower_type(result.type) for result in operation.results]:
            raise UnsupportedError(f"{operation.name} between types that are lowered differently")
        return values

    def visit_ub_poison(self, operation: Operation) -> Value:
        return llvm.Poison(result_type(operation))

    def visit_arith_constant(self, operation: Operation) -> Value:
        return constant_of(operation["value"], result_type(operation))

    def visit_arith(self, operation: Operation) -> Results:
        if operation.name in _OPCODES:
            return self.instruction(_OPCODES[operation.name], operation)
        if operation.name not in _INTRINSICS:
            return self.visit_operation(operation)
        name = _INTRINSICS[operation.name]
        literals = [0] * len(llvm.INTRINSICS[name].immediates)
        return self.intrinsic(name, operation, *self.operands(operation), *literals)

    def instruction(self, opcode: str, operation: Operation) -> Value:
        """A cast or a binary instruction."""
        flags = operation.flags.intersection(FLAGS.get(opcode, ()))
        if opcode in CASTS:
            return self.builder.cast(opcode, self._cast_operand(operation), result_type(operation), *flags)
        left, right = self.operands(operation)
        return self.builder.binary(opcode, left, right, *flags)

    def _cast_operand(self, operation: Operation) -> Value:
        type_ = operation.result.type
        if isinstance(type_, ShapedType) and type_.is_modelled and not type_.machine_shape.bits:
            raise UnsupportedError(f"{operation.name} on a {type_.keyword}")
        if operation.properties.get("roundingmode") not in (None, "to_nearest_even"):
            raise UnsupportedError("a rounding mode")
        return self.values[operation.operands[0]]

    def visit_arith_index_cast(self, operation: Operation) -> Value:
        return self.builder.resize(self._cast_operand(operation), result_type(operation), signed=True)

    def visit_arith_index_castui(self, operation: Operation) -> Value:
        return self.builder.resize(self._cast_operand(operation), result_type(operation))

    def visit_arith_negf(self, operation: Operation) -> Value:
        return self.builder.fneg(self.values[operation.operands[0]], *operation.flags)

    def visit_arith_cmpi(self, operation: Operation) -> Value:
        left, right = self.operands(operation)
        return self.builder.icmp(operation["predicate"], left, right)

    def visit_arith_cmpf(self, operation: Operation) -> Value:
        left, right = self.operands(operation)
        return self.builder.fcmp(operation["predicate"].lstrip("_"), left, right, *operation.flags)

    def visit_arith_select(self, operation: Operation) -> Value:
        condition, if_true, if_false = self.operands(operation)
        return self.builder.select(condition, if_true, if_false)

    def visit_arith_ceildivui(self, operation: Operation) -> Value:
        build, (left, right) = self.builder, self.operands(operation)
        is_inexact = build.icmp("ne", build.urem(left, right), 0)
        return build.add(build.udiv(left, right), build.zext(is_inexact, left.type))

    def visit_arith_ceildivsi(self, operation: Operation) -> Value:
        return self._signed_division(operation, "add", "sge")

    def visit_arith_floordivsi(self, operation: Operation) -> Value:
        return self._signed_division(operation, "sub", "slt")

    def _signed_division(self, operation: Operation, correction: str, sign: str) -> Value:
        """`sdiv` rounds towards zero, which is the wrong way for an inexact quotient of this sign."""
        build, (left, right) = self.builder, self.operands(operation)
        is_inexact = build.icmp("ne", build.srem(left, right), 0)
        is_off = build.and_(is_inexact, build.icmp(sign, build.xor(left, right), 0))
        return build.binary(correction, build.sdiv(left, right), build.zext(is_off, left.type))

    def visit_arith_addui_extended(self, operation: Operation) -> Results:
        pair = self.builder.intrinsic("uadd.with.overflow", *self.operands(operation))
        return [self.builder.extractvalue(pair, index) for index in range(2)]

    def visit_arith_mulsi_extended(self, operation: Operation) -> Results:
        return self._product_halves(operation, "sext")

    def visit_arith_mului_extended(self, operation: Operation) -> Results:
        return self._product_halves(operation, "zext")

    def _product_halves(self, operation: Operation, extension: str) -> Results:
        build, type = self.builder, result_type(operation)
        wide = type.with_scalar(llvm.IntType(2 * type.scalar.bits))
        left, right = self.operands(operation)
        product = build.mul(build.cast(extension, left, wide), build.cast(extension, right, wide))
        # The low half has its own multiplication, in which known low bits stay known.
        return build.mul(left, right), build.trunc(build.lshr(product, type.scalar.bits), type)

    def visit_math(self, operation: Operation) -> Results:
        if function := _LIBM.get(operation.name.removeprefix("math.")):
            return self.lane_by_lane(partial(self._call_libm, function), *self.operands(operation))
        return self.visit_arith(operation)

    def _call_libm(self, name: str, *args: Value) -> Value:
        type = args[0].type
        wide = llvm.FLOAT if type.bits < llvm.FLOAT.bits else type
        signature = llvm.FunctionType(wide, [wide] * len(args))
        widened = [self.builder.fpext(arg, wide) for arg in args]
        return self.builder.fptrunc(
            self.call_library(name + _LIBM_SUFFIXES[wide.bits], signature, widened), type
        )

    def visit_math_rsqrt(self, operation: Operation) -> Value:
        root = self.intrinsic("sqrt", operation, *self.operands(operation))
        one = llvm.const(root.type, format_of(root.type.shape).one)
        return self.builder.fdiv(one, root, *operation.flags)

    def visit_math_sincos(self, operation: Operation) -> Results:
        return [
            self.lane_by_lane(partial(self._call_libm, name), *self.operands(operation))
            for name in ("sin", "cos")
        ]

    def visit_math_clampf(self, operation: Operation) -> Value:
        value, low, high = self.operands(operation)
        return self.intrinsic("maximum", operation, self.intrinsic("minimum", operation, value, low), high)

    def visit_math_fpowi(self, operation: Operation) -> Value:
        """LLVM's back ends take only a power of C's `int`."""
        bases, powers = self.operands(operation)
        if powers.type.scalar.bits > llvm.I32.bits:
            raise UnsupportedError("a lowering of math.fpowi with a power of more than 32 bits")

        def raised(base: Value, power: Value) -> Value:
            return self.builder.intrinsic(
                "powi", base, self.builder.resize(power, llvm.I32, signed=True), result=base.type
            )

        return self.lane_by_lane(raised, bases, powers)

    def visit_math_isnan(self, operation: Operation) -> Value:
        return self.builder.fcmp("uno", self.values[operation.operands[0]], 0)

    def visit_math_isinf(self, operation: Operation) -> Value:
        return self._compare_with_infinity("oeq", self._magnitude(operation))

    def visit_math_isfinite(self, operation: Operation) -> Value:
        return self._compare_with_infinity("one", self._magnitude(operation))

    def visit_math_isnormal(self, operation: Operation) -> Value:
        magnitude = self._magnitude(operation)
        smallest = 1 << format_of(magnitude.type.shape).fraction_bits
        is_finite = self._compare_with_infinity("one", magnitude)
        return self.builder.and_(is_finite, self.builder.fcmp("oge", magnitude, smallest))

    def _magnitude(self, operation: Operation) -> Value:
        return self.builder.intrinsic("fabs", *self.operands(operation))

    def _compare_with_infinity(self, predicate: str, value: Value) -> Value:
        return self.builder.fcmp(predicate, value, format_of(value.type.shape).infinity)

    def visit_math_ipowi(self, operation: Operation) -> Value:
        """Squares and multiplies for each bit. A negative power is that of 1 / base, rounded to zero."""
        build, (base, power) = self.builder, self.operands(operation)
        one = llvm.const(base.type, 1)
        is_unit = build.or_(build.icmp("eq", base, 1), build.icmp("eq", base, -1))
        factor: Value = build.select(build.or_(is_unit, build.icmp("sge", power, 0)), base, 0)
        result: Value = one
        for bit in range(base.type.scalar.bits):
            is_set = build.icmp("ne", build.and_(power, 1 << bit), 0)
            result, factor = build.mul(result, build.select(is_set, factor, one)), build.mul(factor, factor)
        return result
