"""Invents rows: a few operators of one algebra, on a few values that recur.

Optimisers hold hundreds of such identities, many found by search, and no table could list them all.
"""

from collections.abc import Sequence

from difftest.generators.idioms.rows import MEMBERS, Application, Idiom, Pattern, formula
from difftest.model.choices import Choices

# Operators that identities combine, and the literals that they have. A repeated word is drawn more often.
_INTEGER_ALPHABETS = (
    "and or xor not",
    "and or xor not and or xor -1 0 c",
    "add sub add sub neg not 1 -1 c",
    "add sub mul neg shl 2 1 -1 c d",
    "and or xor add sub not neg 1",
    "and or xor add sub",
    "shl lshr ashr and or xor add c -1 1",
    "$shift $shift $binary $binary2 neg c",
    "rotl rotr shl lshr or xor sub c w",
    "smin smax umin umax $minmax not neg abs 0 c",
    "$minmax $minmax2 $binary select",
    "select select $binary $binary2 neg 0 1 -1 c d",
    "$count $reorder $rot $logic neg not c",
    "$divrem $arith $arith2 neg and s c 1<<k",
)
_FLOAT_ALPHABETS = (
    "fneg fabs copysign fmul fdiv 1.0 -1.0 u",
    "fadd fsub fmul fneg 0.0 -0.0 u v",
    "fmin fmax select fneg fabs 0.0 -0.0 u",
    "$round $round2 fsqrt fneg fabs $farith u",
)
_UNARY = frozenset(
    word
    for family in ("unary", "count", "reorder", "fsign", "round")
    for word in (f"${family}", f"${family}2", "fsqrt", *MEMBERS[family])
)
_MOVES = frozenset(("$shift", "$rot", *MEMBERS["move"]))
_BINARY = frozenset(("copysign", "select", *MEMBERS["any"], *MEMBERS["farith"], *MEMBERS["fminmax"]))
_COUNTS = tuple(map(formula, ("k", "k", "j", "w-k", "w-1")))


class Alphabet:
    def __init__(self, text: str, on_floats: bool) -> None:
        words = text.split()
        self.on_floats = on_floats
        self.operators = [word for word in words if word[0] == "$" or word in _UNARY or word in _BINARY]
        self.literals = [formula(word) for word in words if word not in self.operators]
        self.holes = "ffggh" if on_floats else "xxxyyyz"
        self.comparisons = ("$fcmp", "$fcmp2") if on_floats else ("$cmp", "$cmp2", "$eq")


_ALPHABETS = {
    on_floats: [Alphabet(text, on_floats) for text in texts]
    for on_floats, texts in ((False, _INTEGER_ALPHABETS), (True, _FLOAT_ALPHABETS))
}


def draw_alphabet(choices: Choices, *, on_floats: bool) -> Alphabet:
    return choices.pick(_ALPHABETS[on_floats])


def invent_idiom(choices: Choices, alphabet: Alphabet) -> Idiom:
    """A row for `instantiate`, of two to five operators."""
    inventor, count = _Inventor(choices, alphabet), choices.pick((2, 3, 3, 3, 4, 4, 5))
    pattern = inventor.condition(count) if choices.chance(0.2) else inventor.value(count)
    return Idiom("algebra", "", pattern, 2 * count, 1, alphabet.on_floats, has_bitcast=False)


class _Inventor:
    def __init__(self, choices: Choices, alphabet: Alphabet) -> None:
        self._choices = choices
        self._alphabet = alphabet
        self._made: list[Pattern] = []

    def value(self, count: int) -> Pattern:
        """With about so many operators."""
        choices = self._choices
        if count <= 0:
            return choices.pick(self._made if self._made and choices.chance(0.12) else self._alphabet.holes)
        name = choices.pick(self._alphabet.operators)
        operands: Sequence[Pattern]
        if name in _UNARY:
            operands = (self.value(count - 1),)
        elif name in _MOVES and choices.chance(0.7):
            operands = self.value(count - 1), choices.pick(_COUNTS)
        elif name == "select":
            operands = self.condition(1), *self._pair(count - 2)
        else:
            operands = self._pair(count - 1)
        self._made.append(Application(name, "", tuple(operands)))
        return self._made[-1]

    def condition(self, count: int) -> Pattern:
        return Application(self._choices.pick(self._alphabet.comparisons), "", self._pair(count - 1))

    def _pair(self, count: int) -> tuple[Pattern, Pattern]:
        choices, literals = self._choices, self._alphabet.literals
        if literals and choices.chance(0.25):
            return self.value(count), choices.pick(literals)
        # Identities are mostly balanced, as in (x & y) ^ (x | y).
        share = count // 2 if choices.chance(0.5) else choices.below(max(count, 0) + 1)
        first, second = self.value(count - share), self.value(share)
        return first, self.value(0) if second == first else second
