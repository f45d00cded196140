"""Shards and Dask give what one process gives."""

import contextlib
import json
import shutil
from pathlib import Path

import pytest

from difftest.campaign.settings import Shard
from tests.campaign.running import campaign, essence_of, start, wait_until

# With any other host, Dask looks for this machine's address by way of a public one.
LOOPBACK_ONLY = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


@pytest.mark.parametrize("first", [0, 1])
def test_shards_share_out_the_cases(first):
    shards = [Shard.parse(f"{number}/3") for number in range(first, first + 3)]
    assert sorted(index for shard in shards for index in shard.indices(5, 25)) == list(range(5, 25))


@pytest.mark.parametrize("text", ["3/2", "0/0", "1", "-1/2", "a/b"])
def test_a_bad_shard_is_refused(difftest, text):
    ran = difftest(*campaign(), f"--shard={text}")
    assert ran.status == 2 and "is not a shard" in ran.err


def test_two_shards_merge_into_what_one_process_finds(difftest, baseline):
    for number in (1, 2):
        difftest(*campaign(), "--shard", f"{number}/2", "--out", f"shards/{number}")
    for paths in (["shards"], ["shards/2", "shards/1", "shards"]):
        assert difftest("report", *paths, "-o", "merged").status == 1
        assert essence_of("merged") == essence_of(baseline)


def test_a_report_never_replaces_a_campaign(difftest, baseline):
    shutil.copytree(baseline, "mine")
    assert difftest("report", baseline, "-o", "mine").status == 2
    assert difftest("report", "mine", "-o", "mine").status == 2
    assert essence_of("mine") == essence_of(baseline)


@pytest.mark.slow
def test_dask_loses_nothing_with_a_worker(difftest, baseline, tmp_path):
    distributed = pytest.importorskip("distributed")
    token, listing = tmp_path / "token", tmp_path / "scheduler.json"
    token.touch()
    with contextlib.ExitStack() as stack:

        def dask(*words):
            return stack.enter_context(
                start(*words, *LOOPBACK_ONLY, module="dask", env={"TOY_DIES": str(token)})
            )

        dask("scheduler", "--port", 0, "--scheduler-file", listing)
        address = wait_until(lambda: _address_in(listing))
        assert address.startswith("tcp://127.0.0.1:")
        workers = [dask("worker", address, "--no-nanny", "--nthreads", 1) for _ in range(2)]
        with distributed.Client(address) as client:
            client.wait_for_workers(2, timeout=300)
        assert difftest(*campaign(), "-j", 2, "--cluster", address, "--out", "out").status == 1
        assert [worker.poll() for worker in workers].count(None) == 1
    assert essence_of("out") == essence_of(baseline)


def _address_in(listing):
    with contextlib.suppress(FileNotFoundError, json.JSONDecodeError):
        return json.loads(Path(listing).read_text())["address"]
