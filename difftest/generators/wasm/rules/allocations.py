"""An object that is made, changed and read within one function, so that an optimiser may take it apart."""

from difftest.generators.wasm.digest import glance
from difftest.generators.wasm.expressions import Code, Expr, Variable, i32, node, read
from difftest.generators.wasm.kinds import Topic
from difftest.generators.wasm.objects import SHORTEST_ARRAY, new_array, new_struct, null, reader
from difftest.generators.wasm.observe import observe, sequence
from difftest.generators.wasm.operands import condition, known
from difftest.generators.wasm.rules.control import escaping, when
from difftest.generators.wasm.rules.exceptions import can_catch, catching_all
from difftest.generators.wasm.rules.loops import countdown
from difftest.generators.wasm.rules.rule import StatementRule, Use
from difftest.generators.wasm.scope import BranchTarget, Scope
from difftest.ir.wasm import I32, FuncType, Heap, HeapType, Instr, Label, RefType, block, instr


class _Story:
    def __init__(self, scope: Scope, index: int) -> None:
        self.scope, self.choices, self.index = scope, scope.choices, index
        self.type = RefType(index)
        self.own, self.other = Variable(self.type), Variable(self.type)
        self.is_array = index in scope.types.arrays
        self.length = self.choices.between(SHORTEST_ARRAY, 4)
        types = scope.types
        self.fields = (
            [types.arrays[index].element] * self.length if self.is_array else types.structs[index].fields
        )

    def new(self) -> Expr:
        scope = self.scope
        return (
            new_array(scope, self.index, self.length, 1)
            if self.is_array
            else new_struct(scope, self.index, 1)
        )

    def passed_on(self, value: Expr) -> Expr:
        """Through something that changes nothing."""
        kind, label = self.choices.below(10), Label()
        if kind < 2:
            return node(
                self.type, instr(("ref.as_non_null", "ref.cast_nullable")[kind], *[self.index] * kind), value
            )
        if kind == 2:
            return Expr(self.type, (value,), (self.scope.access("local.tee", self.other),))
        if kind == 3:
            body = self.scope.perform(instr("br_if", label), value, condition(self.scope))
            return node(self.type, block("block", label, FuncType((), (self.type,)), body))
        return value

    def _member(self, position: int, verb: str, object_: Expr, *value: Expr) -> tuple[Instr, list[Expr]]:
        field, kind = self.fields[position], "array" if self.is_array else "struct"
        name = f"{kind}.set" if verb == "set" else reader(self.scope, kind, field)
        if not self.is_array:
            return instr(name, self.index, position), [object_, *value]
        at = self.choices.pick((self.length, -1)) if self.scope.dare() else position
        return instr(name, self.index), [object_, i32(at), *value]

    def get(self, position: int) -> Expr:
        getter, operands = self._member(position, "get", self.passed_on(read(self.own)))
        return node(self.fields[position].unpacked, getter, *operands)

    def set(self, object_: Expr) -> Code | None:
        """To a value that may read the object, or leave before it is written."""
        mutable = [at for at, field in enumerate(self.fields) if field.mutable]
        if not mutable:
            return None
        position, kind = self.choices.pick(mutable), self.choices.below(4)
        field = self.fields[position]
        alike = [at for at, it in enumerate(self.fields) if it.unpacked == field.unpacked]
        value = self.get(self.choices.pick(alike)) if kind == 0 else self.scope.passed(field.unpacked)
        setter, operands = self._member(
            position, "set", object_, escaping(self.scope, value) if kind == 1 else value
        )
        return self.scope.perform(setter, *operands)

    def question(self) -> Expr:
        choices, types, subject = self.choices, self.scope.types, self.passed_on(read(self.own))
        kind = choices.below(4)
        if kind == 0:
            others = read(self.own), read(self.other), null(self.scope.draft, self.index)
            return node(
                I32, instr("ref.eq"), *choices.sample((subject, choices.pick((*others, self.new()))), 2)
            )
        heaps: list[HeapType] = [*types.structs, *types.arrays, Heap.STRUCT, Heap.ARRAY, Heap.EQ, Heap.NONE]
        heap, suffix = choices.pick(heaps), choices.pick(("nullable", "non_null"))
        if kind == 1 and (types.is_below(self.index, heap) or self.scope.dare()):
            return node(
                I32, instr("ref.is_null"), node(RefType(heap), instr(f"ref.cast_{suffix}", heap), subject)
            )
        return (
            glance(self.scope, subject)
            if kind == 2
            else node(I32, instr(f"ref.test_{suffix}", heap), subject)
        )

    def step(self) -> Code:
        scope, kind = self.scope, self.choices.below(10)
        scope.spend(4)
        if kind < 3 and (code := self.set(self.passed_on(read(self.own)))):
            return code
        if kind < 6 and self.fields:
            return observe(scope, self.get(self.choices.below(len(self.fields))))
        if kind == 6:
            return scope.assign(self.other, read(self.own)) + when(
                scope, condition(scope), scope.assign(self.own, self.new())
            )
        return sequence(scope, 1) if kind == 7 and scope.has_room else observe(scope, self.question())

    def told(self) -> Code:
        teed = Expr(self.type, (self.new(),), (self.scope.access("local.tee", self.own),))
        code = (self.choices.chance(0.3) and self.set(teed)) or self.scope.assign(
            self.own, self.passed_on(self.new())
        )
        return code + [part for _ in range(self.choices.between(1, 4)) for part in self.step()]


def _local_object(scope: Scope) -> Code | None:
    """The story may be cut short or told again, and then the object is looked at from outside."""
    choices, types = scope.choices, scope.types
    if not scope.has_room or not types.structs:
        return None
    story, done = (
        _Story(scope, choices.pick([*types.structs, *types.structs, *types.arrays])),
        BranchTarget(Label(), ()),
    )
    code, is_repeated = (
        scope.assign(story.own, story.new()) if choices.chance(0.25) else [],
        choices.chance(0.2),
    )
    with scope.inside(done, 1 + is_repeated):
        body = catching_all(scope, story.told) if can_catch(scope) and choices.chance(0.4) else story.told()
    body = [block("block", done.label, FuncType(), body)]
    code += countdown(scope, known(scope, I32, 2), body) if is_repeated else body
    for variable in (story.own, story.other):
        code += observe(scope, glance(scope, read(variable))) if choices.chance(0.6) else []
    return code


_NEEDS = "struct.set array.set ref.eq ref.cast_nullable ref.as_non_null"
STATEMENTS = (StatementRule(Topic.ALLOCATIONS, _local_object, 4, _NEEDS, use=Use.EITHER),)
