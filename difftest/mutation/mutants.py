"""Makes a mutant: a pure function of its original, the choices and the profile."""

import functools
import importlib
from dataclasses import replace
from typing import Any

from difftest.generators.choices import Choices
from difftest.generators.profile import Profile
from difftest.generators.values import boundary_arguments
from difftest.ir.language import language
from difftest.model.cases import Call, Case
from difftest.model.errors import InputError, UnsupportedError
from difftest.model.limits import FUZZ_LIMITS
from difftest.model.values import Kind, Signature
from difftest.mutation.mutator import Dice, Mutator
from difftest.mutation.originals import Original

_EDIT_COUNTS = ((1, 5), (2, 4), (3, 3), (5, 2), (9, 1))
_ATTEMPTS = 6
_PLACES_PER_EDIT = 12  # to try, since some instructions have no edit
_SHARE_IN_CODE_THAT_RUNS = 0.9
_MOST_LITERALS = 64
_MOST_OLD_CALLS, _NEW_CALLS = 24, 8
_MOST_CALLS_STUDIED = 200
_MOST_FUNCTIONS_DROPPED = 8


def mutate(original: Original, choices: Choices, profile: Profile) -> Case[Any]:
    """A valid case. It needs no feature but the original's and the profile's, and gains no avoided operator.

    It may be undefined or endless: that is for the reference to find.
    """
    case, mutator = _studied(original)
    profile = replace(profile, features=profile.features | original.features)
    dice = Dice(choices, profile, choices.sample(mutator.literals, _MOST_LITERALS))
    count, program = choices.weighted(_EDIT_COUNTS), case.program
    for _ in range(_ATTEMPTS):
        places = (_place(mutator, choices) for _ in range(_PLACES_PER_EDIT * count))
        edited = mutator.edited(places, count, dice)
        if _is_usable(edited, case, profile):
            program = edited
            break
        count = max(1, count // 2)
    return Case(case.ir, program, _calls(case, dice))


@functools.lru_cache(maxsize=64)
def _studied(original: Original) -> tuple[Case[Any], Mutator[Any, Any]]:
    case = _with_calls_that_finish(original.case())
    module = importlib.import_module(f"difftest.mutation.{case.ir}")  # a campaign pays only for its own IRs
    return case, module.MUTATOR(replace(case, calls=case.calls[:_MOST_CALLS_STUDIED]))


def _with_calls_that_finish(case: Case[Any]) -> Case[Any]:
    """A call that is undefined or endless hides all later ones, as a null argument often does."""
    calls = case.calls
    for _ in range(_MOST_FUNCTIONS_DROPPED):
        results = (
            language(case.ir).interpret(replace(case, calls=calls[:_MOST_CALLS_STUDIED]), FUZZ_LIMITS).calls
        )
        if not results or results[-1].status.is_defined:
            break
        at = len(results) - 1
        calls = (*calls[:at], *(call for call in calls[at:] if call.function != calls[at].function))
    return replace(case, calls=calls or case.calls)


def _place(mutator: Mutator[Any, Any], choices: Choices) -> Any:
    wants_running = choices.chance(_SHARE_IN_CODE_THAT_RUNS)
    return choices.pick(mutator.places_run if wants_running and mutator.places_run else mutator.places)


def _is_usable(program: Any, original: Case[Any], profile: Profile) -> bool:
    ir = language(original.ir)
    try:
        ir.verify(program)
    except (InputError, UnsupportedError):
        return False
    avoided = profile.avoid and profile.avoid & ir.count_operators(program).keys()
    is_gained = avoided and avoided - ir.count_operators(original.program).keys()
    return not is_gained and ir.features_of(program) <= profile.features


def _calls(case: Case[Any], dice: Dice) -> tuple[Call, ...]:
    """A run of the original's calls, and then some with new arguments, which are likelier to be undefined."""
    choices, exports = dice.choices, language(case.ir).exports(case.program)
    first = choices.below(max(1, len(case.calls) - _MOST_OLD_CALLS + 1))
    old = case.calls[first : first + _MOST_OLD_CALLS]
    models = [call for call in case.calls if call.args and call.function in exports]
    picked = [choices.pick(models) for _ in range(_NEW_CALLS if models else 0)]
    return (*old, *(_varied(call, exports[call.function], dice) for call in picked))


def _varied(call: Call, signature: Signature, dice: Dice) -> Call:
    if dice.choices.chance(0.4):
        return replace(call, args=boundary_arguments(dice.choices, signature.params, dice.pool))
    args, position = list(call.args), dice.choices.below(len(call.args))
    if signature.params[position].kind not in (Kind.ADDRESS, Kind.REFERENCE):
        args[position] = dice.other_bits(signature.params[position], args[position])
    return replace(call, args=tuple(args))
