import pytest

from pconv_edge.benchmarks.results import Measurement
from pconv_edge.reports.deployment import write_report
from tests.browser import needs_chromium, opened
from tests.results import many_devices, named_everywhere, snapshots_of

pytestmark = needs_chromium


def test_names_stay_text_and_what_went_wrong_is_in_plain_sight(spot_results, tmp_path):
    name = '<script>alert(1)</script>"><img src=x> $^$ 目标' + "x" * 80
    results = named_everywhere(spot_results, name)
    results.measurements[0].drift, results.measurements[0].latency.telemetry.throttled = snapshots_of(0, name), True
    results.measurements.append(Measurement(artifact="tflite-fp32", status="failed", reason="the converter crashed"))
    write_report([results], tmp_path, {})
    with opened(tmp_path / "report.html") as page:
        assert page.locator(".headline").inner_text() == f"Ship {name}"
        assert page.locator(".crops figcaption").first.inner_text().startswith(f"{name}, {name}")
        assert "throttled" in page.locator(".card").inner_text()
        assert "tflite-fp32 failed: the converter crashed" in page.locator(".caveats").inner_text()
        assert page.locator("pre").inner_text() == results.commands[0]


@pytest.mark.pipeline
def test_ten_devices_of_twelve_artifacts_stay_small_and_fit_on_paper(spot_results, tmp_path):
    write_report(many_devices(spot_results), tmp_path, {"p99_ms": 15})
    assert (tmp_path / "report.html").stat().st_size < 10e6
    with opened(tmp_path / "report.html") as page:
        headlines = page.locator(".headline").all_inner_texts()
        assert (len(headlines), headlines[0][:4], headlines[-1]) == (10, "Ship", "Nothing qualifies")
        assert page.locator("table:visible").count() == 10
        assert page.get_by_alt_text("over time").count() == 10
        page.evaluate("document.querySelectorAll('details').forEach(one => one.open = true)")
        page.emulate_media(media="print")
        page.set_viewport_size({"width": 688, "height": 1000})  # A4 within its margins
        assert page.evaluate("document.documentElement.scrollWidth") <= 688
