import os
import resource
import signal
import sys
import time
from pathlib import Path

import pytest

from difftest.model.errors import UsageError
from difftest.model.outcomes import Status
from difftest.process.commands import run_command, split_command
from difftest.process.pool import WorkerLostError, WorkerPool
from difftest.process.worker import DriverError, Worker


@pytest.fixture
def worker():
    made = Worker(Path(__file__).with_name("misbehaving_driver.py"))
    yield made
    made.close()


def test_one_process_serves_many_requests(worker):
    assert worker.ask("fine", 10).replies == worker.ask("fine", 10).replies != [os.getpid()]


def test_a_crash_keeps_earlier_replies_and_the_next_request_gets_a_new_process(worker):
    crashed = worker.ask("segfault", 10)
    assert (crashed.death.status, crashed.death.reason) == (Status.CRASHED, "SIGSEGV")
    assert crashed.death.detail == "last words"
    after = worker.ask("fine", 10)
    assert after.death is None
    assert len(crashed.replies) == 1 and after.replies != crashed.replies


@pytest.mark.parametrize("request_", ["spin", "sleep"])
def test_a_hang_is_ended(worker, request_):
    worker.ask("fine", 10)
    assert worker.ask(request_, 0.2).death.status is Status.HUNG


def test_a_drivers_exception_is_not_taken_for_the_engines_crash(worker):
    with pytest.raises(DriverError, match="a fault of the driver"):
        worker.ask("raise", 10)


def test_a_pool_goes_on_after_losing_a_worker():
    with WorkerPool(1) as pool:
        first = pool.submit(os.getpid).result()
        with pytest.raises(WorkerLostError):
            pool.submit(os.kill, first, signal.SIGKILL).result()
        assert pool.submit(os.getpid).result() != first


def test_a_pools_worker_passes_no_memory_limit_on_to_commands():
    with WorkerPool(1) as pool:
        limit = pool.submit(resource.getrlimit, resource.RLIMIT_DATA).result()
    assert limit == resource.getrlimit(resource.RLIMIT_DATA)


def test_shutting_a_pool_down_stops_what_is_running():
    pool = WorkerPool(1)
    pool.submit(os.getpid).result()
    sleeping = pool.submit(time.sleep, 600)
    pool.shutdown(cancel_futures=True)
    assert sleeping.done()


def test_a_command_is_not_given_to_a_shell():
    assert run_command(split_command("echo '$HOME;' *"), 10).output == b"$HOME; *\n"


def test_a_command_that_takes_too_long_is_stopped():
    assert run_command([sys.executable, "-c", "import time; time.sleep(600)"], 0.1).exit_status is None


@pytest.mark.parametrize(
    ("command", "cause"), [("", "empty"), ("a 'b", "quotation"), ("no-such-x", "not found")]
)
def test_a_bad_command_names_the_cause(command, cause):
    with pytest.raises(UsageError, match=cause):
        split_command(command)
