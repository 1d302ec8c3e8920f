import pytest

from pconv_edge.benchmarks.results import Results
from pconv_edge.benchmarks.settings import Cameras
from pconv_edge.benchmarks.timing.camera_rate import Tally
from pconv_edge.benchmarks.timing.streams import run_on_streams
from pconv_edge.reports.content import stream_tables
from tests.cli.output import shows_table
from tests.support import BRIEF, cli, write_sky


class Scripted:
    """A pool is its flat-out rate, the cameras that it carries (for a while, and for long), and its latency."""

    def flat_out(self, pools):
        return [pool[0] for pool in pools]

    def at_camera_rate(self, pool, cameras, duration_s=0):
        tally = Tally()
        for _ in range(int(100 * min(pool[2 if duration_s else 1] / cameras, 1))):
            tally.add(pool[3], is_late=False)
        return [tally.window(0, 100)] * cameras


@pytest.mark.parametrize(
    ("asked", "duration_s", "expected"),
    [
        (2, None, [(1, 3), (2, 5)]),  # both carry them, and one detector answers sooner
        (4, None, [(2, 5), (1, 3)]),
        (9, None, [(2, 5), (1, 3)]),
        (5, 600, [(2, 4), (1, 3)]),  # it does not last
    ],
)
def test_the_best_split_and_only_cameras_that_a_trial_bore_out(asked, duration_s, expected):
    pools = {1: (125, 3, 3, 8), 2: (215, 5, 4, 12)}
    run = run_on_streams(pools, 2, Cameras(count=asked, fps=30, duration_s=duration_s), Scripted())
    assert [(split.detectors, split.most_cameras) for split in run.splits] == expected


def test_more_than_its_flat_out_rate_is_not_carried_although_a_short_trial_dropped_nothing():
    run = run_on_streams({1: (59, 2, 2, 8)}, 1, Cameras(count=2, fps=30), Scripted())
    assert (run.best.most_cameras, run.best.carries_all) == (1, False)


@pytest.mark.long
def test_the_command_and_the_report_show_each_camera(spot_artifact, tmp_path):
    data = write_sky(tmp_path / "data")
    done = cli("bench", spot_artifact, "--data", data, "--streams", "3", "--fps", "5", "--threads", "1", *BRIEF)
    results = Results.read(spot_artifact / "results.json")
    [split] = results.measurements[0].streams_run.splits
    assert [one.frames for one in split.streams] == [20] * 3
    assert split.most_cameras > 0
    cli("report", spot_artifact / "results.json", "--out", tmp_path)
    page = (tmp_path / "report.html").read_text()
    for table in stream_tables.cameras_carried(results), stream_tables.each_stream(results):
        assert shows_table(done.stdout, table)
        assert shows_table(page, table)
    assert "--detectors 1" in page
