"""Makes a mutant: a pure function of its original, the choices and the profile."""

import functools
import zlib
from dataclasses import dataclass, field, replace
from typing import Any

from difftest.generators.mutation.mutator import Draws, Mutator
from difftest.generators.profile import Profile
from difftest.generators.values import boundary_arguments
from difftest.ir.language import ir_name, language
from difftest.model.cases import Call, Case
from difftest.model.choices import Choices, SeededChoices
from difftest.model.errors import InputError, UnsupportedError
from difftest.model.limits import FUZZ_LIMITS
from difftest.model.values import Kind, Signature

_EDIT_COUNTS = ((1, 5), (2, 4), (3, 3), (5, 2), (9, 1))
_ATTEMPTS = 6
_SITES_PER_EDIT = 12  # to try, since some instructions have no edit
_SHARE_IN_CODE_THAT_RUNS = 0.9
_MOST_LITERALS = 64
_MOST_OLD_CALLS, _NEW_CALLS = 24, 8
_MOST_CALLS_STUDIED = 200
_MOST_FUNCTIONS_DROPPED = 8
_MOST_FUNCTIONS_SEARCHED = 4


@dataclass(frozen=True)
class Original:
    """It holds its program, so a worker on another machine needs no file."""

    name: str  # its file as the user named it, with the line if the file has several programs
    ir: str
    features: frozenset[str]
    packed_text: bytes = field(repr=False)

    @classmethod
    def of(cls, name: str, case: Case[Any]) -> "Original":
        ir = language(case.ir)
        text = ir.format_case(case.without_expectations())
        return cls(name, case.ir, ir.features_of(case.program), zlib.compress(text.encode()))

    def case(self) -> Case[Any]:
        return language(self.ir).parse(zlib.decompress(self.packed_text).decode())


def mutate(original: Original, choices: Choices, profile: Profile) -> Case[Any]:
    """A valid case. It needs no feature but the original's and the profile's, and gains no avoided operator.

    It may be undefined or endless: that is for the reference to find.
    """
    case, mutator = _studied(original)
    profile = replace(profile, features=profile.features | original.features)
    draws = Draws(choices, profile, choices.sample(mutator.literals, _MOST_LITERALS))
    count, program = choices.weighted(_EDIT_COUNTS), case.program
    for _ in range(_ATTEMPTS):
        sites = (_site(mutator, choices) for _ in range(_SITES_PER_EDIT * count))
        edited = mutator.edited(sites, count, draws)
        if _is_usable(edited, case, profile):
            program = edited
            break
        count = max(1, count // 2)
    if any(call.world is not None for call in case.calls) or not case.calls:
        return _with_found_calls(Case(case.ir, program), choices)
    return Case(case.ir, program, _calls(case, draws))


def _with_found_calls(case: Case[Any], choices: Choices) -> Case[Any]:
    """An edit changes what memory a function needs, so the original's worlds would seldom fit."""
    if not language(case.ir).has_worlds:
        return case
    from difftest.generators.inputs.calls import searched

    names = choices.sample(language(case.ir).exports(case.program), _MOST_FUNCTIONS_SEARCHED)
    return searched(case, _NEW_CALLS, {name: name for name in names}, None)


@functools.lru_cache(maxsize=64)
def _studied(original: Original) -> tuple[Case[Any], Mutator[Any, Any]]:
    case = original.case()
    case = _with_calls_that_finish(case) if case.calls else _with_found_calls(case, SeededChoices("study"))
    return case, _mutator(replace(case, calls=case.calls[:_MOST_CALLS_STUDIED]))


def _mutator(case: Case[Any]) -> Mutator[Any, Any]:
    match ir_name(case.ir):
        case "wasm":
            from difftest.generators.mutation import wasm

            return wasm.WasmMutator(case)
        case "llvm":
            from difftest.generators.mutation import llvm

            return llvm.mutator(case)
        case "dialect":
            from difftest.generators.mutation import dialect

            return dialect.mutator(case)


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
    if draws.choices.chance(0.4):
        return replace(call, args=boundary_arguments(draws.choices, signature.params, draws.pool))
    args, position = list(call.args), draws.choices.below(len(call.args))
    if signature.params[position].kind not in (Kind.ADDRESS, Kind.REFERENCE):
        args[position] = draws.other_bits(signature.params[position], args[position])
    return replace(call, args=tuple(args))
