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


def test_a_process_that_leaks_is_replaced_after_its_share_of_requests(worker):
    worker.most_requests = 2
    first, second, third = (worker.ask("fine", 10).replies for _ in range(3))
    assert first == second != third


def test_a_crash_keeps_earlier_replies_and_the_next_request_gets_a_new_process(worker):
    crashed = worker.ask("segfault", 10)
    assert (crashed.death.status, crashed.death.reason) == (Status.CRASHED, "SIGSEGV")
    assert crashed.death.detail == "last words"
    after = worker.ask("fine", 10)
    assert after.death is None
    assert len(crashed.replies) == 1 and after.replies != crashed.replies
    assert worker.ask("segfault", 10).death == crashed.death


def test_the_driver_is_loaded_once_however_its_processes_end(worker):
    seen = [worker.ask("loader", 10).replies]
    for end in (lambda: worker.ask("segfault", 10), worker.renew, lambda: worker.ask("spin", 0.05)):
        end()
        seen.append(worker.ask("loader", 10).replies)
    processes, loaders = map(set, zip(*seen, strict=True))
    assert (len(processes), len(loaders)) == (4, 1)


@pytest.mark.parametrize("victim", [0, 1], ids=["fork", "server"])
def test_a_process_that_was_killed_between_requests_is_not_the_engines_crash(worker, victim):
    os.kill(worker.ask("loader", 10).replies[victim], signal.SIGKILL)
    death = worker.ask("fine", 10).death
    assert death is None or death.status is Status.EXHAUSTED
    assert worker.ask("fine", 10).death is None


def test_cpu_time_counts_processes_that_have_ended(worker):
    worker.ask("work", 10)
    first = worker.cpu_seconds
    worker.renew()
    worker.ask("work", 10)
    assert worker.cpu_seconds >= first + 0.03


def test_a_driver_that_cannot_be_loaded_says_why(tmp_path):
    (tmp_path / "driver.py").write_text("import no_such_engine")
    with pytest.raises(DriverError, match="no_such_engine"):
        Worker(tmp_path / "driver.py").ask("fine", 10)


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
