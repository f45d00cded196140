"""A campaign's reports. In each of them, names and engines' messages stay text."""

import re
from pathlib import Path

from difftest.findings.folder import CampaignFolder
from difftest.findings.reach import write_reach
from difftest.findings.reports.junit import junit_xml
from difftest.findings.reports.markdown import job_summary
from difftest.findings.reports.page import html_page
from difftest.process.files import write_atomically

PAGE_FILE = "report.html"
REPORTS = {"junit.xml": junit_xml, "summary.md": job_summary, PAGE_FILE: html_page}
_OUR_HEADING = re.compile(rb'\A# difftest: |<title>difftest: |<testsuite name="difftest"')
_HEAD_BYTES = 1000


def write_reports(folder: CampaignFolder) -> None:
    write_reach(folder.path, folder.guidance.reach)  # it is too large to write with each summary
    for name, render in REPORTS.items():
        write_atomically(folder.path / name, render(folder).encode(errors="replace"))


def foreign_reports(folder: Path) -> list[Path]:
    """The files that have a report's name, and are something else."""

    def is_ours(path: Path) -> bool:
        with path.open("rb") as file:
            return bool(_OUR_HEADING.search(file.read(_HEAD_BYTES)))

    return [folder / name for name in REPORTS if (folder / name).exists() and not is_ours(folder / name)]
