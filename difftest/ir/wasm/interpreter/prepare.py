"""Translates valid code into steps, for one instance."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

from difftest.ir.wasm.flat import DELEGATE, STRUCTURAL
from difftest.ir.wasm.instructions import Arm, Block, Catch, End, Instr, Label, walk
from difftest.ir.wasm.interpreter import heap_actions, item_actions, memory_actions
from difftest.ir.wasm.interpreter.actions import Action, non_null
from difftest.ir.wasm.interpreter.builder import Builder
from difftest.ir.wasm.interpreter.steps import (
    CALL,
    JUMP,
    JUMP_IF,
    RETURN,
    SCRATCH,
    TAIL_CALL,
    THROW,
    Clause,
    Handler,
    JumpTarget,
    Prepared,
    Slot,
    gather,
)
from difftest.ir.wasm.interpreter.store import Instance, WasmException, default_value, outward
from difftest.ir.wasm.meanings.openness import choose, decide, forms, lane_of
from difftest.ir.wasm.meanings.signals import Trapped, Undetermined
from difftest.ir.wasm.module import Function
from difftest.ir.wasm.operators import OPERATORS, Family
from difftest.ir.wasm.types import FuncType, RefType, ValType
from difftest.ir.wasm.validation import Typing, operand_types
from difftest.model.outcomes import Trap
from difftest.model.values import Value

TRACED_VALUES = 4

_LOCAL_GET = OPERATORS["local.get"]
_BINDERS = {**memory_actions.BINDERS, **item_actions.BINDERS, **heap_actions.BINDERS}
_TAKE_ANY_REFERENCE = {"ref.is_null", "ref.as_non_null", "any.convert_extern", "extern.convert_any"}


def prepare(instance: Instance, function: Function, type_: FuncType, *, observed: bool = True) -> Prepared:
    """Coverage and traces leave out code that is not `observed`."""
    traced = observed and instance.store.values is not None
    translator = _Translator(
        instance, function, type_, operand_types(instance.context, function) if traced else {}
    )
    translator.translate(function)
    return translator.out.finish(instance.store.ran if observed else None)


@dataclass(slots=True)
class _Frame:
    block: Block | None
    type: FuncType
    base: int  # the stack's height outside
    handler: Handler | None  # of the code inside
    target: JumpTarget = field(default_factory=JumpTarget)
    arity: int = 0  # of a branch to it
    is_target: bool = False
    otherwise: JumpTarget | None = None  # where an `if` goes on zero, until that place is known
    catches: Handler | None = None  # a legacy `try`'s own handler
    exception: int = SCRATCH  # the register of what its arm caught


class _Translator:
    def __init__(
        self, instance: Instance, function: Function, type_: FuncType, traced: dict[Instr, Typing]
    ) -> None:
        self.instance = instance
        self.traced = traced
        self.out = Builder(instance.store, [default_value(each) for each in type_.params + function.locals])
        self.frame = self.outermost = _Frame(None, type_, 0, None, arity=len(type_.results))
        self.frames = {function.label: self.frame}
        self.dead = False
        self.accessors: dict[object, Action] = {}

    def translate(self, function: Function) -> None:
        out, skipped_blocks = self.out, 0
        for node in walk(function.body):
            op = node.op
            if self.dead and (skipped_blocks or not isinstance(node, Arm | End)):
                skipped_blocks += isinstance(node, Block) - (isinstance(node, End) or op is DELEGATE)
            elif op in STRUCTURAL:
                self.structure(node)
            elif op is _LOCAL_GET and not self.traced:  # a third of all code
                out.run.append(node)
                out.stack.append(node.args[0])
            else:
                out.run.append(node)
                _TRANSLATIONS[op](self, node)
                if op.can_trap or op.ends_flow:
                    out.end_run()
                    self.dead = op.ends_flow
                if self.traced:
                    self.record(node)
        if self.outermost.is_target:
            self.leave()
        if not self.dead:
            self.return_()

    def record(self, node: Instr) -> None:
        types, values = self.traced[node].pushes, self.instance.store.values
        if not types or self.dead or values is None:
            return

        def note(*slots: Slot) -> None:
            seen = values.setdefault(node, [])
            if len(seen) < TRACED_VALUES and (left := tuple(map(outward, slots, types))) not in seen:
                seen.append(left)

        self.out.apply(note, self.out.top(len(types)), has_result=False)

    def structure(self, node: Instr) -> None:
        block = self.frame.block
        if isinstance(node, Block):
            self.out.run.append(node)
            self.enter(node)
            return
        if isinstance(node, End) or node.op is DELEGATE:
            if node.op is DELEGATE and self.frame.catches:
                self.frame.catches.outer = self.frames[node.args[0]].handler
            self.leave()
            self.frames.popitem()
            self.frame = next(reversed(self.frames.values()))
            if self.traced and block:
                self.record(block)
        else:
            self.begin_arm(node)
        if not self.dead:
            self.out.run.append(node)

    def enter(self, node: Block) -> None:
        out, name, type_ = self.out, node.op.name, node.type
        condition = out.pop(name == "if")
        out.settle()
        arity = len(type_.params if name == "loop" else type_.results)
        frame = _Frame(node, type_, len(out.stack) - len(type_.params), self.frame.handler, arity=arity)
        if name == "loop":
            out.last_result = None
            frame.target.position = len(out.steps)
        elif name == "if":
            frame.otherwise = JumpTarget()
            self.jump_if(condition[0], False, frame.otherwise)
        elif name == "try_table":
            frame.handler = Handler(frame.handler, list(map(self.clause, node.args[1])))
        elif name == "try":
            frame.handler = frame.catches = Handler(frame.handler)
            frame.exception = out.extra()
        self.frame = self.frames[node.label] = frame

    def clause(self, catch: Catch) -> Clause:
        frame = self.branch_target(catch.label)
        tag, first = None if catch.tag is None else self.instance.tags[catch.tag], self.out.own(frame.base)
        self.out.highest = max(self.out.highest, frame.base + frame.arity)
        return Clause(tag, frame.target, first, first + frame.arity - 1 if catch.with_ref else SCRATCH)

    def begin_arm(self, node: Instr) -> None:
        out, frame = self.out, self.frame
        if not self.dead:
            self.jump(frame)
        start, count = frame.otherwise or JumpTarget(), len(frame.type.params)
        if frame.catches:
            tag = self.instance.tags[node.args[0]] if node.args else None
            count = len(self.instance.context.tag_type(node.args[0]).params) if node.args else 0
            frame.catches.clauses.append(Clause(tag, start, out.own(frame.base), frame.exception))
            frame.handler = frame.catches.outer
        frame.otherwise = None
        self.resume(start, frame.base, count)

    def leave(self) -> None:
        frame, count = self.frame, len(self.frame.type.results)
        joins = [frame.otherwise] if frame.otherwise else []
        if frame.is_target and not (frame.block and frame.block.op.name == "loop"):
            joins.append(frame.target)
        if joins and not self.dead:
            self.out.move(self.out.top(count), frame.base)
        for target in joins:
            self.resume(target, frame.base, count)

    def resume(self, target: JumpTarget, base: int, count: int) -> None:
        self.out.bind(target)
        self.out.cut(base)
        self.out.push(count)
        self.dead = False

    def branch_target(self, label: Label) -> _Frame:
        self.frames[label].is_target = True
        return self.frames[label]

    def jump(self, frame: _Frame) -> None:
        frame.is_target = True
        self.out.move(self.out.top(frame.arity), frame.base)
        self.out.emit(JUMP, frame.target)

    def jump_if(self, condition: int, wanted: bool, target: JumpTarget) -> None:
        self.out.emit(JUMP_IF, target, None, condition, wanted)
        self.out.end_run()

    def branch_if(self, condition: int, wanted: bool, label: Label) -> None:
        frame = self.branch_target(label)
        if not self.out.moves(self.out.top(frame.arity), frame.base):
            self.jump_if(condition, wanted, frame.target)
            return
        onwards = JumpTarget()
        self.jump_if(condition, not wanted, onwards)
        self.jump(frame)
        self.out.bind(onwards)

    def br_table(self, node: Instr) -> None:
        labels, (index,) = (*node.args[0], node.args[1]), self.out.pop(1)
        stubs = {label: JumpTarget() for label in labels}
        targets, last = [stubs[label] for label in labels], len(labels) - 1

        def pick(value: Value) -> JumpTarget:
            if isinstance(value, int):
                return targets[min(value, last)]
            if any(bits & ~mask < last for bits, mask in forms(value)) and len(stubs) > 1:
                raise Undetermined("open branch")
            return targets[last]

        self.out.emit(JUMP, None, pick, index)
        for label, stub in stubs.items():
            self.out.bind(stub)
            self.jump(self.frames[label])

    def br_on_null(self, node: Instr) -> None:
        (reference,) = self.out.top(1)
        self.out.apply(lambda found: int(found is None), [reference], has_result=False)
        if node.op.name == "br_on_null":
            self.out.pop(1)
            self.branch_if(SCRATCH, True, node.args[0])
            self.out.stack.append(reference)
        else:
            self.branch_if(SCRATCH, False, node.args[0])
            self.out.pop(1)

    def br_on_cast(self, node: Instr) -> None:
        self.out.apply(heap_actions.type_test(self.instance, node.args[2]), self.out.top(1), has_result=False)
        self.branch_if(SCRATCH, node.op.name == "br_on_cast", node.args[0])

    def return_(self) -> None:
        self.out.emit(RETURN, None, None, gather(self.out.top(self.outermost.arity)))

    def call(self, node: Instr) -> None:
        params, results = self.instance.context.signature(node)
        operands, callee = self.out.pop(len(params)), None
        if node.op.name.endswith("call"):
            callee = self.instance.functions[node.args[0]]
        else:
            by_reference = node.op.name.endswith("_ref")
            resolve = non_null if by_reference else item_actions.indirect_callee(self.instance, *node.args)
            self.out.apply(resolve, [operands.pop()], has_result=False)
        kind = TAIL_CALL if node.op.ends_flow else CALL
        self.out.emit(kind, self.out.push(len(results)), callee, gather(operands), None, self.frame.handler)
        self.out.end_run()

    def throw(self, make: Callable[..., WasmException], operands: Sequence[int]) -> None:
        self.out.emit(THROW, None, make, gather(operands), None, self.frame.handler)

    def throw_new(self, node: Instr) -> None:
        tag, count = (
            self.instance.tags[node.args[0]],
            len(self.instance.context.tag_type(node.args[0]).params),
        )
        self.throw(lambda *payload: WasmException(tag, payload), self.out.pop(count))

    def select(self, node: Instr) -> None:
        types: Sequence[ValType] = node.args[0] if node.args else ()
        on_references = any(isinstance(type_, RefType) for type_ in types)
        self.out.apply(_choose_reference if on_references else choose, self.out.pop(3), has_result=True)

    def local_tee(self, node: Instr) -> None:
        self.out.set_local(node.args[0])
        self.out.stack.append(node.args[0])

    def numeric(self, node: Instr) -> None:
        meaning, arity = node.op.meaning, len(node.op.params)
        assert meaning
        if meaning.deterministic and self.instance.store.deterministic:
            meaning = meaning.deterministic
        if node.args:
            self.out.operate(arity, _ending_in(meaning.closed, *node.args), _ending_in(meaning, *node.args))
        elif arity == 3:
            self.out.apply(meaning, self.out.pop(3), has_result=True)
        else:
            self.out.operate(arity, meaning.closed, meaning.general)

    def wide(self, node: Instr) -> None:
        assert node.op.meaning
        self.out.apply(node.op.meaning, self.out.pop(len(node.op.params)), has_result=False)
        for half, type_ in enumerate(node.op.results):
            self.out.apply(partial(lane_of, width=type_.bits, index=half), [SCRATCH], has_result=True)

    def access(self, node: Instr) -> None:
        """The offset is a last operand, so that all loads or stores of a kind share one action."""
        op, (offset, _, memory), *lane = node.op, *node.args
        if (key := (op, memory, *lane)) not in self.accessors:
            bind = memory_actions.loader if op.results else memory_actions.storer
            self.accessors[key] = bind(self.instance.memories[memory], op, *lane)
        self.out.push_constant(offset)
        self.out.apply(self.accessors[key], self.out.pop(len(op.params) + 1), bool(op.results))

    def action(self, node: Instr) -> None:
        op = node.op
        if op.regular:
            pops, pushes = len(op.params), len(op.results)
        elif op.name in _TAKE_ANY_REFERENCE:
            pops, pushes = 1, 1
        else:
            pops, pushes = map(len, self.instance.context.signature(node))
        self.out.apply(_BINDERS[op](self.instance, op, *node.args), self.out.pop(pops), pushes > 0)


def _ending_in(function: Action, immediate: object) -> Action:
    return lambda *operands: function(*operands, immediate)


def _choose_reference(first: Slot, second: Slot, condition: Value) -> Slot:
    return first if first is second or decide(condition) else second


def _unreachable() -> None:
    raise Trapped(Trap.UNREACHABLE)


_Translation = Callable[[_Translator, Instr], object]
_BY_FAMILY: dict[Family, _Translation] = {
    Family.CONST: lambda self, node: self.out.push_constant(node.args[0]),
    Family.NUMERIC: _Translator.numeric,
    Family.WIDE: _Translator.wide,
    Family.LOAD: _Translator.access,
    Family.STORE: _Translator.access,
    Family.CALL: _Translator.call,
}
_BY_NAME: dict[str, _Translation] = {
    "unreachable": lambda self, node: self.out.apply(_unreachable, (), has_result=False),
    "nop": lambda self, node: None,
    "atomic.fence": lambda self, node: None,
    "br": lambda self, node: self.jump(self.frames[node.args[0]]),
    "br_if": lambda self, node: self.branch_if(self.out.pop(1)[0], True, node.args[0]),
    "br_table": _Translator.br_table,
    "br_on_null": _Translator.br_on_null,
    "br_on_non_null": _Translator.br_on_null,
    "br_on_cast": _Translator.br_on_cast,
    "br_on_cast_fail": _Translator.br_on_cast,
    "return": lambda self, node: self.return_(),
    "throw": _Translator.throw_new,
    "throw_ref": lambda self, node: self.throw(non_null, self.out.pop(1)),
    "rethrow": lambda self, node: self.throw(non_null, [self.frames[node.args[0]].exception]),
    "drop": lambda self, node: self.out.pop(1),
    "select": _Translator.select,
    "typed_select": _Translator.select,
    "local.get": lambda self, node: self.out.stack.append(node.args[0]),
    "local.set": lambda self, node: self.out.set_local(node.args[0]),
    "local.tee": _Translator.local_tee,
    "ref.null": lambda self, node: self.out.push_constant(None),
    "ref.func": lambda self, node: self.out.push_constant(self.instance.functions[node.args[0]]),
}
_TRANSLATIONS = {
    op: _BY_NAME.get(op.name) or _BY_FAMILY.get(op.family, _Translator.action) for op in OPERATORS.values()
}
