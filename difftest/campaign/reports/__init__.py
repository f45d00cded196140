"""A campaign's reports. In each of them, names and engines' messages stay text."""

from difftest.campaign.folder import CampaignFolder
from difftest.campaign.reports.junit import junit_xml
from difftest.campaign.reports.markdown import job_summary
from difftest.campaign.reports.page import html_page
from difftest.process.files import write_atomically

PAGE_FILE = "report.html"


def write_reports(folder: CampaignFolder) -> None:
    for name, render in {"junit.xml": junit_xml, "summary.md": job_summary, PAGE_FILE: html_page}.items():
        write_atomically(folder.path / name, render(folder).encode(errors="replace"))
