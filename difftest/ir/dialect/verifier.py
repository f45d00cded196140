"""Checks each operation against its declaration, and each use against its definition."""

from difftest.ir.dialect.core import Block, Module, Operation, Region, Value, types_of
from difftest.ir.dialect.declaration import Computed, Constraint, Like, Symbols, Violation, require
from difftest.ir.dialect.layout import target_of
from difftest.ir.dialect.traits import GRAPH_REGIONS, ISOLATED, NO_TERMINATOR, SYMBOL_TABLE, TERMINATOR
from difftest.ir.dialect.types import Type, spell_types
from difftest.ir.dialect.visitor import Visitor
from difftest.ir.graphs import Dominators
from difftest.model.errors import InvalidError, UnsupportedError


def verify(module: Module) -> None:
    """Raises InvalidError, or UnsupportedError where the answer depends on a type that is not modelled."""
    _Verifier().traverse(module)
    target_of(module)


class _Scope:
    """A region that is being verified, and how far that has come."""

    __slots__ = ("block", "dominators", "is_graph", "isolation", "region", "table")

    def __init__(self, region: Region, outer: "_Scope | None") -> None:
        owner, blocks = region.parent, region.blocks
        self.region = region
        self.block: Block | None = None
        # MLIR cannot know what kind of region an unknown operation has, and gives it the benefit.
        self.is_graph = owner.has(GRAPH_REGIONS) or (not owner.definition.is_known and len(blocks) == 1)
        self.isolation: Region = outer.isolation if outer and not owner.has(ISOLATED) else region
        self.table: Operation = outer.table if outer and not owner.has(SYMBOL_TABLE) else owner
        self.dominators = Dominators(blocks[0], self._successors) if len(blocks) > 1 else None

    def _successors(self, block: Block) -> list[Block]:
        return [successor for successor in block.successors if successor.parent is self.region]


class _Verifier(Visitor[None]):
    def __init__(self) -> None:
        self._scopes: dict[Region | None, _Scope] = {}  # from the outermost to the innermost
        self._finished: set[Operation] = set()
        self._symbols = Symbols()

    def enter_region(self, region: Region) -> None:
        self._scopes[region] = _Scope(region, self._scopes.get(region.parent.parent_region))

    def leave_region(self, region: Region) -> None:
        del self._scopes[region]

    def enter_block(self, block: Block) -> None:
        scope = self._scopes[block.parent]
        scope.block, owner = block, scope.region.parent
        if owner.has(NO_TERMINATOR) or (not owner.definition.is_known and len(scope.region.blocks) == 1):
            return
        last = block.operations[-1] if block.operations else None
        if not last or (last.definition.is_known and not last.has(TERMINATOR)):
            raise InvalidError(f"{owner.name}: a block does not end in a terminator", (last or owner).place)

    def visit(self, operation: Operation) -> None:
        scope = self._scopes.get(operation.parent_region)
        self._symbols.table = scope.table if scope else None
        try:
            for index, value in enumerate(operation.uses):
                self._check_use(value, index, scope)
            _check_successors(operation)
            if operation.definition.is_known:
                self._check_declared(operation)
        except Violation as violation:
            raise InvalidError(f"{operation.name}: {violation}", operation.place) from None
        if not operation.regions:
            self._finished.add(operation)

    def leave_operation(self, operation: Operation) -> None:
        self._finished.add(operation)

    def _check_use(self, value: Value, index: int, user: _Scope | None) -> None:
        owner = value.owner
        block = owner if isinstance(owner, Block) else owner.parent
        home = self._scopes.get(block.parent) if block else None
        if not block or not home or not user or home.isolation is not user.isolation or not home.block:
            raise Violation(f"operand {index} is not defined in a region that it can see")
        if value not in (owner.arguments if isinstance(owner, Block) else owner.results):
            raise Violation(f"operand {index} has been removed from its owner")
        if home.is_graph or (home.dominators and not home.dominators.is_reachable(home.block)):
            return
        if block is home.block:
            dominates = isinstance(owner, Block) or owner in self._finished
        else:
            dominates = bool(home.dominators and home.dominators.dominates(block, home.block))
        require(dominates, f"the definition of operand {index} does not dominate this use")

    def _check_declared(self, operation: Operation) -> None:
        definition = operation.definition
        _check_counts(operation)
        _check_properties(operation)
        try:
            _check_types(operation)
            for trait in definition.traits:
                if trait.check:
                    trait.check(operation)
            if definition.verify:
                definition.verify(operation, self._symbols)
        except Violation:
            types = [*types_of(operation.operands + operation.results), *operation.properties.values()]
            foreign = [each for each in types if isinstance(each, Type) and not each.is_modelled]
            if foreign and not definition.covers_all_types:
                raise UnsupportedError(f"{operation.name} on such a type", foreign[0].text) from None
            raise


def _check_successors(operation: Operation) -> None:
    for successor in operation.successors:
        region, target = operation.parent_region, successor.block
        require(
            operation.parent and operation.parent.terminator is operation, "must be the last in its block"
        )
        require(region and target.parent is region, "a successor is in another region")
        require(region and target is not region.entry, "the entry block cannot be a successor")
        passed, taken = types_of(successor.arguments), types_of(target.arguments)
        if passed != taken and operation.definition.is_known:
            raise Violation(f"passes ({spell_types(passed)}) to a block that takes ({spell_types(taken)})")


def _check_counts(operation: Operation) -> None:
    definition = operation.definition
    if definition.successors not in (None, len(operation.successors)):
        raise Violation(
            f"expected {definition.successors} successors, but there are {len(operation.successors)}"
        )
    if definition.regions not in (None, len(operation.regions)):
        raise Violation(f"expected {definition.regions} regions, but there are {len(operation.regions)}")


def _check_properties(operation: Operation) -> None:
    definition = operation.definition
    if not operation.flags <= definition.flags:
        raise Violation(f"cannot have the flag {min(operation.flags - definition.flags)}")
    for name, value in operation.properties.items():
        declared = definition.property_named.get(name)
        if not declared or not (declared.accepts(value) or (value is None and not declared.is_required)):
            raise Violation(f"'{name}' cannot be {value}")
    for declared in definition.properties:
        if declared.name not in operation.properties and declared.is_required:
            raise Violation(f"needs the attribute '{declared.name}'")


def _check_types(operation: Operation) -> None:
    definition = operation.definition
    groups = definition.groups(operation)
    # A rule that follows from other types may rely on those having been checked.
    for name, rule in definition.rules.items():
        for value in groups[name] if isinstance(rule, Constraint) else ():
            if isinstance(rule, Constraint) and not rule.accepts(value.type):
                raise Violation(f"'{name}' must be {rule.description}, but is {value.type}")
    for name, rule in definition.rules.items():
        if isinstance(rule, Constraint) or not groups[name]:
            continue
        if isinstance(rule, Like):
            expected = rule.derive(groups[rule.name][0].type)
        else:
            expected = rule.compute(operation) if isinstance(rule, Computed) else rule
        for value in groups[name]:
            if value.type is not expected:
                raise Violation(f"'{name}' must be {expected}, but is {value.type}")
