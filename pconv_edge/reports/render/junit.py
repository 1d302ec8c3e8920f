"""The gate's comparison as JUnit XML, which CI systems show as test results."""

from collections import Counter
from xml.etree import ElementTree

from pconv_edge.decisions.gate.comparison import Check, Comparison
from pconv_edge.reports.content import gate
from pconv_edge.reports.content.tables import printable

TAGS = {"fail": "failure", "inconclusive": "error", "not checked": "skipped"}


def as_junit(comparison: Comparison) -> bytes:
    checks = comparison.checks
    if all(check.verdict == "not checked" for check in checks):
        checks = [
            *checks,
            Check(measurement="gate", title="anything", verdict="inconclusive", reason="nothing was checked"),
        ]
    counts = Counter(check.verdict for check in checks)
    totals = {"failures": counts["fail"], "errors": counts["inconclusive"], "skipped": counts["not checked"]}
    attributes = {"name": "pconv-edge compare", "tests": str(len(checks))} | {k: str(v) for k, v in totals.items()}
    root = ElementTree.Element("testsuites", attributes)
    suite = ElementTree.SubElement(root, "testsuite", attributes)
    for check in checks:
        name = check.title if check.budget is None else f"{check.title} budget"
        case = ElementTree.SubElement(suite, "testcase", classname=printable(check.measurement), name=name)
        if tag := TAGS.get(check.verdict):
            ElementTree.SubElement(case, tag, type=check.verdict, message=printable(gate.why(check)))
        if check.criterion:
            values = zip(gate.HEADER[2:], gate.row(check)[2:], strict=True)
            ElementTree.SubElement(case, "system-out").text = "; ".join(map(": ".join, values))
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, "utf-8", xml_declaration=True)) + b"\n"
