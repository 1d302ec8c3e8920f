import tracemalloc

import pytest

from pconv_edge.api.parsing import parse_cameras
from pconv_edge.benchmarks.results import Results
from pconv_edge.benchmarks.settings import Camera
from pconv_edge.benchmarks.timing.camera_rate import run_at_camera_rate
from pconv_edge.benchmarks.timing.interleaved import WARM_UP_FRAMES
from pconv_edge.errors import InputError
from pconv_edge.progress import Progress
from pconv_edge.reports.content import board_tables
from tests.cli.output import names, shows_caveat, shows_table
from tests.support import BRIEF, cli


def run(milliseconds, duration_s=60, fps=20):
    """On a fake clock. `milliseconds` gives each call's time from its number."""
    state = {"now": 0.0, "calls": -WARM_UP_FRAMES}

    def wait(seconds):
        state["now"] += seconds

    def detect(frame):
        wait(milliseconds(state["calls"]) / 1000)
        state["calls"] += 1

    return run_at_camera_rate(
        detect, [None], Camera(fps=fps, duration_s=duration_s), "", Progress(), lambda: state["now"], wait
    )


def test_a_detector_that_keeps_up_misses_nothing():
    result = run(lambda call: 10)
    assert (result.whole.frames, result.whole.late, result.whole.dropped) == (1200, 0, 0)
    assert result.whole.latency_ms.p99 == pytest.approx(10, rel=0.01)
    assert [window.start_s for window in result.windows] == list(range(60))


def test_one_stall_drops_the_frames_behind_it_and_shows_in_its_window():
    result = run(lambda call: 245 if call == 600 else 10)  # frames 601 to 603 are replaced, and 604 waits 45 ms
    assert (result.whole.late, result.whole.dropped, result.whole.worst_ms) == (2, 3, pytest.approx(245))
    assert [index for index, window in enumerate(result.windows) if window.late or window.dropped] == [30]


def test_a_slow_detector_is_always_late_but_never_far_behind():
    whole = run(lambda call: 120).whole
    assert whole.late == whole.frames - whole.dropped == pytest.approx(500, abs=1)
    assert whole.worst_ms <= 170.01


def test_memory_does_not_grow_with_the_duration():
    def peak(duration_s):
        tracemalloc.start()
        run(lambda call: 10 + call % 7, duration_s, fps=50)
        used = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return used

    assert peak(400) < 1.05 * peak(20)


def test_durations():
    assert (
        parse_cameras("10m", None, None) == parse_cameras(" 600 S", 30, None) == (Camera(fps=30, duration_s=600), None)
    )
    for duration, fps in [("ten", None), ("0", None), ("5ms", None), ("999h", None), ("1m", 0), (None, 30)]:
        with pytest.raises(InputError, match="--"):
            parse_cameras(duration, fps, None)


@pytest.mark.long
def test_the_command_reports_the_run_and_a_throttled_board(spot_artifact, tmp_path):
    tool = tmp_path / "tegrastats"
    tool.write_text("#!/bin/sh\nwhile echo 'cpu@52C VDD_IN 9000mW/8000mW'; do /bin/sleep 0.1; done\n")
    tool.chmod(0o755)
    done = cli("bench", spot_artifact, "--duration", "3s", "--fps", "10", *BRIEF, env={"PATH": str(tmp_path)})
    results = Results.read(spot_artifact / "results.json")
    camera_run = results.measurements[0].camera_run
    assert (camera_run.whole.frames, camera_run.telemetry.watts["board"]) == (30, 9)
    assert camera_run.telemetry.joules_per_frame["board"] == pytest.approx(27 / (30 - camera_run.whole.dropped))
    at_camera_rate = board_tables.at_camera_rate(results)
    assert names(at_camera_rate.title, 10, 3)
    assert all(shows_table(done.stdout, table) for table in (at_camera_rate, board_tables.heat_and_power(results)))

    camera_run.telemetry.throttled = True
    results.write(tmp_path / "hot.json")
    cli("report", tmp_path / "hot.json", "--out", tmp_path)
    page = (tmp_path / "report.html").read_text()
    assert shows_caveat(page, results, "throttled", "onnx-fp32")
    assert shows_table(page, board_tables.over_time(results))
