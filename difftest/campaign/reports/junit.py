"""JUnit XML: a test for each finding and each route. It fails exactly when the job does."""

import re
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from difftest.campaign.bug_report import bug_report, title_of
from difftest.campaign.folder import CampaignFolder
from difftest.campaign.reports.wording import label_of, most_urgent_first, sightings, warnings

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def junit_xml(folder: CampaignFolder) -> str:
    root = Element("testsuites")
    suite = SubElement(root, "testsuite", name="difftest", time=f"{folder.seconds:.2f}")
    for name, finding in most_urgent_first(folder):
        test = SubElement(suite, "testcase", classname="difftest.findings", name=name)
        message = f"{label_of(finding)}: {title_of(finding)} ({sightings(finding)})"
        outcome = SubElement(test, "failure" if finding.fails_the_job else "skipped", message=message)
        outcome.text = bug_report(finding)
    for route, verdicts in sorted(folder.tally.routes.items()):
        seconds = f"{folder.tally.milliseconds[route] / 1000:.2f}"
        test = SubElement(suite, "testcase", classname="difftest.routes", name=route, time=seconds)
        SubElement(test, "system-out").text = ", ".join(f"{n} {name}" for name, n in sorted(verdicts.items()))
    if notes := warnings(folder):
        test = SubElement(suite, "testcase", classname="difftest", name="campaign")
        SubElement(test, "error", message=" ".join(notes)).text = "\n".join(folder.tally.faults)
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
