"""A module's types: structs and arrays in recursion groups and hierarchies, and the types of functions."""

from dataclasses import replace

from difftest.generators.wasm.kinds import Topic
from difftest.generators.wasm.swarm import Swarm
from difftest.ir.wasm import (
    EXTERNREF,
    F32,
    F64,
    FUNCREF,
    I32,
    I64,
    ArrayType,
    Context,
    Field,
    FuncType,
    Heap,
    HeapType,
    Module,
    PackedType,
    RefType,
    StorageType,
    StructType,
    TypeDef,
    ValType,
)
from difftest.ir.wasm.types import BOTTOM_OF_TOP
from difftest.model.choices import Choices

ANYREF = RefType(Heap.ANY)
_MOST_FIELDS = 7
_ALWAYS_NULLABLE = {Heap.EXN, *BOTTOM_OF_TOP.values()}
_OPTIONAL_HEAPS = {Heap.I31: Topic.SMALL_INTEGERS, Heap.EXTERN: Topic.EXTERNAL_OBJECTS}


class TypeSpace:
    """The types that references can name are drawn first. Other function types are added on demand."""

    def __init__(self, choices: Choices, swarm: Swarm) -> None:
        self._choices = choices
        self._swarm = swarm
        self._optional_heaps = [heap for heap, topic in _OPTIONAL_HEAPS.items() if topic in swarm.topics]
        self.holds_exceptions = Topic.HELD_EXCEPTIONS in swarm.topics and swarm.has_exception_references
        self._nullable_heaps = [Heap.EXN] * self.holds_exceptions
        if Topic.BOTTOM_TYPES in swarm.topics:
            bottoms = (Heap.NONE, Heap.NOFUNC, Heap.NOEXTERN, *[Heap.NOEXN] * self.holds_exceptions)
            self._nullable_heaps += choices.sample(bottoms, 3)
        self._mutable_chance = choices.pick((0.75, 0.3 if Topic.UNIFORM_FIELDS in swarm.topics else 0.75))
        self._field_types = (I32, I64, F32, F64, *(swarm.types if choices.chance(0.4) else ()))
        self.definitions: list[TypeDef] = []
        self.structs: dict[int, StructType] = {}
        self.arrays: dict[int, ArrayType] = {}
        self.signatures: dict[
            int, FuncType
        ] = {}  # of functions that have references; the first is the usual one
        if Topic.HEAP in swarm.topics:
            self._draw_aggregates()
        if swarm.topics.keys() & {Topic.TABLES, Topic.REFERENCES, Topic.DISPATCH}:
            self._draw_signatures()
        self._context = Context(Module(types=tuple(self.definitions)))
        self.references = self._reference_types()
        weight = 1 + len(self.references) * swarm.topics.get(Topic.BOTTOM_TYPES, 3) // 20
        self.references += map(RefType, self._nullable_heaps * weight)
        stresses_references = swarm.is_theme and swarm.topics.get(Topic.REFERENCES, 0) > 4
        self._reference_chance = 0.75 if stresses_references else 0.45 if self.structs else 0.2
        # Some types that have subtypes get objects of their own only where nothing else will do.
        parents = sorted({it.supertype for it in self.definitions if it.supertype in self.structs})
        self._abstract = [it for it in parents if choices.chance(0.3)]
        self._private: dict[StructType | ArrayType, int] = {}
        self._inhabitants: dict[HeapType, list[HeapType]] = {}

    def is_subtype(self, sub: ValType, super_: ValType) -> bool:
        return sub is super_ or self._context.is_subtype(sub, super_)

    def is_below(self, sub: HeapType, super_: HeapType) -> bool:
        return self._context.is_subtype(RefType(sub), RefType(super_))

    def top(self, heap: HeapType) -> Heap:
        return self._context.top(heap)

    def inhabitants(self, heap: HeapType) -> list[HeapType]:
        """The exact types of the values that can be made for a heap type."""
        if heap not in self._inhabitants:
            exact: list[HeapType] = [Heap.I31, *self.structs, *self.arrays] if self.structs else []
            made = (each for each in (*exact, *self.signatures) if each not in self._abstract)
            self._inhabitants[heap] = [each for each in made if self.is_below(each, heap)]
        return self._inhabitants[heap]

    def is_always_nullable(self, heap: HeapType) -> bool:
        """Whether no constant expression could give it a value but null."""
        return heap in _ALWAYS_NULLABLE or (heap is Heap.EXTERN and not self.structs)

    def index_of(self, signature: FuncType) -> int:
        plain = TypeDef(signature)
        if plain not in self.definitions:
            self.definitions.append(plain)
        return self.definitions.index(plain)

    def private(self, composite: StructType | ArrayType) -> int:
        """A type that no other code knows of."""
        if composite not in self._private:
            self._private[composite] = len(self.definitions)
            self.definitions.append(TypeDef(composite))
        return self._private[composite]

    def value_type(self) -> ValType:
        if self.references and self._choices.chance(self._reference_chance):
            return self._choices.pick(self.references)
        return self._choices.pick(self._swarm.types)

    def _draw_aggregates(self) -> None:
        choices = self._choices
        count = choices.between(2, 8 if Topic.UNIFORM_FIELDS in self._swarm.topics else 5)
        group_end = 0
        for index in range(count):
            joins = index < group_end
            if not joins:
                group_end = min(count, index + choices.pick((1, 1, 2, 3)))
            definition = self._draw_aggregate(index, group_end)
            self.definitions.append(replace(definition, joins_previous=joins))
            if isinstance(definition.composite, StructType):
                self.structs[index] = definition.composite
            elif isinstance(definition.composite, ArrayType):
                self.arrays[index] = definition.composite
        if Topic.EXTREMES in self._swarm.topics:
            self._draw_extreme_structs()

    def _draw_extreme_structs(self) -> None:
        """A long line of subtypes, of which the last has many fields."""
        first, depth = len(self.definitions), self._choices.pick((1, 9, 17, 33, 64))
        fields = tuple(self._draw_field(0, 1) for _ in range(self._choices.pick((9, 33, 70))))
        for index in range(first, first + depth):
            struct = StructType(fields if index == first + depth - 1 else fields[:1])
            self.definitions.append(TypeDef(struct, index - 1 if index > first else None, final=False))
            self.structs[index] = struct

    def _draw_aggregate(self, index: int, visible: int) -> TypeDef:
        """The first is a struct and the second an array."""
        choices = self._choices
        final = choices.chance(0.3)
        if index > 1 and choices.chance(0.7):
            parent = choices.below(index)
            definition = self.definitions[parent]
            if definition.final:
                return definition  # an equivalent type, or one that differs only by its group
            composite = definition.composite
            if isinstance(composite, StructType):
                added = tuple(self._draw_field(index, visible) for _ in range(choices.below(3)))
                composite = StructType((*map(self._refined, composite.fields), *added)[:_MOST_FIELDS])
            return TypeDef(composite, parent, final)
        if index == 1 or (index and choices.chance(0.6)):
            return TypeDef(ArrayType(self._draw_field(index, visible, 0.95)), final=final)
        fields = tuple(
            self._draw_field(index, visible) for _ in range(choices.pick((1, 2, 2, 3, 4, 5, 1, 0)))
        )
        return TypeDef(StructType(fields), final=final)

    def _refined(self, field: Field) -> Field:
        """A subtype's immutable field may have a narrower type."""
        type_ = field.type
        if field.mutable or not isinstance(type_, RefType) or not self._choices.chance(0.5):
            return field
        below = [at for at, it in enumerate(self.definitions) if it.supertype == type_.heap]
        if type_.heap in (Heap.ANY, Heap.EQ):
            below = list(range(len(self.definitions)))
        return (
            Field(RefType(self._choices.pick(below), type_.nullable)) if below and type_.nullable else field
        )

    def _draw_field(self, index: int, visible: int, mutable_chance: float = 0) -> Field:
        choices = self._choices
        type_: StorageType
        kind = choices.below(10)
        if kind < 4:
            type_ = choices.pick(self._field_types)
        elif kind < 6:
            type_ = choices.pick(tuple(PackedType))
        elif self._nullable_heaps and choices.chance(0.4):
            type_ = RefType(choices.pick(self._nullable_heaps))
        elif kind < 8:
            heap = choices.pick((Heap.ANY, Heap.ANY, Heap.EQ, Heap.FUNC, *self._optional_heaps))
            type_ = RefType(heap, nullable=not choices.chance(0.25))
        else:
            target = choices.below(visible)  # only an earlier type can be made without a null
            type_ = RefType(target, nullable=target >= index or choices.chance(0.5))
        return Field(type_, choices.chance(mutable_chance or self._mutable_chance))

    def _draw_signatures(self) -> None:
        choices, features = self._choices, self._swarm.features
        types: list[ValType] = [I32, *self._swarm.types, *([ANYREF] if self.structs else [])]
        params = tuple(choices.pick(types) for _ in range(choices.pick((1, 2, 0, 3, 1, 10))))
        count = choices.pick((1, 1, 2, 3)) if "multi_value" in features else 1
        usual = FuncType(params, tuple(choices.pick(types) for _ in range(count)))
        has_subtype = "gc" in features and choices.chance(0.4)
        first = len(self.definitions)
        self.definitions.append(TypeDef(usual, final=not has_subtype))
        self.signatures[first] = usual
        other = usual if has_subtype else FuncType((*params, I32), usual.results)
        if has_subtype and choices.chance(0.5):  # with narrower results
            other = FuncType(params, tuple(RefType(Heap.EQ) if it == ANYREF else it for it in usual.results))
        if has_subtype or choices.chance(0.4):
            self.definitions.append(TypeDef(other, first if has_subtype else None))
            self.signatures[first + 1] = other

    def _reference_types(self) -> list[RefType]:
        features = self._swarm.features
        if Topic.REFERENCES not in self._swarm.topics:
            return []
        if "function_references" not in features:
            return [FUNCREF, *[EXTERNREF] * (self._swarm.has_externref and self._choices.chance(0.3))]
        heaps: list[HeapType] = [Heap.FUNC, *self.signatures]
        if self.structs:
            abstract = (Heap.ANY, Heap.ANY, Heap.EQ, Heap.STRUCT, Heap.ARRAY, *self._optional_heaps)
            heaps = self._choices.sample((*abstract, *heaps), 4)
            heaps += [*self.structs, *self.arrays] * 2
        return [RefType(heap, nullable) for heap in heaps for nullable in (True, False)] + [EXTERNREF]
