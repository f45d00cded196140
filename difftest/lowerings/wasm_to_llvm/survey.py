"""What must be known of a whole module before any of its code is lowered."""

from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeAlias

from difftest.ir import wasm
from difftest.ir.graphs import strongly_connected_components

Callee: TypeAlias = int | range  # a function's index, or the handles that an indirect call accepts

_CHANGING_AN_ITEM = frozenset({"memory.grow", "table.grow", "data.drop", "elem.drop"})
_KIND_ORDER: tuple[type, ...] = (wasm.StructType, wasm.ArrayType, wasm.FuncType)


def number_types(module: wasm.Module) -> list[range]:
    """For each type, the numbers of it and of its subtypes, its own first. A cast is then one comparison.

    Numbers start at 1, equivalent types share theirs, and those of one kind lie together.
    """
    first_with_id: dict[object, int] = {}
    ids = wasm.Context(module).type_ids
    canonical = [first_with_id.setdefault(ids[index], index) for index in range(len(module.types))]
    parents = {
        index: None if (parent := module.types[index].supertype) is None else canonical[parent]
        for index in first_with_id.values()
    }
    sizes: dict[int | None, int] = dict.fromkeys([None, *parents], 1)
    for index, parent in reversed(parents.items()):  # a supertype comes before its subtypes
        sizes[parent] += sizes[index]
    next_free: dict[int | None, int] = {None: 1}
    numbers = {}
    for index in sorted(parents, key=lambda index: _KIND_ORDER.index(type(module.types[index].composite))):
        start = next_free[parents[index]]
        next_free[parents[index]] += sizes[index]
        next_free[index] = start + 1
        numbers[index] = range(start, start + sizes[index])
    return [numbers[index] for index in canonical]


class Survey:
    def __init__(self, module: wasm.Module) -> None:
        self.type_numbers = number_types(module)
        self.numbers_of_kind = {kind: self._numbers_of(module, kind) for kind in _KIND_ORDER}
        self._module = module
        code = [[*wasm.walk(function.body)] for function in module.functions]
        nodes = [node for part in (*code, *module.constant_expressions()) for node in part]
        self._changes = {(node.op.name, node.args[0]) for node in nodes if node.op.name in _CHANGING_AN_ITEM}

        # Handles follow the types' numbers, so those that fit a type are a range too.
        referenced = sorted({node.args[0] for node in nodes if node.op.name == "ref.func"})
        self.referenced: list[int] = sorted(referenced, key=self._type_number)
        self.handles = {function: handle for handle, function in enumerate(self.referenced, 1)}
        self._handle_types = [self._type_number(function) for function in self.referenced]

        calls = [[node for node in part if node.op.family is wasm.Family.CALL] for part in code]
        graph = self._call_graph(calls)
        components = strongly_connected_components(graph, graph.__getitem__)
        self.callees_first = [index for part in reversed(components) for index in _functions_in(part)]
        self.recursive = {index for cycle in _cycles(components, graph) for index in cycle}

        graph = self._call_graph([[node for node in part if node.op.ends_flow] for part in calls])
        self.tail_cycles = _cycles(strongly_connected_components(graph, graph.__getitem__), graph)

    def has(self, operator: str, item: int) -> bool:
        """Whether the module grows this memory or table, or drops this segment."""
        return (operator, item) in self._changes

    def handles_of_type(self, type_index: int) -> range:
        numbers = self.type_numbers[type_index]
        start, stop = (bisect_left(self._handle_types, end) + 1 for end in (numbers.start, numbers.stop))
        return range(start, stop)

    def _numbers_of(self, module: wasm.Module, kind: type) -> range:
        pairs = zip(module.types, self.type_numbers, strict=True)
        own = [numbers.start for definition, numbers in pairs if isinstance(definition.composite, kind)]
        return range(min(own), max(own) + 1) if own else range(0)

    def _type_number(self, function: int) -> int:
        return self.type_numbers[self._module.functions[function].type].start

    def _call_graph(self, calls: Sequence[Sequence[wasm.Instr]]) -> dict[Callee, list[Callee]]:
        graph: dict[Callee, list[Callee]] = {index: [] for index in range(len(calls))}
        for caller, nodes in enumerate(calls):
            for node in nodes:
                callee: Callee = node.args[0]
                if node.op.immediates[0] is wasm.Imm.TYPE:
                    callee = self.handles_of_type(node.args[0])
                    if callee not in graph:
                        graph[callee] = [self.referenced[handle - 1] for handle in callee]
                graph[caller].append(callee)
        return graph


def _functions_in(component: Iterable[Callee]) -> list[int]:
    return sorted(callee for callee in component if isinstance(callee, int))


def _cycles(components: Iterable[list[Callee]], graph: Mapping[Callee, list[Callee]]) -> list[list[int]]:
    return [_functions_in(part) for part in components if len(part) > 1 or part[0] in graph[part[0]]]
