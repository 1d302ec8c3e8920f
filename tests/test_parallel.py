import threading
from functools import partial
from importlib import import_module

import psutil
import pytest

from pconv_edge.errors import PconvEdgeError
from pconv_edge.parallel import running
from pconv_edge.progress import Progress
from tests.support import wait_for

JOBS = """
import os, time

def meet(own, other, progress):
    progress.note(own.name)
    own.touch()
    while not other.exists():
        time.sleep(0.01)
    return own.name

def crash(progress): os.abort()
"""


class Notes(Progress):
    def __init__(self):
        self.seen = []

    def note(self, text):
        self.seen.append((text, threading.current_thread()))


@pytest.fixture
def jobs(tmp_path, monkeypatch):
    (tmp_path / "parallel_jobs.py").write_text(JOBS)
    monkeypatch.syspath_prepend(tmp_path)
    return import_module("parallel_jobs")


def test_jobs_run_at_once_fail_alone_and_are_reported_in_order(jobs, tmp_path):
    a, b, notes = tmp_path / "a", tmp_path / "b", Notes()
    work = [partial(jobs.meet, a, b), jobs.crash, partial(jobs.meet, b, a)]  # the first ends only beside the last
    with running([(job, tmp_path / "log") for job in work], 2, notes) as (first, crashed, last):
        assert first() == "a"
        with pytest.raises(PconvEdgeError):
            crashed()
        assert last() == "b"
    assert notes.seen == [("a", threading.current_thread()), ("b", threading.current_thread())]


def test_leaving_early_stops_the_workers_and_starts_no_more(jobs, tmp_path):
    before = psutil.Process().children()
    work = [(partial(jobs.meet, tmp_path / name, tmp_path / "never"), tmp_path / "log") for name in "abc"]
    with running(work, 2, Progress()):
        wait_for(lambda: (tmp_path / "a").exists() and (tmp_path / "b").exists())
    assert psutil.Process().children() == before
    assert ((tmp_path / "c").exists(), (tmp_path / "log").exists()) == (False, False)
