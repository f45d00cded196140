"""Starting campaigns on the toy engine, and reading what they leave."""

import contextlib
import functools
import itertools
import json
import os
import subprocess
import sys
import time
from pathlib import Path

from difftest.campaign.plan import plan_of
from difftest.campaign.settings import Settings
from difftest.findings.trigger import shape_of
from difftest.routes.specs import OracleSpec

TOY_FOLDER = Path(__file__).with_name("toy")
CASES = 8

CRASHING = '(module (func (export "f") (result i64) (i64.popcnt (i64.const 7))))\n'
CRASHING += '(assert_return (invoke "f") (i64.const 3))\n'


@functools.cache
def seed():
    """Whatever the generator, its cases meet both of the toy's bugs, one twice, and half meet neither."""
    return next(filter(_meets_the_bugs, itertools.count()))


def _meets_the_bugs(seed):
    plan = plan_of(Settings(seed, ("wasm",), (OracleSpec("toy"),)))
    bugs = [shape_of(plan.case_at(index).case) & {"i.popcnt", "i.rotr"} for index in range(CASES)]
    meets_both = sum("i.popcnt" in it for it in bugs) >= 2 and {"i.rotr"} in bugs
    return meets_both and 2 * bugs.count(set()) >= CASES


def fuzz():
    return "fuzz", "--ir", "wasm", "--seed", seed(), "-j", 1


def campaign():
    return *fuzz(), "--oracle", "toy", "--cases", CASES


@contextlib.contextmanager
def start(*words, module="difftest", env=None, **options):
    environment = os.environ | {"PYTHONPATH": str(TOY_FOLDER)} | (env or {})
    with subprocess.Popen(
        [sys.executable, "-m", module, *map(str, words)], env=environment, **options
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_until(condition):
    deadline = time.monotonic() + 300
    while not (answer := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return answer


def summary_of(folder):
    return json.loads(Path(str(folder), "summary.json").read_text())


def findings_of(folder):
    return {
        path.parent.name: json.loads(path.read_text())
        for path in Path(folder).glob("findings/[!.]*/finding.json")
    }


def essence_of(folder):
    """What must not depend on how the work was spread."""
    summary = summary_of(folder)
    counts = {name: finding["count"] for name, finding in findings_of(folder).items()}
    return summary["cases"], summary["verdicts"], summary["findings"], counts


def processes_in(folder):
    """Those whose working folder it is, as it is for everything that a campaign starts."""
    found = []
    for link in Path("/proc").glob("[0-9]*/cwd"):
        with contextlib.suppress(OSError):
            found += [int(link.parent.name)] if link.readlink() == folder.resolve() else []
    return [pid for pid in found if pid != os.getpid()]
