"""Renders a sketch's functions, with structured control flow or with branches."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from difftest.generators.dialect.grammar import STRUCTURED, allows_branches, allows_index_switch
from difftest.generators.dialect.operations import Frame, Style, exact_type, memref_type
from difftest.generators.profile import Profile
from difftest.generators.ssa import sketch
from difftest.generators.ssa.sketch import (
    Edge,
    Flow,
    Invocation,
    Jump,
    Role,
    Sketch,
    Statement,
    Structure,
    walk,
)
from difftest.ir import dialect
from difftest.ir.dialect import INDEX, Block, Builder, Operation, Successor, TensorType, Type, Value
from difftest.ir.numerics.integers import signed
from difftest.model.choices import Choices


def render(program: Sketch, choices: Choices, profile: Profile) -> dialect.Module:
    module, style = dialect.new_module(), Style(choices, profile)
    builder = Builder(module.body)
    global_names = {array: f"g{position}" for position, array in enumerate(program.globals)}
    for array, name in global_names.items():
        _add_global(builder, array, name)
    functions = {function: _declare(builder, function, style) for function in program.functions}
    for function, operation in functions.items():
        if function.role is not Role.HOST:
            frame = Frame(builder.at(operation.regions[0].entry), style, global_names)
            _Body(frame, functions).render(function)
    return module


def _add_global(builder: Builder, array: sketch.Global, name: str) -> None:
    contents = dialect.DenseAttr(array.contents, TensorType((array.length,), exact_type(array.element)))
    variable = builder.op("memref.global", sym_name=name, type=memref_type(array), initial_value=contents)
    if not array.observed:
        variable.properties["sym_visibility"] = "private"
    if not array.writable:
        variable.properties["constant"] = True


def _declare(builder: Builder, function: sketch.Function, style: Style) -> Operation:
    type_of = exact_type if function.role is Role.HOST else style.type_of
    params, results = (
        [type_of(value.shape) for value in values] for values in (function.params, function.results)
    )
    if function.role is Role.HOST:
        return builder.declare(function.name, params, results)
    return builder.function(function.name, params, results, public=function.role is Role.EXPORT)


class _Body:
    def __init__(self, frame: Frame, functions: dict[sketch.Function, Operation]) -> None:
        self._frame = frame
        self._style = frame.style
        self._functions = functions
        self._may_branch = allows_branches(frame.style.profile)  # false too where a region has one block

    def render(self, function: sketch.Function) -> None:
        frame = self._frame
        self._bind(function.params, frame.builder.block.arguments)
        self._statements(function.statements)
        results = frame.get_all(function.results)
        for array in frame.heap:
            frame.builder.op("memref.dealloc", array)
        frame.builder.op("func.return", *results)

    def _bind(self, values: Sequence[sketch.Value], rendered: Sequence[Value]) -> None:
        self._frame.values.update(zip(values, rendered, strict=True))

    def _types(self, values: Sequence[sketch.Value]) -> list[Type]:
        return [self._style.type_of(value.shape) for value in values]

    def _statements(self, statements: Sequence[Statement]) -> None:
        for statement in statements:
            if isinstance(statement, Invocation):
                self._call(statement)
            elif isinstance(statement, Flow):
                self._flow(statement)
            else:
                self._frame.render(statement)

    def _call(self, invocation: Invocation) -> None:
        frame, style, callee = self._frame, self._style, self._functions[invocation.callee]
        signature = callee["function_type"]
        args = list(map(frame.get, invocation.operands, signature.params))
        indirect = "indirect-calls" in style.profile.features and style.allows(
            "func.constant", "func.call_indirect"
        )
        if indirect and style.choices.chance(0.15):
            address = frame.builder.value("func.constant", to=signature, value=callee["sym_name"])
            results = frame.builder.op(
                "func.call_indirect", address, *args, results=signature.results
            ).results
        else:
            results = frame.builder.call(callee, *args)
        self._bind(invocation.results, results)

    def _has_structure(self, flow: Flow) -> bool:
        if flow.entry.keys and flow.structure is Structure.CHOICE:
            return allows_index_switch(self._style.profile)
        return flow.structure in STRUCTURED and self._style.allows(STRUCTURED[flow.structure])

    def _flow(self, flow: Flow) -> None:
        style = self._style
        if self._may_branch and not (style.allows("scf.execute_region") and style.choices.chance(0.1)):
            inner = (statement for statement in walk([flow]) if isinstance(statement, Flow))
            if style.choices.chance(style.branch_share) or not all(map(self._has_structure, inner)):
                self._branches(flow)
                return
        structured = {Structure.CHOICE: self._choice, Structure.FOR: self._for, Structure.WHILE: self._while}
        render = structured[flow.structure] if self._has_structure(flow) else self._own_region
        self._bind(flow.exit.params, render(flow))

    @contextmanager
    def _inside(self, block: Block, *, may_branch: bool = False) -> Iterator[None]:
        outer = self._frame.builder, self._may_branch
        self._frame.builder, self._may_branch = outer[0].at(block), may_branch
        yield
        self._frame.builder, self._may_branch = outer

    def _yield(self, values: Sequence[sketch.Value]) -> None:
        self._frame.builder.op("scf.yield", *self._frame.get_all(values))

    def _own_region(self, flow: Flow) -> Sequence[Value]:
        operation = self._frame.builder.op("scf.execute_region", results=self._types(flow.exit.params))
        with self._inside(operation.regions[0].add_block(), may_branch=True):
            self._branches(flow)
            self._yield(flow.exit.params)
        return operation.results

    def _choice(self, flow: Flow) -> Sequence[Value]:
        frame, entry, results = self._frame, flow.entry, self._types(flow.exit.params)
        assert entry.selector is not None
        if entry.keys:
            cases = [signed(key, entry.selector.shape.bits) for key in entry.keys]
            selector = frame.get(entry.selector, INDEX)
            operation = frame.builder.index_switch(selector, cases, results)
        else:
            has_else = bool(results) or entry.edges[1].target is not flow.exit
            operation = frame.builder.if_(frame.get(entry.selector), results, has_else=has_else)
        for region, edge in zip(operation.regions, entry.edges, strict=True):
            for block in region.blocks[:1]:
                with self._inside(block):
                    self._statements(edge.target.statements)
                    self._yield((edge if edge.target is flow.exit else edge.target.jump.edges[0]).arguments)
        return operation.results

    def _for(self, flow: Flow) -> Sequence[Value]:
        frame, (head, body) = self._frame, flow.blocks
        (test,), (*work, advance) = head.statements, body.statements
        assert isinstance(test, sketch.Operation) and isinstance(advance, sketch.Operation)
        start, *initial = flow.entry.edges[0].arguments
        operation = frame.builder.for_(
            *frame.get_all([start, test.operands[1], advance.operands[1], *initial])
        )
        operation.flags = frozenset(["unsigned"] if test.variant == "ult" else [])
        with self._inside(operation.regions[0].entry):
            self._bind(head.params, frame.builder.block.arguments)
            self._statements(work)
            self._yield(body.jump.edges[0].arguments[1:])
        return operation.results

    def _while(self, flow: Flow) -> Sequence[Value]:
        """Whatever the head makes and the body or the exit needs goes through `scf.condition`."""
        frame, (head, body) = self._frame, flow.blocks
        assert head.jump.selector is not None
        leaving, returning = head.jump.edges[1].arguments, body.jump.edges[0].arguments
        passed = list(dict.fromkeys([*leaving, *(returning if not body.statements else head.params)]))
        initial = frame.get_all(flow.entry.edges[0].arguments)
        operation = frame.builder.while_(initial, self._types(passed))
        outside = {value: frame.values[value] for value in passed if value in frame.values}
        with self._inside(operation.regions[0].entry):
            self._bind(head.params, frame.builder.block.arguments)
            self._statements(head.statements)
            frame.builder.op("scf.condition", *frame.get_all([head.jump.selector, *passed]))
        with self._inside(operation.regions[1].entry):
            self._bind(passed, frame.builder.block.arguments)
            self._statements(body.statements)
            self._yield(returning)
        frame.values.update(outside)
        return [operation.results[passed.index(value)] for value in leaving]

    def _branches(self, flow: Flow) -> None:
        frame = self._frame
        blocks = {block: Block(self._types(block.params)) for block in (*flow.blocks, flow.exit)}
        self._jump(flow.entry, blocks)
        for block, rendered in blocks.items():
            self._move_to(rendered)
            self._bind(block.params, frame.builder.block.arguments)
            if block is not flow.exit:
                self._statements(block.statements)
                self._jump(block.jump, blocks)

    def _move_to(self, block: Block) -> None:
        region = self._frame.builder.block.parent
        assert region is not None
        self._frame.builder = self._frame.builder.at(region.append(block))

    def _jump(self, jump: Jump, blocks: dict[sketch.Block, Block]) -> None:
        frame = self._frame

        def successor(edge: Edge) -> Successor:
            return Successor(blocks[edge.target], frame.get_all(edge.arguments))

        first, *others = map(successor, jump.edges)
        if jump.selector is None:
            frame.builder.branch(first.block, *first.arguments)
        elif not jump.keys:
            frame.builder.branch_if(frame.get(jump.selector), first, others[0])
        elif self._style.allows("cf.switch"):
            selector = frame.get_exact(jump.selector)
            frame.builder.op("cf.switch", selector, successors=[first, *others], case_values=jump.keys)
        else:
            for key, case in zip(jump.keys, others, strict=True):
                operands = frame.get_all([jump.selector, sketch.Constant(jump.selector.shape, key)])
                matches, onward = frame.builder.value("arith.cmpi", *operands, predicate="eq"), Block()
                frame.builder.branch_if(matches, case, Successor(onward))
                self._move_to(onward)
            frame.builder.branch(first.block, *first.arguments)
