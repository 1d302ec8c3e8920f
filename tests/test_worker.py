import os
import signal
import subprocess
import sys
from functools import partial
from importlib import import_module

import psutil
import pytest

from pconv_edge.errors import InputError, PconvEdgeError
from pconv_edge.progress import Progress
from pconv_edge.worker import run_isolated

JOBS = """
import os, signal, time
from pconv_edge.errors import InputError, VendorError

def chatty(value, progress):
    print("noise", flush=True)
    os.write(2, b"native noise")
    progress.note("hello")
    return value, os.getpid()

def refuse(progress): raise InputError("bad file")
def stumble(progress): raise KeyError("oops")
def crash(progress): os.kill(os.getpid(), signal.SIGSEGV)

def vendor_fails(progress):
    os.write(2, b"[TRT] [E] no tactic for layer 7")
    raise VendorError("It could not build.")

def hang(progress):
    progress.note(str(os.getpid()))
    time.sleep(600)
"""


class Notes(Progress):
    def __init__(self):
        self.lines = []

    def note(self, text):
        self.lines.append(text)


@pytest.fixture(autouse=True)
def jobs(tmp_path, monkeypatch):
    (tmp_path / "jobs.py").write_text(JOBS)
    monkeypatch.syspath_prepend(tmp_path)
    return import_module("jobs")


def test_results_and_progress_come_back_but_chatter_does_not(jobs, capfd):
    notes = Notes()
    value, pid = run_isolated(partial(jobs.chatty, [1, 2]), progress=notes)
    assert (value, notes.lines) == ([1, 2], ["hello"])
    assert pid != os.getpid()
    assert capfd.readouterr() == ("", "")


def test_a_refusal_keeps_its_type(jobs):
    with pytest.raises(InputError, match=r"^bad file$"):
        run_isolated(jobs.refuse, progress=Progress())


def test_an_unforeseen_error_is_one_line_with_its_traceback_in_the_log(jobs, tmp_path):
    with pytest.raises(PconvEdgeError, match=r"^KeyError: 'oops'.*job\.log.*$"):
        run_isolated(jobs.stumble, progress=Progress(), log=tmp_path / "job.log")
    assert "in stumble" in (tmp_path / "job.log").read_text()


def test_a_vendors_cause_is_quoted_and_kept(jobs, tmp_path):
    with pytest.raises(PconvEdgeError, match=r"could not build.*no tactic for layer 7"):
        run_isolated(jobs.vendor_fails, progress=Progress(), log=tmp_path / "job.log")
    assert "no tactic" in (tmp_path / "job.log").read_text()


def test_a_native_crash_is_reported(jobs):
    with pytest.raises(PconvEdgeError, match="Segmentation fault"):
        run_isolated(jobs.crash, progress=Progress())


def test_a_hang_is_stopped(jobs):
    with pytest.raises(PconvEdgeError, match=r"\b1 s\b"):
        run_isolated(jobs.hang, progress=Progress(), silence_limit_s=1)
    assert not psutil.Process().children()


def test_a_worker_does_not_outlive_a_killed_caller(tmp_path):
    program = """if True:
        import sys, types
        from pconv_edge.worker import run_isolated
        sys.path.insert(0, sys.argv[1])
        import jobs
        run_isolated(jobs.hang, progress=types.SimpleNamespace(note=lambda pid: print(pid, flush=True)))
    """
    with subprocess.Popen([sys.executable, "-c", program, tmp_path], stdout=subprocess.PIPE) as caller:
        worker = psutil.Process(int(caller.stdout.readline()))
        caller.send_signal(signal.SIGKILL)
    _, alive = psutil.wait_procs([worker], timeout=5)
    assert not alive or worker.status() == psutil.STATUS_ZOMBIE
