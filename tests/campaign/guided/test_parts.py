"""Probes, inputs and their store, with no process of their own."""

import contextlib
import importlib
import sys
import textwrap
from random import Random

import pytest

from difftest.campaign.guided import probes
from difftest.campaign.guided.batches import GuidedReport, Kept
from difftest.campaign.guided.draws import MOST_BYTES, Recipe, TreeChoices
from difftest.campaign.guided.guide import Guide
from difftest.campaign.guided.mutation import Anatomy, mutate
from difftest.campaign.settings import Settings
from difftest.findings.folder import CampaignFolder
from difftest.findings.guidance import MOST_INPUTS, Guidance, read_inputs
from difftest.findings.merging import merge
from difftest.model.errors import MalformedError

SOURCE = """
    def sign(number, wanted=lambda: 0):
        "Its docstring."
        for _ in range(2):
            try:
                match number:
                    case None:
                        raise ValueError
            except ValueError:
                return "none"
        if number > 0 and number % 2:
            return "odd"
        return number or ("zero" if wanted() == 0 else "other")

    AT_IMPORT = sign(1)
"""


@pytest.fixture
def probed(tmp_path, monkeypatch):
    (tmp_path / "probed_sample.py").write_text(textwrap.dedent(SOURCE))
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "meta_path", list(sys.meta_path))
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    monkeypatch.setattr(probes, "_reached", {})
    probes.instrument("probed_sample")
    yield importlib.import_module("probed_sample")
    del sys.modules["probed_sample"]


def branches_of(function, argument):
    function(argument)
    return frozenset(probes.take_branches()["probed_sample"])


def test_probes_change_no_meaning_and_leave_no_file(probed, tmp_path):
    assert [probed.sign(it) for it in (None, 3, 2, 0)] == ["none", "odd", 2, "zero"]
    assert probed.sign.__doc__ == "Its docstring."
    assert [path.name for path in tmp_path.iterdir()] == ["probed_sample.py"]


def test_each_path_has_its_own_branches_and_an_import_has_none(probed):
    assert probes.take_branches() == {"probed_sample": set()}
    assert len({branches_of(probed.sign, it) for it in (None, 3, 2, -2, 0)}) == 5
    assert branches_of(probed.sign, 3) == branches_of(probed.sign, 5)
    assert branches_of(probed.sign, 3) == branches_of(importlib.reload(probed).sign, 3)


def sentence(recipe):
    def word(choices):
        return tuple(choices.below(1000) for _ in range(choices.between(1, 9)))

    with contextlib.closing(TreeChoices(recipe)) as choices:
        return [word(choices) for _ in range(30)], Anatomy.of(recipe, choices.seeds)


def test_a_replaced_seed_changes_one_part_however_many_draws_that_takes():
    words, anatomy = sentence(Recipe(7))
    (calls,) = (
        seeds
        for (name, _, is_call), seeds in anatomy.seeds.items()
        if is_call and len(seeds) == 30 and "word" not in name
    )
    changed, _ = sentence(Recipe(7, {calls[3]: calls[20]}))
    assert changed == [*words[:3], words[20], *words[4:]] != words


def test_mutants_mostly_keep_their_parents_parts_and_fit_their_bytes():
    random, (words, anatomy), (_, mate) = Random(1), sentence(Recipe(7)), sentence(Recipe(8))
    kept = []
    for turn in range(60):
        data = bytes(mutate(anatomy, mate if turn % 2 else None, random))
        assert len(data) <= MOST_BYTES
        kept.append(len(set(sentence(Recipe.from_bytes(data))[0]) & set(words)))
    assert sum(22 <= count < 30 for count in kept) > 15


@pytest.mark.parametrize("data", [b"", b"\n", bytes(range(200))])
def test_any_bytes_are_a_whole_input(data):
    words, _ = sentence(Recipe.from_bytes(data))
    assert len(set(words)) > 25


def test_draws_are_even_and_wide_ones_fill_their_range():
    choices = TreeChoices(Recipe(1))
    pairs = [(choices.below(4), choices.below(4)) for _ in range(1600)]
    assert all(65 < pairs.count((one, other)) < 135 for one in range(4) for other in range(4))
    assert max(choices.bits(128) for _ in range(9)).bit_length() == 128


def kept(data, *branches):
    return Kept(data, frozenset(branches), True, 0.1)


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
