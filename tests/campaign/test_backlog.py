"""Which suspects are reduced, which bugs are avoided, and which divergences are one bug."""

from dataclasses import replace

import pytest

from difftest.campaign.backlog import Backlog
from difftest.campaign.findings import Finding, Standing, StoredRoute
from difftest.campaign.folder import CampaignFolder
from difftest.campaign.settings import Settings
from difftest.campaign.shapes import shape_of
from difftest.campaign.steering import Expenses, avoidances_of, operators_to_avoid
from difftest.generators.choices import SeededChoices
from difftest.routes.case_files import load_case


def suspect(*shape, index=0, options="", **changes):
    route = StoredRoute([], f"wasmtime{options}")
    plain = Finding(
        "wrong-result", "wasm", route, "wasmtime", "", list(shape), "", "", "", "", 9, {}, 1, index, ""
    )
    return replace(plain, **changes)


def finding(*shape, **changes):
    return suspect(*shape, is_reduced=True, **changes)


DIVISION = finding("i.div_s", options=":opt=none")


@pytest.fixture
def folder(tmp_path):
    with CampaignFolder(tmp_path) as folder:
        folder.add_finding(DIVISION)
        yield folder


def backlog_of(folder, suspects, *, is_timed=True):
    backlog = Backlog(folder, Settings(1), is_timed=is_timed)
    for each in suspects:
        backlog.add(each)
    return backlog


def repeats(count):
    return [suspect("i.div_s", "i.mul", index=index, options=":opt=none") for index in range(count)]


@pytest.mark.parametrize(
    "unlike",
    [
        suspect("i.mul", options=":opt=none"),
        suspect("i.div_s", "i.mul"),
        suspect("i.div_s", "i.mul", options=":opt=none", observed="trap(unreachable)"),
    ],
)
def test_a_suspect_that_cannot_be_an_old_bug_goes_first(folder, unlike):
    unlike = replace(unlike, index=99, instructions=500)
    backlog = backlog_of(folder, [*repeats(3), unlike])
    assert folder.suspects[backlog.next(1, (), shares_time=True)] == unlike


def test_a_large_likely_repeat_is_not_overtaken_by_smaller_ones(folder):
    first, *later = repeats(3)
    backlog = backlog_of(folder, [replace(first, instructions=5000), *later])
    assert folder.suspects[backlog.next(1, (), shares_time=True)].instructions == 5000


def test_a_likely_repeat_waits_while_reduction_is_over_its_share(folder):
    backlog = backlog_of(folder, repeats(1))
    folder.tally.milliseconds.update({"reducing": 500, "generating": 500})
    backlog.settle(1)
    assert backlog.next(1, (), shares_time=True) is None
    assert backlog.next(1, (), shares_time=False) is not None
    folder.tally.milliseconds["generating"] += 2000
    assert backlog.next(1, (), shares_time=True) is not None


@pytest.mark.parametrize(("is_timed", "counted"), [(True, 6), (False, 0)])
def test_only_repeats_that_overflow_a_timed_campaign_are_counted_unreduced(folder, is_timed, counted):
    unlike = suspect("i.mul", index=99, instructions=500)
    backlog_of(folder, [unlike, *repeats(25)], is_timed=is_timed).settle(1)
    assert folder.findings[DIVISION.id].count == 1 + counted
    assert len(folder.suspects) == 26 - counted and unlike in folder.suspects.values()


def test_a_crash_at_a_known_site_is_never_reduced_again(folder):
    crash = finding("i.store", kind="crash", site="a.rs:1")
    folder.add_finding(crash)
    backlog_of(folder, [suspect("i.load", kind="crash", site="a.rs:1")])
    assert not folder.suspects and folder.findings[crash.id].count == 2


def test_a_bug_is_avoided_only_while_it_has_cost_more_than_its_share():
    expenses, known = Expenses(), finding("i.mul", status=Standing.KNOWN)
    assert expenses.too_dear([DIVISION, known], 0) == [known]
    expenses.charge(DIVISION.id, 10)
    assert expenses.too_dear([DIVISION, known], 400) == [DIVISION]
    assert expenses.too_dear([DIVISION, known], 600) == []


def test_avoiding_a_bug_leaves_each_of_its_operators_to_some_cases():
    avoidances = avoidances_of([finding("f.load", "select")])
    avoided = {operators_to_avoid("wasm", avoidances, SeededChoices(index)) for index in range(200)}
    assert avoided == {frozenset(it) for it in [(), ("f32.load", "f64.load"), ("select", "typed_select")]}
    assert not operators_to_avoid("llvm", avoidances, SeededChoices(0))


def test_one_shape_in_two_passes_is_two_bugs(folder):
    assert [folder.add_finding(finding("select", blamed_part=part)) for part in "aba"] == [True, True, False]


def test_the_kind_of_object_and_the_way_a_loop_counts_are_no_part_of_a_shape():
    def shape(allocation, look, step):
        text = f"""(module (type $s (struct)) (type $a (array i8)) (func (param i32)
            (loop (br_if 0 ({step} (local.get 0) (i32.const 1)))) (drop ({look} (ref i31) {allocation}))))"""
        return shape_of(load_case(text.encode(), ".wat"))

    first = shape("(struct.new $s)", "ref.test", "i32.sub")
    assert first == shape("(array.new_fixed $a 0)", "ref.cast", "i32.add") == {"new", "cast", "loop"}
    assert first != shape("(struct.new $s)", "ref.test", "i32.shl")


def test_how_a_packed_element_is_read_is_no_part_of_a_shape():
    def shape(element, read):
        text = f"""(module (type $a (array {element}))
            (func (param (ref $a)) (drop ({read} $a (local.get 0) (i32.const 0)))))"""
        return shape_of(load_case(text.encode(), ".wat"))

    assert shape("i8", "array.get_s") == shape("i16", "array.get_u") == shape("i32", "array.get")
