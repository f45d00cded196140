"""The whole policy of comparison: does an outcome refine the reference's? docs/comparison.md explains it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import Flag, auto
from itertools import zip_longest
from typing import NamedTuple

from difftest.model.outcomes import COMPILE_STEP, Outcome, Result, Status, Trap, with_reported_trap
from difftest.model.state import HostCall, Insight, Region, State
from difftest.model.values import Open, Value, witness
from difftest.model.verdicts import WORD_BYTES, Agreement, Difference, Failure, Part, Verdict
from difftest.model.volatile import first_difference

_FAILURES = {
    Status.REJECTED: Failure.REJECTED,
    Status.CRASHED: Failure.CRASH,
    Status.HUNG: Failure.HANG,
    Status.INVALID_OUTPUT: Failure.INVALID_OUTPUT,
    Status.UNDEFINED: Failure.UNDEFINED,
    Status.MISMATCHED: Failure.WRONG_RESULT,
}
CAME_OUT_OPEN = "a fixed value came out open"
_FAILED_GROW = ((1 << 32) - 1, (1 << 64) - 1)


class Latitude(Flag):
    """What a transform may change, though an engine may not."""

    NONE = 0
    TRAP_KINDS = auto()
    PADDING = auto()  # after the bytes of a global variable
    LAST_ACTS = auto()  # the stores that only an abort follows, and a message that comes with it


def latitude_of(case_ir: str, transformed_ir: str) -> Latitude:
    """Wasm's optimisers treat all traps as one. In the other IRs, no code can tell an object's size."""
    traps = Latitude.TRAP_KINDS if transformed_ir == "wasm" else Latitude.NONE
    return traps if "wasm" in (case_ir, transformed_ir) else Latitude.PADDING | Latitude.LAST_ACTS


class _Place(NamedTuple):
    """A place where two results are not plainly equal. None stands for something that is not there."""

    part: Part
    name: str = ""
    position: int = 0
    expected: Value | None = None
    observed: Value | None = None


def compare(reference: Outcome, observed: Outcome, latitude: Latitude = Latitude.NONE) -> Verdict:
    doubt = ""
    for step, expected in enumerate(reference.results):
        actual = observed.results[step] if step < len(observed.results) else None
        if actual and expected.ways:
            return _compare_ways(reference, observed, latitude)
        if actual == expected and expected.status.is_defined:
            continue
        if actual and latitude:
            actual = _forgiven(expected, actual, latitude)
        verdict = _compare_endings(step, expected, actual)
        if verdict:
            return replace(verdict, steps_compared=step)
        assert actual is not None
        for place in _unequal_places(expected, actual):
            failure = _judge_value(place.expected, place.observed)
            if failure:
                difference = Difference(failure, step, expected, actual, *place)
                return replace(_unless_a_grow_failed(difference), steps_compared=step)
            if _opens(place.expected, place.observed):
                doubt = CAME_OUT_OPEN
    agreement = Agreement.INCONCLUSIVE if doubt else Agreement.AGREE
    return Verdict(agreement, reason=doubt, steps_compared=len(reference.results))


def _compare_ways(reference: Outcome, observed: Outcome, latitude: Latitude) -> Verdict:
    """It diverges only if it refines none of the ways in which the last step can end."""
    *earlier, last = reference.results
    verdicts = [compare(Outcome((*earlier, way)), observed, latitude) for way in last.ways]
    best_first = [Agreement.AGREE, Agreement.INCONCLUSIVE, Agreement.DIVERGE]
    return min(verdicts, key=lambda verdict: best_first.index(verdict.agreement))


def is_compatible(stated: Result, result: Result, reference: Result | None = None) -> bool:
    """Whether a result can be the one that a file states.

    A file names one trap even where two faults hold at once. The reference's result names both.
    """
    if reference and stated.traps and set(stated.traps) < set(reference.traps):
        stated = replace(stated, traps=reference.traps)
    if stated.status is not Status.RETURNED:
        result = with_reported_trap(result)
    return (
        stated.status is result.status
        and (not stated.traps or not set(stated.traps).isdisjoint(result.traps))
        and len(stated.values) == len(result.values)
        and all(map(_overlap, stated.values, result.values))
    )


def _overlap(one: Value, other: Value) -> bool:
    if isinstance(one, Open) and isinstance(other, Open):
        return not (one.bits ^ other.bits) & ~(one.mask | other.mask)
    if isinstance(one, Open):
        return one.allows(witness(other))
    return other.allows(one) if isinstance(other, Open) else one == other


def _forgiven(expected: Result, actual: Result, latitude: Latitude) -> Result:
    """The result without the changes that are allowed."""
    if Latitude.TRAP_KINDS in latitude and expected.status is actual.status is Status.TRAPPED:
        actual = replace(actual, traps=(*actual.traps, *expected.traps))
    if Latitude.PADDING in latitude and expected.state and actual.state:
        ours, theirs = expected.state.memories, actual.state.memories
        longer = [name for name in ours.keys() & theirs.keys() if theirs[name].size > ours[name].size]
        trimmed = {name: theirs[name].cut(0, ours[name].size) for name in longer}
        actual = replace(actual, state=replace(actual.state, memories={**theirs, **trimmed}))
    if Latitude.LAST_ACTS in latitude and Trap.ABORT in expected.traps and expected.state and actual.state:
        output = actual.state.output[: len(expected.state.output)]
        state = replace(actual.state, output=output, unobserved=frozenset(expected.state.memories))
        actual = replace(actual, state=state)
    return actual


def _compare_endings(step: int, expected: Result, actual: Result | None) -> Verdict | None:
    """None if both ended alike, so that their values and state can be compared."""
    failure = actual and _FAILURES.get(actual.status)
    if actual and failure and (step == COMPILE_STEP or expected.status.is_defined):
        return Verdict(Agreement.DIVERGE, Difference(failure, step, expected, actual))
    if not expected.status.is_defined:
        return _inconclusive("reference ", expected)
    if actual is None:
        return Verdict(Agreement.INCONCLUSIVE, reason="not run")
    if not actual.status.is_defined:
        return _inconclusive("", actual)
    if actual.status is not expected.status or (expected.traps and not {*expected.traps} & {*actual.traps}):
        return _unless_a_grow_failed(Difference(Failure.WRONG_TRAP, step, expected, actual))
    return None


def _inconclusive(side: str, result: Result) -> Verdict:
    return Verdict(
        Agreement.INCONCLUSIVE, reason=f"{side}{result.status}: {result.reason}".removesuffix(": ")
    )


def _unless_a_grow_failed(difference: Difference) -> Verdict:
    """A `grow` may always fail, and after that the two sides are rightly in different states."""
    expected, actual = difference.expected.state, difference.observed.state
    if expected and actual:
        visible = expected.grown & expected.memories.keys() & actual.memories.keys()
        if any(actual.memories[name].size < expected.memories[name].size for name in visible) or (
            expected.grown - visible and difference.observed_value in _FAILED_GROW
        ):
            return Verdict(Agreement.INCONCLUSIVE, reason="a grow failed")
    return Verdict(Agreement.DIVERGE, difference)


def _judge_value(expected: Value | None, observed: Value | None) -> Failure | None:
    if expected is None or observed is None:
        return Failure.WRONG_RESULT
    allowed = expected if isinstance(expected, Open) else Open(expected, 0)
    if isinstance(observed, Open) and observed.poison & ~(allowed.poison | allowed.may_poison):
        return Failure.UNDEFINED
    if isinstance(observed, Open) and observed.undef & allowed.frozen:
        return Failure.UNDEFINED
    return None if allowed.allows(witness(observed)) else Failure.WRONG_RESULT


def _opens(expected: Value | None, observed: Value | None) -> bool:
    """Open sets are upper bounds, so a wider one proves nothing: only a wrong witness does."""
    if not isinstance(observed, Open):
        return False
    if not isinstance(expected, Open):
        return True
    # Two ranges of floats with near ends can differ in many bits.
    return bool(observed.mask & ~expected.mask) and not (expected.alternatives and observed.alternatives)


def _unequal_places(expected: Result, actual: Result) -> Iterator[_Place]:
    for position, (ours, theirs) in enumerate(zip_longest(expected.values, actual.values)):
        if ours != theirs:
            yield _Place(Part.VALUE, "", position, ours, theirs)
    if expected.state and actual.state:
        yield from _unequal_state(expected.state, actual.state)
        if expected.state.insight and actual.state.insight:
            yield from _unequal_insight(expected.state.insight, actual.state.insight, actual)


def _unequal_state(expected: State, actual: State) -> Iterator[_Place]:
    yield from _unequal_host_calls(expected.host_calls, actual.host_calls)
    if expected.output != actual.output:
        yield _Place(Part.OUTPUT)
    for name, value in expected.globals.items():
        if value != actual.globals.get(name) and name not in actual.unobserved:
            yield _Place(Part.GLOBAL, name, 0, value, actual.globals.get(name))
    for name, region in expected.memories.items():
        other = actual.memories.get(name)
        if name in actual.unobserved:
            continue
        if other is None or other.size != region.size:
            yield _Place(Part.MEMORY_SIZE, name, 0, region.size, other.size if other else None)
        else:
            yield from _unequal_words(Part.MEMORY, name, region, other)


def _unequal_insight(expected: Insight, actual: Insight, result: Result) -> Iterator[_Place]:
    if change := first_difference(expected.volatile, actual.volatile):
        yield _Place(Part.VOLATILE, change)
    for (part, name, position), pointee in (expected.pointees or {}).items():
        other = pointee if actual.pointees is None else actual.pointees.get((part, name, position))
        if other != pointee and (other or _is_closed(result, Part(part), name, position)):
            yield _Place(Part(part), name, position)
    for name, region in expected.returned.items():
        if other_region := actual.returned.get(name):
            size = min(region.size, other_region.size)
            yield from _unequal_words(
                Part.RETURNED_MEMORY, name, region.cut(0, size), other_region.cut(0, size)
            )


def _is_closed(result: Result, part: Part, name: str, position: int) -> bool:
    """Such a value cannot be an open address. An open one may be, though it has lost its provenance."""
    assert result.state is not None
    if part is Part.MEMORY:
        is_seen = name in result.state.memories and name not in result.state.unobserved
        return is_seen and isinstance(result.state.memories[name].load(position, WORD_BYTES // 2), int)
    return part is Part.VALUE and isinstance(result.values[position], int)


def _unequal_words(part: Part, name: str, expected: Region, actual: Region) -> Iterator[_Place]:
    for address in _suspect_words(expected, actual) if expected != actual else ():
        yield _Place(part, name, address, *(side.load(address, WORD_BYTES) for side in (expected, actual)))


def _unequal_host_calls(expected: Sequence[HostCall], actual: Sequence[HostCall]) -> Iterator[_Place]:
    for position, (ours, theirs) in enumerate(zip_longest(expected, actual)):
        if ours is None or theirs is None or ours.name != theirs.name:
            yield _Place(Part.HOST_CALLS, (ours or theirs).name, position)
        elif ours != theirs:
            for pair in zip_longest(ours.args, theirs.args):
                yield _Place(Part.HOST_CALLS, ours.name, position, *pair)


def _suspect_words(expected: Region, actual: Region) -> list[int]:
    """Those where a fixed bit differs, or where the actual one is open."""
    open_at = expected.open_bits.get
    wrong = [address for address, bits in expected.unlike_bytes(actual) if bits & ~open_at(address, 0)]
    return sorted({address - address % WORD_BYTES for address in (*wrong, *actual.open_bits)})
