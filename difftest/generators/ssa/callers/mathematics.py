"""Calls of the exact functions of math.h, which optimisers fold, narrow or turn into instructions.

As with the other calls of the library, each is defined by construction and its result is only observed.
"""

from difftest.generators.ssa.arithmetic import c_floats
from difftest.generators.ssa.grammar import Ability
from difftest.generators.ssa.sketch import I32, Value
from difftest.generators.ssa.writer import Writer
from difftest.ir.numerics.floats import FORMAT_OF_WIDTH
from difftest.model.values import Shape

# By parameters: any `f`loat, one that is `n`ot zero, a `p`ositive one, or an `i`nt.
_ROWS = {
    "f": "fabs floor ceil trunc round rint nearbyint",
    "n": "logb ilogb",
    "p": "sqrt",
    "ff": "copysign fdim nextafter",
    "nn": "fmin fmax",
    "fn": "fmod fmod remainder",
    "fi": "ldexp scalbn",
}
_CALLS = [(name, letters) for letters, names in _ROWS.items() for name in names.split()]
_POWERS = (0, 1, -1, 24, 127, 128, -126, -149, -150, 1023, 1024, -1074, 1 << 30)


def _numbers(writer: Writer, shape: Shape, letter: str) -> list[int]:
    choices, form = writer.choices, FORMAT_OF_WIDTH[shape.bits]
    halves = [form.from_ratio(choices.between(1, 9), 2) for _ in range(4)]
    sizes = [*halves, *(form.absolute(writer.pool.draw(shape)) for _ in range(6)), 0]
    sizes = [it for it in sizes if form.is_finite(it) and (it or letter == "f")]
    return sizes if letter == "p" else [it | form.sign_bit * choices.below(2) for it in sizes]


def _call(writer: Writer) -> None:
    choices, (name, letters) = writer.choices, writer.choices.pick(_CALLS)
    narrow, shape = sorted((choices.pick(c_floats(writer)) for _ in range(2)), key=lambda it: it.bits)
    narrow = narrow if writer.swarm.grammar.operators >= {"fpext", "fptrunc"} else shape

    def argument(letter: str) -> Value:
        own, numbers = (I32, _POWERS) if letter == "i" else (narrow, _numbers(writer, narrow, letter))
        value = (
            writer.number(own, choices.pick(numbers))
            if choices.chance(0.4)
            else writer.param_among(own, numbers)
        )
        return value if own in (I32, shape) else writer.hidden("fpext", [value], shape)

    result, suffix = I32 if name == "ilogb" else shape, "f" * (shape.bits == I32.bits)
    value = writer.hidden("library", list(map(argument, letters)), result, name + suffix)
    is_narrowed = result == shape != narrow and choices.chance(0.7)
    writer.offer(writer.hidden("fptrunc", [value], narrow) if is_narrowed else value)


def calls(writer: Writer) -> None:
    for _ in range(1 + writer.swarm.can(Ability.SEVERAL_RESULTS)):
        _call(writer)
    writer.function.results = writer.leftovers()
