"""The timing loop, with real processes whose frames report scripted times."""

import os
import signal
from dataclasses import dataclass
from pathlib import Path

import psutil
import pytest

from pconv_edge.benchmarks.timing import interleaved
from pconv_edge.benchmarks.timing.interleaved import LEAST_FRAMES, Schedule, time_interleaved
from pconv_edge.benchmarks.timing.latency import Latency, Percentiles
from pconv_edge.benchmarks.timing.samples import FrameTime, ProcessTiming, Samples
from pconv_edge.benchmarks.timing.stopwatch import Turn, serve_turns, time_frame
from pconv_edge.progress import Progress
from tests.benchmarks.scripted import Scripted


@dataclass
class OnFakeClock:
    """300 ms to load, 1 to preprocess, 2 to postprocess; 97 for the first inference, then ten of 47, and then 7."""

    now: int = 0
    calls: int = 0

    def spend(self, milliseconds):
        self.now += milliseconds * 10**6

    def read_frames(self):
        return [None]

    def load(self):
        self.engine = self
        self.spend(300)
        return lambda frame: time_frame(self, frame, lambda: self.now)

    def in_stages(self, frame, between):
        self.spend(1)
        between()
        self.spend(97 if self.calls == 0 else 47 if self.calls <= 10 else 7)
        self.calls += 1
        between()
        self.spend(2)


def test_load_first_frame_and_lead_in_stay_out_of_the_samples():
    fake = OnFakeClock()
    worker = serve_turns(fake, Progress(), lambda: fake.now)
    assert next(worker) == ([FrameTime(1, 97, 2)], 0, 300)
    assert worker.send(Turn(0, 2, lead_in_ms=500)) == ([FrameTime(1, 7, 2)] * 2, 10, 300)
    assert worker.send(Turn(2, 1, lead_in_ms=0)) == ([FrameTime(1, 7, 2)], 1, 300)


def take_turns(tmp_path, frames=30, seconds=99, **milliseconds):
    entrants = {name: Scripted(ms, tmp_path / "frames") for name, ms in milliseconds.items()}
    return time_interleaved(entrants, Schedule(frames, seconds, warm_up_ms=0, lead_in_ms=0), Progress())


def test_a_machine_that_slows_down_does_not_change_the_ratios(tmp_path):
    timings = take_turns(tmp_path, a=10, b=11.5, c=10).timings
    assert Latency.of([timings["a"]]).machine_unsteady
    assert [one.relative_time for one in timings.values()] == pytest.approx([1, 1.15, 1], rel=0.02)
    assert len({one.trial for one in timings.values()}) == 1


def test_processes_that_do_not_fit_in_memory_are_compared_through_the_anchor(tmp_path, monkeypatch):
    monkeypatch.setattr(interleaved, "MOST_MEMORY_MB", 1)
    timings = take_turns(tmp_path, a=20, b=10, c=30, d=40).timings
    assert [one.relative_time / timings["b"].relative_time for one in timings.values()] == pytest.approx(
        [2, 1, 3, 4], rel=0.03
    )
    assert max(map(int, Path(tmp_path, "frames").read_text().split())) == 2
    assert not psutil.Process(os.getpid()).children()


def test_the_time_limit_ends_each_one_but_leaves_a_minimum_and_a_crash_fails_alone(tmp_path):
    done = take_turns(tmp_path, frames=40, seconds=5, fast=1, slow=5000, crashing=-1)
    assert [len(one.samples.total_ms) for one in done.timings.values()] == [40, LEAST_FRAMES + 2]
    assert signal.strsignal(signal.SIGABRT) in str(done.failures["crashing"])


@pytest.mark.long
def test_power_is_read_while_each_runs_alone(tmp_path, monkeypatch):
    (tool := tmp_path / "tegrastats").write_text(
        "#!/bin/sh\nwhile echo 'VDD_IN 9000mW/8000mW'; do /bin/sleep 0.1; done\n"
    )
    tool.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    entrants = {name: Scripted(20, tmp_path / "frames", really_waits=True) for name in "ab"}
    for reads_power in False, True:
        timings = time_interleaved(entrants, Schedule(21, 9, 0, 0, reads_power), Progress()).timings
        assert [Latency.of([one]).telemetry.watts for one in timings.values()] == [
            {"board": 9} if reads_power else {}
        ] * 2


def process(*milliseconds, relative_time=1):
    samples = Samples.of([FrameTime(1, ms - 3, 2) for ms in milliseconds])
    return ProcessTiming.model_construct(
        samples=samples, load_ms=0, first_frame_ms=0, peak_memory_mb=None, relative_time=relative_time
    )


def test_outliers_are_kept_and_count_against_the_frame_rate():
    latency = Latency.of([process(*[10] * 99, 1010)])
    assert (latency.samples, latency.total.p50, latency.inference.p50, latency.machine_unsteady) == (100, 10, 7, False)
    assert latency.frames_per_second == pytest.approx(50)


def test_an_artifact_is_unsteady_only_if_it_moves_beside_the_others():
    assert not Latency.of([process(10, 10), process(20, 20)]).unsteady
    assert Latency.of([process(10, 10), process(20, 20, relative_time=2)]).unsteady


@pytest.mark.parametrize(("count", "given"), [(10, 0), (11, 1), (63, 1), (64, 2), (661, 2), (662, 3)])
def test_a_percentile_needs_enough_samples(count, given):
    values = list(Percentiles.of(list(range(count))).model_dump().values())
    assert values[:given] == pytest.approx([share * (count - 1) for share in (0.5, 0.9, 0.99)[:given]])
    assert values[given:] == [None] * (3 - given)
