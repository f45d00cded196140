"""The operands of a dense function's peepholes, and the arguments that stand behind them.

All parameters of one shape run through the same few values, each in an order of its own, and many literals
are among those values too. So in a handful of calls, a peephole meets equal operands, and its own literals.
"""

from collections.abc import Callable, Iterator, Sequence

from difftest.generators.values import boundary_value, palette, special_value
from difftest.generators.wasm.addresses import immediates
from difftest.generators.wasm.catalog import LOADS_OF, OPCODES, WHOLE_LOADS, WHOLE_STORES, holder, lane_prefix
from difftest.generators.wasm.draft import AREA_BYTES, Draft
from difftest.generators.wasm.expressions import Code, Expr, Variable, constant
from difftest.generators.wasm.kinds import Topic
from difftest.generators.wasm.numeric import apply, vector_literal
from difftest.generators.wasm.operands import RARE_TURNS, opaque
from difftest.generators.wasm.rules.memory import plain_load
from difftest.generators.wasm.scope import Scope
from difftest.ir.numerics import lanes
from difftest.ir.wasm import I32, I64, V128, Instr, MemArg, NumType, Operator, ValType, shape_of
from difftest.model.values import Kind, Shape

_SCALAR_CALLS = RARE_TURNS
_VECTOR_CALLS = 4  # each lane is a test of its own
_PARAMS_OF_A_SHAPE = 4
_BYTES = Shape(Kind.INT, 8, 16)


class Inputs:
    def __init__(self, draft: Draft) -> None:
        self._choices = choices = draft.choices
        self._swarm = swarm = draft.swarm
        self.calls = _VECTOR_CALLS if all(view.lanes for view in swarm.views) else _SCALAR_CALLS
        self._vector_view = next((view for view in swarm.views if view.lanes), _BYTES)
        self._palettes: dict[Shape, list[int]] = {}
        self._params: dict[Shape, list[Expr]] = {}
        self._columns: dict[Variable, Sequence[int]] = {}  # each parameter's argument, call by call
        self._last_param = 0
        self._common = self._choices.below(_SCALAR_CALLS)  # in the last call, all scalars are equal

        # Besides parameters, a function has one other source of operands.
        others = (Inputs._converted, Inputs._converted, Inputs._global, Inputs._load, Inputs._literal)
        self._other: Callable[[Inputs, Scope, NumType, Shape], Expr | None] = choices.pick(others)
        self._other_chance = choices.pick((0, 0, 0.15, 0.4))
        if Topic.LAST_BYTES in swarm.topics:
            self._other, self._other_chance = Inputs._last_bytes, 0.4
            self._memory = draft.memory()
            self._area = draft.area(self._memory, self._memory.last_area)

    def prologue(self, scope: Scope) -> Code:
        """Puts an argument in the last bytes of memory, if peepholes will load those."""
        if Topic.LAST_BYTES not in self._swarm.topics:
            return []
        view, pointer = self._swarm.views[0], scope.add_param(self._memory.address, private=True)
        self._columns[pointer] = [self._area] * self.calls
        self._pointer = Expr(pointer.type, variable=pointer)
        row = WHOLE_STORES[holder(view)]
        return scope.perform(Instr(row, (self._at_the_end(row),)), self._pointer, self._param(scope, view))

    def palette(self, view: Shape) -> Sequence[int]:
        if view not in self._palettes:
            self._palettes[view] = palette(self._choices, Shape(view.kind, view.lane_bits), _SCALAR_CALLS)
        return self._palettes[view]

    def leaf(self, scope: Scope, type_: ValType, view: Shape | None) -> Expr:
        assert isinstance(type_, NumType)
        if self._choices.chance(self._swarm.literal_chance):
            return self._literal(scope, type_, self._view(type_, view))
        return self.changing(scope, type_, view)

    def changing(self, scope: Scope, type_: NumType, view: Shape | None) -> Expr:
        view = self._view(type_, view)
        if (
            self._other_chance
            and self._choices.chance(self._other_chance)
            and (value := self._other(self, scope, type_, view))
        ):
            return value
        return self._param(scope, view)

    def argument_lists(self, scope: Scope) -> Iterator[tuple[int, ...]]:
        columns = [self._columns.get(param, range(self.calls)) for param in scope.params]  # or it is the turn
        return (tuple(column[turn] for column in columns) for turn in range(self.calls))

    def _view(self, type_: NumType, view: Shape | None) -> Shape:
        if type_ is not V128:
            return shape_of(type_)
        return view if view and view.lanes else self._vector_view

    def _param(self, scope: Scope, view: Shape) -> Expr:
        """Another one than the last time."""
        params = self._params.setdefault(view, [])
        count = _PARAMS_OF_A_SHAPE if view in self._swarm.views[:3] else 2
        self._last_param = position = (self._last_param + 1 + self._choices.below(count - 1)) % count
        if position < len(params):
            return params[position]
        variable = scope.add_param(holder(view), private=True)
        self._columns[variable] = self._column(view)
        self._last_param = len(params)
        params.append(Expr(variable.type, variable=variable))
        return params[-1]

    def _column(self, view: Shape) -> list[int]:
        if view.lanes:
            return [self._vector(view, is_ordinary=turn == 0) for turn in range(self.calls)]
        values = list(self.palette(view))
        common = values.pop(self._common)
        return [*self._choices.sample(values, self.calls - 1), common]

    def _vector(self, view: Shape, *, is_ordinary: bool) -> int:
        if is_ordinary and view.kind is Kind.INT:
            return self._choices.bits(128)  # distinct lanes show where each one goes
        values, pick = self.palette(view), self._choices.pick
        return lanes.join([pick(values) for _ in range(view.lanes or 1)], view.lane_bits)

    def _literal(self, scope: Scope, type_: NumType, view: Shape) -> Expr:
        choices, lane = self._choices, Shape(view.kind, view.lane_bits)
        if view.lanes and choices.chance(0.4):
            return constant(V128, self._vector(view, is_ordinary=choices.chance(0.2)))
        draw = special_value if choices.chance(0.5) else boundary_value
        bits = choices.pick(self.palette(view)) if choices.chance(0.4) else draw(choices, lane)
        if view.lanes:
            return vector_literal(scope, view, lanes.splat(bits, view.lane_bits, view.lanes))
        return constant(type_, bits + (choices.pick((1, -1)) if choices.chance(0.1) else 0))

    def _global(self, scope: Scope, type_: NumType, view: Shape) -> Expr:
        return opaque(scope, type_, self._choices.pick(self._columns[self._variable(scope, view)]))

    def _variable(self, scope: Scope, view: Shape) -> Variable:
        variable = self._param(scope, view).variable
        assert variable is not None
        return variable

    def _converted(self, scope: Scope, type_: NumType, view: Shape) -> Expr | None:
        """A value that was just of another type, so that its register may hold more than it."""
        if view.lanes:
            names = [f"{lane_prefix(view)}.splat"]
        elif type_ in (I32, I64):
            names = ["i32.wrap_i64"] if type_ is I32 else ["i64.extend_i32_s", "i64.extend_i32_u"]
        else:
            names = [f"{type_}.reinterpret_i{type_.bits}", f"{lane_prefix(view)}.extract_lane"]
        opcode = OPCODES[self._choices.pick(names)]
        if not self._swarm.has(opcode.row.name):
            return None
        return apply(scope, opcode, [self._param(scope, opcode.views[0])])

    def _load(self, scope: Scope, type_: NumType, view: Shape) -> Expr | None:
        """The operands of its address are plain ones."""
        chance, self._other_chance = self._other_chance, 0
        load = plain_load(scope, type_)
        self._other_chance = chance
        return load

    def _last_bytes(self, scope: Scope, type_: NumType, view: Shape) -> Expr | None:
        """An engine that merges this load into its user must read no more, and need no alignment."""
        choices = self._choices
        if type_ is V128 and choices.chance(0.15):
            splat = OPCODES[f"{lane_prefix(view)}.splat"]
            lane = self._last_bytes(scope, splat.row.params[0], splat.views[0])
            return apply(scope, splat, [lane]) if lane and self._swarm.has(splat.row.name) else None
        row = choices.pick(LOADS_OF[type_]) if choices.chance(0.25) else WHOLE_LOADS[type_]
        if not self._swarm.has(row.name):
            return None
        base, memarg = self._pointer, self._at_the_end(row)
        if choices.chance(0.3 if type_ is V128 else 0.1):
            memarg = memarg._replace(offset=memarg.offset - choices.pick((1, 4, 8)))
        if choices.chance(0.2):
            base, memarg = (
                constant(self._memory.address, self._area + memarg.offset),
                memarg._replace(offset=0),
            )
        operands = (base, self._param(scope, view)) if row.lanes else (base,)
        return Expr(type_, operands, (Instr(row, immediates(scope, row, memarg)),))

    def _at_the_end(self, row: Operator) -> MemArg:
        return MemArg(AREA_BYTES - row.access, row.natural_align, self._memory.index)
