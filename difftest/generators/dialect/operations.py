"""Renders a sketch's values and operations."""

from collections.abc import Callable, Iterable
from functools import cache

from difftest.generators.dialect.grammar import MNEMONICS, REDUCTION_KINDS, allows
from difftest.generators.profile import Profile
from difftest.generators.ssa import sketch
from difftest.generators.ssa.operators import CAST_SIGNATURES, OPERATORS
from difftest.generators.ssa.sketch import I64, Array, Constant, Global, Operation
from difftest.generators.ssa.ub_repair import ESSENTIAL
from difftest.ir import dialect
from difftest.ir.dialect import DYNAMIC_LANE, INDEX, Builder, Type, Value
from difftest.ir.machine.scalars import from_bits
from difftest.ir.numerics.integers import signed
from difftest.model.choices import Choices
from difftest.model.values import Kind, Shape


@cache
def exact_type(shape: Shape) -> Type:
    lane = (dialect.FloatType if shape.kind is Kind.FLOAT else dialect.IntegerType)(shape.lane_bits)
    return lane if shape.lanes is None else dialect.VectorType(shape.lanes, lane)


def memref_type(array: Array) -> Type:
    return dialect.MemRefType((array.length,), exact_type(array.element))


def _branch_shares(favour: frozenset[str]) -> tuple[float, ...]:
    """How much of a case's control flow may be written with `cf` although `scf` could express it."""
    if "cf.cond_br" in favour:
        return (0, 0.3, 1, 1)
    return (0,) if favour & {"scf.if", "scf.for"} else (0, 0, 0, 0.3, 1)


class Style:
    """How one case writes what can be written in several ways."""

    def __init__(self, choices: Choices, profile: Profile) -> None:
        self.choices = choices
        self.profile = profile
        has_index = "index" in profile.features and self.allows("arith.index_cast")
        self._uses_index = has_index and choices.chance(0.5)
        self.hoists_constants = not choices.chance(0.25)
        self.branch_share = choices.pick(_branch_shares(profile.favour))

    def allows(self, *mnemonics: str) -> bool:
        return allows(self.profile, *mnemonics)

    def type_of(self, shape: Shape) -> Type:
        return INDEX if self._uses_index and shape == I64 else exact_type(shape)


class Frame:
    """The state of rendering one function."""

    def __init__(self, entry: Builder, style: Style, global_names: dict[Global, str]) -> None:
        self.builder = entry
        self.style = style
        self.values: dict[sketch.Value, Value] = {}
        self.partners: dict[sketch.Value, Value] = {}
        self.heap: list[Value] = []
        self._top = entry.at(entry.block, 0)
        self._global_names = global_names
        self._constants: dict[tuple[Type, int], Value] = {}

    def get(self, value: sketch.Value, type_: Type | None = None) -> Value:
        """An integer is cast to or from `index` if need be."""
        if isinstance(value, Global) and value not in self.values:
            name = self._global_names[value]
            self.values[value] = self._top.op(
                "memref.get_global", results=[memref_type(value)], name=name
            ).result
        if isinstance(value, Array):
            return self.values[value]
        type_ = type_ or self.style.type_of(value.shape)
        if isinstance(value, Constant):
            return self._constant(value, type_)
        found = self.values[value]
        return found if found.type is type_ else self.builder.value("arith.index_cast", found, to=type_)

    def get_all(self, values: Iterable[sketch.Value]) -> list[Value]:
        return [self.get(value) for value in values]

    def get_exact(self, value: sketch.Value) -> Value:
        return self.get(value, exact_type(value.shape))

    def _constant(self, constant: Constant, type_: Type) -> Value:
        if type_ is INDEX:  # as `arith.index_cast` would extend it
            constant = Constant(I64, signed(constant.bits, constant.shape.bits))
        key, bits = (type_, constant.bits), from_bits(constant.shape, constant.bits)
        if not self.style.hoists_constants:
            return self.builder.constant(type_, bits)
        if key not in self._constants:
            self._constants[key] = self._top.constant(type_, bits)
        return self._constants[key]

    def render(self, operation: Operation) -> None:
        name = operation.name
        signature = OPERATORS[name].signature if name in OPERATORS else ""
        render = _SPECIAL.get(name) or (
            _cast if signature in CAST_SIGNATURES else _BY_SIGNATURE.get(signature, _plain)
        )
        if (result := render(self, operation)) is not None:
            self.values[operation.result] = result


def _plain(frame: Frame, operation: Operation) -> Value:
    flags = frozenset() if operation.variant == ESSENTIAL else operation.flags
    operands = frame.get_all(operation.operands)
    return frame.builder.value(MNEMONICS[operation.name], *operands, flags=flags)


def _select(frame: Frame, operation: Operation) -> Value:
    """Guards need one even where the operation is not allowed."""
    if (
        frame.style.allows("arith.select")
        or not frame.style.allows("scf.if")
        or operation.operands[0].shape.lanes
    ):
        return _plain(frame, operation)
    condition, *values = frame.get_all(operation.operands)
    choice = frame.builder.if_(condition, [values[0].type], has_else=True)
    for region, value in zip(choice.regions, values, strict=True):
        frame.builder.at(region.entry).op("scf.yield", value)
    return choice.result


def _compare(frame: Frame, operation: Operation) -> Value:
    name, operands = MNEMONICS[operation.name], frame.get_all(operation.operands)
    return frame.builder.value(name, *operands, flags=operation.flags, predicate=operation.variant)


def _cast(frame: Frame, operation: Operation) -> Value:
    (source,), shape = operation.operands, operation.result.shape
    types = [frame.style.type_of(source.shape), frame.style.type_of(shape)]
    if INDEX in types and source.shape.kind is shape.kind:
        name = "arith.index_castui" if operation.name == "zext" else "arith.index_cast"
        if frame.style.allows(name):
            return frame.builder.value(name, frame.get(source), to=types[1])
    name = MNEMONICS[operation.name]
    return frame.builder.value(name, frame.get_exact(source), to=exact_type(shape), flags=operation.flags)


def _bitcast(frame: Frame, operation: Operation) -> Value:
    (source,), shape = operation.operands, operation.result.shape
    name = "arith.bitcast" if source.shape.lanes == shape.lanes else "vector.bitcast"
    return frame.builder.value(name, frame.get_exact(source), to=exact_type(shape))


def _extended(frame: Frame, operation: Operation) -> Value:
    plain, extra = frame.builder.op(
        MNEMONICS[operation.name], *map(frame.get_exact, operation.operands)
    ).results
    frame.partners[operation.result] = plain
    return extra


def _at_lane(frame: Frame, operation: Operation) -> Value:
    vector, index, *lane = operation.operands
    operands = [frame.get_exact(value) for value in (*lane, vector)]
    # Out of range, an operand gives poison, where a static position is invalid.
    if isinstance(index, Constant) and index.bits < (vector.shape.lanes or 0):
        position = index.bits
    else:
        position = DYNAMIC_LANE
        operands.append(frame.get(index, INDEX))
    return frame.builder.value(MNEMONICS[operation.name], *operands, static_position=(position,))


def _shuffle(frame: Frame, operation: Operation) -> Value:
    return frame.builder.value("vector.shuffle", *frame.get_all(operation.operands), mask=operation.numbers)


def _broadcast(frame: Frame, operation: Operation) -> Value:
    lane = frame.get_exact(operation.operands[0])
    return frame.builder.value("vector.broadcast", lane, to=exact_type(operation.result.shape))


def _reduction(frame: Frame, operation: Operation) -> Value:
    operands = map(frame.get_exact, operation.operands)
    return frame.builder.value("vector.reduction", *operands, kind=REDUCTION_KINDS[operation.name])


def _allocate(frame: Frame, operation: Operation) -> Value:
    assert isinstance(operation.result, Array)
    on_stack = frame.style.allows("memref.alloca") and frame.style.choices.chance(0.7)
    array = frame.builder.value(
        "memref.alloca" if on_stack else "memref.alloc", to=memref_type(operation.result)
    )
    if not on_stack and frame.style.allows("memref.dealloc"):
        frame.heap.append(array)
    return array


def _load(frame: Frame, operation: Operation) -> Value:
    (array, index), shape = operation.operands, operation.result.shape
    name = "memref.load" if shape.lanes is None else "vector.load"
    return frame.builder.value(name, frame.get(array), frame.get(index, INDEX), to=exact_type(shape))


def _store(frame: Frame, operation: Operation) -> None:
    array, index, value = operation.operands
    name = "memref.store" if value.shape.lanes is None else "vector.store"
    frame.builder.op(name, frame.get_exact(value), frame.get(array), frame.get(index, INDEX))


def _assert(frame: Frame, operation: Operation) -> None:
    frame.builder.op("cf.assert", frame.get(operation.operands[0]), msg="holds on every call")


_Render = Callable[[Frame, Operation], Value | None]
_BY_SIGNATURE: dict[str, _Render] = {
    "compare": _compare,
    "select": _select,
    "bitcast": _bitcast,
    "overflow": _extended,
    "product": _extended,
    "extract": _at_lane,
    "insert": _at_lane,
    "shuffle": _shuffle,
    "splat": _broadcast,
    "reduce": _reduction,
}
_SPECIAL: dict[str, _Render] = {
    "partner": lambda frame, operation: frame.partners[operation.operands[0]],
    "allocate": _allocate,
    "load": _load,
    "store": _store,
    "assume": _assert,
}
