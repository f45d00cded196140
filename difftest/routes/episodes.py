"""One verdict for a case of several episodes, in which each function is judged on its own."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from difftest.model.cases import Call, Case
from difftest.model.outcomes import FIRST_CALL_STEP
from difftest.model.verdicts import Agreement, Verdict


def joint_verdict(case: Case[Any], verdicts: Sequence[Verdict]) -> Verdict:
    """From those of the episodes, as far as the first that diverges.

    A function is judged if at least half of its calls agree. The case agrees if every function is judged.
    """
    agreed, obstacles = Counter[str](), defaultdict[str, Counter[str]](Counter)
    skipped, stops = 0, dict[str, int]()
    for episode, verdict in zip(case.episodes(), verdicts, strict=False):
        step = verdict.steps_compared + skipped * (verdict.steps_compared >= FIRST_CALL_STEP)
        if verdict.difference:
            return replace(verdict, difference=replace(verdict.difference, step=step), steps_compared=step)
        is_stopped = verdict.agreement is Agreement.INCONCLUSIVE
        done = max(0, verdict.steps_compared - FIRST_CALL_STEP) if is_stopped else len(episode.calls)
        done *= done < len(episode.calls) or not is_stopped  # a doubt about a value may be about any call
        agreed.update(call.function for call in episode.calls[:done])
        for call in episode.calls[done:]:
            obstacles[call.function][verdict.reason] += 1
            stops.setdefault(call.function, FIRST_CALL_STEP + skipped + done)
        skipped += len(episode.calls)
    unjudged = {
        name: reasons.most_common(1)[0][0]
        for name, reasons in obstacles.items()
        if reasons.total() > agreed[name]
    }
    end = FIRST_CALL_STEP + skipped
    first_stop = min((stops[name] for name in unjudged), default=end)
    unjudged |= case.uncalled
    return Verdict(
        Agreement.INCONCLUSIVE if unjudged else Agreement.AGREE,
        reason=unjudged.get("main") or next(iter(unjudged.values()), ""),
        steps_compared=first_stop,
        judged={name: count for name, count in agreed.items() if name not in unjudged},
        unjudged=unjudged,
    )


def by_function(case: Case[Any]) -> list[Case[Any]]:
    """A case for each function. The calls of one episode stay together."""
    groups: dict[frozenset[str], list[Call]] = {}
    for episode in case.episodes() if case.calls or not case.uncalled else ():
        groups.setdefault(frozenset(call.function for call in episode.calls), []).extend(episode.calls)
    called = [replace(case, calls=tuple(calls), uncalled=()) for calls in groups.values()]
    return [*called, *(replace(case, calls=(), uncalled=(entry,)) for entry in case.uncalled)]
