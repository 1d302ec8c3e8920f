import pytest

from pconv_edge.benchmarks.results import Measurement, Results
from pconv_edge.reports.deployment import write_report
from tests.browser import DESKTOP, TOGGLE, needs_chromium, opened
from tests.results import EXPONENT, many_devices, named_everywhere, results_like, snapshots_of
from tests.support import RELEASED

pytestmark = needs_chromium


def bottom_of(element):
    box = element.bounding_box()
    return box["y"] + box["height"]


def test_the_first_screen_has_the_five_facts_and_the_rest_is_folded_but_printed(tmp_path):
    write_report([Results.load(RELEASED / "out" / "results.json")], tmp_path, {})
    with opened(tmp_path / "report.html") as page:
        shown = page.locator(".headline, .facts .value").all_inner_texts()
        assert shown == ["Ship tflite-fp32", "3128.3", "96×96", "--conf 0.25", "43 of 49"]
        assert bottom_of(page.locator(".card")) < DESKTOP["height"]
        assert bottom_of(page.locator("body")) < 1.5 * DESKTOP["height"]
        assert (page.locator("details").count(), page.locator("table:visible, img:visible").count()) == (8, 0)
        assert not EXPONENT.findall(page.locator("body").text_content())
        assert page.locator("#artifacts .chosen th").text_content().endswith("tflite-fp32")
        page.emulate_media(media="print")
        if page.evaluate("CSS.supports('selector(::details-content)')"):
            assert page.locator("table:visible").count() == page.locator("table").count()


def test_two_devices_share_the_first_screen_and_a_model_at_two_sizes_is_shown_once(tmp_path):
    results = Results.load(RELEASED / "out" / "results.json")
    large, small = (results_like(results, results.measurements[0], host=host) for host in ("orin", "pi"))
    small.measurements[0].manifest.input.height = 64
    write_report([large, small], tmp_path, {})
    with opened(tmp_path / "report.html") as page:
        assert page.locator(".input-size .value").all_inner_texts() == ["96×96", "64×96"]
        assert bottom_of(page.locator(".facts").last) < DESKTOP["height"]
        assert (page.locator(".model").count(), page.locator("#checkpoints tbody").first.locator("tr").count()) == (
            1,
            2,
        )


def test_names_stay_text_and_what_went_wrong_is_in_plain_sight(spot_results, tmp_path):
    name = '<script>alert(1)</script>"><img src=x> $^$ 目标' + "x" * 80
    results = named_everywhere(spot_results, name)
    results.measurements[0].drift, results.measurements[0].latency.telemetry.throttled = snapshots_of(0, name), True
    results.measurements.append(Measurement(artifact="tflite-fp32", status="failed", reason="the converter crashed"))
    write_report([results], tmp_path, {})
    with opened(tmp_path / "report.html") as page:
        assert page.locator(".headline").inner_text() == f"Ship {name}"
        assert "throttled" in page.locator(".card").inner_text()
        page.evaluate(TOGGLE)
        assert page.locator(".crops figcaption").first.inner_text().startswith(f"{name}, {name}")
        assert "the converter crashed" in page.locator("#caveats li", has_text="tflite-fp32").inner_text()
        assert page.locator("pre").inner_text() == results.commands[0]


@pytest.mark.long
def test_ten_devices_of_twelve_artifacts_stay_small_and_fit_on_paper(spot_results, tmp_path):
    write_report(many_devices(spot_results), tmp_path, {"p99_ms": 15})
    assert (tmp_path / "report.html").stat().st_size < 10e6
    with opened(tmp_path / "report.html") as page:
        headlines = page.locator(".headline").all_inner_texts()
        assert (len(headlines), headlines[0][:4], headlines[-1]) == (10, "Ship", "Nothing qualifies")
        assert page.locator("#devices tbody tr").count() == 10
        assert bottom_of(page.locator("#devices")) < DESKTOP["height"]
        assert page.get_by_alt_text("over time").count() == 10
        page.emulate_media(media="print")
        page.set_viewport_size({"width": 688, "height": 1000})  # A4 within its margins
        assert page.evaluate("document.documentElement.scrollWidth") <= 688
