import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from difftest.campaign.findings import Standing
from difftest.campaign.folder import CampaignFolder, read_findings
from difftest.campaign.known import FixedBug, read_known, recall
from difftest.campaign.settings import Settings
from difftest.routes.specs import OracleSpec
from difftest.routes.transforms import parse_transform
from tests.campaign.running import CRASHING, campaign, findings_of, fuzz, summary_of


def recalled(path, *oracles, transforms=()):
    settings = Settings(
        1,
        ("wasm",),
        tuple(map(OracleSpec.parse, oracles)),
        transforms=tuple(map(parse_transform, transforms)),
    )
    return [recall(bug, settings, deadline=0) for bug in read_known([Path(path)])]


def test_known_bugs_pass_and_are_steered_away_from(difftest, baseline):
    ran = difftest(*campaign(), "--known", baseline, "--out", "out")
    summary = summary_of("out")
    assert ran.status == 0 and "2 known" in ran.out
    assert (summary["known"], summary["new"]) == (summary_of(baseline)["new"], [])
    assert summary["verdicts"]["diverge"] < summary_of(baseline)["verdicts"]["diverge"] / 2


def test_a_known_bug_hides_no_other(difftest, baseline):
    Path("corpus").mkdir()
    Path("corpus/crash.wast").write_text(f";; fails: toy@1.0\n{CRASHING}")
    assert difftest(*campaign(), "--known", "corpus", "--max-findings", 1, "--out", "out").status == 1
    statuses = {finding["shape"][0]: finding["status"] for finding in findings_of("out").values()}
    assert statuses == {"i.popcnt": "known", "i.rotr": "new"}


def test_a_bug_that_is_back_after_its_fix_has_regressed(difftest):
    Path("crash.wast").write_text(f";; fails: toy@1.0\n;; fixed: toy@2.0\n{CRASHING}")
    assert difftest(*fuzz(), "--oracle", "toy@3.0", "--cases", 1, "--known", ".", "--out", "out").status == 1
    assert len(summary_of("out")["regressed"]) == 1


def test_a_known_bug_that_is_gone_excuses_nothing(baseline):
    reports = recalled(baseline, "toy@2.0")
    fixed = [bug for report in reports for bug in report.fixed]
    findings = read_findings(baseline / "findings").values()
    assert not any(report.findings for report in reports)
    assert [[bug.is_back_as(finding) for finding in findings] for bug in fixed] == [
        [True, False],
        [False, True],
    ]
    assert not any(replace(bug, blame="other").is_back_as(it) for bug in fixed for it in findings)


def test_a_fixed_bug_is_not_back_when_its_shape_fails_under_other_options(baseline):
    (finding,) = (it for it in read_findings(baseline / "findings").values() if not it.site)
    fixed = FixedBug(finding.blame, "", frozenset(finding.shape), frozenset())
    elsewhere = replace(finding, route=replace(finding.route, oracle="toy@1.0:backend=other"))
    assert fixed.is_back_as(finding) and not fixed.is_back_as(elsewhere)


def test_a_stored_command_is_never_run(difftest, baseline):
    command = "sh -c 'touch ran' {in.wat}"
    shutil.copytree(baseline, "old")
    for path in Path("old").glob("findings/*/finding.json"):
        route = {"steps": [{"transform": command}], "oracle": "interp-wasm"}
        path.write_text(json.dumps(json.loads(path.read_text()) | {"route": route}))
    Path("case.wast").write_text(f";; transform: {command}\n;; fails: cmd:run=touch\n{CRASHING}")
    for path in ("old", "case.wast"):
        assert not any(report.findings for report in recalled(path, "toy", transforms=("cat {in.wat}",)))
    assert difftest("corpus", "check", "case.wast", "-j", 1).status == 0
    assert difftest("run", "old").status == 2
    assert not Path("ran").exists()


@pytest.mark.parametrize("order", [1, -1])
def test_the_plainest_example_stands_for_a_bug_in_any_order(baseline, tmp_path, order):
    (plain,) = (finding for finding in read_findings(baseline / "findings").values() if not finding.site)
    padded = replace(plain, shape=["i.add", *plain.shape], count=10, status=Standing.KNOWN)
    with CampaignFolder(tmp_path) as folder:
        assert [folder.add_finding(finding) for finding in [plain, padded][::order]] == [True, False]
    stored = read_findings(tmp_path / "findings")
    assert stored == {plain.id: replace(plain, count=plain.count + 10, status=Standing.KNOWN)}


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("summary.json", {"format": 2}),
        ("summary.json", {"verdicts": [1]}),
        ("findings/*/finding.json", {"count": "3"}),
        ("findings/*/finding.json", {"ir": "cobol"}),
        ("findings/*/finding.json", {"route": {"steps": [1], "oracle": "toy"}}),
    ],
)
def test_a_damaged_file_is_named(difftest, baseline, name, change):
    shutil.copytree(baseline, "old")
    path = next(Path("old").glob(name))
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    ran = difftest("report", "old")
    assert ran.status == 2 and str(path) in ran.err
