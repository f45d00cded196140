"""Branches, inputs and their store, with no process of their own."""

import importlib
import sys
import textwrap
from random import Random

import pytest

from difftest.campaign.guided.batches import GuidedReport, Kept
from difftest.campaign.guided.branches import Tracer
from difftest.campaign.guided.guide import Guide
from difftest.campaign.guided.inputs import MOST_BYTES, InputChoices, fresh_input, varied_input
from difftest.campaign.settings import Settings
from difftest.findings.folder import CampaignFolder
from difftest.findings.guidance import MOST_INPUTS, Guidance, read_inputs
from difftest.findings.merging import merge
from difftest.model.errors import MalformedError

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
    tracer, sign = Tracer({"traced_sample": "mine"}), importlib.import_module("traced_sample").sign
    del sys.modules["traced_sample"]

    def branches_of(argument):
        reached = {}
        with tracer.tracing(reached):
            sign(argument)
        return frozenset(reached["mine"])

    assert len({branches_of(it) for it in (None, 3, -2)}) == 3
    assert branches_of(3) == branches_of(5)
    assert list(tmp_path.iterdir()) == [folder]


def numbers_of(data, count=40):
    choices = InputChoices(data)
    return [choices.bits(30) for _ in range(count)]


def test_a_variation_changes_a_few_draws_and_fits_its_bytes():
    random = Random(1)
    data = fresh_input(random)
    for _ in range(100):
        parent, data = data, varied_input(data, 40, random)
        assert len(data) <= MOST_BYTES
        assert 0 < sum(map(int.__ne__, numbers_of(parent), numbers_of(data))) <= 8


@pytest.mark.parametrize("data", [b"", b"\n", bytes(range(201))])
def test_any_bytes_are_a_whole_input(data):
    assert len(set(numbers_of(data))) > 30


def test_draws_are_even_and_wide_ones_fill_their_range():
    choices = InputChoices(b"")
    pairs = [(choices.below(4), choices.below(4)) for _ in range(1600)]
    assert all(55 < pairs.count((one, other)) < 145 for one in range(4) for other in range(4))
    assert max(choices.bits(128) for _ in range(30)).bit_length() == 128


def kept(data, *branches):
    return Kept(data, frozenset(branches), draws=1)


def test_an_earlier_input_goes_only_once_it_is_replayed_in_vain(tmp_path):
    folder = CampaignFolder(tmp_path)
    folder.guidance = Guidance([b"good", b"stale", b"waits"])
    guide = Guide(["package"], folder, [])
    (batch,) = guide.task(Settings(1), range(2), [], 0).args
    assert [step.data for step in batch.steps] == [b"good", b"stale"]
    found = [kept(b"good", 1), kept(b"new", 2), kept(b"another job's", 2)]
    guide.collect(GuidedReport(kept=found, branches={"package": {1, 2, 3}}, replayed=[b"good", b"stale"]))
    assert folder.guidance == Guidance([b"new", b"good", b"waits"], 2, {"package": 3})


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
