"""A module's types: structs and arrays in recursion groups and hierarchies, and the types of functions."""

from dataclasses import replace

from difftest.generators.wasm.swarm import Swarm, Topic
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
from difftest.model.choices import Choices

ANYREF = RefType(Heap.ANY)
_MOST_FIELDS = 7
_OPTIONAL_HEAPS = {Heap.I31: Topic.SMALL_INTEGERS, Heap.EXTERN: Topic.EXTERNAL_OBJECTS}


class TypeSpace:
    """The types that references can name are drawn first. Other function types are added on demand."""

    def __init__(self, choices: Choices, swarm: Swarm) -> None:
        self._choices = choices
        self._swarm = swarm
        self._optional_heaps = [heap for heap, topic in _OPTIONAL_HEAPS.items() if topic in swarm.topics]
        self._field_types = (I32, I64, F32, F64, *(swarm.types if choices.chance(0.4) else ()))
        self.definitions: list[TypeDef] = []
        self.structs: dict[int, StructType] = {}
        self.arrays: dict[int, ArrayType] = {}
        self.signatures: dict[
            int, FuncType
        ] = {}  # of functions that have references; the first is the usual one
        if Topic.HEAP in swarm.topics:
            self._draw_aggregates()
        if Topic.TABLES in swarm.topics or Topic.REFERENCES in swarm.topics:
            self._draw_signatures()
        self._context = Context(Module(types=tuple(self.definitions)))
        self.references = self._reference_types()

    def is_subtype(self, sub: ValType, super_: ValType) -> bool:
        return sub is super_ or self._context.is_subtype(sub, super_)

    def is_below(self, sub: HeapType, super_: HeapType) -> bool:
        return self._context.is_subtype(RefType(sub), RefType(super_))

    def top(self, heap: HeapType) -> Heap:
        return self._context.top(heap)

    def inhabitants(self, heap: HeapType) -> list[HeapType]:
        """The exact types of the values that can be made for a heap type."""
        exact: list[HeapType] = [Heap.I31, *self.structs, *self.arrays] if self.structs else []
        return [each for each in (*exact, *self.signatures) if self.is_below(each, heap)]

    def index_of(self, signature: FuncType) -> int:
        plain = TypeDef(signature)
        if plain not in self.definitions:
            self.definitions.append(plain)
        return self.definitions.index(plain)

    def value_type(self) -> ValType:
        if self.references and self._choices.chance(0.45 if self.structs else 0.2):
            return self._choices.pick(self.references)
        return self._choices.pick(self._swarm.types)

    def _draw_aggregates(self) -> None:
        choices = self._choices
        count = choices.between(2, 5)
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
                composite = StructType((composite.fields + added)[:_MOST_FIELDS])
            return TypeDef(composite, parent, final)
        if index == 1 or (index and choices.chance(0.6)):
            return TypeDef(ArrayType(self._draw_field(index, visible, 0.95)), final=final)
        fields = tuple(self._draw_field(index, visible) for _ in range(choices.pick((1, 2, 2, 3, 4, 5))))
        return TypeDef(StructType(fields), final=final)

    def _draw_field(self, index: int, visible: int, mutable_chance: float = 0.75) -> Field:
        choices = self._choices
        type_: StorageType
        kind = choices.below(10)
        if kind < 4:
            type_ = choices.pick(self._field_types)
        elif kind < 6:
            type_ = choices.pick(tuple(PackedType))
        elif kind < 8:
            heap = choices.pick((Heap.ANY, Heap.ANY, Heap.EQ, Heap.FUNC, *self._optional_heaps))
            type_ = RefType(heap, nullable=not choices.chance(0.25))
        else:
            target = choices.below(visible)  # only an earlier type can be made without a null
            type_ = RefType(target, nullable=target >= index or choices.chance(0.5))
        return Field(type_, choices.chance(mutable_chance))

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
        if has_subtype or choices.chance(0.4):
            self.definitions.append(TypeDef(other, first if has_subtype else None))
            self.signatures[first + 1] = other

    def _reference_types(self) -> list[RefType]:
        features = self._swarm.features
        if Topic.REFERENCES not in self._swarm.topics:
            return []
        if "function_references" not in features:
            return [FUNCREF, self._choices.pick((FUNCREF, EXTERNREF))]
        heaps: list[HeapType] = [Heap.FUNC, *self.signatures]
        if self.structs:
            abstract = (Heap.ANY, Heap.ANY, Heap.EQ, Heap.STRUCT, Heap.ARRAY, *self._optional_heaps)
            heaps = self._choices.sample((*abstract, *heaps), 4)
            heaps += [*self.structs, *self.arrays] * 2
        return [RefType(heap, nullable) for heap in heaps for nullable in (True, False)] + [EXTERNREF]
