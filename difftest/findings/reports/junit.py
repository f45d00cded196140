"""JUnit XML: a test for each finding and each route. It fails exactly when the job does."""

import re
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from difftest.findings.bug_report import bug_report
from difftest.findings.folder import CampaignFolder
from difftest.findings.reports import wording
from difftest.findings.titles import title_of

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def junit_xml(folder: CampaignFolder) -> str:
    root = Element("testsuites")
    suite = SubElement(root, "testsuite", name="difftest", time=f"{folder.progress.seconds:.2f}")
    for name, finding in wording.most_urgent_first(folder):
        test = SubElement(suite, "testcase", classname="difftest.findings", name=name)
        notes = "; ".join([wording.sightings(finding), *wording.remarks(folder, name)])
        message = f"{wording.label_of(finding)}: {title_of(finding)} ({notes})"
        outcome = SubElement(test, "failure" if finding.fails_the_job else "skipped", message=message)
        outcome.text = bug_report(finding)
    for message in wording.unexamined(folder):
        SubElement(
            SubElement(suite, "testcase", classname="difftest", name="suspects"), "failure", message=message
        )
    for route, counts in sorted(folder.tally.comparisons.items()):
        seconds = f"{folder.tally.milliseconds[route] / 1000:.2f}"
        test = SubElement(suite, "testcase", classname="difftest.routes", name=route, time=seconds)
        SubElement(test, "system-out").text = wording.comparisons(counts)
    campaign = SubElement(suite, "testcase", classname="difftest", name="campaign")
    if folder.gaps:
        SubElement(campaign, "error", message=" ".join(folder.gaps)).text = "\n".join(folder.tally.faults)
    SubElement(campaign, "system-out").text = "\n".join([wording.totals(folder), *wording.rules(folder)])
    for attribute, path in {
        "tests": "*",
        "failures": "*/failure",
        "errors": "*/error",
        "skipped": "*/skipped",
    }.items():
        suite.set(attribute, str(len(suite.findall(path))))
    indent(root)
    text = _NOT_IN_XML.sub("\ufffd", tostring(root, encoding="unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'
