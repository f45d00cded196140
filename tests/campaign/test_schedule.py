import time

from difftest.campaign.schedule import Schedule
from difftest.campaign.settings import Bounds
from difftest.campaign.tasks import Report


def costly(monkeypatch, bounds, **seconds):
    monkeypatch.setattr(time, "time", lambda: 0.0)
    schedule = Schedule(bounds, None, [], 1)
    monkeypatch.setattr(time, "time", lambda: 100.0)
    schedule.milliseconds.update({name: 1000 * spent for name, spent in seconds.items()})
    return schedule.costly(dict.fromkeys([*seconds, "never met again"]), ())


def test_many_cheap_bugs_are_avoided_until_the_rest_cost_little(monkeypatch):
    seconds = {f"bug{at:02}": 1 for at in range(30)}
    assert costly(monkeypatch, Bounds(seconds=600), **seconds) == list(seconds)[4:]


def test_known_bugs_that_are_never_met_are_soon_let_back_in(monkeypatch):
    known = [f"bug{at}" for at in range(150)]
    monkeypatch.setattr(time, "time", lambda: 0.0)
    schedule = Schedule(Bounds(seconds=600), None, [], 1)
    for now, count in ((10.0, 150), (200.0, 0)):
        monkeypatch.setattr(time, "time", lambda now=now: now)
        assert len(schedule.costly(dict.fromkeys(known), known)) == count


def test_no_bug_is_avoided_while_examining_is_cheap(monkeypatch):
    assert costly(monkeypatch, Bounds(seconds=600), first=12, second=3) == []


def test_no_bug_is_avoided_where_the_seed_decides(monkeypatch):
    assert costly(monkeypatch, Bounds(cases=600), first=60) == []


def brakes(monkeypatch, bounds, **seconds):
    monkeypatch.setattr(time, "time", lambda: 0.0)
    schedule = Schedule(bounds, None, [], 1)
    monkeypatch.setattr(time, "time", lambda: 100.0)
    schedule.note_cases(Report(kinds={index: ("wasm", kind) for index, kind in enumerate(seconds)}))
    for index, spent in enumerate(seconds.values()):
        schedule.note_examination(index, "", 1000 * spent)
    return {kind: factor for (_, kind), factor in schedule.aim.brakes.items()}


def test_only_the_dearest_kinds_of_case_are_braked(monkeypatch):
    found = brakes(monkeypatch, Bounds(seconds=600), cheap=5, dear=20, dearest=40)
    assert found == {"dear": 1 / 8, "dearest": 1 / 64}


def test_no_kind_is_braked_while_examining_is_cheap_or_the_seed_decides(monkeypatch):
    assert brakes(monkeypatch, Bounds(seconds=600), first=20, second=4) == {}
    assert brakes(monkeypatch, Bounds(cases=600), first=90) == {}
