import time

from difftest.campaign.schedule import Schedule
from difftest.campaign.settings import Bounds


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


def feature_shares(monkeypatch, bounds, *examinations):
    monkeypatch.setattr(time, "time", lambda: 0.0)
    schedule = Schedule(bounds, None, [], 1)
    monkeypatch.setattr(time, "time", lambda: 100.0)
    for seconds, *features in examinations:
        schedule.note_examination(1000 * seconds, "", "wasm", features)
    return {it.feature: it.share for it in schedule.avoidances({}, ())}


def test_only_a_costly_feature_is_made_rarer(monkeypatch):
    assert feature_shares(monkeypatch, Bounds(seconds=600), (8, "gc", "simd"), (16, "gc")) == {"gc": 15 / 16}


def test_no_feature_is_rarer_while_examining_is_cheap_or_the_seed_decides(monkeypatch):
    assert feature_shares(monkeypatch, Bounds(seconds=600), (19, "gc")) == {}
    assert feature_shares(monkeypatch, Bounds(cases=600), (90, "gc")) == {}
