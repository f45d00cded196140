"""So many references in one array or table that a collection starts inside the operator that moves them."""

from difftest.generators.wasm.expressions import Code, Expr, Variable, constant, i32, node, op, read
from difftest.generators.wasm.kinds import Topic
from difftest.generators.wasm.numeric import mix
from difftest.generators.wasm.objects import non_null
from difftest.generators.wasm.observe import observe, observe_stack
from difftest.generators.wasm.operands import known
from difftest.generators.wasm.rules.collection import garbage, may_collect, newborn
from difftest.generators.wasm.rules.loops import countdown
from difftest.generators.wasm.rules.rule import StatementRule
from difftest.generators.wasm.scope import Scope
from difftest.generators.wasm.typespace import ANYREF
from difftest.ir.wasm import I32, I64, ArrayType, Field, RefType, StructType, Table, instr

_LENGTHS = (60, 600, 1100, 1100, 2100)  # a deferred collector runs when code has read 500 or 1,000 references
_CHECKED = 24  # of the elements, at even distances


class _Boxes:
    """An array or a table of boxes, each with a number of its own."""

    def __init__(self, scope: Scope, length: int, *, is_table: bool) -> None:
        self.scope, self.length = scope, length
        self.box = scope.types.private(StructType((Field(I32),)))
        self.kind = "table" if is_table else "array"
        if is_table:
            self.index = scope.draft.add_table(Table(RefType(self.box), length, 2 * length))
        else:
            self.index = scope.types.private(ArrayType(Field(RefType(self.box), mutable=True)))
        self.variables = [] if is_table else [Variable(RefType(self.index))]

    def place(self) -> list[Expr]:
        return list(map(read, self.variables))

    def new_box(self, number: Expr) -> Expr:
        return node(non_null(self.box), instr("struct.new", self.box), number)

    def made(self, first: Expr | None = None) -> Code:
        """An array whose elements are all null, or all the one box."""
        operands = [*filter(None, [first]), known(self.scope, I32, self.length)]
        new = node(
            non_null(self.index), instr("array.new" if first else "array.new_default", self.index), *operands
        )
        return [part for it in self.variables for part in self.scope.assign(it, new)]

    def filled(self) -> Code:
        scope, at = self.scope, Variable(I32)
        box = self.new_box(op("i32.add", read(at), i32(scope.choices.bits(20))))
        body = scope.perform(instr(f"{self.kind}.set", self.index), *self.place(), read(at), box)
        body += scope.assign(at, op("i32.add", read(at), i32(1)))
        return self.made() + scope.assign(at, i32(0)) + countdown(scope, i32(self.length), body)

    def checked(self, count: int) -> Code:
        """Garbage first takes the place of whatever was wrongly freed."""
        scope, at, hash_ = self.scope, Variable(I32), Variable(I64)
        element = node(RefType(self.box), instr(f"{self.kind}.get", self.index), *self.place(), read(at))
        body = scope.assign(
            hash_, mix(scope, read(hash_), node(I32, instr("struct.get", self.box, 0), element))
        )
        body += scope.assign(at, op("i32.add", read(at), i32(self.length // count)))
        code = countdown(scope, i32(8), garbage(scope, i32(self.length // 2)) + garbage(scope, i32(1)))
        code += scope.assign(at, i32(0)) + scope.assign(hash_, constant(I64, 0))
        return code + countdown(scope, i32(count), body) + observe(scope, read(hash_))


def _in_bulk(scope: Scope) -> Code | None:
    choices = scope.choices
    if not may_collect(scope) or not scope.types.structs or not choices.chance(0.5):
        return None
    scope.draft.heaps_to_fill = 0
    length, is_table = choices.pick(_LENGTHS), scope.swarm.has_table_of(ANYREF) and choices.chance(0.35)
    target, kind = _Boxes(scope, length, is_table=is_table), choices.below(6)
    bystanders = newborn(scope, choices.below(3))
    code, zero, whole = scope.flatten(*bystanders), i32(0), known(scope, I32, length)
    if kind < 3:  # nothing uses the source afterwards
        source = _Boxes(scope, length, is_table=is_table)
        code += source.filled() + (target.filled() if choices.chance(0.3) else target.made())
        copy = instr(f"{target.kind}.copy", target.index, source.index)
        code += scope.perform(copy, *target.place(), zero, *source.place(), zero, whole)
    elif kind == 3:  # within itself, upwards or downwards
        to, from_ = choices.sample((zero, i32(choices.between(1, 3))), 2)
        operands = [*target.place(), to, *target.place(), from_, known(scope, I32, length - 3)]
        code += target.filled() + scope.perform(
            instr(f"{target.kind}.copy", target.index, target.index), *operands
        )
    elif kind == 4 or is_table:
        operands = [*target.place(), zero, target.new_box(scope.closed(I32, 1)), whole]
        code += target.filled() + scope.perform(instr(f"{target.kind}.fill", target.index), *operands)
    else:  # the box waits while the array is allocated
        turns = i32(choices.pick((1, 40, 150)))
        code += countdown(scope, turns, target.made(target.new_box(scope.closed(I32, 1))) + target.checked(2))
    code += target.checked(length if choices.chance(0.25) else _CHECKED)
    return code + observe_stack(scope, [it.type for it in bystanders])


_NEEDS = "array.copy array.fill array.set table.copy table.fill table.set table.get"
STATEMENTS = (StatementRule(Topic.COLLECTION, _in_bulk, 16, _NEEDS),)
