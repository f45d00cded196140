"""The tensor dialect, and arithmetic on tensors."""

from collections.abc import Sequence
from functools import partial, reduce
from itertools import count, product

from difftest.ir import dialect
from difftest.ir.dialect import Operation, Value
from difftest.ir.dialect.dialects.slices import Mixed, Slice, known, mixed, mixed_options, ranked
from difftest.ir.dialect.interpreter.elementwise import is_on_tensors
from difftest.ir.dialect.shaped import AnyTensorType
from difftest.lowerings.dialect_to_llvm.expansion.buffers import BufferExpansion, any_layout
from difftest.lowerings.dialect_to_llvm.expansion.expander import Expansion
from difftest.lowerings.dialect_to_llvm.types import buffer_type


class TensorExpansion(BufferExpansion):
    def _on_buffers(self, operation: Operation) -> Value:
        """As the memref dialect's operation of the same name."""
        name, result = operation.name.replace("tensor", "memref"), operation.result.type
        is_tensor = isinstance(result, AnyTensorType)
        operands, type_ = map(self.buffer, operation.operands), buffer_type(result) if is_tensor else result
        value = self.builder.value(name, *operands, to=type_, **operation.properties)
        return self.tensor(value, result) if is_tensor else value

    visit_tensor_dim = visit_tensor_rank = visit_tensor_cast = visit_tensor_reshape = _on_buffers
    visit_tensor_expand_shape = visit_tensor_collapse_shape = _on_buffers

    def _new(self, operation: Operation, dynamic: Sequence[Value]) -> Value:
        return self.allocate(operation.result.type, self.result_sizes(operation, dynamic))

    def visit_tensor_empty(self, operation: Operation) -> Value:
        return self.tensor(self._new(operation, operation.operands), operation.result.type)

    def visit_tensor_splat(self, operation: Operation) -> Value:
        element, *dynamic = operation.operands
        self.fill(result := self._new(operation, dynamic), element)
        return self.tensor(result, operation.result.type)

    def visit_tensor_from_elements(self, operation: Operation) -> Value:
        result, points = (
            self._new(operation, ()),
            product(*(range(n or 0) for n in ranked(operation.result).shape)),
        )
        for element, point in zip(operation.operands, points, strict=True):
            self.store(element, result, point)
        return self.tensor(result, operation.result.type)

    def visit_tensor_generate(self, operation: Operation) -> Value:
        result = self._new(operation, operation.operands)
        with self.loops(self.sizes(result)) as point:
            self.store(self.inline(operation.regions[0].entry, point)[0], result, point)
        return self.tensor(result, operation.result.type)

    def visit_tensor_extract(self, operation: Operation) -> Value:
        return self.load(self.buffer(operation.operands[0]), operation.operands[1:])

    def visit_tensor_insert(self, operation: Operation) -> Value:
        element, dest, *indices = operation.operands
        self.store(element, result := self.copy_of(dest), indices)
        return self.tensor(result, dest.type)

    def _subview(self, buffer: Value, shape: tuple[int | None, ...], *lists: Sequence[Mixed]) -> Value:
        options = mixed_options(**dict(zip(Slice._fields, lists, strict=True)))
        type_ = any_layout(shape, dialect.element_of(buffer.type))
        return self.builder.grouped("memref.subview", source=[buffer], results=[type_], **options).result

    def _slice(self, operation: Operation, buffer: Value, like: Value) -> Value:
        return self._subview(buffer, ranked(like).shape, *(mixed(operation, name) for name in Slice._fields))

    def _paste(self, part: Value, whole: Value, offsets: Sequence[Mixed]) -> None:
        sizes = self.sizes(part)
        place = self._subview(whole, known(sizes), offsets, sizes, [1] * len(sizes))
        self.builder.op("memref.copy", self.buffer(part), place)

    def visit_tensor_extract_slice(self, operation: Operation) -> Value:
        part = self._slice(operation, self.buffer(operation.operands[0]), operation.result)
        return self.tensor(self.copy_of(part), operation.result.type)

    def visit_tensor_insert_slice(self, operation: Operation) -> Value:
        source, dest = operation.operands[:2]
        result = self.copy_of(dest)
        self.builder.op("memref.copy", self.buffer(source), self._slice(operation, result, source))
        return self.tensor(result, dest.type)

    def visit_tensor_concat(self, operation: Operation) -> Value:
        axis, sizes = operation["dim"], self.sizes(operation.operands[0])
        starts: list[Mixed] = [0]
        for part in operation.operands:
            starts.append(self.compute("addi", starts[-1], self.sizes(part)[axis]))
        result = self.allocate(operation.result.type, [*sizes[:axis], starts[-1], *sizes[axis + 1 :]])
        for part, start in zip(operation.operands, starts, strict=False):
            self._paste(part, result, [start if at == axis else 0 for at in range(len(sizes))])
        return self.tensor(result, operation.result.type)

    def visit_tensor_pad(self, operation: Operation) -> Value:
        source, low, high = (
            self.buffer(operation.operands[0]),
            mixed(operation, "low"),
            mixed(operation, "high"),
        )
        sizes, add = self.sizes(source), partial(self.compute, "addi")
        padded = [reduce(add, parts) for parts in zip(low, sizes, high, strict=True)]
        result = self.allocate(operation.result.type, padded)
        with self.loops(padded) as point:
            inner = list(map(partial(self.compute, "subi"), point, low))
            is_inside = self.builder.constant(dialect.I1, 1)
            for index, size in zip(inner, sizes, strict=True):
                is_below = self.builder.value("arith.cmpi", index, size, predicate="ult")
                is_inside = self.builder.value("arith.andi", is_inside, is_below)
            choice = self.builder.if_(is_inside, [dialect.element_of(source.type)])
            with self.inside(choice.regions[0].entry):
                self.builder.op("scf.yield", self.load(source, inner))
            with self.inside(choice.regions[1].entry):
                self.builder.op("scf.yield", *self.inline(operation.regions[0].entry, point))
            self.store(choice.result, result, point)
        return self.tensor(result, operation.result.type)

    def _each_tiled(self, operation: Operation, packed: Value, plain: Value, *, is_packing: bool) -> None:
        """Goes over the packed buffer, and skips what is padding."""
        sizes, tiled = self.sizes(plain), operation["inner_dims_pos"]
        order = operation["outer_dims_perm"] or range(len(sizes))
        with self.loops(self.sizes(packed)) as point:
            place = [point[order.index(dimension)] for dimension in range(len(sizes))]
            is_inside = self.builder.constant(dialect.I1, 1)
            for dimension, tile, within in zip(
                tiled, mixed(operation, "inner_tiles"), point[len(sizes) :], strict=True
            ):
                place[dimension] = self.compute("addi", self.compute("muli", place[dimension], tile), within)
                is_below = self.builder.value(
                    "arith.cmpi", place[dimension], sizes[dimension], predicate="ult"
                )
                is_inside = self.builder.value("arith.andi", is_inside, is_below)
            with self.inside(self.builder.if_(is_inside, has_else=False).regions[0].entry):
                if is_packing:
                    self.store(self.load(plain, place), packed, point)
                else:
                    self.store(self.load(packed, point), plain, place)
                self.builder.op("scf.yield")

    def visit_tensor_pack(self, operation: Operation) -> Value:
        source, dest = operation.operands[:2]
        result = self.allocate(dest.type, self.sizes(dest))
        for padding in operation.definition.groups(operation)["padding_value"]:
            self.fill(result, padding)
        self._each_tiled(operation, result, self.buffer(source), is_packing=True)
        return self.tensor(result, dest.type)

    def visit_tensor_unpack(self, operation: Operation) -> Value:
        source, dest = operation.operands[:2]
        result = self.allocate(dest.type, self.sizes(dest))
        self._each_tiled(operation, self.buffer(source), result, is_packing=False)
        return self.tensor(result, dest.type)

    visit_linalg_pack, visit_linalg_unpack = visit_tensor_pack, visit_tensor_unpack

    def _each_element(self, operation: Operation, name: str) -> list[Value]:
        sizes, operands = self.sizes(operation.operands[0]), list(map(self.buffer, operation.operands))
        results = [self.allocate(result.type, sizes) for result in operation.results]
        with self.loops(sizes) as point:
            scalars = [
                self.load(it, point) if isinstance(it.type, dialect.MemRefType) else it for it in operands
            ]
            types = [dialect.element_of(result.type) for result in results]
            scalar = self.builder.op(
                name, *scalars, results=types, flags=operation.flags, **operation.properties
            )
            for element, result in zip(scalar.results, results, strict=True):
                self.store(element, result, point)
        return list(map(self.tensor, results, dialect.types_of(operation.results)))

    def visit_tensor_bitcast(self, operation: Operation) -> Expansion:
        return self._each_element(operation, "arith.bitcast")

    def _constant(self, operation: Operation) -> Value:
        type_, taken = buffer_type(operation.result.type), self.module.symbols()
        name = next(name for number in count(len(taken)) if (name := f"tensor.{number}") not in taken)
        self.builder.at(self.module.body).op(
            "memref.global",
            sym_name=name,
            sym_visibility="private",
            type=type_,
            initial_value=operation["value"],
            constant=True,
        )
        return self.tensor(
            self.builder.value("memref.get_global", to=type_, name=name), operation.result.type
        )

    def visit(self, operation: Operation) -> Expansion:
        """Any dialect's operations may be elementwise."""
        if is_on_tensors(operation):
            return (
                self._each_element(operation, operation.name)
                if operation.operands
                else self._constant(operation)
            )
        if operation.name == "ub.poison" and isinstance(operation.result.type, dialect.TensorType):
            return self.tensor(
                self.allocate(operation.result.type, [size or 0 for size in operation.result.type.shape]),
                operation.result.type,
            )
        return super().visit(operation)
