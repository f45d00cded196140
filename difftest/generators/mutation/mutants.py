"""Makes a mutant: a pure function of its original, the choices and the profile."""

import functools
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from difftest.generators.arrays import with_other_elements
from difftest.generators.mutation.mutator import Draws, Mutator
from difftest.generators.profile import Profile
from difftest.generators.values import boundary_arguments
from difftest.ir.language import ir_name, language
from difftest.model.arrays import ArrayShape, takes_arrays
from difftest.model.cases import Call, Case
from difftest.model.choices import Choices
from difftest.model.errors import InputError, UnsupportedError
from difftest.model.limits import FUZZ_LIMITS
from difftest.model.outcomes import Status
from difftest.model.values import Kind, Signature

_EDIT_COUNTS = ((1, 5), (2, 4), (3, 3), (5, 2), (9, 1))
_ATTEMPTS, _ATTEMPTS_WANTED = 9, 4
_SITES_PER_EDIT = 12  # to try, since some instructions have no edit
_SHARE_IN_CODE_THAT_RUNS = 0.9
_MOST_LITERALS = 64
_MOST_OLD_CALLS, _NEW_CALLS = 24, 8
_MOST_CALLS_STUDIED = 200
_MOST_FUNCTIONS_DROPPED, _MOST_CALLS_DROPPED = 8, 5
_LEAST_FUEL, _FUEL_GROWTH = 20_000, 3
_MOST_FUNCTIONS_EDITED = 3


@dataclass(frozen=True)
class Original:
    name: str  # its file as the user named it, with the line or the function if it is a part of that
    ir: str
    features: frozenset[str]
    packed_text: bytes = field(repr=False)
    pipelines: tuple[str, ...] = field(default=(), compare=False)  # what its file's `RUN:` lines ask for
    donor: "Original | None" = field(default=None, compare=False)  # to take code from

    @classmethod
    def of(cls, name: str, case: Case[Any]) -> "Original":
        ir = language(case.ir)
        text = ir.format_case(case.without_expectations())
        return cls(name, case.ir, ir.features_of(case.program), zlib.compress(text.encode()))

    def case(self) -> Case[Any]:
        return language(self.ir).parse(zlib.decompress(self.packed_text).decode())

    def study(self) -> None:
        """Raises InputError if no mutant of it could be judged."""
        _studied(self)


def mutate(
    original: Original, choices: Choices, profile: Profile, is_wanted: Callable[[Any], bool] = lambda _: True
) -> Case[Any]:
    """A valid case, with no feature but the original's and the profile's, and no new avoided operator.

    It starts again, a few times, after a program that is not wanted.
    """
    case, mutator = _studied(original)
    if not mutator.sites:
        return case
    profile = replace(profile, features=profile.features | original.features)
    donor = original.donor.case().program if original.donor else None
    draws = Draws(choices, profile, choices.sample(mutator.literals, _MOST_LITERALS), donor)
    count = choices.weighted(_EDIT_COUNTS) * _functions_in(case)
    for attempt in range(_ATTEMPTS):
        sites = (_site(mutator, choices) for _ in range(_SITES_PER_EDIT * count))
        edited = mutator.edited(sites, count, draws)
        if _is_usable(edited, case, profile):
            if attempt < _ATTEMPTS_WANTED and not is_wanted(edited):
                continue
            if (mutant := _called(edited, case, mutator, draws)).calls:
                return mutator.finished(mutant, draws)
        count, draws.donor = max(1, count // 2), None if attempt else donor
    return _called(case.program, case, mutator, draws)


def _functions_in(case: Case[Any]) -> int:
    """Those that stand alone each need edits of their own."""
    return 1 if case.calls else min(_MOST_FUNCTIONS_EDITED, len(language(case.ir).exports(case.program)))


def _called(program: Any, original: Case[Any], mutator: Mutator[Any, Any], draws: Draws) -> Case[Any]:
    if searched := mutator.with_calls(program, draws):
        return searched
    case = Case(original.ir, program, _calls(original, draws))
    return with_defined_calls(case, _FUEL_GROWTH * mutator.fuel) if mutator.has_undefined_behaviour else case


def with_defined_calls(case: Case[Any], fuel: int = 0) -> Case[Any]:
    """Without those that are undefined or slow, since the first of them would hide all after it."""
    limits = replace(FUZZ_LIMITS, fuel=min(FUZZ_LIMITS.fuel, _LEAST_FUEL + fuel))
    for turn in range(_MOST_CALLS_DROPPED):
        results = language(case.ir).interpret(case, limits).calls
        if not results or results[-1].status.is_defined:
            break
        is_hopeless = turn + 1 == _MOST_CALLS_DROPPED or results[-1].status is Status.EXHAUSTED
        later = () if is_hopeless else case.calls[len(results) :]
        case = replace(case, calls=case.calls[: len(results) - 1] + later)
    return case


@functools.lru_cache(maxsize=64)
def _studied(original: Original) -> tuple[Case[Any], Mutator[Any, Any]]:
    """The case has no calls if the mutator finds its own."""
    case = original.case()
    if language(case.ir).has_worlds and (not case.calls or any(call.world for call in case.calls)):
        from difftest.generators.mutation.llvm.mutator import SearchingMutator

        return replace(case, calls=()), SearchingMutator(case.program)
    case, fuel = _with_calls_that_finish(case)
    mutator = _mutator(replace(case, calls=case.calls[:_MOST_CALLS_STUDIED]))
    mutator.fuel = fuel
    return case, mutator


def _mutator(case: Case[Any]) -> Mutator[Any, Any]:
    match ir_name(case.ir):
        case "wasm":
            from difftest.generators.mutation import wasm

            return wasm.WasmMutator(case)
        case "llvm":
            from difftest.generators.mutation.llvm.mutator import LlvmMutator

            return LlvmMutator(case)
        case "dialect":
            from difftest.generators.mutation.dialect.mutator import mutator

            return mutator(case)


def _with_calls_that_finish(case: Case[Any]) -> tuple[Case[Any], int]:
    """A call that is undefined or endless hides all later ones, as a null argument often does.

    Also gives the fuel that they use.
    """
    calls = case.calls
    for _ in range(_MOST_FUNCTIONS_DROPPED):
        outcome = language(case.ir).interpret(replace(case, calls=calls[:_MOST_CALLS_STUDIED]), FUZZ_LIMITS)
        results = outcome.calls
        if not results or results[-1].status.is_defined:
            break
        at = len(results) - 1
        calls = (*calls[:at], *(call for call in calls[at:] if call.function != calls[at].function))
    return replace(case, calls=calls or case.calls), outcome.fuel_used


def _site(mutator: Mutator[Any, Any], choices: Choices) -> Any:
    wants_running = choices.chance(_SHARE_IN_CODE_THAT_RUNS)
    return choices.pick(mutator.sites_run if wants_running and mutator.sites_run else mutator.sites)


def _is_usable(program: Any, original: Case[Any], profile: Profile) -> bool:
    ir = language(original.ir)
    try:
        ir.verify(program)
    except (InputError, UnsupportedError):
        return False
    avoided = profile.avoid and profile.avoid & ir.count_operators(program).keys()
    is_gained = avoided and avoided - ir.count_operators(original.program).keys()
    return not is_gained and ir.features_of(program) <= profile.features


def _calls(case: Case[Any], draws: Draws) -> tuple[Call, ...]:
    """A run of the original's calls, and then some with new arguments, which are likelier to be undefined."""
    choices, exports = draws.choices, language(case.ir).exports(case.program)
    first = choices.below(max(1, len(case.calls) - _MOST_OLD_CALLS + 1))
    old = case.calls[first : first + _MOST_OLD_CALLS]
    models = [call for call in case.calls if call.args and call.function in exports]
    picked = [choices.pick(models) for _ in range(_NEW_CALLS if models else 0)]
    return (*old, *(_varied(call, exports[call.function], draws) for call in picked))


def _varied(call: Call, signature: Signature, draws: Draws) -> Call:
    if draws.choices.chance(0.4) and not takes_arrays(signature):
        return replace(call, args=boundary_arguments(draws.choices, signature.params, draws.pool))
    args, position = list(call.args), draws.choices.below(len(call.args))
    if isinstance(shape := signature.params[position], ArrayShape):
        args[position] = with_other_elements(draws.choices, args[position], shape.form)
    elif shape.kind not in (Kind.ADDRESS, Kind.REFERENCE):
        args[position] = draws.other_bits(signature.params[position], args[position])
    return replace(call, args=tuple(args))
