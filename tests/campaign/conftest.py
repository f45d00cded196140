from concurrent.futures import ThreadPoolExecutor

import pytest

from difftest.campaign.plan import PlannedCase
from difftest.campaign.seed_plan import SeedPlan
from difftest.ir.language import Change
from tests.campaign.nights import Nights
from tests.campaign.running import TOY_FOLDER, campaign, start
from tests.cli.conftest import difftest  # noqa: F401


@pytest.fixture(autouse=True)
def toy(monkeypatch):
    monkeypatch.syspath_prepend(TOY_FOLDER)
    monkeypatch.setenv("PYTHONPATH", str(TOY_FOLDER))


@pytest.fixture
def baseline(tmp_path_factory):
    """The folder of an undisturbed campaign in one process. It is made once, so tests only read it."""
    folder = tmp_path_factory.getbasetemp() / "baseline"
    if not folder.exists():
        with start(*campaign(), "--out", folder) as process:
            assert process.wait() == 1
    return folder


@pytest.fixture
def in_process(monkeypatch):
    """Campaigns do their work in a thread, which starts at once. They start no engine for screens."""
    monkeypatch.setattr(PlannedCase, "calls_to_screen", lambda *_: 0)
    monkeypatch.setattr("difftest.cli.fuzz.WorkerPool", ThreadPoolExecutor)


@pytest.fixture
def night(difftest, in_process, monkeypatch):  # noqa: F811
    """Its tool runs once for each case, as it is not first asked which programs it changes."""
    monkeypatch.setattr(SeedPlan, "_most_change", Change.NONE)
    return Nights(difftest)
