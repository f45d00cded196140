"""The traits of a Wasm module."""

import functools
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial

from difftest.ir import wasm
from difftest.ir.dissection import OPPOSITE, Alternative, Dissection, Edit, Part, number_part, resized
from difftest.ir.numerics import lanes
from difftest.ir.wasm import (
    OPERATORS,
    Block,
    Family,
    Function,
    FuncType,
    Imm,
    Instr,
    Module,
    NumType,
    Operator,
)
from difftest.ir.wasm.editing import interchangeable, stand_in, with_operator
from difftest.model.cases import Case
from difftest.model.values import Kind, Shape

_PLUMBING = re.compile(r"local\..*|global\.[gs]et|drop|nop|block|return|call|br|unreachable|ref\.null")
# A loop counts in one of many ways. To make the collector run it allocates, and then an object is looked at.
_LOOP_PLUMBING = re.compile(
    r"if|br_if|i32 (add|sub|eqz?|ne|[lg][te]_[su])|literal .*"
    r"|(struct|array) new(_default|_fixed)?|ref (test.*|cast.*|is_null|i31)|(any|extern) convert.*"
)
_HARMLESS = (".xor", ".add")
_OTHER_WIDTH = {wasm.I32: wasm.I64, wasm.I64: wasm.I32, wasm.F32: wasm.F64, wasm.F64: wasm.F32}
_ITEMS = ("tables", "memories", "globals", "tags", "elements", "datas")


class WasmDissection(Dissection[Module], wasm.Rewriter):
    def __init__(self, case: Case[Module]) -> None:
        self._case = case
        self._module = case.program
        self._new_code: dict[object, Sequence[Instr]] = {}
        self._hidden: dict[int, list[Instr]] = {}  # by function, the constants that become parameters
        self.parts = [
            part
            for index, function in enumerate(self._module.functions)
            for node in wasm.walk(function.body)
            if node.op.name not in ("end", "else")
            for part in self._parts_of(index, node)
        ]
        working = {it.trait for it in self.parts if not it.is_plumbing}
        essential = {it for it in working if not _LOOP_PLUMBING.fullmatch(it)}
        if essential > {"loop"}:  # the bug needs something else, so how the loop works is beside the point
            self.parts = [
                it if it.is_plumbing or it.trait in essential else it._replace(is_plumbing=True)
                for it in self.parts
            ]
        self.parts += [
            Part(f"has {name}", is_plumbing=True) for name in _ITEMS if getattr(self._module, name)
        ]
        for index, function in enumerate(self._module.functions):
            type_ = self._module.type_of_function(index)
            sides = {"takes": type_.params, "gives": type_.results, "keeps": function.locals}
            self.parts += [
                Part(f"{verb} {it}", is_plumbing=True) for verb, types in sides.items() for it in types
            ]

    def visit_instr(self, node: Instr) -> Sequence[Instr] | None:
        return self._new_code.get(node.label if isinstance(node, Block) else node)

    def finished(self) -> Case[Module]:
        case = replace(self._case, program=wasm.rewrite_module(self, self._module))
        for index, constants in self._hidden.items():
            case = _with_parameters(case, index, constants)
        return case

    def _put(self, node: Instr, *code: Instr) -> None:
        self._new_code[node.label if isinstance(node, Block) else node] = code

    @cached_property
    def _typings(self) -> dict[Instr, wasm.Typing]:
        context, functions = wasm.Context(self._module), self._module.functions
        typings = (wasm.operand_types(context, function) for function in functions if not function.imported)
        return {node: typing for each in typings for node, typing in each.items()}

    def _parts_of(self, function: int, node: Instr) -> Iterator[Part]:
        op = node.op
        if op.family is Family.CONST:
            hide = partial(self._hide, function, node)
            yield number_part(
                "literal", _shape_of(op.results[0]), node.args[0], partial(self._set, node, 0), hide
            )
            return
        remove = None if isinstance(node, wasm.Arm) else partial(self._remove, node)
        yield Part(_trait(op), op.name, _is_plumbing(op), partial(self._alternatives, node), remove)
        for at, (kind, arg) in enumerate(zip(op.immediates, node.args, strict=True)):
            put = partial(self._set, node, at)
            if kind is Imm.LANE:
                yield number_part("lane", Shape(Kind.INT, 8), arg, put)
            elif kind is Imm.LANES:
                yield number_part("mask", Shape(Kind.INT, 8, len(arg)), lanes.join(arg, 8), put)
            elif kind is Imm.MEMARG and arg.offset:
                yield number_part(
                    "offset", Shape(Kind.INT, 64), arg.offset, put, partial(self._add_offset, function, node)
                )

    def _set(self, node: Instr, at: int, bits: int) -> None:
        old, kind = node.args[at], node.op.immediates[at]
        new = old._replace(offset=bits) if kind is Imm.MEMARG else bits
        new = tuple(lanes.split(bits, 8, len(old))) if kind is Imm.LANES else new
        self._put(node, Instr(node.op, (*node.args[:at], new, *node.args[at + 1 :])))

    def _hide(self, function: int, constant: Instr) -> None:
        self._hidden.setdefault(function, []).append(constant)

    def _add_offset(self, index: int, node: Instr) -> None:
        """The code adds it to the address, while the later operands wait in new locals."""
        module, (memarg, *others) = self._module, node.args
        function, address = module.functions[index], module.memories[memarg.memory].address
        first = len(module.type_of_function(index).params) + len(function.locals)
        waiting = range(first, first + len(node.op.params) - 1)
        functions = [*module.functions]
        functions[index] = replace(function, locals=(*function.locals, *node.op.params[1:]))
        self._module = replace(module, functions=tuple(functions))
        self._put(
            node,
            *(wasm.instr("local.set", local) for local in reversed(waiting)),
            wasm.instr(f"{address}.const", memarg.offset),
            wasm.instr(f"{address}.add"),
            *(wasm.instr("local.get", local) for local in waiting),
            Instr(node.op, (memarg._replace(offset=0), *others)),
        )

    def _remove(self, node: Instr) -> None:
        typing = self._typings[node]
        self._put(node, *stand_in(typing.pops, typing.pushes))

    def _alternatives(self, node: Instr) -> Iterator[Alternative]:
        for other in _interchangeable_with(node.op):
            code = [with_operator(node, other)]
            code += [wasm.instr("i32.eqz")] * (other is _opposite_of(node.op))  # so it means the same
            yield Alternative(_trait(other), other.name, partial(self._put, node, *code))

    def retypings(self) -> Sequence[Edit]:
        ops = [node.op for function in self._module.functions for node in wasm.walk(function.body)]
        used = [type_ for type_ in _OTHER_WIDTH if any(op.name.startswith(type_) for op in ops)]
        sides = (True, True), (True, False), (False, True)
        return [partial(self._retype, old, *each) for old in used for each in sides]

    def _retype(self, old: NumType, with_inputs: bool, with_results: bool) -> None:
        """A comparison gives an i32 at any width and a load takes one, so either side may have to stay."""
        module, new = self._module, _OTHER_WIDTH[old]

        def retyped(types: Sequence[wasm.ValType], applies: bool) -> tuple[wasm.ValType, ...]:
            return tuple(new if applies and each is old else each for each in types)

        def converted(type_: wasm.ValType, bits: int) -> int:
            return resized(bits, _shape_of(old), _shape_of(new)) if with_inputs and type_ is old else bits

        for function in module.functions:
            for node, following in _with_followers(function):
                twin = _at_width(node.op, old, new)
                if node.op.family is not Family.CONST:
                    self._put(node, with_operator(node, twin))
                elif with_inputs and not (following and following.op.family is Family.LOAD):  # an address
                    self._put(node, Instr(twin, (converted(node.op.results[0], node.args[0]),)))
        exported = module.exported(wasm.ExternKind.FUNC)
        calls = [
            replace(
                it, args=tuple(map(converted, module.type_of_function(exported[it.function]).params, it.args))
            )
            for it in self._case.calls
        ]
        types = [
            replace(
                it,
                composite=FuncType(retyped(of.params, with_inputs), retyped(of.results, with_results)),
            )
            if isinstance(of := it.composite, FuncType)
            else it
            for it in module.types
        ]
        functions = (replace(it, locals=retyped(it.locals, with_inputs)) for it in module.functions)
        self._module = replace(module, types=tuple(types), functions=tuple(functions))
        self._case = replace(self._case, calls=tuple(calls))


@functools.cache
def _is_plumbing(op: Operator) -> bool:
    return bool(_PLUMBING.fullmatch(op.name))


@functools.cache
def _trait(op: Operator) -> str:
    return op.name.removeprefix("typed_").replace(".", " ", 1)


def _with_followers(function: Function) -> Iterator[tuple[Instr, Instr | None]]:
    nodes = list(wasm.walk(function.body))
    return (pair for pair in zip(nodes, [*nodes[1:], None], strict=False) if pair[0].op.regular)


def _at_width(op: Operator, old: NumType, new: NumType) -> Operator:
    name = op.name.replace(old, new, 1) if not re.match(rf"{old}x", op.name) else op.name
    return OPERATORS.get(name, op)


def _opposite_of(op: Operator) -> Operator | None:
    found = re.fullmatch(r"(i32|i64)\.(..)(_[su])?", op.name)
    return found and OPERATORS.get(f"{found[1]}.{OPPOSITE.get(found[2])}{found[3] or ''}")


@functools.cache
def _interchangeable_with(old: Operator) -> list[Operator]:
    return sorted(
        interchangeable(old),
        key=lambda op: (
            op is not _opposite_of(old),
            op.proposal not in ("mvp", old.proposal),
            not op.name.endswith(_HARMLESS),
            op.can_trap,
        ),
    )


@functools.cache
def _shape_of(type_: NumType) -> Shape:
    return Shape(Kind.INT, 32, 4) if type_ is wasm.V128 else wasm.shape_of(type_)


class _ConstantsAsParameters(wasm.Rewriter):
    def __init__(self, first: int, constants: Sequence[Instr]) -> None:
        self._first = first
        self._indices = {constant: index for index, constant in enumerate(constants, first)}

    def visit_local_id(self, index: int) -> int:
        return index + len(self._indices) * (index >= self._first)

    def visit_instr(self, node: Instr) -> Sequence[Instr] | None:
        return [wasm.instr("local.get", self._indices[node])] if node in self._indices else None


def _with_parameters(case: Case[Module], index: int, constants: Sequence[Instr]) -> Case[Module]:
    module = case.program
    old, function = module.type_of_function(index), module.functions[index]
    type_ = replace(old, params=(*old.params, *(it.op.results[0] for it in constants)))
    body = wasm.rewrite(_ConstantsAsParameters(len(old.params), constants), function.body)
    functions = [*module.functions]
    functions[index] = replace(function, type=len(module.types), body=body)
    exported, more = module.exported(wasm.ExternKind.FUNC), tuple(it.args[0] for it in constants)
    calls = (replace(it, args=it.args + more) if exported[it.function] == index else it for it in case.calls)
    program = replace(module, types=(*module.types, wasm.TypeDef(type_)), functions=tuple(functions))
    return Case(case.ir, program, tuple(calls))
