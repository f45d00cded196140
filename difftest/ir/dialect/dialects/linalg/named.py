"""The named operations, each a row that defines it as a `linalg.generic`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from difftest.ir.dialect.affine_maps import AffineExpr, AffineMap, Dim
from difftest.ir.dialect.attributes import DenseAttr
from difftest.ir.dialect.core import Operation, Value
from difftest.ir.dialect.declaration import Violation, require
from difftest.ir.dialect.dialects.linalg.bodies import BINARY, UNARY, Body, Formula
from difftest.ir.dialect.dialects.linalg.structure import Structure, shape_of, with_implied_iterators
from difftest.ir.numerics.integers import signed


def _multiply_add(body: Body, operation: Operation) -> Value:
    factors = []
    for at, operand in enumerate(body.inputs[:2]):  # further inputs are their zero points
        factor, zero_point = body.cast(operand), body.inputs[2 + at : 3 + at]
        factors.append(body.apply("sub", factor, body.cast(*zero_point)) if zero_point else factor)
    return body.apply("add", body.output, body.apply("mul", *factors))


def _pooling(function: str) -> Formula:
    return lambda body, _: body.apply(function, body.output, body.cast(body.inputs[0]))


def _copy(body: Body, operation: Operation) -> Value:
    return body.cast(body.inputs[0])


def _applying(function: str) -> Formula:
    return lambda body, _: body.apply(function, *body.inputs)


def arity_of(function: str) -> int:
    return 1 if function in UNARY else 2 if function in BINARY else 3


@dataclass(frozen=True)
class Indexed:
    """An operation whose operands' dimensions have letters, each of which is a loop. `-` is a scalar.

    Where `window` has a letter, the first input is read at the output's position times the stride, plus the
    second input's times the dilation.
    """

    name: str
    layouts: str
    formula: Formula = _multiply_add
    window: str = ""
    order: str = ""  # of the loops, if they are not the output's and then the others

    @cached_property
    def operands(self) -> list[str]:
        words = [word.strip("-") for word in self.layouts.split()]
        words[1] = "".join(letter.upper() if letter in self.window else letter for letter in words[1])
        return words

    @cached_property
    def loops(self) -> Sequence[str]:
        read = (letter.upper() if letter in self.window else letter for letter in self.operands[0])
        return self.order or list(dict.fromkeys([*self.operands[-1], *read, *self.operands[1]]))

    def maps(self, strides: Sequence[int] = (), dilations: Sequence[int] = ()) -> list[AffineMap]:
        def index(letter: str, *, is_image: bool) -> AffineExpr:
            position = Dim(self.loops.index(letter))
            if not is_image or letter not in self.window:
                return position
            at = self.window.index(letter)
            return position * strides[at] + Dim(self.loops.index(letter.upper())) * dilations[at]

        return [
            AffineMap(len(self.loops), 0, tuple(index(letter, is_image=not at) for letter in word))
            for at, word in enumerate(self.operands)
        ]

    def structure(self, operation: Operation) -> Structure:
        steps = (self._steps(operation, name) for name in ("strides", "dilations"))
        maps = operation.properties.get("indexing_maps") or self.maps(*steps)
        return with_implied_iterators(len(self.operands) - 1, maps)

    def _steps(self, operation: Operation, name: str) -> Sequence[int]:
        given = operation.properties.get(name)
        if given is None:
            return (1,) * len(self.window)
        if not isinstance(given, DenseAttr) or len(given.expanded()) != len(self.window):
            raise Violation(f"'{name}' must be {len(self.window)} dense integers")
        return [signed(bits, 64) for bits in given.expanded()]


def _convolution(name: str, layouts: str, formula: Formula = _multiply_add) -> Indexed:
    image = layouts.split()[0]
    return Indexed(name, layouts, formula, "".join(letter for letter in image if letter in "dhw"))


def _poolings(layout: str, *kinds: str) -> list[Indexed]:
    functions = {"sum": "add", "max": "max_signed", "min": "min_signed"}
    layouts = f"{layout} {layout.strip('nc')} {layout}"
    return [_convolution(f"pooling_{layout}_{it}", layouts, _pooling(functions.get(it, it))) for it in kinds]


_EVERY_POOLING = ("sum", "max", "min", "max_unsigned", "min_unsigned")
# fmt: off
# These may be given other indexing maps.
MATMULS = [
    Indexed("matmul",                   "mk kn mn"),
    Indexed("batch_matmul",             "bmk bkn bmn"),
    Indexed("batch_reduce_matmul",      "bmk bkn mn", order="bmnk"),
]
CONTRACTIONS = [
    Indexed("dot",                      "k k -"),
    Indexed("matvec",                   "mk k m"),
    Indexed("vecmat",                   "k kn n"),
    Indexed("batch_matvec",             "bmk bk bm"),
    Indexed("batch_vecmat",             "bk bkn bn"),
    Indexed("mmt4d",                    "mkil nkjl mnij"),
    Indexed("batch_mmt4d",              "bmkil bnkjl bmnij"),
    Indexed("quantized_matmul",         "mk kn - - mn"),
    Indexed("quantized_batch_matmul",   "bmk bkn - - bmn"),
    _convolution("conv_1d",             "w w w"),
    _convolution("conv_2d",             "hw hw hw"),
    _convolution("conv_3d",             "dhw dhw dhw"),
]
REMOVED_AFTER_MLIR_21 = [
    Indexed("matmul_transpose_a",       "km kn mn"),
    Indexed("matmul_transpose_b",       "mk nk mn"),
    Indexed("batch_matmul_transpose_a", "bkm bkn bmn"),
    Indexed("batch_matmul_transpose_b", "bmk bnk bmn"),
]
# These have strides and dilations.
CONVOLUTIONS = [
    _convolution("conv_1d_nwc_wcf",               "nwc wcf nwf"),
    _convolution("conv_1d_ncw_fcw",               "ncw fcw nfw"),
    _convolution("conv_2d_nhwc_hwcf",             "nhwc hwcf nhwf"),
    _convolution("conv_2d_nhwc_hwcf_q",           "nhwc hwcf - - nhwf"),
    _convolution("conv_2d_nhwc_fhwc",             "nhwc fhwc nhwf"),
    _convolution("conv_2d_nhwc_fhwc_q",           "nhwc fhwc - - nhwf"),
    _convolution("conv_2d_nchw_fchw",             "nchw fchw nfhw"),
    _convolution("conv_2d_nchw_fchw_q",           "nchw fchw - - nfhw"),
    _convolution("conv_2d_ngchw_fgchw",           "ngchw fgchw ngfhw"),
    _convolution("conv_2d_ngchw_gfchw",           "ngchw gfchw ngfhw"),
    _convolution("conv_2d_ngchw_gfchw_q",         "ngchw gfchw - - ngfhw"),
    _convolution("conv_2d_nhwgc_gfhwc",           "nhwgc gfhwc nhwgf"),
    _convolution("conv_2d_nhwgc_gfhwc_q",         "nhwgc gfhwc - - nhwgf"),
    _convolution("conv_3d_ndhwc_dhwcf",           "ndhwc dhwcf ndhwf"),
    _convolution("conv_3d_ndhwc_dhwcf_q",         "ndhwc dhwcf - - ndhwf"),
    _convolution("conv_3d_ncdhw_fcdhw",           "ncdhw fcdhw nfdhw"),
    _convolution("depthwise_conv_1d_nwc_wc",      "nwc wc nwc"),
    _convolution("depthwise_conv_1d_ncw_cw",      "ncw cw ncw"),
    _convolution("depthwise_conv_1d_nwc_wcm",     "nwc wcm nwcm"),
    _convolution("depthwise_conv_2d_nhwc_hwc",    "nhwc hwc nhwc"),
    _convolution("depthwise_conv_2d_nhwc_hwc_q",  "nhwc hwc - - nhwc"),
    _convolution("depthwise_conv_2d_nchw_chw",    "nchw chw nchw"),
    _convolution("depthwise_conv_2d_nhwc_hwcm",   "nhwc hwcm nhwcm"),
    _convolution("depthwise_conv_2d_nhwc_hwcm_q", "nhwc hwcm - - nhwcm"),
    _convolution("depthwise_conv_3d_ndhwc_dhwc",  "ndhwc dhwc ndhwc"),
    _convolution("depthwise_conv_3d_ncdhw_cdhw",  "ncdhw cdhw ncdhw"),
    _convolution("depthwise_conv_3d_ndhwc_dhwcm", "ndhwc dhwcm ndhwcm"),
    *_poolings("nwc",   *_EVERY_POOLING),
    *_poolings("nhwc",  *_EVERY_POOLING),
    *_poolings("ndhwc", "sum", "max", "min"),
    *_poolings("ncw",   "sum", "max"),
    *_poolings("nchw",  "sum", "max"),
]
# fmt: on


@dataclass(frozen=True)
class Pointwise:
    """An operation on operands of the output's shape, or on scalars."""

    name: str
    arity: Callable[[Operation], int]
    formula: Formula

    def structure(self, operation: Operation) -> Structure:
        require(operation.operands, "needs an output")
        rank = len(shape_of(operation.operands[-1]))
        maps = [
            AffineMap.projection(rank, range(rank) if shape_of(each) else ()) for each in operation.operands
        ]
        return with_implied_iterators(
            self.arity(operation), operation.properties.get("indexing_maps") or maps
        )


def _function(function: str) -> Pointwise:
    return Pointwise(function.removesuffix("_signed"), lambda _: arity_of(function), _applying(function))


def _casting_first(body: Body, operation: Operation) -> Value:
    return body.apply(operation["fun"], *map(body.cast, body.inputs))


FUNCTIONS = (*UNARY, *BINARY, "select")
POINTWISE = [_function(each) for each in FUNCTIONS if each not in ("max_unsigned", "min_unsigned")]
FILL, COPY = (Pointwise(name, lambda _: 1, _copy) for name in ("fill", "copy"))
ELEMENTWISE = Pointwise(
    "elementwise", lambda op: arity_of(op["kind"]), lambda body, op: body.apply(op["kind"], *body.inputs)
)
ELEMWISE_UNARY = Pointwise("elemwise_unary", lambda _: 1, _casting_first)  # these two until MLIR 21
ELEMWISE_BINARY = Pointwise("elemwise_binary", lambda _: 2, _casting_first)
CONTRACT = Pointwise("contract", lambda _: 2, _multiply_add)  # it is always given its maps
