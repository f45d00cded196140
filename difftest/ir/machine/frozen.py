"""What follows from a frozen value being one value: `x - x`, `x & ~x` and `x + 1 == x` are closed."""

from dataclasses import replace

from difftest.ir.machine.values import Frozen, Undef, Unsteady, Witnesses, may_be_poison
from difftest.ir.numerics.integers import ones
from difftest.model.values import Open, Value, witness


def freeze(value: Open, witnesses: Witnesses) -> Open:
    if not may_be_poison(value) and not isinstance(value, Undef | Unsteady):
        return value
    bits, mask = value.bits, value.mask
    if value.poison or type(value) is Undef:
        bits = bits & ~mask | witnesses.draw(mask.bit_length()) & mask
    return Frozen(bits, mask, 0, value.alternatives, origin=object())


def distance(left: Value, right: Value, width: int) -> int | None:
    """`left - right`, if both are frozen and it is the same whatever they are."""
    if type(left) is Frozen and type(right) is Frozen:
        is_parallel = left.origin is right.origin and left.scale == right.scale
        return left.offset - right.offset & ones(width) if is_parallel else None
    return None


def are_complements(left: Value, right: Value, width: int) -> bool:
    if type(left) is not Frozen or type(right) is not Frozen or left.origin is not right.origin:
        return False
    return not (left.scale + right.scale | left.offset + right.offset + 1) & ones(width)


def related(result: Value, name: str, left: Value, right: Value, width: int) -> Value:
    """The result of add, sub or mul, told how it depends on the origin of its operands if they have one."""
    frozen = [each for each in (left, right) if type(each) is Frozen]
    if type(result) is not Frozen or frozen[0].origin is not frozen[-1].origin:
        return result
    if len(frozen) + isinstance(left, int) + isinstance(right, int) < 2 or (name, len(frozen)) == ("mul", 2):
        return result
    (a, b), (c, d) = _line(left), _line(right)
    scale, offset = {"add": (a + c, b + d), "sub": (a - c, b - d), "mul": (a * d + b * c, b * d)}[name]
    if not scale & ones(width):
        return result.bits
    return replace(result, origin=frozen[0].origin, scale=scale & ones(width), offset=offset & ones(width))


def _line(value: Value) -> tuple[int, int]:
    return (value.scale, value.offset) if isinstance(value, Frozen) else (0, witness(value))
