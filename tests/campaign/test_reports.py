import re
from dataclasses import replace
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from difftest.findings.finding import Decision, Ruling, Standing
from difftest.findings.folder import CampaignFolder
from difftest.findings.reports import write_reports
from difftest.routes.sufficiency import Comparisons

HOSTILE = '"><img src=x> [link](x) ``` ]]> \x00\ud800\n# </pre><script>'


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("href", "src")]

    def handle_data(self, data):
        self.text += data


@pytest.fixture
def reports(baseline, tmp_path):
    """Of one new finding with markup wherever there can be some, and one known finding."""
    folder = CampaignFolder(baseline)
    folder.load()
    folder.path = tmp_path
    (first, new), (second, known) = folder.findings.items()
    texts = dict.fromkeys(
        ["blame", "blamed_part", "place", "expected", "observed", "message", "found_on"], HOSTILE
    )
    folder.findings = {
        first: replace(new, **texts, shape=[HOSTILE], files={new.reduced_name: HOSTILE}),
        second: replace(known, status=Standing.KNOWN, decision=Decision(Ruling.REPORTED, HOSTILE)),
    }
    folder.tally.inconclusive[HOSTILE] = 1
    folder.tally.comparisons[HOSTILE] = Comparisons(1, 1)
    folder.progress.rules[HOSTILE] = HOSTILE
    write_reports(folder)
    return tmp_path


def test_the_page_stands_alone_and_keeps_text_as_text(reports):
    html = (reports / "report.html").read_text()
    page = Page(html)
    assert not page.tags & {"img", "script", "link"}
    assert page.links and all(link.startswith("#") for link in page.links)
    assert "<img src=x>" in page.text and ".rotr" in page.text
    assert re.search(r'<span class="\w+">i\d+\.rotr</span>', html)


def test_the_markdown_keeps_text_as_text(reports):
    page = Page(MarkdownIt().render((reports / "summary.md").read_text()))
    assert not page.tags & {"img", "script", "a"}
    assert "<img src=x>" in page.text and "2 findings: 1 new, 1 known" in page.text


def test_junit_fails_on_the_new_finding_only(reports):
    suite = ElementTree.parse(reports / "junit.xml").find("testsuite")
    assert [suite.get(name) for name in ("failures", "skipped", "errors")] == ["1", "1", "0"]
    assert "<img src=x>" in suite.find("*/failure").text
