"""A dialect that no other file knows brings a type, and an operation that runs a region."""

from dataclasses import dataclass

from difftest.ir import dialect
from difftest.ir.dialect import I32, OpDefinition
from difftest.ir.dialect.dialects.common import handing_back
from difftest.ir.dialect.interpreter.control import giving_back
from difftest.model.cases import Call, Case
from difftest.model.limits import RUN_LIMITS


@dataclass(frozen=True, eq=False, repr=False)
class DigitsType(dialect.Type):
    """Its value is a list."""

    outside_shapes = (I32.machine_shape,)

    def spell(self):
        return "!toy.digits"

    def from_outside(self, numbers):
        return [int(digit) for digit in str(next(numbers))]


def folding(operation, planner):
    (digits, initial), (region,) = operation.operands, operation.regions

    def go_on(values):
        def step(registers):
            digit = next(registers[operation], None)
            if digit is None:
                return planner.leave(operation, values)(registers)
            registers.update(zip(region.entry.arguments, (registers[values[0]], digit), strict=True))
            return planner.entry(region.entry)

        return step

    def start(registers):
        registers[operation] = iter(registers[digits])
        return go_on([initial])(registers)

    planner.exits[region] = go_on
    return start


FOLD = OpDefinition(
    "toy.fold", {"digits": DigitsType(), "initial": I32}, {"result": I32}, regions=1, control=folding
)
TOY = dialect.Dialect(
    "toy",
    [FOLD, handing_back("toy.yield", giving_back, "toy.fold")],
    {"!toy": lambda parser, _: DigitsType()},
)


def test_a_dialect_brings_its_own_type_and_region():
    context = dialect.Context()
    context.register(TOY)
    module = dialect.parse_module(
        """func.func @product(%digits: !toy.digits) -> i32 {
          %one = arith.constant 1 : i32
          %r = "toy.fold"(%digits, %one) ({
          ^body(%so_far: i32, %digit: i32):
            %next = arith.muli %so_far, %digit : i32
            toy.yield %next : i32
          }) : (!toy.digits, i32) -> i32
          return %r : i32
        }""",
        context,
    )
    dialect.verify(module)
    outcome = dialect.interpret(Case("dialect", module, (Call("product", (2357,)),)), RUN_LIMITS)
    assert outcome.calls[0].values == (210,)
