"""Reduction of the dialect IR: what a case weighs, and the passes that LLVM has no use for."""

from collections.abc import Iterator
from dataclasses import replace

from difftest.ir.dialect import INDEX, DenseAttr, Module, Operation, Value, traits, walk
from difftest.ir.dialect.interpreter.boundary import is_public
from difftest.ir.dialect.ssa import flow
from difftest.ir.dialect.ssa.editor import DialectEditor
from difftest.ir.dialect.ssa.view import DialectView
from difftest.model.cases import Case
from difftest.reducer.driver import Stride
from difftest.reducer.passes.dialect_arrays import (
    drop_structured_operands,
    drop_unit_dimensions,
    make_numbers_static,
    make_shapes_static,
)
from difftest.reducer.passes.dialect_loops import simplify_loops, simplify_maps, simplify_transfers
from difftest.reducer.passes.dialect_shapes import shrink_sizes
from difftest.reducer.passes.ssa import ssa_passes
from difftest.reducer.passes.ssa.proposals import Edit, Editor, edit, proposes, together, unswept

# Each may be replaced by any that is lighter.
_PARAMETER_WEIGHT, _CONSTANT_WEIGHT, _VALUE_WEIGHT, _OPERATION_WEIGHT = 1, 2, 3, 8
_FUNCTION_WEIGHT = 24  # more than inlining it adds
_ITERATIONS_TRIED = 3
_COUNTED_LOOPS = ("scf.for", "scf.parallel", "scf.forall", "affine.for", "affine.parallel")
# Without these a symbol is another thing, and a call or a switch is not valid.
_MEANINGFUL = frozenset({"callee", "initial_value", "value", "case_values", "constant"})


def _own_weight(operation: Operation) -> int:
    if operation.has(traits.CONSTANT):
        return _CONSTANT_WEIGHT
    arguments = [len(block.arguments) for region in operation.regions for block in region.blocks]
    weight = _OPERATION_WEIGHT + len(operation.successors)
    if operation.has(traits.FUNCTION) and arguments:
        weight = _FUNCTION_WEIGHT + (_PARAMETER_WEIGHT * arguments.pop(0) if is_public(operation) else 0)
    return weight + _VALUE_WEIGHT * (len(operation.results) + sum(arguments))


def _weight(case: Case[Module]) -> int:
    return sum(map(_own_weight, walk(case.program)))


def _inline(editor: DialectEditor, site: Operation, *positions: int) -> None:
    editor.replace_by_regions(site, [site.regions[at] for at in positions])


def _counters(operation: Operation) -> list[Value]:
    """Of a counted loop."""
    if operation.name not in _COUNTED_LOOPS:
        return []
    arguments = operation.regions[0].entry.arguments
    return (
        arguments[:1]
        if operation.has(traits.CARRIES_RESULTS)
        else [it for it in arguments if it.type is INDEX]
    )


def _entered(view: DialectView, operation: Operation) -> list[int]:
    return [at for at, region in enumerate(operation.regions) if region.blocks and view.has_run(region.entry)]


@proposes(Stride.BOLD)
def drop_unexecuted_regions(view: DialectView) -> Iterator[Edit]:
    """A choice that always went one way goes that way, and a loop that never went round is unwrapped."""
    for operation in view.statements:
        if flow.is_structured(operation) and operation in view.trace.ran:
            entered = _entered(view, operation)
            if len(entered) < 2 and not (entered and _counters(operation)):
                yield edit(_inline, operation, *entered)


@proposes()
def inline_regions(view: DialectView) -> Iterator[Edit]:
    """An operation gives way to one of its regions. A loop's body may start from a later iteration."""
    for operation in view.statements:
        unbound = _counters(operation) if operation.name != "scf.for" else []  # no operand starts them
        positions = _entered(view, operation) or [at for at, it in enumerate(operation.regions) if it.blocks]
        for chosen in (
            [positions, positions[:1]] if operation.name == "scf.while" else [[at] for at in positions]
        ):
            seen = {it: view.seen(it) for it in operation.regions[chosen[0]].entry.arguments}
            for number in range(min(max([1, *map(len, seen.values())]), _ITERATIONS_TRIED)):
                later = {it: numbers[it not in unbound : number + 1] for it, numbers in seen.items()}
                fixes = [
                    edit(Editor.make_constant, it, numbers[-1]) for it, numbers in later.items() if numbers
                ]
                yield together(*fixes, edit(_inline, operation, *chosen))


@proposes()
def drop_regions(view: DialectView) -> Iterator[Edit]:
    """An `else`, or one case of a switch."""

    def drop_else(_: Editor, operation: Operation) -> None:
        operation.regions[1].blocks = []

    def drop_case(_: Editor, operation: Operation, name: str, at: int) -> None:
        operation.properties[name] = operation[name][:at] + operation[name][at + 1 :]
        del (operation.regions or operation.successors)[1 + at]

    for operation in (it for it in view.places if it.definition.is_known):
        if (
            operation.name in ("scf.if", "affine.if")
            and operation.regions[1].blocks
            and not operation.results
        ):
            yield edit(drop_else, operation)
        for name in operation.properties.keys() & {"cases", "case_values"}:
            yield from (edit(drop_case, operation, name, at) for at in reversed(range(len(operation[name]))))


@proposes()
def call_directly(view: DialectView) -> Iterator[Edit]:
    """Where the callee is a value that names one function."""

    def redirect(editor: Editor, call: Operation, callee: str) -> None:
        editor.set_operator(call, f"{call.definition.dialect}.call")
        call.properties["callee"] = callee
        del call.operands[0]

    for call in view.statements:
        is_indirect = call.name == "func.call_indirect" or (call.name == "llvm.call" and not call["callee"])
        if is_indirect and isinstance(source := call.operands[0].owner, Operation):
            yield from (edit(redirect, call, source[name]) for name in flow.symbol_properties(source))


@proposes(Stride.BOLD)
def drop_attributes(view: DialectView) -> Iterator[Edit]:
    """And the properties that an operation can do without."""

    def drop(_: Editor, operation: Operation, name: str) -> None:
        (operation.attributes if name in operation.attributes else operation.properties).pop(name, None)

    def is_optional(operation: Operation, name: str) -> bool:
        declared = operation.definition.property_named.get(name)
        return not declared or not (declared.is_required or name in _MEANINGFUL)

    for it in (view.case.program.operation, *view.places):
        names = [*it.attributes, *(name for name in it.properties if is_optional(it, name))]
        yield from (edit(drop, it, name) for name in names)


@proposes(Stride.SINGLE)
def simplify_globals(view: DialectView) -> Iterator[Edit]:
    """Gives all of a global's elements one value: zero, or else one that was loaded. Or zeroes a half."""

    def fill(_: Editor, symbol: Operation, name: str, elements: tuple[int, ...]) -> None:
        symbol.properties[name] = replace(symbol.properties[name], elements=elements)

    loaded = dict.fromkeys(view.first_seen(it.result) for it in view.statements if it.name in flow.LOADS)
    for symbol in view.symbols:
        for name, content in symbol.properties.items():
            if isinstance(content, DenseAttr):
                splats = [(0,), *((bits,) for bits in loaded if bits in content.elements)]
                yield from (edit(fill, symbol, name, it) for it in (*splats, *_half_zeroed(content.elements)))


def _half_zeroed(elements: tuple[int, ...]) -> Iterator[tuple[int, ...]]:
    nonzero = [at for at, bits in enumerate(elements) if bits]
    for half in (nonzero[: len(nonzero) // 2], nonzero[len(nonzero) // 2 :]):
        zeros = dict.fromkeys(half, 0)
        yield tuple(zeros.get(at, bits) for at, bits in enumerate(elements))


PASSES = ssa_passes(
    DialectView,
    _weight,
    early=[drop_unexecuted_regions, inline_regions],
    middle=[
        make_shapes_static,
        drop_structured_operands,
        make_numbers_static,
        call_directly,
        drop_regions,
        simplify_loops,
        simplify_maps,
        simplify_transfers,
    ],
    late=[unswept(inline_regions), shrink_sizes, drop_unit_dimensions, drop_attributes, simplify_globals],
)
