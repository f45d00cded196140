"""Branches, inputs and their store, with no process of their own."""

import importlib
import sys
import textwrap
from random import Random

import pytest

from difftest.campaign.guided.batches import GuidedReport, Tried
from difftest.campaign.guided.branches import Tracer
from difftest.campaign.guided.guide import Guide
from difftest.campaign.guided.inputs import InputChoices, Variation, varied
from difftest.campaign.guided.search import Search
from difftest.campaign.guided.sensors import Sensors
from difftest.campaign.settings import Settings
from difftest.findings.folder import CampaignFolder
from difftest.findings.guidance import MOST_INPUTS, Guidance, read_inputs
from difftest.findings.merging import merge
from difftest.findings.reach import Reach, read_reach, write_reach
from difftest.findings.reports import write_reports
from difftest.model.errors import MalformedError
from difftest.oracles.wasmtime.parts import part_of

SOURCE = """
    def sign(number):
        if number is None:
            return "none"
        if number > 0:
            return "positive"
        return "other"
"""


def test_each_path_has_its_own_branches(tmp_path, monkeypatch):
    pytest.importorskip("coverage")
    folder = tmp_path / "odd [name]"
    folder.mkdir()
    (folder / "traced_sample.py").write_text(textwrap.dedent(SOURCE))
    monkeypatch.syspath_prepend(folder)
    monkeypatch.chdir(tmp_path)
    tracer, sign = Tracer(["traced_sample"]), importlib.import_module("traced_sample").sign
    del sys.modules["traced_sample"]

    def branches_of(argument):
        reached = {}
        with tracer.tracing(reached):
            sign(argument)
        return frozenset(reached["traced_sample"])

    assert len({branches_of(it) for it in (None, 3, -2)}) == 3
    assert branches_of(3) == branches_of(5)
    assert list(tmp_path.iterdir()) == [folder]


def numbers_of(data, count=40):
    choices = InputChoices(data)
    return [choices.bits(30) for _ in range(count)]


def test_a_variation_of_draws_changes_a_few_and_stays_small():
    random = Random(1)
    data = varied(b"", 0, Variation.NOTHING, random)
    for _ in range(100):
        parent, data = data, varied(data, 39, Variation.NEARLY_ALL, random)
        assert 0 < sum(map(int.__ne__, numbers_of(parent), numbers_of(data))) <= 4
    assert len(data) < 700


def test_another_ending_keeps_the_start_and_the_options():
    random = Random(1)
    data = varied(b"", 0, Variation.NOTHING, random)
    for _ in range(30):
        parent, data = data, varied(data, 5000, Variation.START, random)
        same = list(map(int.__eq__, numbers_of(parent, 300), numbers_of(data, 300)))
        assert 0 < sum(same) <= 200 and not any(same[sum(same) :])
        assert InputChoices(data).routes.bits(30) == InputChoices(parent).routes.bits(30)


@pytest.mark.parametrize("data", [b"", b"\n", bytes(range(201))])
def test_any_bytes_are_a_whole_input(data):
    assert len(set(numbers_of(data))) > 30


def test_draws_are_even_and_wide_ones_fill_their_range():
    choices = InputChoices(b"")
    pairs = [(choices.below(4), choices.below(4)) for _ in range(1600)]
    assert all(55 < pairs.count((one, other)) < 145 for one in range(4) for other in range(4))
    assert max(choices.bits(128) for _ in range(30)).bit_length() == 128


def tried(data, *branches, has_diverged=False):
    return Tried(data, {"package": set(branches)}, 1, 0.1, has_diverged)


def test_an_earlier_input_goes_only_once_it_is_replayed_in_vain(tmp_path):
    folder = CampaignFolder(tmp_path)
    Guidance([b"good", b"stale", b"waits"]).write_inputs(tmp_path)
    guide = Guide(Sensors(("package",), ()), folder, [], 1)
    assert guide.task(Settings(1), range(3), [], 0, None).args[1] == {0: b"good", 1: b"stale", 2: b"waits"}
    found = [tried(b"good", 1), tried(b"stale"), tried(b"new", 2), tried(b"another job's", 2)]
    guide.collect(GuidedReport(tried=[*found, tried(b"wrong", 3, has_diverged=True)], untried=[b"waits"]), 1)
    assert folder.guidance == Guidance([b"new", b"good", b"waits"], 2, {"package": 3})
    assert guide.task(Settings(1), range(2), [], 0, None).args[1][1] == b"waits"


def test_the_search_varies_what_pays():
    search, fresh = Search(1, list(Variation)), []
    for _ in range(600):
        data = search.next_input()
        fresh.append(len(data) == 8)
        search.learn(data, new := 1 if fresh[-1] else 25, 0.1)
        search.keep(data, 100, new, 0.1)
    assert all(fresh[:50]) and 0.15 < sum(fresh[300:]) / 300 < 0.4


def test_shards_together_reach_what_any_of_them_did(tmp_path):
    shards = [CampaignFolder(tmp_path / name) for name in "ab"]
    for shard, blocks in zip(shards, ({0, 1}, {1, 4}), strict=True):
        shard.guidance = Guidance(reach={"engine 1": Reach.of_nothing([("gvn", 2), ("licm", 2), ("gvn", 1)])})
        shard.guidance.reach["engine 1"].mark(blocks, 3)
    with CampaignFolder(tmp_path / "merged") as merged:
        merge(shards, merged)
        write_reports(merged)
    assert read_reach(merged.path)["engine 1"].parts() == [("gvn", 3, 3), ("licm", 0, 2)]
    assert merged.summary()["guided"]["branches"] == {"engine 1": 3}


def test_a_timeline_grows_with_the_logarithm_of_the_time():
    reach = Reach.of_nothing([("all", 30_000)])
    for second in range(30_000):
        reach.mark([second], second)
    assert 50 < len(reach.timeline) < 150 and reach.timeline[-1] == (29_999, 30_000)


def test_a_damaged_reach_is_named(tmp_path):
    write_reach(tmp_path, {"engine 1": Reach.of_nothing([("gvn", 2)])})
    path = tmp_path / "reach.json"
    path.write_text(path.read_text().replace("0:2", "0:3"))
    with pytest.raises(MalformedError, match=r"reach\.json"):
        read_reach(tmp_path)


@pytest.mark.parametrize(
    ("symbol", "part"),
    [
        (
            "_RINvNtNtCs1a_17cranelift_codegen4opts14generated_code18constructor_truthyNtB4_1XE",
            "ISLE opts: truthy",
        ),
        (
            "_ZN17cranelift_codegen3isa3x645lower4isle17constructor_lower17h0123456789abcdefE",
            "ISLE x64: lower",
        ),
        ("_ZN40_$LT$regalloc2..ion..Env$u20$as$u20$X$GT$3run17h0123456789abcdefE", "regalloc2::ion"),
        ("_RNvNtNtCs1a_8wasmtime7runtime9component4call", ""),
        ("_RINvNtCs2b_4core3ptr4dropNtCs1a_9regalloc23EnvE", ""),
        ("memcpy", ""),
    ],
)
def test_a_rust_symbol_names_its_part(symbol, part):
    assert part_of(symbol) == part


def test_a_merge_keeps_the_first_inputs_of_every_shard(tmp_path):
    shards = [CampaignFolder(tmp_path / name) for name in "ab"]
    for number, shard in enumerate(shards):
        inputs = [b"%d-%d" % (number, index) for index in range(MOST_INPUTS)]
        shard.guidance = Guidance(inputs, 0, {"package": 5 + number})
    with CampaignFolder(tmp_path / "merged") as merged:
        merge(shards, merged)
    with CampaignFolder(tmp_path / "merged") as merged:
        assert merged.guidance.inputs[:3] == [b"0-0", b"1-0", b"0-1"]
        assert merged.summary()["guided"] == {
            "inputs": MOST_INPUTS,
            "replayed": 0,
            "branches": {"package": 6},
        }


@pytest.mark.parametrize(
    "text", ['{"format": 1}', '{"format": 1, "inputs": ["xy"]}', '{"format": 1, "inputs": [1]}', "{"]
)
def test_a_broken_store_is_named(tmp_path, text):
    (tmp_path / "inputs.json").write_text(text)
    with pytest.raises(MalformedError, match=r"inputs\.json"):
        read_inputs(tmp_path)
